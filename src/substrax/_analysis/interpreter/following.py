"""A call of one of the project's functions: checked by its annotations, and followed into it."""

import ast
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.catalogue import entry_of
from substrax._analysis.domain import dims, identities, joins, reaching, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.events import Spent
from substrax._analysis.domain.launches import Unannotated
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.paths import Entered, Path
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Items,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import (
    classes,
    facts,
    failures,
    generators,
    memo,
    parameters,
    placement,
    variables,
)
from substrax._analysis.interpreter.frame import Frame, Place, Unreachable
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.scoping import Running, Scopes
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project.queries import is_installed

DEEPEST, _DEEPEST_RECURSION = 40, 6
_HOLDING_ARRAYS = (Array, Unknown, Object, values.Container, values.OneOf, dims.Variadic)


def call(caller: Place, function: Function, given: Call, *, is_followed: bool = True) -> Value:
    if (
        is_followed
        and _is_as_written(function, given)
        and (misfit := parameters.misfit(function, given))
    ):
        failures.fail(caller, *misfit, is_fixed=True)
    try:
        arguments = parameters.filled(function, given)
        bindings = parameters.checked(function, given, arguments)
    except Unsure:
        return skip(caller, function, given)
    follow = partial(_follow, caller, function, given, arguments, bindings)
    if not is_followed or not _can_follow(caller, function, given):
        result = skip(caller, function, given)
    elif function.returns_at_once:
        result = memo.remembered(caller, function, given, follow)
    else:
        result = generators.items(caller, follow, partial(skip, caller, function, given))
    if function.is_cached:
        inside = reaching.reachable([result])
        caller.state.cached.update(each for each in inside if isinstance(each, values.Invocable))
    if "return" not in function.annotations or not function.returns_at_once:
        return result
    return promises.narrowed(result, _promise(function, given, bindings))


def _is_as_written(function: Function, given: Call) -> bool:
    """Whether it is the project's, and no base that we do not know may take some arguments."""
    receiver = getattr(next(iter(given.arguments), None), "cls", None) if function.owner else None
    owners = (each for each in (function.owner, receiver) if isinstance(each, classes.Class))
    return not is_installed(function.source.path) and all(None not in e.ancestry for e in owners)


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


def skip(caller: Place, function: Value, given: Call) -> Value:
    escape(caller.state, (function, *given.everything))
    classes.note_altered(given.everything)
    failures.note_handed(caller.frame, given.everything)
    variables.forget_globals(caller.frame)
    return UNKNOWN


def _entry(function: Function, given: Call) -> tuple[object, object]:
    """What makes a call recursive: the function, and its object or the config that it walks."""
    receiver = next(iter(given.arguments), None)
    is_its_own = isinstance(receiver, Object) and (function.owner or receiver.cls.is_mapping)
    return function, id(receiver) if is_its_own else None


def _is_too_recursive(caller: Place, function: Function, given: Call) -> bool:
    """A launch follows a function into itself while all is known, as over a nested config."""
    depth = caller.run.running.count(_entry(function, given))
    if not depth or not caller.program.launch:
        return depth > 0
    is_vague = caller.frame.is_conditional or Unknown in map(type, given.everything)
    return is_vague or depth >= _DEEPEST_RECURSION


def _can_follow(caller: Place, function: Function, given: Call) -> bool:
    run, is_async = caller.run, isinstance(function.node, ast.AsyncFunctionDef)
    if is_async or not run.follows_calls or _is_too_recursive(caller, function, given):
        return False
    if len(run.running) >= DEEPEST:
        caller.record(Spent(f"{DEEPEST} nested calls"))
    return len(run.running) < DEEPEST and caller.frame.has_steps_left(caller.node)


def _may_be_data(value: Value) -> bool:
    number = value.value if isinstance(value, Constant) else None
    return isinstance(value, _HOLDING_ARRAYS) or isinstance(number, float)


