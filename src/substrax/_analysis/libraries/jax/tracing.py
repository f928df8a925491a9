"""What happens to values as they enter a transform and as they leave it."""

from dataclasses import replace

from substrax._analysis.domain import comparing, dims, learning, promotion, pytrees, sizes
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import Dim, show
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Identity,
    Items,
    Library,
    Object,
    OneOf,
    Stacked,
    Trace,
    Unknown,
    Value,
)
from substrax._analysis.libraries.arrays.rearranging import inserted
from substrax._analysis.libraries.rows import as_array, computed, number


def _as_jax(leaf: Value) -> Value:
    """One of Python's numbers becomes an array too."""
    array = leaf if isinstance(leaf, Object | OneOf | Unknown) else as_array(leaf)
    if not isinstance(array, Array) or (array is not leaf and array.library is not Library.PYTHON):
        return leaf
    dtype = promotion.held_by(array.dtype, Library.JAX)
    return Array(array.dims, dtype, Library.JAX, array.trace, array.identity, array.reason)


def on_device(tree: Value) -> Value:
    return pytrees.mapped(_as_jax, tree)


def traced_leaf(leaf: Value, trace: Trace) -> Value:
    leaf = _as_jax(leaf)
    if not isinstance(leaf, Array | Unknown):
        return leaf
    # Under `grad` inside `jit` a value is as abstract as it was.
    is_kept = leaf.trace is not None and leaf.trace.is_abstract and not trace.is_abstract
    return leaf if is_kept else replace(leaf, trace=trace, identity=leaf.identity or Identity())


def traced(tree: Value, trace: Trace) -> Value:
    return pytrees.mapped(lambda leaf: traced_leaf(leaf, trace), tree)


def returned(tree: Value, call: Call) -> Value:
    """A transform's result: new arrays, traced only as the call's own arguments are."""
    given = [leaf for each in call.everything for leaf in pytrees.flatten(each)]
    sources = [each for each in given if getattr(each, "trace", None)]
    outer = call.given(list({id(getattr(e, "trace", None)): e for e in sources}.values()), {})

    def leave(leaf: Value) -> Value:
        leaf = _as_jax(leaf)
        if isinstance(leaf, Array):
            made = computed(leaf, outer)
            return replace(made, reason=leaf.reason) if isinstance(made, Array) else made
        return Unknown(leaf.reason, Identity()) if isinstance(leaf, Unknown) else leaf

    return pytrees.mapped(leave, tree)


class Mapping:
    """The axis that `vmap` or `scan` runs over."""

    def __init__(self, user: str, call: Call, trace: Trace, length: Dim = None) -> None:
        self.user, self.state, self.trace, self.length = user, call.host.state, trace, length
        self._first: Array | None = None

    def sliced(self, axes: Value, tree: Value) -> Value:
        return pytrees.mapped_with_prefix(self.slice_leaf, axes, tree)

    def slice_leaf(self, axis: Value, leaf: Value) -> Value:
        if axis == PYTHON_NONE:
            return leaf
        if isinstance(leaf, Stacked):
            self.length = dims.better(self.length, leaf.length)
            return leaf.each
        is_known = isinstance(axis, Size) and axis.number is not None
        if not isinstance(leaf, Array) or not is_known:
            reason = leaf.reason if isinstance(leaf, Unknown | Array) else None
            return Unknown(reason, Identity(), self.trace if is_known else None)
        shape, [place] = dims.located(leaf.dims, [number(axis)], self.user)
        self._agree(leaf, shape[place])
        return traced_leaf(leaf.shaped((*shape[:place], *shape[place + 1 :])), self.trace)

    def _agree(self, array: Array, length: Dim) -> None:
        known, new = dims.size(self.length), dims.size(length)
        if comparing.differ(known, new):
            shapes = " and ".join(show(each.dims) for each in (self._first, array) if each)
            problem = f"{self.user} runs over axes of different sizes in {shapes}"
            fix = "Map over axes of one size, and leave out an argument that is not mapped"
            raise Mismatch(problem, fix, known, new)
        learning.require_equal(self.state, known, new)
        self._first, self.length = self._first or array, dims.better(self.length, length)

    def stacked(self, axes: Value, tree: Value) -> Value:
        return pytrees.mapped_with_prefix(self.stack_leaf, axes, tree)

    def stack_leaf(self, axis: Value, leaf: Value) -> Value:
        if axis == PYTHON_NONE or isinstance(leaf, Unknown):
            return leaf
        if isinstance(leaf, Object):
            return Stacked(leaf, self.length)
        array, place = _as_jax(leaf), sizes.number_of(axis)
        if not isinstance(array, Array) or place is None:
            return UNKNOWN
        return array.shaped(inserted(array.dims, [place], self.length, self.user))


def arguments_as_tree(call: Call) -> Items:
    return Items(tuple(call.arguments))
