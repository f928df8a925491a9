"""Judges a gradient by what its loss was computed from."""

from collections.abc import Sequence
from dataclasses import replace

from substrax._analysis.domain import computations, joins, pytrees, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.computations import Ancestry, Node
from substrax._analysis.domain.numerics import NanGradient, ZeroGradient
from substrax._analysis.domain.reaching import MOST_VALUES, reachable
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import (
    Array,
    Computation,
    Identity,
    Object,
    Passing,
    Unknown,
    Value,
)
from substrax._analysis.libraries.numerics import singularities


def as_a_point(tree: Value) -> Value:
    """What is differentiated is not the value of which the function may hold another name."""

    def renewed(leaf: Value) -> Value:
        if not isinstance(leaf, Array | Unknown) or computations.is_whole(leaf):
            return leaf
        identity = Identity()
        if leaf.identity:
            identity.declared, identity.maker = leaf.identity.declared, leaf.identity.maker
        return replace(leaf, identity=identity)

    return pytrees.mapped(renewed, tree)


def points_in(trees: Sequence[Value]) -> set[Node] | None:
    """None if there are too many to tell."""
    held = list(reachable(trees))
    floats = (each for each in held if not computations.is_whole(each))
    found = (e if isinstance(e, Object) else computations.identity_of(e) for e in floats)
    return set(filter(None, found)) if len(held) < MOST_VALUES else None


def _has_a_derivative(made: Computation) -> bool:
    return made.passing is not Passing.NONE


def _carries_a_nan(made: Computation) -> bool:
    return _has_a_derivative(made) and made.function not in singularities.CHOOSING


class Gradient:
    """That of one result with respect to some points."""

    def __init__(self, call: Call, trace: Trace, loss: Identity, points: set[Node]) -> None:
        self.call, self.trace, self.loss = call, trace, loss
        self.ancestry = Ancestry(points, trace.born)
        self.ancestry.add(loss)
        self.sources = list(self.ancestry.behind(loss, _has_a_derivative))
        """All to which the gradient flows back, and the operations that stop it."""

    def check_for_nan(self) -> None:
        live = self.ancestry.reached(_carries_a_nan)

        def is_live(value: Value) -> bool:
            return computations.identity_of(value) in live

        steps = self.ancestry.behind(self.loss, lambda made: made.passing is Passing.THROUGH)
        for made in filter(None, map(self.ancestry.computation, steps)):
            guarded = singularities.guarded_too_late(made, is_live)
            if guarded or singularities.is_distance_to_itself(made, is_live):
                origin = guarded.origin if guarded else None
                self.call.host.record(
                    NanGradient(made.origin.what, made.sites, self.trace.origin, origin)
                )

    def _stops(self, node: Node) -> bool:
        made = self.ancestry.computation(node)
        return made is not None and not _has_a_derivative(made)

    @property
    def is_told(self) -> bool:
        """Whether all that the gradient flows to is known."""
        return all(self._stops(each) for each in self.ancestry.untold.intersection(self.sources))

    @property
    def has_stand_ins(self) -> bool:
        """Whether an older value may have stood for one of its shape that depends on a point."""
        return self.call.host.state.last_stand_in > self.trace.born

    def reads(self, leaf: Value) -> bool | None:
        """Whether the loss is computed from it, with or without a derivative."""
        if self.ancestry.untold or self.has_stand_ins:
            return None
        held = (leaf, joins.present(leaf))  # A variable of NNX may be read, or its array.
        nodes = [e if isinstance(e, Object) else computations.identity_of(e) for e in held]
        is_an_array = isinstance(held[1], Array) and nodes[0] in self.ancestry.points
        return not is_an_array or any(each in self.ancestry.inputs for each in nodes)

    def check_for_zero(self, function: Value, places: Sequence[int], subject: str) -> None:
        ancestry = self.ancestry
        is_constant = all(
            e.born > self.trace.born and e not in ancestry.points for e in ancestry.inputs
        )
        if is_constant and self.is_told:
            return  # A function that is given nothing and reads nothing is meant to be constant.
        stop = None
        if not all(_ignores(function, place) for place in places):
            if not self.is_told or any(each in ancestry.points for each in self.sources):
                return
            live = ancestry.reached(lambda _: True)
            stops = filter(self._stops, self.sources)
            stop = next((ancestry.computation(each) for each in stops if each in live), None)
            if stop is None and self.has_stand_ins:
                return
        steps = [each for each in ancestry.inputs if each not in ancestry.points]
        is_alone = stop is not None and len(steps) == 1
        user = self.trace.origin.what
        self.call.host.record(ZeroGradient(user, subject, stop and stop.origin, is_alone))


def _ignores(function: Value, place: int) -> bool:
    """Whether the function never mentions that parameter, whatever it calls."""
    names = function.parameter_names() if isinstance(function, values.Invocable) else None
    while isinstance(function, Operation) and (function.wrapped or function.is_compiled):
        function = function.holds[0]
    if not names or not 0 <= place < len(names) or not isinstance(function, values.Invocable):
        return False
    return function.ignores(names[place])
