"""`vmap` and `pmap`, and the axis that they and `scan` run over."""

from collections.abc import Callable
from collections.abc import Mapping as Names
from dataclasses import replace
from functools import partial

from substrax._analysis.domain import (
    comparing,
    dims,
    joins,
    learning,
    provenance,
    pytrees,
    sizes,
    streams,
    values,
)
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import Dim, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Identity,
    Items,
    Object,
    Stacked,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.arrays.rearranging import inserted
from substrax._analysis.libraries.jax import (
    arguments,
    compiling,
    devices,
    key_arrays,
    keys,
    tracing,
    transforms,
)
from substrax._analysis.libraries.jax.tracing import JAX_AND_NNX, refuse, transform
from substrax._analysis.libraries.numerics import bounds, recording
from substrax._analysis.libraries.rows import Arguments, Row, forwarding, number


class MappedAxis:
    """`made` are the transform's options, if they choose the axes."""

    def __init__(
        self, call: Call, trace: Trace, length: Dim = None, made: Arguments | None = None
    ) -> None:
        self.call, self.trace, self.length, self.made = call, trace, length, made
        self.is_filtered = made is not None and made.function.startswith("filter_")
        """It is Equinox's, which maps arrays and passes on all else."""
        self.user = trace.origin.what
        self._first: Array | None = None

    def sliced(self, axes: Value, tree: Value) -> Value:
        donation.read(self.call, [tree])
        return self._mapped("in_axes", self.slice_leaf, axes, tree)

    def _mapped(
        self, option: str, change: Callable[[Value, Value], Value], axes: Value, tree: Value
    ) -> Value:
        try:
            refusal = partial(self._refuse_the_axes, option)
            return pytrees.mapped_with_prefix(change, axes, tree, refusal)
        except Mismatch as mismatch:
            made = self.made
            if (
                made is None
                or mismatch.is_about_names
                or made.call.origin[1:] == self.call.origin[1:]
            ):
                raise
            refuse(self.call, mismatch.problem, mismatch.fix, made, option, mismatch.code)
            raise Unsure from None

    def _refuse_the_axes(self, option: str, axes: Value, tree: Value) -> None:
        problem = f"{self.user} has {pytrees.outline(axes)} for its axes"
        fix = "Give one axis, or None, for each positional argument or result"
        refuse(self.call, f"{problem}, and {pytrees.outline(tree)} to map", fix, self.made, option)

    def slice_leaf(self, axis: Value, leaf: Value) -> Value:
        if axis == PYTHON_NONE:
            return leaf
        if isinstance(leaf, Stacked):
            self.length = dims.better(self.length, leaf.length)
            key_arrays.vary(leaf.each, self.trace)
            return leaf.each
        if isinstance(leaf, values.OneOf) and isinstance(array := joins.present(leaf), Array):
            return joins.join(self.slice_leaf(axis, array), PYTHON_NONE)
        if self.is_filtered and not isinstance(leaf, Array | Unknown | Object):
            return leaf
        if sizes.number_of(axis) is None:
            return Unknown(getattr(leaf, "reason", None), Identity())
        if isinstance(leaf, Array):
            return self._noted(leaf, axis, self._slice_array(leaf, number(axis)))
        is_written = isinstance(leaf, values.Constant) or sizes.number_of(leaf) is not None
        if is_written and pytrees.is_leaf(leaf):
            written = leaf.value if isinstance(leaf, values.Constant) else sizes.number_of(leaf)
            problem = f"{self.user} cannot map over the argument {written!r}, which has no axes"
            refuse(
                self.call, problem, "Give None as the axis of that argument", self.made, "in_axes"
            )
        if not isinstance(leaf, Unknown):
            return Unknown(identity=Identity())
        trace = None if self.is_filtered else self.trace
        return self._noted(leaf, axis, Unknown(leaf.reason, self._each(leaf, number(axis)), trace))

    def _noted(self, whole: Value, axis: Value, part: Value) -> Value:
        call = self.call.given([whole, axis, values.Constant(self.trace)], {})
        part = recording.noted(recording.SLICE, call, part)
        bounds.follow(part)
        return part

    def _slice_array(self, leaf: Array, axis: int) -> Value:
        shape, [place] = dims.located(leaf.dims, [axis], self.user)
        self._agree(leaf, shape[place])
        part = replace(
            leaf.shaped((*shape[:place], *shape[place + 1 :])), identity=self._each(leaf, axis)
        )
        sharding = leaf.sharding and leaf.sharding.without_axis(place)
        return tracing.traced_leaf(part.laid_out(sharding), self.trace)

    def _each(self, whole: Array | Unknown, axis: int) -> Identity:
        """One slice is told from another only as a key is."""
        identity, key = Identity(), keys.key_in(whole)
        identity.declared = provenance.annotation_of([whole])
        is_along_it = key and (axis == 0 or not (key.is_split or key.items))
        whole_key = key if key and is_along_it else streams.root(identity.born)
        identity.key = whole_key.each_in(self.trace, sizes.number_of(self.length))
        return identity

    def _agree(self, array: Array, length: Dim) -> None:
        known, new = dims.size(self.length), dims.size(length)
        if comparing.differ(known, new):
            shapes = " and ".join(show(each.dims) for each in (self._first, array) if each)
            problem = f"{self.user} runs over axes of different sizes in {shapes}"
            fix = "Map over axes of one size, and leave out an argument that is not mapped"
            raise Mismatch(problem, fix, known, new)
        learning.require_equal(self.call.host.state, known, new)
        self._first, self.length = self._first or array, dims.better(self.length, length)

    def stacked(self, axes: Value, tree: Value) -> Value:
        return self._mapped("out_axes", self.stack_leaf, axes, tree)

    def stack_leaf(self, axis: Value, leaf: Value) -> Value:
        if axis == PYTHON_NONE or isinstance(leaf, Unknown):
            return leaf
        if isinstance(leaf, Object | Stacked):
            return Stacked(leaf, self.length)
        if self.is_filtered and not isinstance(leaf, Array | values.OneOf):
            return leaf
        array, place = tracing.as_jax(leaf), sizes.number_of(axis)
        if not isinstance(array, Array) or place is None:
            return UNKNOWN
        stack = array.shaped(inserted(array.dims, [place], self.length, self.user))
        stack = stack.laid_out(
            array.sharding.with_axis(place) if array.sharding and place >= 0 else None
        )
        return recording.noted(recording.STACK, self.call.given([leaf], {}), stack)


