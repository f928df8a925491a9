"""A call of one of the project's functions: checked by its annotations, and followed into it."""

import ast
import itertools
from collections.abc import Hashable, Mapping
from dataclasses import replace

from substrax._analysis.annotations import forms, promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, identities, joins, sizes, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.events import Entered, Spent
from substrax._analysis.domain.mismatch import Mismatch, Unsure, blaming
from substrax._analysis.domain.sizes import Kind, Origin, Size, Symbol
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
from substrax._analysis.interpreter.frame import Frame, Path, Unreachable, quiet_frame
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.project import scopes
from substrax._spec.codes import Code

DEEPEST = 40
_HOLDING_ARRAYS = (Array, Unknown, Object, values.Container, values.OneOf, dims.Variadic)
_CHECKERS = ("jaxtyping.jaxtyped", "beartype.beartype", "typeguard.typechecked")


def _places(function: Function, given: Call) -> dict[str, int | str]:
    """The position or keyword from which each parameter is filled."""
    declared, positional = function.node.args, function.positional
    count = len(given.arguments[: dims.variadic_in(given.arguments)])
    named = {each.arg for each in (*declared.args, *declared.kwonlyargs)} & given.keywords.keys()
    has_strangers = not declared.kwarg and given.keywords.keys() - named - {UNKNOWN_KEYWORDS}
    if (count > len(positional) and not declared.vararg) or has_strangers:
        raise Unsure
    return {**{name: name for name in named}, **dict(zip(positional, range(count), strict=False))}


def _check(function: Function, name: str, value: Value, bindings: Bindings) -> None:
    subject, declared = f'Argument "{name}" of "{function.title}"', function.annotations[name]
    try:
        promises.check(declared, value, bindings, subject, converts=function.converts)
    except Mismatch as mismatch:
        site = function.site_of_annotation(name)
        mismatch.is_against_an_annotation, mismatch.declared_at = True, site.origin("")
        if mismatch.code is Code.ARRAY_SHAPE and not mismatch.sizes:
            mismatch.annotation = site
        raise


def _arguments(function: Function, given: Call, bindings: Bindings) -> dict[str, Value]:
    places, arguments = _places(function, given), dict[str, Value]()
    for name in (each.arg for each in function.parameters):
        place = places.get(name)
        if place is None:
            arguments[name] = UNKNOWN if given.is_open else function.defaults.get(name, UNKNOWN)
            continue
        value = given.at(place)
        if name in function.annotations:
            with blaming(place):
                _check(function, name, value, bindings)
        arguments[name] = UNKNOWN if function.converts and not isinstance(value, Array) else value
    return arguments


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


def note_equal_settings(frame: Frame, scope: object, arguments: Mapping[str, Value]) -> None:
    """`Block(dim, dim)` shows that two parameters of `Block` are equal by convention."""
    by_size: dict[Size, list[str]] = {}
    for name, value in arguments.items():
        if size := values.as_size(value):
            by_size.setdefault(size, []).append(name)
    pairs = (pair for names in by_size.values() for pair in itertools.combinations(names[:16], 2))
    frame.program.recording.equal_settings.update((scope, frozenset(pair)) for pair in pairs)


def _may_be_misdeclared(caller: Frame, function: Function, given: Call, mismatch: Mismatch) -> bool:
    """Two modules' unchecked annotations disagree. Only the body can show that one is right."""
    is_at_home = function.source is caller.source is caller.program.checked
    if not function.owner or is_at_home or mismatch.argument is None:
        return False
    argument = joins.present(given.at(mismatch.argument))
    if isinstance(argument, Array) and all(sizes.number_of(e) is not None for e in argument.dims):
        return False
    declared = (forms.as_declared(forms.without_none(e)) for e in function.annotations.values())
    return not _is_checked(function) and any(each and each.is_advisory for each in declared)


def call(caller: Frame, function: Function, given: Call, *, is_followed: bool = True) -> Value:
    bindings = Bindings(Kind.MEASURED)
    try:
        arguments = _arguments(function, given, bindings)
    except Unsure:
        return skip(caller, function, given)
    except Mismatch as mismatch:
        if not _may_be_misdeclared(caller, function, given, mismatch):
            raise
        return call(
            caller, replace(function, ignores_annotations=True), given, is_followed=is_followed
        )
    if function.name == "__init__":
        note_equal_settings(caller, function.node, arguments)
    broken = caller.run.broken_promises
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
    if broken != caller.run.broken_promises or (is_followed and _is_a_comment(function, "return")):
        return result
    return promises.narrowed(result, _promise(function, given, bindings))


def _is_checked(function: Function) -> bool:
    frame = quiet_frame(function.program, function.source, function.closure, function.node)
    written: list[ast.expr] = getattr(function.node, "decorator_list", [])
    return any(classes.decorator_of(frame, each).name in _CHECKERS for each in written)


def _is_a_comment(function: Function, name: str) -> bool:
    """Whether an annotation only describes, as "channels" in and "channels" out so often do."""
    written = function.annotations[name]
    is_loose = promises.has_only_names if function.owner else promises.stands_for_a_scalar
    return is_loose(written) and not (scopes.is_placeholder(function.node) or _is_checked(function))


def _promise(function: Function, given: Call, bindings: Bindings) -> Value | None:
    written = getattr(function.node, "returns", None) or function.node
    origin = Origin(f'the annotation of "{function.title}"', function.source, written.lineno)
    count, receiver = len(bindings.sizes), next(iter(given.arguments), None)
    promise = promises.promised(function.annotations["return"], bindings, origin)
    # A base class writes the axes that its subclasses usually have.
    is_inherited = (
        function.owner and isinstance(receiver, Object) and receiver.cls is not function.owner
    )
    if promise is None or (is_inherited and len(bindings.sizes) > count):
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
        return caller.path_to()
    data = sum(map(_may_be_data, given.everything))
    return caller.path_to(Entered(function.title, caller.site(caller.node), data))


def _follow(
    caller: Frame, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    for each in function.parameters:
        origin = Origin(f'"{each.arg}"', function.source, each.lineno)
        value = identities.identified(arguments[each.arg], origin)
        if each.arg in function.annotations:
            promise = promises.promised(function.annotations[each.arg], bindings, origin)
            value = (
                value if _is_a_comment(function, each.arg) else promises.narrowed(value, promise)
            )
        arguments[each.arg] = value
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
    try:
        goes_on = frame.execute(function.body)
    finally:
        caller.run.running.pop()
    if function.name == "__init__":
        placement.check_containers(frame)
    return _leave(caller, frame, start, goes_on=goes_on)


def _leave(caller: Frame, frame: Frame, start: Mark, *, goes_on: bool) -> Value:
    state = frame.state
    frame.returned += [PYTHON_NONE] * goes_on
    if frame.exits:
        last = state.take_back(start)
        state.join(start, [*frame.exits, *[last] * goes_on])
    if frame.scope.is_private:
        state.discard(start, frame.scope)
    if not frame.returned and caller.conditions:
        raise Unreachable
    return joins.join_all(frame.returned)
