"""chex's assertions. One that is sure to fail is reported, and one that may pass teaches."""

import itertools
from collections.abc import Callable, Sequence

from substrax._analysis.domain import (
    comparing,
    dims,
    identities,
    joins,
    learning,
    promotion,
    pytrees,
    sizes,
    values,
)
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, Array, Name, Value
from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import (
    Arguments,
    Row,
    as_array,
    as_shape,
    require_dtype,
)
from substrax._analysis.libraries.traits import Trait
from substrax._spec.dtypes import Names
from substrax._spec.shapes import MOST_AXES

type Check = Callable[[Arguments], None]

_CHEX = ("chex",)
_FIX = "Mend the array, or the assertion"
_MOST_SIZES = 64
_KINDS = {"float": promotion.FLOAT, "int": promotion.INTEGER}


def _agree(call: Arguments, given: Dims, wanted: Dims, problem: str) -> None:
    if dims.ranks_differ(given, wanted):
        raise dims.wrong_rank(problem, _FIX, given)
    for i, j in dims.paired(given, wanted):
        a, b = map(dims.size, dims.resolved((given[i], wanted[j])))
        if a and b and comparing.never_equal(a, b):
            raise Mismatch(problem, _FIX, dims.size(given[i]), dims.size(wanted[j]))
        if a and b:
            learning.assume_equal(call.state, a, b)


def _require(call: Arguments, value: Value, wanted: Dims) -> None:
    shape = as_array(value).dims
    _agree(call, shape, wanted, f"{call.name} needs {show(wanted)}, and gets {show(shape)}")
    identities.learn_shape(call.state, value, wanted)


def _inputs(call: Arguments) -> Sequence[Value]:
    """An unknown value may be a list of arrays, unless it is in one."""
    given = joins.present(call.get("inputs"))
    items = (given,) if isinstance(given, Array) else values.fixed_items(given)
    if not items or any(values.items_of(each) for each in items):
        raise Unsure
    return items


def _with_expected(call: Arguments, *, is_one: bool) -> list[tuple[Value, Value]]:
    """Each input, and what is expected of it. `is_one` says that the same is of all."""
    inputs, given = _inputs(call), call.get("expected")
    expected = (given,) * len(inputs) if is_one else values.fixed_items(given)
    if expected is None:
        raise Unsure
    if len(expected) != len(inputs):
        problem = f"{call.name} is given {len(inputs)} arrays and {len(expected)} expectations"
        raise Mismatch(problem, "Give one for each array, or one for all")
    return list(zip(inputs, expected, strict=True))


def _pattern(value: Value) -> Dims:
    series = values.items_of(value)
    if series is None:
        return dims.UNKNOWN
    # Anything but an integer may be a set of sizes.
    return dims.chained(
        item if isinstance(item, Variadic | Size) else VARIADIC if item == values.ELLIPSIS else None
        for item in series.items
    )


def _shape(call: Arguments) -> None:
    series = values.items_of(call.get("expected"))
    if series is None:
        raise Unsure
    first = series.items[0] if series.items else PYTHON_NONE
    may_be_a_shape = isinstance(
        series.each if isinstance(first, Variadic) else first, values.Unknown
    )
    if may_be_a_shape and dims.rank(series.items) in (None, len(_inputs(call))):
        raise Unsure
    for value, expected in _with_expected(call, is_one=values.items_of(first) is None):
        _allow_for_sets(call, value, expected)
        _require(call, value, _pattern(expected))


def _allow_for_sets(call: Arguments, value: Value, expected: Value) -> None:
    series, shape = values.items_of(expected), as_array(value).dims
    for i, j in dims.paired(shape, series.items) if series else ():
        if series and isinstance(series.items[j], values.Unknown):
            learning.note_test(call.state, dims.size(shape[i]), None)


def _rank(call: Arguments) -> None:
    is_one = values.items_of(call.get("expected")) is None
    for value, expected in _with_expected(call, is_one=is_one):
        rank, shape = sizes.number_of(expected), as_array(value).dims
        if rank is not None and 0 <= rank <= MOST_AXES:
            _agree(call, shape, (None,) * rank, f"{call.name} needs rank {rank} of {show(shape)}")
            identities.learn_shape(call.state, value, (None,) * rank)


