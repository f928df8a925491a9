"""The size of each name in a pattern, from the array that it is applied to."""

from collections.abc import Collection, Generator, Mapping
from contextlib import contextmanager

from substrax._analysis.domain import comparing, dims, joins, learning, sizes, values
from substrax._analysis.domain.dims import Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Kind, Size
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries.arrays.measuring import Term, measured
from substrax._analysis.libraries.einops.patterns import Group, Refused, Side, label
from substrax._analysis.libraries.rows import Arguments, as_array

type Lengths = dict[str, Size | None]

_OURS, _OTHERS = ("jax", "flax", "equinox", "haiku"), ("torch", "tensorflow", "mlx", "paddle")


@contextmanager
def reading(call: Arguments, pattern: Value) -> Generator[str]:
    text = values.text_of(pattern)
    if text is None:
        raise Unsure
    try:
        yield text
    except Refused as refusal:
        raise refusal.mismatch(call.name, text) from None


def require_array(call: Arguments, value: Value) -> None:
    """einops takes PyTorch's tensors too, whose methods are not those of an array."""
    items = values.items_of(value)
    if not isinstance(joins.present(joins.element_of(value) if items else value), Array):
        imports: Collection[str] = getattr(call.call.origin.module, "imports", ())
        packages = {name.partition(".")[0] for name in imports}
        if packages.isdisjoint(_OURS) or not packages.isdisjoint(_OTHERS):
            raise Unsure


def shape_under(call: Arguments, value: Value, term: Term, pattern: str) -> Dims:
    shape = as_array(value).dims
    if dims.ranks_differ(shape, term):
        count = len(term) if dims.rank(term) is not None else f"at least {len(term) - 1}"
        problem = f"{call.name} cannot apply {pattern!r} to {show(shape)}"
        raise dims.wrong_rank(problem, f"The pattern is for {count} axes", shape)
    return measured(call, value, term)


def length_of(part: str, lengths: Mapping[str, Size | None]) -> Size | None:
    return sizes.exactly(int(part)) if part.isdecimal() else lengths.get(part)


def match(call: Arguments, side: Side, shape: Dims, given: Lengths, pattern: str) -> Lengths:
    lengths = dict(given)
    problem = f"{call.name} cannot apply {pattern!r} to {show(shape)}"
    for i, j in dims.paired(side.axes, shape):
        if isinstance(group := side.axes[i], tuple):
            lengths |= _split(call, group, dims.size(shape[j]), given, problem)
    return lengths


def _split(
    call: Arguments, group: Group, whole: Size | None, given: Lengths, problem: str
) -> Lengths:
    free = [part for part in group if not part.isdecimal() and part not in given]
    taken = sizes.product_of(length_of(part, given) for part in group if part not in free)
    if not free:
        if comparing.differ(whole, taken):
            fix = "Make the pattern and its sizes agree with the array"
            raise Mismatch(
                f"{problem}, as {label(group)} is {taken}, not {whole}", fix, whole, taken
            )
        learning.require_equal(call.state, whole, taken)
        return {group[0]: dims.size(dims.better(taken, whole))} if len(group) == 1 else {}
    if len(group) == 1 or len(free) > 1:
        return {free[0]: whole} if len(group) == 1 else {}
    left = _quotient(call, whole, taken, free[0])
    if left and not left.symbols and left.number is None:
        problem = f"{problem}, as {whole} does not divide by {taken} in {label(group)}"
        raise Mismatch(problem, "Give sizes that divide the axis", whole, taken)
    return {free[0]: left}


def _quotient(call: Arguments, whole: Size | None, by: Size | None, name: str) -> Size | None:
    if whole is None or by is None:
        return None
    whole, by = comparing.resolved(whole), comparing.resolved(by)
    exact = sizes.divide(whole, by)
    if exact is None and whole.lone_symbol and whole.lone_symbol.kind is Kind.MEASURED:
        exact = sizes.measured(name, call.call.origin)
        learning.require_equal(call.state, whole, sizes.multiply(by, exact))
    return exact or sizes.floor_divide(whole, by)
