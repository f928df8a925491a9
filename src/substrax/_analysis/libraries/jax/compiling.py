"""What jax looks a compiled function up by, and the calls that miss that cache in each turn."""

import ast
import itertools
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

from substrax._analysis.domain import identities, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.paths import Flow, Repetition, Turn
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.transforming import Recompiled
from substrax._analysis.domain.values import Array, Invocable, Object, Unknown, Value
from substrax._analysis.finding import Span
from substrax._analysis.libraries.jax import arguments, weak_types
from substrax._analysis.libraries.jax.arguments import Place
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.project import counting, surroundings
from substrax._analysis.project.source import Source
from substrax._spec.codes import Code

_FEWEST_NEW_FUNCTIONS, _FEWEST_NEW_ARGUMENTS, _DEEPEST = 3, 5, 6


@dataclass(frozen=True, slots=True)
class _Lookup:
    """One call of a compiled function, with the one before it from the same place."""

    made: Arguments
    function: Value
    call: Call
    result: Value
    turns: tuple[Turn, ...]
    closure: Hashable
    """Equal for two functions of which one could stand for both, if it were given their arrays."""
    previous: "_Lookup | None"


class _Cause(NamedTuple):
    problem: str
    fix: str
    fewest_turns: int = _FEWEST_NEW_ARGUMENTS
    is_needless: bool = True
    """The turns are known to differ only in their data."""


class _Held(NamedTuple):
    """The outline of a list or a dict, which is the same one whatever is put into it."""

    container: int
    content: Hashable


def outline(value: Value, depth: int = 0) -> Hashable:
    """All of a value that may change what is compiled. What is unknown is equal only to itself."""
    value = values.current(value)
    if isinstance(value, Array):
        return tuple(map(sizes.number_of, value.dims))
    if isinstance(value, Unknown):
        is_one = value.identity and identities.is_one_value(value.identity)
        return value.identity if is_one else object()
    if values.is_real(value) and not values.is_whole(value):
        return float
    if depth < _DEEPEST and (node := pytrees.node_of(value)):
        content = tuple((key, outline(each, depth + 1)) for key, each in node.children.items())
        return _Held(value.born, content) if isinstance(value, values.Container) else content
    if depth < _DEEPEST and isinstance(value, Invocable) and value.is_made_anew:
        return value.syntax, *(outline(each, depth + 1) for each in value.captured())
    if depth < _DEEPEST and isinstance(value, Operation) and value.holds:
        return tuple(outline(each, depth + 1) for each in value.holds)
    return value if isinstance(value, sizes.Size | values.Constant | values.Name) else id(value)


def _agree(a: object, b: object, *, unless_unknown: bool) -> bool:
    """Whether two outlines are equal, or else differ only where one of them is not known."""
    is_unknown = any(type(each) in (object, values.Identity, type(None)) for each in (a, b))
    if isinstance(a, _Held) and isinstance(b, _Held):
        is_same = a.container == b.container
        return is_same or _agree(a.content, b.content, unless_unknown=unless_unknown)
    if isinstance(a, tuple) and isinstance(b, tuple):
        first, second = cast("tuple[tuple[object, ...], tuple[object, ...]]", (a, b))
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(
            _agree(*e, unless_unknown=unless_unknown) for e in pairs
        )
    return a == b or (unless_unknown and is_unknown)


def _places(call: Call) -> Iterator[tuple[Place, Value]]:
    yield from enumerate(call.arguments)
    yield from call.keywords.items()


def signature(call: Call, static: Collection[Place] = ()) -> Hashable:
    """A traced integer is as any other."""

    def traced(leaf: Value) -> Value:
        return Array(()) if pytrees.is_leaf(leaf) and not isinstance(leaf, Array) else leaf

    return tuple(
        outline(e if at in static else pytrees.mapped(traced, e)) for at, e in _places(call)
    )


def may_share_a_compilation(a: Hashable, b: Hashable) -> bool:
    return _agree(a, b, unless_unknown=True)


def _is_new(now: _Lookup, before: _Lookup) -> bool:
    """jax holds a bound method weakly, and so forgets it with the `jit` that was made of it."""
    function, transform = now.function, now.made.qualified
    if not isinstance(function, Invocable) or function in now.call.host.state.cached:
        return False
    if transform == "flax.nnx.jit":  # It wraps the function in a new object of its own.
        return now.made is not before.made
    is_bound = isinstance(function, Operation) and [*map(type, function.holds[-1:])] == [Object]
    is_forgotten = is_bound and transform.startswith("jax.") and now.made is not before.made
    return function is not before.function and (function.is_made_anew or is_forgotten)


