"""Which variables of a loop are computed from which, by the names in its assignments."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from substrax._analysis.domain.paths import Flow
from substrax._analysis.domain.places import Site
from substrax._analysis.project import scopes

_WAITING = "block_until_ready"


class _Step(NamedTuple):
    """An assignment, or the head of a `for`."""

    value: ast.expr
    targets: frozenset[str]
    reads: frozenset[str]
    is_added: bool = False
    """As by `+=`."""


@lru_cache(maxsize=64)
def bound_in(loop: ast.stmt) -> frozenset[str]:
    return frozenset(scopes.bindings_in([loop]))


def _names(nodes: Iterable[ast.AST]) -> frozenset[str]:
    return frozenset(e.id for node in nodes for e in ast.walk(node) if isinstance(e, ast.Name))


def _steps(loop: ast.AST) -> Iterator[_Step]:
    for node in ast.walk(loop):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            targets = _names(scopes.targets_of(node))
            yield _Step(node.value, targets, _names([node.value]), type(node) is ast.AugAssign)
        elif isinstance(node, ast.For | ast.comprehension):
            yield _Step(node.iter, _names([node.target]), _names([node.iter]))


def _reached(starts: frozenset[str], steps: list[_Step]) -> frozenset[str]:
    while (more := starts.union(*(e.targets for e in steps if e.reads & starts))) != starts:
        starts = more
    return starts


def _without_waiting(node: ast.expr) -> ast.expr:
    """`f(x)` for `f(x).block_until_ready()` and for `jax.block_until_ready(f(x))`."""
    match node:
        case ast.Call(ast.Attribute(owner, name), given) if name == _WAITING:
            return given[0] if given else owner
        case _:
            return node


def of_the_call(loop: ast.stmt | ast.expr, site: Site, key: str | None) -> Flow:
    """`key` is a variable that is known to be the same in each turn."""
    calls = [each for each in ast.walk(loop) if isinstance(each, ast.Call)]
    call = next(
        (e for e in calls if (e.lineno, e.col_offset, e.end_lineno, e.end_col_offset) == site.span),
        None,
    )
    if call is None:
        return Flow.IS_KEPT
    steps = list(_steps(loop))
    inside, reads = set(ast.walk(call)), _names([call]) - {key}
    own = next((each for each in steps if call in ast.walk(each.value)), None)
    # Another call may change an object in place, as a step of training does a model.
    others = (e for e in calls if e not in inside and call not in ast.walk(e))
    given = _names(part for each in others for part in (*each.args, each.func))
    bound = frozenset[str]().union(*(each.targets for each in steps))
    flow = Flow.NONE
    if reads & bound or _names(_objects(call)) & given - {key}:
        flow |= Flow.VARIES
    computed = _reached(own.targets, steps) if own else frozenset[str]()
    if any(e.reads & computed and _reached(e.targets, steps) & e.reads for e in steps):
        flow |= Flow.CARRIES
    if _reached(frozenset(e for e in computed if _lasts(loop, e)), steps) & reads:
        flow |= Flow.RETURNS
    return flow | Flow.IS_KEPT if _is_kept(loop, call, own) else flow


def _lasts(loop: ast.AST, name: str) -> bool:
    """Whether a turn reads the variable as the turn before has left it."""
    is_counter = isinstance(loop, ast.For) and name in _names([loop.target])
    if is_counter or not isinstance(loop, ast.For | ast.While):
        return False
    first = next((each for each in loop.body if name in _names([each])), None)
    if isinstance(first, ast.For | ast.While):
        return _lasts(first, name)
    inner = [each for each in _steps(first) if name in each.targets | each.reads] if first else []
    return not inner or name in inner[0].reads or inner[0].is_added


def _objects(call: ast.Call) -> list[ast.expr]:
    """What it is given whole, and the object of a method."""
    given = (*call.args, *(each.value for each in call.keywords), getattr(call.func, "value", None))
    return [each for each in given if isinstance(each, ast.Name)]


def _is_kept(loop: ast.AST, call: ast.Call, own: _Step | None) -> bool:
    dropped = {_without_waiting(e.value) for e in ast.walk(loop) if isinstance(e, ast.Expr)}
    if own is None or own.is_added or _without_waiting(own.value) is not call:
        return call not in dropped
    uses = (e for e in ast.walk(loop) if isinstance(e, ast.Name) and type(e.ctx) is ast.Load)
    return any(each.id in own.targets and each not in dropped for each in uses)
