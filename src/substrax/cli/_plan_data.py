"""A plan as the data that `--format json` prints. None is a figure that is not known."""

import re
from collections.abc import Iterable, Sequence
from typing import TypedDict

from substrax._analysis.domain import plans
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.plans import Leaf, Tree
from substrax._analysis.finding import Report
from substrax._analysis.rules.planned import Plan
from substrax._workspace.selection import shown

_WRONG = "the mistake"
"""What is said to have lost the result of an operation that has a finding."""


class Parameter(TypedDict):
    path: list[str]
    shape: list[int] | None
    dtype: str | None
    sharding: str | None
    repeats: int
    unread: bool
    parameters: int | None


class Bytes(TypedDict):
    parameters: int | None
    gradients: int | None
    optimizer_state: int | None
    total: int | None


class Remark(TypedDict):
    file: str
    line: int
    what: str


class Function(TypedDict):
    name: str
    file: str
    line: int
    arguments: dict[str, str]


class Data(TypedDict):
    parameters: int | None
    devices: int | None
    trees: list[list[Parameter]]
    bytes_per_device: Bytes
    compiled: list[Function]
    complete: bool
    stopped: Remark | None
    not_followed: list[Remark]
    operations: int
    known_operations: int
    lost: list[Remark]
    annotate: Remark | None


def _remark(origin: Origin) -> Remark:
    return Remark(file=shown(origin.module.path), line=origin.line, what=origin.what)


def _folded_at(leaves: Sequence[Leaf], depth: int) -> list[Leaf]:
    """Siblings that differ only in a number in their names, such as `layer_0`, become one."""
    below: dict[str, list[Leaf]] = {}
    for leaf in leaves:
        below.setdefault("".join(leaf.path[depth : depth + 1]), []).append(leaf)
    alike: dict[object, list[tuple[str, list[Leaf]]]] = {}
    for name, inner in below.items():
        inner = _folded_at(inner, depth + 1) if name else inner
        content = tuple(each._replace(path=each.path[depth + 1 :]) for each in inner)
        alike.setdefault((re.sub(r"\d+$", "#", name), content), []).append((name, inner))
    return [leaf for group in alike.values() for leaf in _as_one(group, depth)]


def _as_one(group: Sequence[tuple[str, list[Leaf]]], depth: int) -> Iterable[Leaf]:
    name, leaves = group[0]
    if len(group) == 1:
        return leaves
    stem = name.rstrip("0123456789")
    numbers = sorted(int(each.removeprefix(stem)) for each, _ in group)
    is_a_run = numbers == list(range(numbers[0], numbers[-1] + 1))
    listed = f"{numbers[0]}..{numbers[-1]}" if is_a_run else ",".join(map(str, numbers))
    return (
        e._replace(
            path=(*e.path[:depth], f"{stem}{listed}", *e.path[depth + 1 :]),
            repeats=e.repeats * len(group),
        )
        for e in leaves
    )


def _tree(tree: Tree) -> list[Parameter]:
    return [
        Parameter(
            path=list(leaf.path),
            shape=None if leaf.shape is None else list(leaf.shape),
            dtype=leaf.dtype,
            sharding=None if leaf.sharding is None else str(leaf.sharding),
            repeats=leaf.repeats,
            unread=leaf.is_unread,
            parameters=plans.values_in(leaf),
        )
        for leaf in _folded_at(tree.leaves, 0)
    ]


def _bytes(plan: Plan) -> Bytes:
    """A gradient is taken to be laid out as its parameter is."""
    trained = plan.trained or []
    own = plans.total_bytes([each.parameters for each in trained]) if trained else None
    state = plans.total_bytes([each.state for each in trained]) if trained else None
    has_an_optimizer = any(each.stage is not plans.Stage.MADE for each in trained)
    gradients = own if has_an_optimizer else None
    total = None if own is None or gradients is None or state is None else own + gradients + state
    return Bytes(parameters=own, gradients=gradients, optimizer_state=state, total=total)


def of(plan: Plan, report: Report, devices: int | None) -> Data:
    trees = [each.parameters for each in plan.trained or ()]
    losses = sorted(report.coverage.losses, key=lambda each: -each.operations)
    lost = [
        Remark(file=shown(e.path), line=e.line, what=e.what) for e in losses if e.what != _WRONG
    ]
    lost += [e for e in (_remark(each.lost) for each in trees if each.lost) if e not in lost]
    return Data(
        parameters=plans.count(trees) if trees else None,
        devices=devices,
        trees=list(map(_tree, trees)),
        bytes_per_device=_bytes(plan),
        compiled=[
            Function(
                name=each.name,
                file=shown(each.origin.module.path),
                line=each.origin.line,
                arguments=dict(each.arguments),
            )
            for each in plan.compiled
        ],
        complete=not (plan.stop or plan.gaps or report.faults),
        stopped=plan.stop and _remark(plan.stop),
        not_followed=list(map(_remark, plan.gaps)),
        operations=report.coverage.operations,
        known_operations=report.coverage.known,
        lost=lost,
        annotate=plan.hint and _remark(plan.hint),
    )