def _new_function(
    now: _Lookup, before: _Lookup, user: str, static: Collection[Place]
) -> _Cause | None:
    forms = [(e.closure, signature(e.call, static), outline(e.result)) for e in (now, before)]
    if not may_share_a_compilation(*forms):
        return None
    is_explicit = user.endswith(('jit"', 'pmap"'))
    fix = (
        "Apply it once, outside,"
        if is_explicit
        else "Call it inside a function that is jitted once,"
    )
    return _Cause(
        f"{user} is given a new function object each time, and so compiles each time",
        f"{fix} and pass what changes as an argument",
        _FEWEST_NEW_FUNCTIONS,
        _agree(now.closure, before.closure, unless_unknown=False),
    )


def _history(now: _Lookup, loop: Repetition) -> list[_Lookup]:
    """The calls of this function in the turns of the loop that have been run, the last first."""
    found = [now]
    while (before := found[-1].previous) and before.turns[-1:] and before.turns[-1][0] is loop:
        if before.function is not now.function or _layout(before.call) != _layout(now.call):
            break
        found.append(before)
    return found


def _layout(call: Call) -> Hashable:
    return len(call.arguments), *call.keywords


def _written(now: _Lookup, loop: Repetition, place: Place) -> tuple[ast.AST, Span, Place] | None:
    """The loop, and the place in it of an argument, if the call is written there."""
    sites = now.call.host.sites
    if not isinstance(loop.node, ast.AST) or len(sites) != loop.depth + 1:
        return None
    return (
        loop.node,
        sites[-1].span,
        place - len(now.call.arguments) if isinstance(place, int) else place,
    )


def _changing_static(
    now: _Lookup, loop: Repetition, place: Place, static: Collection[Place]
) -> _Cause | None:
    function, written = now.function, _written(now, loop, place)
    seen = [each.call.at(place) for each in _history(now, loop)]
    numbers = {e for e in seen if isinstance(e, values.Constant) or sizes.number_of(e) is not None}
    is_new = len(numbers) == len(seen) >= _FEWEST_NEW_ARGUMENTS and all(map(values.is_real, seen))
    if not is_new and not (written and counting.is_counted(*written)):
        return None
    names = (function.parameter_names() or ()) if isinstance(function, Invocable) else ()
    name = place if isinstance(place, str) else names[place] if place < len(names) else ""
    syntax = function.syntax if isinstance(function, Invocable) else None
    if syntax is None or not counting.is_only_computed_with(syntax, name, {*names} - {*static}):
        return None
    problem = f'The static argument "{name}" is new in each turn, and each value is compiled for'
    return _Cause(problem, "Take it out of the static arguments: it is used only in arithmetic")


def _extents(tree: Value) -> list[sizes.Size | None]:
    leaves = (each for each in pytrees.flatten(tree) if isinstance(each, Array))
    return [dim if isinstance(dim, sizes.Size) else None for each in leaves for dim in each.dims]


def _fields(tree: Value) -> list[sizes.Size | None]:
    found = (value for _, _, value in pytrees.static_fields(tree))
    return [each if isinstance(each, sizes.Size) else None for each in found]


def _counts_up(rows: list[list[sizes.Size | None]]) -> bool:
    """Whether some size is larger by the same amount in each turn, and has not just doubled."""
    if len(rows) < 2 or len({len(each) for each in rows}) != 1:
        return False
    for column in zip(*rows, strict=True):
        steps = {sizes.number_of(sizes.subtract(a, b)) or 0 for a, b in itertools.pairwise(column)}
        step, first = min(steps), sizes.number_of(column[-1])
        if (
            len(steps) == 1
            and step > 0
            and (step == 1 or len(rows) > 2 or step < (first or step + 1))
        ):
            return True
    return False


def _growing(now: _Lookup, loop: Repetition, place: Place) -> _Cause | None:
    seen = [each.call.at(place) for each in _history(now, loop)]
    title, written = arguments.title(place, now.function), _written(now, loop, place)
    # A short loop may try out a few sizes.
    is_lasting = not loop.is_unrolled or (_is_fed_back(now, loop) and len(seen) > 2)
    is_cut = written and counting.is_cut_by_a_counter(*written)
    if is_cut or (is_lasting and _counts_up([*map(_extents, seen)])):
        problem = f"{title} has a new shape in each turn, and each shape is compiled for"
        return _Cause(problem, "Pad it to one length, and pass the position as an array")
    if is_lasting and _counts_up([*map(_fields, seen)]):
        problem = f"{title} has a static field that counts up, and each value is compiled for"
        return _Cause(problem, "Make that field an ordinary one, so that it is traced")
    return None


