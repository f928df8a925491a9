"""`jax.lax`'s loops and conditions, which trace their functions with fixed shapes."""

from substrax.mypy.shapes import dims, values
from substrax.mypy.shapes.dims import Dim
from substrax.mypy.shapes.operations import transforms
from substrax.mypy.shapes.operations.arguments import Arguments, Row
from substrax.mypy.shapes.sizes import ZERO
from substrax.mypy.shapes.values import Array, Items, Library, Value


def _shapes_of(value: Value) -> Value:
    """A traced value. A weak dtype may change on the way, and a Python number becomes an array."""
    if isinstance(value, Array):
        return Array(value.dims, library=Library.JAX)
    items = values.fixed_items(value)
    return Items(tuple(map(_shapes_of, items))) if items else None


def _alike(a: Value, b: Value, user: str, fix: str) -> Value:
    if isinstance(a, Array) and isinstance(b, Array):
        return Array(dims.same(a.dims, b.dims, user, fix), library=Library.JAX)
    first, second = values.fixed_items(a), values.fixed_items(b)
    if first and second and len(first) == len(second):
        return Items(tuple(_alike(x, y, user, fix) for x, y in zip(first, second, strict=True)))
    return _shapes_of(a)


def _carried(call: Arguments, result: Value) -> Value:
    fix = "Return a carry of the shape that the initial one has"
    return _alike(call.get("init"), result, f"The carry of {call.name}", fix)


def _scan(call: Arguments) -> Value:
    lengths: list[Dim] = []
    given = call.get("xs")
    steps = [
        transforms.one_of(each, ZERO, lengths) for each in values.fixed_items(given) or [given]
    ]
    step = Items(tuple(steps)) if values.fixed_items(given) else steps[0]
    result = call.call.of(call.get("f"), _shapes_of(call.get("init")), step)
    carry, output = (*(values.fixed_items(result) or ()), None, None)[:2]
    length = lengths[0] if lengths else call.size("length")
    return Items((_carried(call, carry), transforms.stacked(output, 0, length)))


def _fori_loop(call: Arguments) -> Value:
    return _carried(call, call.call.of(call.get("body_fun"), None, _shapes_of(call.get("init"))))


def _cond(call: Arguments) -> Value:
    operands = [each if each is dims.GAP else _shapes_of(each) for each in call.rest]
    a, b = (call.call.of(call.get(name), *operands) for name in ("true_fun", "false_fun"))
    return _alike(a, b, call.name, "Return one shape from both branches")


_LAX = ("jax.lax",)

ROWS = (
    Row("scan", "f init xs length reverse unroll", _scan, _LAX),
    Row("fori_loop", "lower upper body_fun init|init_val * unroll", _fori_loop, _LAX),
    Row("cond", "pred true_fun false_fun *", _cond, _LAX),
)
