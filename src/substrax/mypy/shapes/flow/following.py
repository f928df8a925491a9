"""A call of one of the project's functions: checked by its annotations, and followed into it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from substrax.mypy.shapes import dims, values
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, Unsure, blaming
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import (
    annotated,
    calls,
    instances,
    statements,
    syntax,
)
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.sizes import Kind, Origin, Size
from substrax.mypy.shapes.values import Array, Call, Items, Value

if TYPE_CHECKING:
    from substrax.mypy.shapes.flow.functions import Function

_DEEPEST, _DEEPEST_FOR_ITS_RESULT = 6, 3
_FUEL_PER_CALL = 600


def _places(function: Function, given: Call) -> dict[str, int | str]:
    """The position or keyword from which each parameter is filled."""
    declared = function.node.args
    positional = [each.arg for each in (*declared.posonlyargs, *declared.args)]
    gap = dims.gap_in(given.arguments)
    count = len(given.arguments) if gap is None else gap
    if count > len(positional) and not declared.vararg:
        raise Unsure
    named = {each.arg for each in (*declared.args, *declared.kwonlyargs)} & given.keywords.keys()
    return {**{name: name for name in named}, **dict(zip(positional, range(count), strict=False))}


def named_arguments(function: Function, given: Call) -> dict[str, Value]:
    return {name: given.at(place) for name, place in _places(function, given).items()}


def _arguments(function: Function, given: Call, bindings: Bindings) -> dict[str, Value]:
    places, arguments = _places(function, given), dict[str, Value]()
    is_open = "**" in given.keywords or GAP in given.arguments
    for name in (each.arg for each in syntax.parameters_of(function.node)):
        place = places.get(name)
        if place is None:
            arguments[name] = None if is_open else function.defaults.get(name)
            continue
        value, subject = given.at(place), f'Argument "{name}" of "{_title(function)}"'
        with blaming(place):
            annotated.check(
                function.annotations[name], value, bindings, subject, converts=function.converts
            )
        arguments[name] = (
            None if function.converts and not isinstance(value, values.Array) else value
        )
    return arguments


def _title(function: Function) -> str:
    is_special = function.owner and function.name in ("__init__", "__call__")
    return function.owner.node.name if function.owner and is_special else function.name


def call(caller: Frame, function: Function, given: Call) -> Value:
    bindings = Bindings(Kind.MEASURED)
    try:
        arguments = _arguments(function, given, bindings)
    except Unsure:
        calls.lose_track(given)
        return None
    result = None
    if _is_followed(caller, function, given):
        result = _follow(caller, function, given, arguments, bindings)
    else:
        calls.lose_track(given)
    promise = annotated.promised(function.annotations["return"], bindings, given.origin)
    # Numerical code says `-> float` of arrays too.
    is_trusted = function.returns_at_once and promise != values.REAL
    return annotated.narrowed(result, promise) if is_trusted else result


def _is_followed(caller: Frame, function: Function, given: Call) -> bool:
    program = caller.program
    if caller.depth == 0:
        program.reserve = max(program.fuel - _FUEL_PER_CALL, 0)
    if caller.depth >= _DEEPEST or program.fuel <= max(program.reserve, 0) * (caller.depth > 0):
        return False
    if function.is_running or not (function.home.source.is_followed and function.returns_at_once):
        return False
    receiver = given.arguments[0] if function.owner and given.arguments else None
    if isinstance(receiver, instances.Instance) and receiver.is_being_built:
        return function.name == "__init__" or function.may_return_sizes
    is_near = caller.depth < _DEEPEST_FOR_ITS_RESULT
    if not (is_near and function.may_return_sizes) and not any(map(_has_a_shape, given.everything)):
        return False
    return not isinstance(receiver, instances.Instance) or receiver.runs_its_own_methods()


def _has_a_shape(value: Value) -> bool:
    if isinstance(value, Items):
        return any(map(_has_a_shape, value.items))
    if isinstance(value, values.Entries):
        return any(map(_has_a_shape, value.entries.values()))
    if isinstance(value, instances.Instance):
        return value.is_exact and any(isinstance(each, Array) for each in value.attributes.values())
    return isinstance(value, Array) and any(isinstance(dim, Size) for dim in value.dims)


def _follow(
    caller: Frame, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    frame = function.frame(caller.depth + 1, caller.doubt, bindings)
    for name, value in arguments.items():
        origin = Origin(f'"{name}"', frame.source.name, function.node.lineno)
        promise = annotated.promised(function.annotations[name], bindings, origin)
        frame.variables.set(name, annotated.narrowed(value, promise))
    declared = function.node.args
    if declared.vararg:
        count = len(declared.posonlyargs) + len(declared.args)
        rest = (GAP,) if GAP in given.arguments[:count] else given.arguments[count:]
        frame.variables.set(declared.vararg.arg, Items(tuple(rest)))
    values.forget(Items(tuple(v for k, v in given.keywords.items() if k not in arguments)))
    function.is_running = True
    try:
        frame.returned += [None] * statements.run(frame, function.body)
    finally:
        function.is_running = False
    for node, _, clash, doubt in frame.findings:
        if isinstance(clash, Clash) and doubt == caller.doubt:
            raise _relayed(
                clash, _title(function), (frame.source.name, node.lineno, node.col_offset)
            )
    return values.join_all(frame.returned)


def _relayed(clash: Clash, name: str, place: tuple[str, int, int]) -> Clash:
    problem = clash.problem.partition('", ')[2] if clash.inside else clash.problem
    relayed = Clash(
        f'In this call of "{name}", {problem}', clash.fix, *clash.sizes, code=clash.code
    )
    relayed.origins, relayed.inside = clash.origins, (place, *clash.inside)
    return relayed
