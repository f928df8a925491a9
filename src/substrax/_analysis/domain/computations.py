"""What each array was computed from, and the walk back from a loss to what it depends on."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from substrax._analysis.domain import escaping, joins, promotion, values
from substrax._analysis.domain.dims import Variadic
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Computation,
    Identity,
    Object,
    Passing,
    Unknown,
    Value,
)

type Node = Identity | Object

SAME = "same"
"""The function of an array that a transform has handed back as it was."""
_WHOLE = promotion.INTEGER | promotion.BOOL
_FORM = frozenset({"shape", "dtype", "ndim", "size"})
_INERT = (values.Constant, Size, values.Name, values.Dtype, values.Slice, values.Condition)
_INERT_SCALARS = (values.INT, values.BOOL, values.STRING)


def identity_of(value: Value | None) -> Identity | None:
    return value.identity if isinstance(value, Array | Unknown) else None


def original(value: Value) -> Value:
    """The value as it was before it left any transform."""
    while (identity := identity_of(value)) and (made := identity.computation):
        if made.function != SAME:
            break
        value = made.operands[0]
    return value


def of(value: Value) -> Computation | None:
    identity = identity_of(original(value))
    return identity.computation if identity else None


def number_in(value: Value) -> float | None:
    """A number that is written in the code."""
    number = value.value if isinstance(value, values.Constant) else getattr(value, "number", None)
    return number if isinstance(number, int | float) else None


def are_same(a: Value, b: Value, depth: int = 3) -> bool:
    """Whether they are one value, or are computed in one way from the same values."""
    first, second = (identity_of(original(each)) for each in (a, b))
    if first is None or second is None:
        return isinstance(a, _INERT) and a == b
    x, y = first.computation, second.computation
    if first is second or not (x and y and depth) or x.passing is not Passing.THROUGH:
        return first is second
    if (x.function, len(x.operands), x.keywords) != (y.function, len(y.operands), y.keywords):
        return False
    pairs = zip(
        (*x.operands, *x.keywords.values()), (*y.operands, *y.keywords.values()), strict=True
    )
    return all(are_same(p, q, depth - 1) for p, q in pairs)


def is_whole(value: Value) -> bool:
    """Whether it is sure to hold integers or booleans, through which no gradient passes."""
    is_declared = (identity := identity_of(value)) and identity.declared
    return isinstance(value, Array) and value.dtype <= _WHOLE and not is_declared


def parts_of(given: Iterable[Value]) -> tuple[Value, ...]:
    """All among them that may carry a gradient, as the containers hold it now."""
    found, pending = list[Value](), list(given)
    for _ in range(values.MOST_ITEMS):
        if not pending:
            return tuple(found)
        value = pending.pop()
        if series := values.items_of(value):
            pending += (series.each if isinstance(e, Variadic) else e for e in series.items)
        elif isinstance(value, values.Dict | values.OneOf):
            pending += escaping.inside(value)
            if isinstance(value, values.Dict) and not value.content.is_complete:
                found.append(UNKNOWN)
        elif not isinstance(value, _INERT) and value not in _INERT_SCALARS:
            found.append(value)
    return (*found, UNKNOWN)


@dataclass
class Ancestry:
    """What a value was computed from since a moment, back to some points."""

    points: Collection[Node]
    since: int
    inputs: dict[Node, list[Node]] = field(default_factory=dict[Node, list[Node]])
    untold: set[Node] = field(default_factory=set[Node])
    """Those that may have more inputs than are known."""

    def add(self, root: Identity) -> None:
        pending: list[Node] = [root]
        while pending:
            node = pending.pop()
            if node not in self.inputs:
                self.inputs[node] = self._inputs_of(node)
                pending += self.inputs[node]

    def _inputs_of(self, node: Node) -> list[Node]:
        if isinstance(node, Object):
            held = parts_of(node.slots.values())
            if node in self.points:  # It stands for its weights, which may have no identity.
                held = tuple(e for e in held if not isinstance(e, Array) or e.identity)
            return self._nodes(node, held)
        if node in self.points or (node.is_attribute and node.place in _FORM):
            return []
        if node.born > self.since and (made := node.computation):
            if made.passing is Passing.OPEN:
                self.untold.add(node)
            return self._nodes(node, made.inputs)
        owner = node.scope if isinstance(node.scope, Identity) else None
        if node.escaped > self.since or (owner is None and node.born > self.since):
            self.untold.add(node)
        return [owner] if owner else []

    def _nodes(self, user: Node, given: Iterable[Value]) -> list[Node]:
        found: list[Node] = []
        for value in given:
            if node := value if isinstance(value, Object) else identity_of(value):
                is_told = not isinstance(node, Identity) or node.computation or node.scope
                if is_told or not is_whole(value):
                    found.append(node)
            elif not is_whole(joins.present(value)):
                self.untold.add(user)
        return found

    def computation(self, node: Node) -> Computation | None:
        return node.computation if isinstance(node, Identity) and node.born > self.since else None

    def behind(self, root: Node, passes: Callable[[Computation], bool]) -> Iterator[Node]:
        """The root and its ancestors, nearest first, up to any computation that does not pass."""
        found, seen = [root], {root}
        for node in found:
            yield node
            if (made := self.computation(node)) is None or passes(made):
                found += (each for each in dict.fromkeys(self.inputs[node]) if each not in seen)
                seen.update(self.inputs[node])

    def reached(self, passes: Callable[[Computation], bool]) -> set[Node]:
        """All that the points lead to, through the computations that pass."""
        users: dict[Node, list[Node]] = {}
        for node, inputs in self.inputs.items():
            if (made := self.computation(node)) is None or passes(made):
                for each in inputs:
                    users.setdefault(each, []).append(node)
        pending = [each for each in self.inputs if each in self.points]
        found = set(pending)
        while pending:
            new = [each for each in users.get(pending.pop(), ()) if each not in found]
            found.update(new)
            pending += new
        return found