def _all_equal(call: Arguments, inputs: Sequence[Value], part: Callable[[Dims], Dims]) -> None:
    """`part` keeps what is compared of a shape."""
    for first, second in (*itertools.pairwise(inputs), *itertools.pairwise(inputs[::-1])):
        a, b = as_array(first).dims, as_array(second).dims
        _agree(call, part(a), part(b), f"{call.name} gets {show(a)} and {show(b)}")
        identities.learn_shape(call.state, second, part(a))


def _at(call: Arguments, axes: Sequence[int]) -> None:
    shapes = [as_array(each).dims for each in _inputs(call)]
    for axis, (a, b) in itertools.product(axes, itertools.pairwise(shapes)):
        (x, [i]), (y, [j]) = (dims.located(each, [axis], call.name) for each in (a, b))
        _agree(call, (x[i],), (y[j],), f"{call.name} gets {show(a)} and {show(b)}")


def _equal_shape(call: Arguments) -> None:
    if call.has("dims"):
        _at(call, call.numbers("dims"))
    else:
        _all_equal(call, _inputs(call), lambda shape: shape)


def _equal_rank(call: Arguments) -> None:
    def blank(shape: Dims) -> Dims:
        return tuple(VARIADIC if isinstance(dim, Variadic) else None for dim in shape)

    _all_equal(call, _inputs(call), blank)


def _equal_end(step: int) -> Check:
    def check(call: Arguments) -> None:
        count = call.number("length")
        if count < 1:
            raise Unsure

        def end(shape: Dims) -> Dims:
            # A shorter shape is compared whole.
            known = dims.ends(shape[::step])[0][:count]
            is_whole = len(known) < count and dims.rank(shape) is not None
            return shape if is_whole else (*known, VARIADIC)[::step]

        _all_equal(call, _inputs(call), end)

    return check


def _axis_dimension(call: Arguments) -> None:
    shape, [place] = dims.located(call.array("tensor").dims, [call.number("axis")], call.name)
    wanted: list[Dim] = [VARIADIC if isinstance(dim, Variadic) else None for dim in shape]
    wanted[place] = call.size("expected")
    _require(call, call.get("tensor"), tuple(wanted))


def _equal_size(call: Arguments) -> None:
    for a, b in itertools.pairwise(as_array(each).dims for each in _inputs(call)):
        problem = f"{call.name} gets {show(a)} and {show(b)}"
        _agree(call, (sizes.product_of(a),), (sizes.product_of(b),), problem)


def _size(call: Arguments) -> None:
    for value, expected in _with_expected(call, is_one=isinstance(call.get("expected"), Size)):
        shape = as_array(value).dims
        problem = f"{call.name} needs {expected} elements, and gets {show(shape)}"
        _agree(call, (sizes.product_of(shape),), (dims.size(expected),), problem)


def _expected_dtype(expected: Value) -> Names:
    name = expected.name.removeprefix("builtins.") if isinstance(expected, Name) else ""
    return _KINDS.get(name) or promotion.requested(expected, values.Library.JAX)


def _type(call: Arguments) -> None:
    is_one = values.items_of(call.get("expected")) is None
    for value, expected in _with_expected(call, is_one=is_one):
        if isinstance(array := joins.present(value), Array):
            require_dtype(array, _expected_dtype(expected), call.name, _FIX)


def _equal(call: Arguments) -> None:
    pair = [call.get(name) for name in ("first", "second")]
    parts = [values.items_of(each) or values.Items((each,)) for each in pair]
    if not all(isinstance(e, Size | Variadic) or e == values.INT for p in parts for e in p.items):
        raise Unsure
    a, b = map(as_shape, pair)
    shown = [str(each) if isinstance(each, Size) else show(as_shape(each)) for each in pair]
    _agree(call, a, b, f"{call.name} gets {shown[0]} and {shown[1]}")