def _path_into(caller: Place, function: Function, given: Call) -> Path:
    """The path inside a call. A wrapper adds no step, as it stands for its function."""
    wrapper = caller.frame.function
    if isinstance(wrapper, Function) and wrapper.wrapped is function and caller.path.calls:
        return caller.path
    data = sum(map(_may_be_data, given.everything))
    entered = Entered(function.title, caller.frame.site(caller.node), data)
    return Path((*caller.path.calls, entered), caller.path.guards)


def _note_if_shapeless(caller: Place, function: Function, value: Value, origin: Origin) -> None:
    """For a plan, which names the parameter whose annotation would help."""
    launch = caller.program.launch
    if not launch or not launch.is_whole or is_installed(function.source.path):
        return
    if isinstance(value, Unknown) or (isinstance(value, Array) and dims.rank(value.dims) is None):
        is_a_models = isinstance(function.owner, classes.Class) and function.owner.has(Trait.MODEL)
        if caller.traces or is_a_models:
            what = f'{origin.what} of "{function.title}"'
            caller.record(Unannotated(origin._replace(what=what), value.reason, is_a_models))


def _as_a_method(function: Function, given: Call) -> AbstractContextManager[None]:
    """Haiku names a parameter after the module whose method is running."""
    receiver = next(iter(given.arguments), None)
    if function.owner and isinstance(receiver, Object) and given.context(Scopes):
        return given.host.inside(Running(receiver, function.name))
    return nullcontext()


def _is_inherited(given: Call) -> bool:
    """Whether a base's method is run to check the methods of a subclass that it calls."""
    receiver = next(iter(given.arguments), None)
    return isinstance(receiver, Object) and receiver is getattr(receiver.cls, "itself", None)


def _follow(
    caller: Place, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    for each in function.parameters:
        origin = Origin(f'"{each.arg}"', function.source, each.lineno)
        value = identities.identified(arguments[each.arg], origin)
        if each.arg in function.annotations:
            promise = promises.promised(function.annotations[each.arg], bindings, origin)
            value = promises.narrowed(value, promise)
        arguments[each.arg] = value
        variables.note_name(value, each.arg, renames=False)
        _note_if_shapeless(caller, function, value, origin)
    caller.program.poll()
    start = caller.state.mark()
    scope = Scope(function.closure, function.body, arguments | parameters.gathered(function, given))
    frame = Frame(caller.program, caller.run, function.source, scope)
    frame.function, frame.owner = function, function.owner
    frame.bindings, frame.start = bindings, start
    frame.path = _path_into(caller, function, given)
    if caller.traces:
        caller.program.recording.traced_bodies.add(function.node)
    facts.note_parameters(frame, function.parameters)
    caller.run.running.append(_entry(function, given))
    # What a listed library does with keys and tracers inside itself is its own affair.
    entry = function.source is not caller.program.checked and entry_of(function.source.name)
    is_listed = bool(entry) and not _is_inherited(given)
    try:
        quiet = caller.inside(Quiet.HAZARDS) if is_listed else nullcontext()
        with quiet, _as_a_method(function, given):
            goes_on = frame.execute(function.body)
    finally:
        caller.run.running.pop()
    if is_listed and not goes_on and not frame.returned:
        _note_a_refusal(caller, function, frame)
    if function.name == "__init__":
        placement.end_the_constructor(frame)
    return _leave(caller, frame, start, goes_on=goes_on)


def _note_a_refusal(caller: Place, function: Function, frame: Frame) -> None:
    """A listed library is quiet inside, so a guard that refuses an argument counts at the call."""
    if frame.refusal and caller.program.launch:
        problem, fix, origin = frame.refusal
        failures.fail(caller, f'"{function.title}" refuses its argument. {problem}', fix, origin)


def _leave(caller: Place, frame: Frame, start: Mark, *, goes_on: bool) -> Value:
    state = frame.state
    if goes_on:
        frame.returned.append(PYTHON_NONE)
    if frame.exits:
        last = state.take_back(start)
        state.join(start, [*frame.exits, last] if goes_on else frame.exits)
    if frame.scope.is_private:
        state.discard(start, frame.scope)
    if not frame.returned and (caller.frame.is_conditional or caller.program.launch):
        raise Unreachable
    return joins.join_all(frame.returned)
