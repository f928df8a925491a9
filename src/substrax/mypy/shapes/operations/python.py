"""Python's own functions, as far as sizes and lists of layers pass through them."""

from collections.abc import Callable, Sequence
from functools import reduce

from substrax._spec.shapes import MOST_AXES
from substrax.mypy.shapes import comparing, dims, promotion, sizes, values
from substrax.mypy.shapes.clash import Unsure
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.operations.arguments import Arguments, Row, number, require_one_element
from substrax.mypy.shapes.sizes import Size
from substrax.mypy.shapes.values import INT, Array, Dtype, Entries, Items, Value

_BUILTINS = ("builtins",)


def _len(call: Arguments) -> Value:
    value = call.get("x")
    if isinstance(value, Array) and value.dims:
        return dims.size(dims.exposed(value.dims, 1, 0)[0]) or INT
    items = values.fixed_items(value)
    return INT if items is None else sizes.exactly(len(items))


def _int(call: Arguments) -> Value:
    value = call.get("x")
    return value if isinstance(value, Size) else INT


def _float(call: Arguments) -> Value:
    require_one_element(call.get("x"), call.name, "Reduce it, with .mean() or .sum()")
    return values.FLOAT


def _abs(call: Arguments) -> Value:
    value = call.get("x")
    return call.call.of(values.Name("numpy.abs"), value) if isinstance(value, Array) else None


def _copied(*, mutable: bool, step: int = 1) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        value = call.get("x", Items(()))
        return Items(value.items[::step], mutable, value.each) if isinstance(value, Items) else None

    return rule


def _range(call: Arguments) -> Value:
    numbers = [sizes.number_of(each) for each in call.rest]
    if 0 < len(numbers) <= 3 and None not in numbers and 0 not in numbers[2:]:
        steps = range(*map(number, call.rest))[: MOST_AXES + 1]
        if len(steps) <= MOST_AXES:
            return Items(tuple(map(sizes.exactly, steps)))
    return Items((GAP,), each=INT)


def _zipped(columns: Sequence[Value]) -> Value:
    rows = [values.fixed_items(each) for each in columns]
    if all(row is not None for row in rows):
        return Items(
            tuple(map(Items, zip(*(row or () for row in rows), strict=False))), mutable=True
        )
    return Items((GAP,), each=Items(tuple(map(values.element_of, columns))))


def _zip(call: Arguments) -> Value:
    return None if dims.rank(call.rest) is None else _zipped(call.rest)


def _enumerate(call: Arguments) -> Value:
    count = len(values.fixed_items(call.get("x")) or ())
    counter = Items(tuple(map(sizes.exactly, range(count)))) if count else Items((GAP,), each=INT)
    return _zipped([counter, call.get("x")])


def _pairwise(call: Arguments) -> Value:
    items = values.fixed_items(call.get("x"))
    return _zipped([Items(items), Items(items[1:])]) if items else None


def _folded(
    combine: Callable[[Size | None, Size | None], Size | None],
) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        items = values.fixed_items(call.get("x"))
        if not items or not all(isinstance(each, Size) or each == INT for each in items):
            raise Unsure
        return reduce(combine, map(dims.size, items)) or INT

    return rule


def _extreme(call: Arguments) -> Value:
    # After `min(n, m)`, code may rely on which it is.
    comparing.note_comparison(values.as_size(each) for each in call.rest)
    if len(call.rest) < 2:
        raise Unsure
    return (max if "max" in call.name else min)(call.rest, key=number)


def _dict(call: Arguments) -> Value:
    return None if call.rest or "**" in call.call.keywords else Entries(dict(call.call.keywords))


def _dtype(call: Arguments) -> Value:
    return Dtype(promotion.requested(call.get("x"), values.Library.NUMPY))


def _always(value: Value) -> Callable[[Arguments], Value]:
    return lambda _: value


ROWS = (
    Row("len", "x", _len, _BUILTINS),
    Row("int", "x", _int, _BUILTINS),
    Row("float", "x", _float, _BUILTINS),
    Row("str repr", "*", _always(values.Scalar("str")), _BUILTINS),
    Row("print isinstance", "* **", _always(None), _BUILTINS),
    Row("abs", "x", _abs, _BUILTINS),
    Row("tuple", "x", _copied(mutable=False), _BUILTINS),
    Row("list", "x", _copied(mutable=True), _BUILTINS),
    Row("reversed", "x", _copied(mutable=True, step=-1), _BUILTINS),
    Row("dict", "* **", _dict, _BUILTINS),
    Row("range", "*", _range, _BUILTINS),
    Row("zip", "* strict", _zip, _BUILTINS),
    Row("enumerate", "x", _enumerate, _BUILTINS),
    Row("pairwise", "x", _pairwise, ("itertools",)),
    Row("sum", "x", _folded(sizes.add), _BUILTINS),
    Row("min max", "*", _extreme, _BUILTINS),
    Row("prod", "x", _folded(sizes.multiply), ("math",)),
    Row("sqrt log exp", "x", _always(values.FLOAT), ("math",)),
    Row("Path PurePath PosixPath", "*", _always(values.Scalar("Path")), ("pathlib",)),
    Row("dtype", "x", _dtype, ("numpy", "jax.numpy")),
)