def _equal_trees(call: Arguments) -> None:
    if not all(isinstance(joins.present(each), Array) for each in call.rest):
        raise Unsure
    _all_equal(call, call.rest, lambda shape: shape)


def _groups_of_sizes(value: Value, depth: int = 3) -> list[list[Size]]:
    value = joins.present(value)
    series = values.items_of(value)
    if series is None and (node := pytrees.node_of(value)):
        series = values.Items(tuple(node.children.values()))
    parts = value.dims if isinstance(value, Array) else series.items if series else (value,)
    own = [each for each in parts if isinstance(each, Size)]
    others = (
        [each for each in series.items if not isinstance(each, Size)] if series and depth else []
    )
    inner = [e for each in others for e in _groups_of_sizes(each, depth - 1)]
    return [own, *inner] if own else inner


def _guard(call: Arguments) -> None:
    """The code that follows may rely on a test of these sizes, which we do not follow."""
    groups = [group for each in call.call.everything for group in _groups_of_sizes(each)]
    for size in itertools.islice(itertools.chain(*groups), _MOST_SIZES * (len(groups) > 1)):
        learning.note_test(call.state, size, None)


def _assertion(names: str, parameters: str, check: Check) -> Row:
    def rule(call: Arguments) -> Value:
        try:
            check(call)
        except Unsure:
            _guard(call)
        return PYTHON_NONE

    return Row(" ".join(f"assert_{e}" for e in names.split()), f"{parameters} **", rule, _CHEX)


def _first_argument(call: Call) -> Value | None:
    return next(iter(call.arguments), None)


def _patch(call: Arguments) -> Value:
    call.call.host.enter(Quiet.EVERYTHING)
    return values.UNKNOWN


def _max_traces(call: Arguments) -> Value:
    function = call.get("fn")
    is_missing = isinstance(function, Size) or function == PYTHON_NONE
    return Operation(_first_argument) if is_missing else function


ROWS = (
    _assertion("shape", "inputs expected|expected_shapes", _shape),
    _assertion("rank", "inputs expected|expected_ranks", _rank),
    _assertion("size", "inputs expected|expected_sizes", _size),
    _assertion("type", "inputs expected|expected_types", _type),
    _assertion("axis_dimension", "tensor axis expected", _axis_dimension),
    _assertion("equal", "first second", _equal),
    _assertion("equal_shape", "inputs * dims", _equal_shape),
    _assertion("equal_shape_prefix", "inputs length|prefix_len", _equal_end(1)),
    _assertion("equal_shape_suffix", "inputs length|suffix_len", _equal_end(-1)),
    _assertion("equal_rank", "inputs", _equal_rank),
    _assertion("equal_size", "inputs", _equal_size),
    _assertion("trees_all_equal_shapes trees_all_equal_shapes_and_dtypes", "*", _equal_trees),
    _assertion(
        "axis_dimension_comparator axis_dimension_gt axis_dimension_gteq axis_dimension_lt "
        "axis_dimension_lteq is_broadcastable scalar_in tree_shape tree_shape_prefix "
        "tree_shape_suffix trees_all_equal_sizes trees_all_equal_comparator",
        "*",
        _guard,
    ),
    _assertion(
        "devices_available gpu_available tpu_available numerical_grads exactly_one_is_none "
        "not_both_none scalar scalar_negative scalar_non_negative scalar_positive tree_all_finite "
        "tree_no_nones tree_has_only_ndarrays tree_is_on_device tree_is_on_host tree_is_sharded "
        "trees_all_close trees_all_close_ulp trees_all_equal trees_all_equal_dtypes "
        "trees_all_equal_structs is_divisible",
        "*",
        lambda _: None,
    ),
    Row("assert_max_traces", "fn n", _max_traces, _CHEX, computes=False),
    Row("fake_jit fake_pmap fake_pmap_and_jit", "* **", _patch, _CHEX, computes=False),
)

PACKAGE = Package(
    {"chex": ROWS},
    builds_on=[JAX],
    homes={
        r"chex\._src\.\w+": "chex",
    },
    decorators={"chex.dataclass": Trait.RECORD | Trait.PYTREE},
    test_cases=("chex.TestCase",),
)
