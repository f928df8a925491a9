"""Fills the parameters of a function from a call, and checks them against their annotations."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, joins, provenance
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Value,
)
from substrax._analysis.interpreter import failures
from substrax._analysis.interpreter.functions import Function


def _places(function: Function, given: Call) -> dict[str, int | str]:
    """The position or keyword from which each parameter is filled."""
    declared, positional = function.node.args, function.positional
    count = len(given.arguments[: dims.variadic_in(given.arguments)])
    named = {each.arg for each in (*declared.args, *declared.kwonlyargs)} & given.keywords.keys()
    has_strangers = not declared.kwarg and given.keywords.keys() - named - {UNKNOWN_KEYWORDS}
    if (count > len(positional) and not declared.vararg) or has_strangers:
        raise Unsure
    return {**{name: name for name in named}, **dict(zip(positional, range(count), strict=False))}


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{each}"' for each in names)


class Signature(NamedTuple):
    """What a function or a record's constructor takes."""

    title: str
    positional: Sequence[str]
    named: Sequence[str]
    required: Sequence[str]
    takes_more: bool = False
    takes_others: bool = False
    """It takes any keyword."""

    def misfit(self, given: Call, origin: Origin) -> tuple[str, str, Origin] | None:
        """Why Python refuses a call, the fix, and where the parameters are written."""
        count = sum(not isinstance(each, dims.Variadic) for each in given.arguments)
        taken, subject = self.positional[:count], f'"{self.title}"'
        keywords = [each for each in given.keywords if each != UNKNOWN_KEYWORDS]
        missing = [each for each in self.required if each not in (*taken, *keywords)]
        if count > len(self.positional) and not self.takes_more:
            problem = f"{subject} is given {count} values by position, and takes {len(taken)}"
            return problem, f"It takes {_listed(taken) or 'none'}", origin
        for name in keywords:
            if name not in self.named and not self.takes_others:
                fix = failures.nearest(name, set(self.named) - set(taken), "Leave it out")
                return f'{subject} has no parameter "{name}"', fix, origin
            if name in taken and name in self.named:
                problem = f'{subject} is given "{name}" by position and by name'
                return problem, "Give it once", origin
        if missing and not given.is_open:
            problem = f"{subject} is called without {_listed(missing)}"
            return problem, "Pass that, or give it a default", origin
        return None


def misfit(function: Function, given: Call) -> tuple[str, str, Origin] | None:
    declared = function.node.args
    is_plain = not given.keywords and not declared.kwonlyargs
    if is_plain and len(given.arguments) == len(function.parameters):
        return None
    return Signature(
        function.title,
        function.positional,
        [each.arg for each in (*declared.args, *declared.kwonlyargs)],
        [each.arg for each in function.parameters if each.arg not in function.defaults],
        declared.vararg is not None,
        declared.kwarg is not None,
    ).misfit(given, Origin("its definition", function.source, function.node.lineno))


def filled(function: Function, given: Call) -> dict[str, Value]:
    places, arguments = _places(function, given), dict[str, Value]()
    for name in (each.arg for each in function.parameters):
        place = places.get(name)
        if place is None:
            arguments[name] = UNKNOWN if given.is_open else function.defaults.get(name, UNKNOWN)
        else:
            is_converted = function.converts and not isinstance(given.at(place), Array)
            arguments[name] = UNKNOWN if is_converted else given.at(place)
    return arguments


def checked(function: Function, given: Call, arguments: dict[str, Value]) -> Bindings:
    """What the names in its annotations stand for in this call."""
    bindings = Bindings(Kind.MEASURED)
    places = _places(function, given) if function.annotations else {}
    for name in (name for name in function.annotations if name in places):
        subject, declared = f'Argument "{name}" of "{function.title}"', function.annotations[name]
        value = given.at(places[name])
        try:
            promises.check(declared, value, bindings, subject, converts=function.converts)
        except Mismatch as mismatch:
            if not mismatch.declared_at:
                site = function.site_of_annotation(name)
                raise mismatch.but(argument=places[name], declared_at=site) from None
            # Nothing enforces it, so the call goes on.
            given.host.record(mismatch.but(argument=places[name]))
            if provenance.annotation_of([value]):  # Of two claims that disagree, neither is known.
                arguments[name] = UNKNOWN
    return bindings


def gathered(function: Function, given: Call) -> dict[str, Value]:
    """`*args` and `**kwargs`."""
    declared, found = function.node.args, dict[str, Value]()
    if declared.vararg:
        count = len(function.positional)
        is_placed = dims.rank(given.arguments[:count]) is not None
        found[declared.vararg.arg] = joins.tuple_of(
            given.arguments[count:] if is_placed else [VARIADIC]
        )
    if declared.kwarg:
        taken = {UNKNOWN_KEYWORDS, *(each.arg for each in (*declared.args, *declared.kwonlyargs))}
        rest: dict[Hashable, Value] = {
            Constant(name): value for name, value in given.keywords.items() if name not in taken
        }
        found[declared.kwarg.arg] = Dict(Entries(rest, UNKNOWN_KEYWORDS not in given.keywords))
    return found