def _is_fed_back(now: _Lookup, loop: Repetition) -> bool:
    return Flow.RETURNS in loop.flow_at(now.call.host.sites[loop.depth], None)


def _new_arguments(
    now: _Lookup, before: _Lookup, loop: Repetition, static: Collection[Place]
) -> _Cause | None:
    if (
        loop is not now.turns[-1][0]
        or now.call.is_open
        or _layout(now.call) != _layout(before.call)
    ):
        return None
    for place, _ in _places(now.call):
        cause = (
            _changing_static(now, loop, place, static)
            if place in static
            else _growing(now, loop, place)
        )
        if cause:
            return cause
    weak = weak_types.made_strong(now.function, before.call, before.result, now.call, static)
    if weak is None:
        return None
    title = arguments.title(weak, now.function)
    problem = (
        f"{title} is weakly typed at first and comes back with a dtype, so all is compiled twice"
    )
    return _Cause(problem, "Start with an array of that dtype, such as jnp.zeros(())", 2)


def _recurs(call: Call, loop: Repetition) -> bool:
    """Whether the conditions between the loop and the call may hold in many of its turns."""
    guards, site = call.host.path.guards[loop.guards :], call.host.sites[loop.depth]
    if any(each.depth > loop.depth and each.is_flag for each in guards):
        return False
    return not guards or (
        isinstance(site.module, Source) and surroundings.may_recur(site.module, site.span)
    )


def _is_made_each_time(made: Arguments, call: Call) -> bool:
    """A function that is compiled under a condition of its own may be kept for many turns."""
    return made.setup is None or {*made.setup.guards} <= {*call.host.path.guards}


def _report(
    cause: _Cause, made: Arguments, now: _Lookup, loop: Repetition | None, *, is_new: bool
) -> None:
    host, origin = now.call.host, made.call.origin._replace(what=made.name)
    turn = next((each for each in now.turns if each[0] is loop), None)
    if loop and turn and not is_new and loop.is_unrolled and turn[1] < cause.fewest_turns:
        return
    if loop is None or (
        (loop.length or cause.fewest_turns) >= cause.fewest_turns and _recurs(now.call, loop)
    ):
        repeater: Origin = host.sites[loop.depth if loop else 0].origin("the call that repeats it")
        sites = made.setup.sites if is_new and made.setup else host.sites
        said = (Code.COMPILE_REPEAT, cause.problem, cause.fix, repeater if is_new else origin)
        host.record(
            Recompiled(
                *said,
                place=sites,
                turns=now.turns,
                loop=loop,
                is_fed_back=bool(loop and _is_fed_back(now, loop)),
                is_needless=cause.is_needless,
            )
        )


def look_up(
    made: Arguments,
    function: Value,
    call: Call,
    result: Value,
    static: Collection[Place] | None = (),
) -> None:
    """A function is compiled for a call, unless jax has done so before."""
    host = call.host
    is_hidden = any(isinstance(e, Quiet) and e is not Quiet.IN_A_TEST for e in host.contexts)
    if static is None or is_hidden or any(each.stages for each in host.traces):
        return
    notes, sites = host.state.notes, host.sites if host.turns else host.sites[-1:]
    key = (_Lookup, made.call.origin[1:], *(each.start for each in sites))
    before: _Lookup | None = notes.slots.get(key)
    now = _Lookup(made, function, call, result, host.turns, outline(function), before)
    host.state.write(notes, key, now)
    if before is None:
        return
    pairs = zip(before.turns, now.turns, strict=False)
    loop = next((a[0] for a, b in pairs if a[0] is b[0] and a != b), None)
    if _is_new(now, before):
        cause = (
            _new_function(now, before, made.name, static)
            if _is_made_each_time(made, call)
            else None
        )
        if cause and (loop or _is_called_again(now, made)):
            _report(cause, made, now, loop, is_new=True)
    elif (
        loop
        and function is before.function
        and (cause := _new_arguments(now, before, loop, static))
    ):
        _report(cause, made, now, loop, is_new=False)


def _is_called_again(now: _Lookup, made: Arguments) -> bool:
    """With no loop, whether the code has now made the same function for the third time."""
    before = now.previous
    if now.turns or made.setup is None or before is None or before.previous is None:
        return False
    is_same = all(
        _agree(now.closure, e.closure, unless_unknown=False) for e in (before, before.previous)
    )
    return is_same and _is_new(before, before.previous) and now.call.host.path.is_sure


def look_up_a_body(made: Arguments, function: Value, given: list[Value], result: Value) -> None:
    """`scan` and its kin. A function that is checked by itself may be called only under `jit`."""
    if made.call.host.turns and made.call.host.is_whole_program:
        look_up(made, function, made.call.given(given, {}), result)
