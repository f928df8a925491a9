"""Calls that a library refuses whatever the sizes, and first those that fit no signature.

An entry of `real_signatures.TABLE` is a module, its functions, and their parameters in order:

    a     is required          a=   is optional        a?   is required only in the newest version
    !a    must be an array     -a   was a keyword      *    ends those given by position
    +     an older version takes more by position      ~    an older version lacks the function
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from substrax._analysis.domain import dims, joins, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import UNKNOWN, Value
from substrax._analysis.libraries.real_signatures import NEWEST, OLDEST, TABLE
from substrax._spec.codes import Code

# As PyTorch, Keras or NumPy spell them. No later version will take these.
_FOREIGN = {
    **{"dim": "axis", "keepdim": "keepdims", "lr": "learning_rate", "betas": "b1", "size": "shape"},
    **{"bias": "use_bias", "stride": "strides", "units": "features", "filters": "features"},
    **{"in_channels": "in_features", "out_channels": "out_features", "p": "rate", "seed": "key"},
    **{"low": "minval", "high": "maxval", "eps": "epsilon", "activation": "", "requires_grad": ""},
}


class Signature(NamedTuple):
    positional: tuple[str, ...]
    marks: dict[str, str]
    """Each parameter, with the signs around its name."""
    former: frozenset[str]
    has_shrunk: bool
    is_new: bool


def _signature(words: list[str]) -> Signature:
    current = [each for each in words if each[0] not in "+~-"]
    positional = current[: current.index("*")] if "*" in current else current
    marks = {e.strip("!=?"): e.replace(e.strip("!=?"), "") for e in current if e != "*"}
    former = frozenset(each[1:] for each in words if each[0] == "-")
    names = tuple(each.strip("!=?") for each in positional)
    return Signature(names, marks, former, "+" in words, "~" in words)


@cache
def _entries() -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in TABLE.split(";")[:-1]:
        head, _, parameters = entry.partition(":")
        home, *functions = head.split()
        found |= {f"{home}.{each}": parameters for each in functions}
    return found


@cache
def signature_of(name: str) -> Signature | None:
    entry = _entries().get(name)
    return None if entry is None else _signature(entry.split())


def taking(homes: str, *parameters: str) -> list[str]:
    """The functions of those modules that have any of the parameters."""
    wanted, modules = frozenset(parameters), homes.split()
    return [
        name
        for name, entry in _entries().items()
        if name.rpartition(".")[0] in modules
        and any(each.strip("!=?") in wanted for each in entry.split())
    ]


def named(homes: str, functions: str) -> list[str]:
    return [f"{home}.{each}" for home in homes.split() for each in functions.split()]


class Given:
    """A call of a library's function, with its arguments under their real names."""

    def __init__(self, qualified: str, call: Call) -> None:
        self.qualified, self.call, self.versions = qualified, call, call.host.versions
        self.function = qualified.rpartition(".")[2]
        self.name, self.signature = f'"{self.function}"', signature_of(qualified)
        self.placed = call.arguments[: dims.variadic_in(call.arguments)]
        names = self.signature.positional if self.signature else ()
        self.by_name = {**dict(zip(names, self.placed, strict=False)), **call.keywords}

    def get(self, name: str, place: int | None = None) -> Value:
        """Unknown if it is not given. `place` is for a function whose signature is not listed."""
        is_placed = place is not None and place < len(self.placed)
        return values.current(
            self.placed[place or 0] if is_placed else self.by_name.get(name, UNKNOWN)
        )

    def lacks(self, name: str) -> bool:
        """Whether it is sure to be left out, or to be `None`."""
        absent = UNKNOWN if self.call.is_open else values.PYTHON_NONE
        return self.by_name.get(name, absent) == values.PYTHON_NONE


type Check = Callable[[Given], Misuse | None]
type Refusals = Iterable[tuple[Iterable[str], Check]]
"""Qualified names, of any library, and what looks at each call of them."""