def named_axis(made: Arguments) -> Names[str, Size | None] | None:
    name = values.text_of(made.get("axis_name"))
    return {name: None} if name else None if made.has("axis_name") else {}


def vmap(made: Arguments, function: Value, call: Call) -> Value:
    if call.is_open:
        raise Unsure
    is_parallel = made.function.endswith("pmap")
    options = {"stages": is_parallel, "is_compiled": is_parallel, "axes": named_axis(made)}
    trace = tracing.begin(made, call, repeats=True, **options)
    axis = MappedAxis(call, trace, made.size("axis_size"), made)
    axes = made.get("in_axes", sizes.ZERO)
    inside = axis.sliced(_without_static(made, function, call, axes), Items(tuple(call.arguments)))
    keywords = {name: axis.sliced(sizes.ZERO, value) for name, value in call.keywords.items()}
    if not isinstance(inside, Items):
        raise Unsure
    if is_parallel and not made.has("backend"):
        devices.require(made, (axis.length,), may_leave_some=True, place=call)
    result = tracing.run(trace, call.given(inside.items, keywords), function)
    stacked = axis.stacked(made.get("out_axes", sizes.ZERO), result)
    stacked = tracing.returned(stacked, call, converts=not axis.is_filtered, is_as_computed=True)
    if is_parallel:
        compiling.look_up(
            made, function, call, stacked, arguments.selected(made, "static", function, call)
        )
    donation.donate(call, transforms.donated(made, function, call), stacked, may_copy=True)
    return stacked


def _without_static(made: Arguments, function: Value, call: Call, axes: Value) -> Value:
    if not made.has("static_argnums"):
        return values.items_of(axes) or axes
    static = arguments.selected(made, "static", function, call)
    each = values.fixed_items(axes) or [axes] * len(call.arguments)
    if static is None:
        raise Unsure
    return Items(tuple(PYTHON_NONE if i in static else axis for i, axis in enumerate(each)))


_VMAP = "function|fun|f in_axes out_axes axis_name axis_size spmd_axis_name * transform_metadata"
_PMAP = (
    "function|fun|f axis_name * in_axes out_axes static_argnums|static_broadcasted_argnums "
    "axis_size donate_argnums devices backend"
)

ROWS = forwarding(
    Row("vmap", _VMAP, transform(vmap), JAX_AND_NNX),
    Row("pmap", _PMAP, transform(vmap), JAX_AND_NNX),
)
