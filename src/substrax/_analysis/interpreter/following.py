"""A call of one of the project's functions: checked by its annotations, and followed into it."""

import ast
from collections.abc import Hashable
from contextlib import nullcontext
from dataclasses import replace

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.catalogue import entry_of
from substrax._analysis.domain import dims, identities, joins, provenance, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.events import Spent
from substrax._analysis.domain.hazards import Muted
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.paths import Entered, Path
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Kind, Size, Symbol
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Items,
    Name,
    Object,
    Scalar,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import classes, facts, generators, placement, variables
from substrax._analysis.interpreter.frame import Frame, Unreachable
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.interpreter.scope import Scope

DEEPEST = 40
_HOLDING_ARRAYS = (Array, Unknown, Object, values.Container, values.OneOf, dims.Variadic)


def _places(function: Function, given: Call) -> dict[str, int | str]:
    """The position or keyword from which each parameter is filled."""
    declared, positional = function.node.args, function.positional
    count = len(given.arguments[: dims.variadic_in(given.arguments)])
    named = {each.arg for each in (*declared.args, *declared.kwonlyargs)} & given.keywords.keys()
    has_strangers = not declared.kwarg and given.keywords.keys() - named - {UNKNOWN_KEYWORDS}
    if (count > len(positional) and not declared.vararg) or has_strangers:
        raise Unsure
    return {**{name: name for name in named}, **dict(zip(positional, range(count), strict=False))}


def _arguments(function: Function, given: Call) -> dict[str, Value]:
    places, arguments = _places(function, given), dict[str, Value]()
    for name in (each.arg for each in function.parameters):
        place = places.get(name)
        if place is None:
            arguments[name] = UNKNOWN if given.is_open else function.defaults.get(name, UNKNOWN)
        else:
            is_converted = function.converts and not isinstance(given.at(place), Array)
            arguments[name] = UNKNOWN if is_converted else given.at(place)
    return arguments


def _checked(function: Function, given: Call, arguments: dict[str, Value]) -> Bindings:
    """What the names in its annotations stand for in this call."""
    bindings = Bindings(Kind.MEASURED)
    places = _places(function, given) if function.annotations else {}
    for name in (name for name in function.annotations if name in places):
        subject, declared = f'Argument "{name}" of "{function.title}"', function.annotations[name]
        value = given.at(places[name])
        try:
            promises.check(declared, value, bindings, subject, converts=function.converts)
        except Mismatch as mismatch:
            mismatch.argument = places[name]
            if not mismatch.declared_at:
                mismatch.declared_at = function.site_of_annotation(name)
                raise
            given.host.record(mismatch)  # Nothing enforces it, so the call goes on.
            if provenance.annotation_of([value]):  # Of two claims that disagree, neither is known.
                arguments[name] = UNKNOWN
    return bindings


def _gathered(function: Function, given: Call) -> dict[str, Value]:
    """`*args` and `**kwargs`."""
    declared, found = function.node.args, dict[str, Value]()
    if declared.vararg:
        count = len(function.positional)
        is_placed = dims.rank(given.arguments[:count]) is not None
        found[declared.vararg.arg] = joins.row_of(
            given.arguments[count:] if is_placed else [VARIADIC]
        )
    if declared.kwarg:
        taken = {UNKNOWN_KEYWORDS, *(each.arg for each in (*declared.args, *declared.kwonlyargs))}
        rest: dict[Hashable, Value] = {
            Constant(name): value for name, value in given.keywords.items() if name not in taken
        }
        found[declared.kwarg.arg] = Dict(Entries(rest, UNKNOWN_KEYWORDS not in given.keywords))
    return found


def call(caller: Frame, function: Function, given: Call, *, is_followed: bool = True) -> Value:
    try:
        arguments = _arguments(function, given)
        bindings = _checked(function, given, arguments)
    except Unsure:
        return skip(caller, function, given)
    if not is_followed or not _can_follow(caller, function, given):
        result = skip(caller, function, given)
    elif function.returns_at_once:
        result = _memoised(caller, function, given, arguments, bindings)
    else:
        result = generators.items(
            caller, lambda: _follow(caller, function, given, arguments, bindings)
        )
        skip(caller, function, given)
    if "return" not in function.annotations or not function.returns_at_once:
        return result
    return promises.narrowed(result, _promise(function, given, bindings))


def _promise(function: Function, given: Call, bindings: Bindings) -> Value | None:
    written = getattr(function.node, "returns", None) or function.node
    origin = Origin(f'the annotation of "{function.title}"', function.source, written.lineno)
    promise = promises.promised(function.annotations["return"], bindings, origin)
    if promise is None:
        return None
    # Numerical code says `float` of arrays too, and traced code `int` and `bool`.
    doubted = (values.REAL, values.INT, values.BOOL) if given.host.traces else (values.REAL,)
    if isinstance(promise, Items):
        promise = replace(
            promise, items=tuple(UNKNOWN if e in doubted else e for e in promise.items)
        )
    return None if promise in doubted else identities.declared_at(promise, origin)


def skip(caller: Frame, function: Value, given: Call) -> Value:
    escape(caller.state, (function, *given.everything))
    classes.note_altered(given.everything)
    variables.forget_globals(caller)
    return UNKNOWN


def _entry(function: Function, given: Call) -> tuple[object, object]:
    """A method may run again, inside itself, for another object."""
    receiver = next(iter(given.arguments), None)
    return function, id(receiver) if function.owner and isinstance(receiver, Object) else None