def refusal(problem: str, fix: str, origin: Origin | None = None) -> Misuse:
    return Misuse(Code.LIBRARY_CALL, problem, fix, origin)


def sequence_kind(value: Value) -> str | None:
    """What is only annotated as a tuple or a sequence may be given as an array."""
    if isinstance(value, values.List):
        return None if value.is_promised else "a list"
    is_sure = type(value) is values.Items and not value.is_promised
    is_written = values.fixed_items(value) is not None or getattr(value, "shape_of", None)
    return "a tuple" if is_sure and is_written else None


def _no_array(value: Value) -> str | None:
    if isinstance(value, values.Invocable) and not isinstance(value, values.Type):
        return "a function"
    return "a dict" if isinstance(value, values.Dict) else sequence_kind(value)


def _misfits(given: Given, signature: Signature, *, is_newest: bool) -> Iterator[Misuse]:
    call, name, most = given.call, given.name, len(signature.positional)
    fix = f"Its parameters are {', '.join(signature.marks)}"
    if len(given.placed) > most and (is_newest or not signature.has_shrunk):
        yield refusal(
            f"{name} takes {most} arguments by position, and gets {len(given.placed)}", fix
        )
    for keyword in call.keywords:
        is_foreign = keyword in _FOREIGN and keyword not in signature.former
        if keyword in signature.positional[: len(given.placed)]:
            if is_newest or not signature.former:
                yield refusal(f'{name} is given "{keyword}" by position and by keyword', fix)
        elif keyword not in (*signature.marks, UNKNOWN_KEYWORDS) and (is_newest or is_foreign):
            meant = _FOREIGN.get(keyword)
            hint = f"Write {meant}=" if meant in signature.marks else fix
            yield refusal(f'{name} has no parameter "{keyword}"', hint)
    is_complete = not call.is_open and (is_newest or call.keywords.keys() <= signature.marks.keys())
    for parameter, marks in signature.marks.items():
        is_required = "=" not in marks and (is_newest or "?" not in marks)
        if is_complete and is_required and parameter not in given.by_name:
            yield refusal(f'{name} is not given its argument "{parameter}"', fix)
    yield from _non_arrays(given, signature)


def _non_arrays(given: Given, signature: Signature, only: str | None = None) -> Iterator[Misuse]:
    for parameter, value in given.by_name.items():
        kind = (
            _no_array(joins.present(value)) if "!" in signature.marks.get(parameter, "") else None
        )
        if kind and only in (None, kind):
            is_data = kind in ("a list", "a tuple")
            hint = "Convert it with jnp.array or jnp.stack" if is_data else "Pass an array"
            yield refusal(f'{given.name} needs an array for "{parameter}", and gets {kind}', hint)


def _misfit(given: Given) -> Misuse | None:
    library, signature, versions = (
        given.qualified.partition(".")[0],
        given.signature,
        given.versions,
    )
    if signature is None:
        return None
    if versions.below(library, *OLDEST[library]):  # Lists were arrays then, but functions were not.
        return next(_non_arrays(given, signature, "a function"), None)
    newest = NEWEST[library]
    is_same = versions.at_least(library, *newest) and versions.below(library, *newest, 1)
    # A condition may choose the call by the version.
    is_newest = is_same and not given.call.host.path.is_behind_a_flag
    # The layers of Flax and of Equinox took other arguments before the oldest that is listed.
    is_listed = library in ("jax", "optax") or versions.at_least(library, *OLDEST[library])
    if not is_listed or (signature.is_new and not is_same):
        return None
    return next(_misfits(given, signature, is_newest=is_newest), None)


def is_refused(name: str, call: Call, checks: Iterable[Check]) -> bool:
    """Records the first thing that is wrong with the call."""
    if not checks and name not in _entries():
        return False
    given = Given(name, call)
    for check in (_misfit, *checks):
        if misuse := check(given):
            call.host.record(misuse)
            return True
    return False
