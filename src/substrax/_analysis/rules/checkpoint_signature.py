"""`get_state` or `set_state` is missing or has the wrong form.

For a class that inherits `Checkpointable` or uses `CheckpointState`: a method is missing, is
`async`, needs another argument, or `set_state` does not take what `get_state` returns. Protocols
and abstract classes may leave a method out. [Checkpoints](checkpoints.md) says which classes the
other `checkpoint-` rules look at.

```python
from substrax.typing import CheckpointState


class Wrong:
    def get_state(self, step: int) -> CheckpointState:  # finds: checkpoint-signature
        return {}

    def set_state(self, state: CheckpointState) -> None: ...


class Right(Wrong):
    def get_state(self, step: int = 0) -> CheckpointState:
        return {}
```
"""

import ast
from collections.abc import Iterator

from substrax._analysis.classes.definitions import Class
from substrax._analysis.classes.names import FUNCTIONS, keyword
from substrax._analysis.classes.stateful import GET, KEEPS_BEHAVIOUR, SET, Stateful
from substrax._analysis.classes.types import MAPPING, NONE, Kind, Type
from substrax._analysis.finding import Claim
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_SIGNATURE

_FORMS = {
    GET: "def get_state(self) -> CheckpointState",
    SET: "def set_state(self, state: CheckpointState) -> None",
}
_NUMBERS = ("builtins.int", "builtins.float", "builtins.complex")


def claims(stateful: Stateful) -> Iterator[Claim]:
    def claim(name: str, fault: str, fix: str) -> Claim:
        message = f'"{name}" of "{stateful.name}" {fault}'
        return Claim(CODE, (name, fault), stateful.own(name), message, fix)

    if not stateful.opted_in:
        return
    faults = {name: _fault(stateful, name, count) for name, count in ((GET, 0), (SET, 1))}
    for name, fault in faults.items():
        if fault is not None:
            yield claim(name, fault, f"Write it as: {_FORMS[name]}")
    if not any(faults.values()) and (
        misfit := _misfit(stateful) or stateful.hints.misfit(stateful.cls)
    ):
        fault = f'takes "{misfit[1]}", but "get_state" returns "{misfit[0]}"'
        yield claim(SET, fault, "Give both methods the same state type")


def _is_unfinished(stateful: Stateful) -> bool:
    """Whether a subclass, or something that cannot be seen, may supply the methods."""
    cls = stateful.cls
    is_declared_so = cls.inherits_directly("abc.ABC") or keyword(cls.node, "metaclass")
    is_hidden = cls.unknown_bases or cls.definer("__getattr__")
    return bool(cls.is_protocol or is_declared_so or cls.is_abstract or is_hidden)


def _fault(stateful: Stateful, name: str, arguments: int) -> str | None:
    """Why a method cannot be called with this many positional arguments."""
    definer = stateful.cls.definer(name)
    if definer is None:
        return None if _is_unfinished(stateful) else "is missing"
    function, *others = definer.scope.bindings.get(name, [None])
    if not isinstance(function, FUNCTIONS):
        return None
    decorators = definer.decorators_of(function)
    if decorators & {"builtins.property", "functools.cached_property"}:
        return "is a property"
    if others or decorators - KEEPS_BEHAVIOUR - {"builtins.staticmethod", "builtins.classmethod"}:
        return None
    if isinstance(function, ast.AsyncFunctionDef):
        return "is async, and its caller does not await it"
    given, first = function.args, 0 if "builtins.staticmethod" in decorators else 1
    positional = [*given.posonlyargs, *given.args]
    if len(positional[first:]) < arguments and given.vararg is None:
        return "does not take the state as a positional argument"
    extra = positional[first + arguments : len(positional) - len(given.defaults)]
    extra += (
        e for e, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not default
    )
    return f'requires "{extra[0].arg}", which its caller does not pass' if extra else None


def _misfit(stateful: Stateful) -> tuple[str, str] | None:
    returned, taken = stateful.state_type(GET), stateful.state_type(SET)
    if _may_fit(stateful, returned, taken):
        return None
    return stateful.reader.spelled(returned), stateful.reader.spelled(taken)


def _may_fit(stateful: Stateful, given: Type, expected: Type, depth: int = 4) -> bool:
    """False only where the classes are sure not to."""
    reader = stateful.reader
    given, expected = reader.expanded(given), reader.expanded(expected)
    if given.kind is Kind.UNION and depth:
        return all(_may_fit(stateful, each, expected, depth - 1) for each in given.args)
    if expected.kind is Kind.UNION and depth:
        return any(_may_fit(stateful, given, each, depth - 1) for each in expected.args)
    ours, theirs = given.cls, expected.cls
    if not ours or not theirs or ours.unknown_bases or any(e.is_protocol for e in theirs.mro[:1]):
        return True
    name = theirs.ancestry[0]
    if name == "builtins.object" or (given.is_a(*_NUMBERS) and name in _NUMBERS):
        return True
    if given.is_a("typing.TypedDict") and expected.is_a("typing.TypedDict"):
        keys = [{field[1] for field in reader.fields(each)} for each in (given, expected)]
        return keys[1] <= keys[0]
    if name.startswith(("collections.abc.", "typing.", "numbers.")) and name != MAPPING:
        return given != NONE
    if not ours.has_base(name):
        return name == MAPPING and given.is_a("typing.TypedDict")
    pairs = zip(given.args, expected.args, strict=False) if type(ours) is Class and depth else ()
    return all(_may_fit(stateful, *pair, depth - 1) for pair in pairs)
