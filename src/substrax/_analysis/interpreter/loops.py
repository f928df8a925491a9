"""Loops and comprehensions. A short known one is unrolled, and any other run until it settles."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from substrax._analysis.domain import joins, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.events import Assigned, Spent
from substrax._analysis.domain.hazards import Differentiated
from substrax._analysis.domain.plans import Compiled
from substrax._analysis.domain.sizes import Kind, Symbol
from substrax._analysis.domain.state import Cell, Mark, Outcome, Writes, now
from substrax._analysis.domain.values import (
    MOST_ITEMS,
    UNKNOWN,
    Container,
    Dict,
    Items,
    List,
    Object,
    Value,
)
from substrax._analysis.interpreter import (
    assignments,
    branching,
    counting,
    folding,
    merging,
    repeating,
    variables,
)
from substrax._analysis.interpreter.frame import Frame, Loop, Syntax, Unreachable
from substrax._analysis.interpreter.repeating import LONGEST_UNROLLED
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.python import dictionaries, iteration
from substrax._analysis.libraries.scoping import Ledger
from substrax._analysis.project import scopes

type Comprehension = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
type LoopNode = ast.For | ast.AsyncFor | ast.While
type Body = Callable[[], bool]
"""Runs one turn, and tells whether the code gets to its end."""

_FREE_OF_EFFECTS = (
    *(ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Name, ast.Attribute, ast.Constant),
    *(ast.cmpop, ast.boolop, ast.operator, ast.unaryop, ast.Load),
)
_DEEPEST_REPEATED, _MOST_PASSES = 3, 5
_COSTLY = 100
_MOST_UNROLLED = 10_000
"""Statements that a launch may spend on running one long loop turn by turn."""


def _is_cheap(frame: Frame, node: Syntax) -> bool:
    return len(frame.loops) <= _DEEPEST_REPEATED and frame.has_steps_left(node)


def _longest(frame: Frame) -> int:
    """How many turns may be run one by one. Only a plan needs to count each layer."""
    launch = frame.program.launch
    return MOST_ITEMS if launch and launch.is_whole else LONGEST_UNROLLED


def _to_unroll(frame: Frame, node: Syntax, series: Items) -> tuple[Value, ...] | None:
    items = values.fixed_items(series)
    is_short = items is not None and len(items) <= _longest(frame)
    return items if is_short and (_is_cheap(frame, node) or not items) else None


def _turn(frame: Frame, loop: Loop, turn: Body) -> bool:
    """Runs one turn. Returns whether the code gets to the next."""
    state, before, returns = frame.state, frame.path, len(frame.returned)
    loop.turn, loop.continues = state.mark(), []
    loop.count_a_turn()
    frame.decided.clear()
    goes_on = turn()
    if loop.continues:
        last = state.take_back(loop.turn)
        state.join(loop.turn, [*loop.continues, last] if goes_on else loop.continues)
    if not loop.breaks and len(frame.returned) == returns:
        frame.path = before
    return goes_on or bool(loop.continues)


def _run(frame: Frame, node: LoopNode, series: Items | None, turns: Callable[[Loop], bool]) -> bool:
    state, before, returns = frame.state, frame.path, len(frame.returned)
    with frame.run.repeating(repeating.repetition(frame, node, series)) as count_a_turn:
        loop = Loop(node, state.mark(), state.mark(), count_a_turn)
        frame.loops.append(loop)
        try:
            goes_on = turns(loop)
        finally:
            frame.loops.pop()
    frame.decided.clear()
    if len(frame.returned) == returns:
        frame.path = before
    if loop.breaks and node.orelse:
        frame.guard(is_flag=False)
    goes_on = goes_on and frame.execute(node.orelse)
    if loop.breaks:
        last = state.take_back(loop.start)
        state.join(loop.start, [*loop.breaks, last] if goes_on else loop.breaks)
    return goes_on or bool(loop.breaks)


def _bound_by(frame: Frame, node: LoopNode) -> tuple[set[str], set[str]]:
    """The variables that a loop sets, and those among them that it does not find set."""
    bound = scopes.bindings_in([node]).keys() - frame.scope.foreign.keys()
    targets = scopes.names_in(node.target) if not isinstance(node, ast.While) else ()
    return bound, (bound - frame.scope.slots.keys()).union(targets)


def for_loop(frame: Frame, node: ast.For | ast.AsyncFor) -> bool:
    iterable = frame.evaluate(node.iter)
    series = iteration.over(frame.call_at(node.iter, "the loop"), iterable)
    names, is_launched = _bound_by(frame, node), frame.program.launch is not None
    count = iteration.length_of(series)
    is_long = count is None or count > LONGEST_UNROLLED
    body = (
        repeating.with_its_sums(frame, node, count)
        if is_long
        else partial(frame.execute, node.body)
    )

    def turn(element: Value) -> bool:
        assignments.bind(frame, node.target, element, node.target)
        return body()

    def turns(loop: Loop) -> bool:
        rest: Items | None = series
        length = folding.length_of(iterable, series) if is_launched else None
        if length and folding.appended(
            frame, node, length, series, lambda each: _turn(frame, loop, partial(turn, each))
        ):
            return True
        if is_launched:
            rest = _first_turns(frame, loop, series, turn)
        elif (items := _to_unroll(frame, node, series)) is not None:
            return all(_turn(frame, loop, partial(turn, each)) for each in items)
        if rest is None or not rest.items:
            return rest is not None
        _repeat(
            frame,
            node,
            loop,
            partial(_any_turn, frame, node, rest, turn),
            names,
            has_begun=rest is not series,
        )
        if is_launched and (last := _short_last(node, rest)):
            _turn(frame, loop, partial(turn, last))
        for (cell, key), content in loop.used_up.items() if values.truth(series) else ():
            frame.state.write(cell, key, content)
        return True

    return _run(frame, node, series, turns)


def _any_turn(
    frame: Frame, node: ast.For | ast.AsyncFor, rest: Items, turn: Callable[[Value], bool]
) -> bool:
    if not isinstance(rest, iteration.Counted):
        return turn(iteration.any_item(rest))
    counter = Symbol(getattr(node.target, "id", "?"), Kind.MEASURED)
    with frame.run.inside(counting.Counter(counter, rest.steps)):
        return turn(sizes.of(counter, frame.origin(f'"{counter.name}"', node)))


def _short_last(node: ast.For | ast.AsyncFor, rest: Items) -> Value | None:
    """The last item, if it may give a batch that is shorter than the others."""
    if isinstance(rest, iteration.Counted):
        slices = any(isinstance(e, ast.Slice) for each in node.body for e in ast.walk(each))
        return sizes.exactly(rest.steps[-1]) if slices else None
    is_known = isinstance(rest, iteration.Yielded) and not isinstance(rest.items[-1], Variadic)
    return rest.items[-1] if is_known else None


def _has_trained(frame: Frame, since: int) -> bool:
    """Whether a gradient has been taken, in a loop that is not itself traced."""
    return _has_met(frame, since, Differentiated)


def _has_met(frame: Frame, since: int, kind: type) -> bool:
    return not frame.run.traces and any(isinstance(e.about, kind) for e in frame.run.events[since:])


def _first_turns(
    frame: Frame, loop: Loop, series: Items, turn: Callable[[Value], bool]
) -> Items | None:
    """Runs the turns of a launch that are worth running one by one, and gives the other items.

    None if the code does not go on.
    """
    run, rest = frame.run, series
    while rest.items and not isinstance(rest.items[0], Variadic) and _is_cheap(frame, loop.node):
        before, first = run.steps_left, len(run.events)
        if not _turn(frame, loop, partial(turn, rest.items[0])):
            return None
        rest = iteration.after_the_first(rest)
        left = iteration.length_of(rest)
        is_training = _has_trained(frame, first)
        is_costly = is_training or (
            before - run.steps_left > _COSTLY and _has_met(frame, first, Compiled)
        )
        if left is None or (left > 1 and is_costly and rest.each == values.INT):
            break
        # A long one is worth it only for the layers that it may make or call.
        is_of_steps = is_training or _has_met(frame, first, Compiled)
        cost = left * (before - run.steps_left)
        if left >= _longest(frame) or (
            left >= LONGEST_UNROLLED and (is_of_steps or cost > _MOST_UNROLLED)
        ):
            break
    return rest


def while_loop(frame: Frame, node: ast.While) -> bool:
    def turn() -> bool:
        condition = branching.test(frame, node.test)
        if values.truth(condition) is False:
            return False
        branching.assume(frame, node.test, condition, holds=True)
        return frame.execute(node.body)

    def turns(loop: Loop) -> bool:
        names = _bound_by(frame, node)
        for _ in range(0 if is_constant else LONGEST_UNROLLED):
            truth = _decided(frame, node.test) if _is_cheap(frame, node) else None
            if truth is None:
                break
            first = len(frame.run.events)
            if not truth or not _turn(frame, loop, turn):
                return not truth
            if frame.program.launch and _has_trained(frame, first):
                break
        names = names if frame.program.launch else _bound_by(frame, node)
        _repeat(frame, node, loop, turn, names)
        return not is_endless

    is_constant = isinstance(node.test, ast.Constant)
    is_endless = isinstance(node.test, ast.Constant) and bool(node.test.value)
    return _run(frame, node, None, turns)


def _decided(frame: Frame, test: ast.expr) -> bool | None:
    """The truth of a test that has no effect, and so can be made twice."""
    if not all(isinstance(each, _FREE_OF_EFFECTS) for each in ast.walk(test)):
        return None
    count = len(frame.run.events)
    with frame.state.trial():
        truth = values.truth(branching.test(frame, test))
    del frame.run.events[count:]
    return truth


def _repeat(
    frame: Frame,
    node: LoopNode,
    loop: Loop,
    turn: Body,
    names: tuple[set[str], set[str]],
    *,
    has_begun: bool = False,
) -> None:
    """Run the first turn, and then one that stands for all, unless it changes what is known."""
    state, events, scope, (bound, own) = frame.state, frame.run.events, frame.scope, names
    is_cheap, guards = _is_cheap(frame, node), len(frame.path.guards)
    variables.forget(frame, sorted(own if is_cheap else bound))
    state.last_stand_in = now()
    for count in range(_MOST_PASSES if is_cheap else 1):
        first, mark = len(events), state.mark()
        try:
            with frame.run.repeating_in_general():
                goes_on = _turn(frame, loop, turn)
        except Unreachable:
            goes_on = False
        if goes_on and count == 0 and is_cheap and not has_begun:
            loop.used_up = repeating.used_up(frame, mark)
            events[first:first] = met = repeating.once_more(
                frame, mark, partial(_turn, frame, loop, turn)
            )
            first += len(met)
        outcome = state.take_back(mark)
        if not goes_on:
            return
        joined = state.joined(mark, [Outcome({}, mark.time, mark.time), outcome])
        changed = _changed(joined, mark.time, merging.DEEPEST if frame.program.launch else 8)
        state.join(mark, [Outcome(joined, mark.time, mark.time)])
        if not changed:
            for name in sorted(own):
                frame.set(name, outcome.writes.get((scope, name)) or UNKNOWN)
            return
        # A branch that fails in the first turn may be there for later ones.
        sure = (e for e in events[first:] if len(e.path.guards) <= guards and count == 0)
        spent = [each for each in events[first:] if isinstance(each.about, Spent)]
        events[first:] = [*spent, *(e for e in sure if not isinstance(e.about, Assigned | Spent))]
        if count >= 2 or not is_cheap:
            _give_up(frame, changed)
    variables.forget(frame, sorted(bound))


def _changed(joined: Writes, time: int, depth: int) -> list[tuple[Cell, object]]:
    return [
        (cell, key)
        for (cell, key), content in joined.items()
        if isinstance(cell, Scope | Container | Object)
        and cell.born < time
        and not joins.alike(content, cell.slots.get(key), depth)
    ]


def _give_up(frame: Frame, changed: Sequence[tuple[Cell, object]]) -> None:
    for cell, key in changed:
        escape(frame.state, [cell if isinstance(cell, Container) else cell.slots.get(key, UNKNOWN)])
        if not isinstance(cell, Container):
            frame.state.write(cell, key, UNKNOWN)


def comprehension(frame: Frame, node: Comprehension) -> Value:
    outer, start = frame.scope, frame.state.mark()
    first = frame.evaluate(node.generators[0].iter)
    results: list[Value] = []
    inner = frame.scope = Scope(outer, ())
    try:
        is_exact = _generate(frame, node, node.generators, first, results)
    finally:
        frame.scope = outer
    if inner.is_private:
        frame.state.discard(start, inner)
    series = joins.tuple_of(results) if is_exact else Items((VARIADIC,), joins.join_all(results))
    if results and isinstance(results[0], Variadic):
        series = Items((results[0],), results[1])
    if isinstance(node, ast.DictComp):
        return Dict(dictionaries.from_value(frame.state, series))
    if isinstance(node, ast.SetComp):
        escape(frame.state, [series])
        return UNKNOWN
    return List(series)


def _generate(
    frame: Frame,
    node: Comprehension,
    clauses: Sequence[ast.comprehension],
    iterable: Value,
    results: list[Value],
) -> bool:
    """Whether `results` has one value for each that the comprehension makes."""
    series, exact = iteration.over(frame.call_at(node, "the loop"), iterable), [True]

    def produce() -> bool:
        if clauses[1:]:
            exact[0] &= _generate(
                frame, node, clauses[1:], frame.evaluate(clauses[1].iter), results
            )
        elif isinstance(node, ast.DictComp):
            results.append(Items((frame.evaluate(node.key), frame.evaluate(node.value))))
        else:
            results.append(frame.evaluate(node.elt))
        return True

    def turn(element: Value) -> bool:
        frame.run.steps_left -= 1
        assignments.bind(frame, clauses[0].target, element, clauses[0].target)
        truths = [values.truth(branching.test(frame, each)) for each in clauses[0].ifs]
        if False in truths:
            return True
        exact[0] &= None not in truths
        return branching.either(frame, [produce, lambda: True]) if None in truths else produce()

    def make(element: Value) -> Value:
        count_a_turn()
        turn(element)
        return results.pop()

    items = _to_unroll(frame, node, series)
    is_plain = len(node.generators) == 1 and not clauses[0].ifs and type(node) is not ast.DictComp
    length = folding.length_of(iterable, series) if is_plain and frame.program.launch else None
    with frame.run.repeating(repeating.repetition(frame, node, series)) as count_a_turn:
        if length and (folded := folding.made(frame, length, series, make)):
            results += (*folded.items, folded.each)
            return True
        start = frame.state.mark()
        for element in [joins.element_of(series)] if items is None else items:
            count_a_turn()
            turn(element)
        if items is None:
            count_a_turn()
            made, again = len(results), partial(turn, joins.element_of(series))
            frame.run.events.extend(repeating.once_more(frame, start, again))
            del results[made:]
            _forget_the_modules(frame, start)
    return exact[0] and items is not None


def _forget_the_modules(frame: Frame, since: Mark) -> None:
    """It is not known how many a loop of unknown length has made."""
    for cell, key in [e for e in frame.state.written(since) if isinstance(e[0], Ledger)]:
        frame.state.write(cell, key, UNKNOWN)