def _can_follow(caller: Frame, function: Function, given: Call) -> bool:
    run, is_async = caller.run, isinstance(function.node, ast.AsyncFunctionDef)
    if is_async or _entry(function, given) in run.running:
        return False
    if len(run.running) >= DEEPEST:
        caller.note(Spent(f"{DEEPEST} nested calls"), caller.node)
    return len(run.running) < DEEPEST and caller.has_steps_left()


def _is_plain(value: Value, since: Mark | None = None) -> bool:
    """Whether it holds nothing that can change, nor any size that was made since the mark."""
    if isinstance(value, Items):
        return all(_is_plain(each, since) for each in (*value.items, value.each))
    if isinstance(value, Array):
        return all(dim is None or _is_plain(dim, since) for dim in value.dims)
    if isinstance(value, Size):
        return since is None or all(symbol.born < since.time for symbol in value.symbols)
    if isinstance(value, Unknown):
        return not value.may_be and (since is None or value.identity is None)
    return isinstance(value, Constant | Scalar | Name | dims.Variadic | values.Dtype)


def _without_identity(value: Value, given: Call) -> Value:
    """A result as another call could give it too. One that is an argument itself cannot be."""
    if isinstance(value, Items):
        return Items(tuple(_without_identity(each, given) for each in value.items), value.each)
    if not isinstance(value, Array | Unknown):
        return value
    identity = value.identity
    symbols = identity.size.symbols if identity and identity.size else set[Symbol]()
    is_given = identity and any(
        identity is getattr(each, "identity", 0) for each in given.everything
    )
    if is_given or any(each.kind is not Kind.MEASURED for each in symbols):
        raise Unsure
    if identity and identity.declared:
        raise Unsure
    return replace(value, identity=None)


def _memoised(
    caller: Frame, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    """A call that has no effect gives the same for the same arguments, until the state changes."""
    run, state = caller.run, caller.state
    if not all(map(_is_plain, given.everything)):
        return _follow(caller, function, given, arguments, bindings)
    version, effects, mark = state.version, run.effects, state.mark()
    around = (*run.traces[-1:], *map(id, run.contexts[-1:]))
    key = (function, version, *around, tuple(given.arguments), *given.keywords.items())
    if key in run.memo:
        return run.memo[key]
    result = _follow(caller, function, given, arguments, bindings)
    if effects == run.effects and not state.touched_older_cells(mark):
        try:
            general = _without_identity(result, given)
        except Unsure:
            return result
        is_open = any(isinstance(each, Unknown) for each in given.everything)
        if _is_plain(general, mark) and (not is_open or isinstance(general, Unknown | Constant)):
            run.memo[key], state.version = general, version
    return result


def _may_be_data(value: Value) -> bool:
    number = value.value if isinstance(value, Constant) else None
    return isinstance(value, _HOLDING_ARRAYS) or isinstance(number, float)


def _path_into(caller: Frame, function: Function, given: Call) -> Path:
    """A wrapper stands for its function, so nothing is reported inside it."""
    wrapper = caller.function
    if isinstance(wrapper, Function) and wrapper.wrapped is function and caller.path.calls:
        return caller.path
    data = sum(map(_may_be_data, given.everything))
    entered = Entered(function.title, caller.site(caller.node), data)
    return Path((*caller.path.calls, entered), caller.path.guards)


def _follow(
    caller: Frame, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    for each in function.parameters:
        origin = Origin(f'"{each.arg}"', function.source, each.lineno)
        value = identities.identified(arguments[each.arg], origin)
        if each.arg in function.annotations:
            promise = promises.promised(function.annotations[each.arg], bindings, origin)
            value = promises.narrowed(value, promise)
        arguments[each.arg] = value
        variables.note_name(value, each.arg, renames=False)
    caller.program.poll()
    start = caller.state.mark()
    scope = Scope(function.closure, function.body, arguments | _gathered(function, given))
    frame = Frame(caller.program, caller.run, function.source, scope, function.node)
    frame.function, frame.owner, frame.bindings, frame.start = (
        function,
        function.owner,
        bindings,
        start,
    )
    frame.path = _path_into(caller, function, given)
    if caller.traces:
        caller.program.recording.traced_bodies.add(function.node)
    frame.expects_error = caller.expects_error
    facts.note_parameters(frame, function.parameters)
    caller.run.running.append(_entry(function, given))
    # What a listed library does with keys and tracers inside itself is its own affair.
    is_listed = function.source is not caller.program.checked and entry_of(function.source.name)
    try:
        with frame.inside(Muted()) if is_listed else nullcontext():
            goes_on = frame.execute(function.body)
    finally:
        caller.run.running.pop()
    if function.name == "__init__":
        placement.end_the_constructor(frame)
    return _leave(caller, frame, start, goes_on=goes_on)


def _leave(caller: Frame, frame: Frame, start: Mark, *, goes_on: bool) -> Value:
    state = frame.state
    frame.returned += [PYTHON_NONE] * goes_on
    if frame.exits:
        last = state.take_back(start)
        state.join(start, [*frame.exits, *[last] * goes_on])
    if frame.scope.is_private:
        state.discard(start, frame.scope)
    if not frame.returned and caller.is_conditional:
        raise Unreachable
    return joins.join_all(frame.returned)
