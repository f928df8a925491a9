"""`jax.lax`'s loops and conditions, which trace their functions with fixed shapes."""

from dataclasses import replace

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Trace, Unknown, Value
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.rows import Arguments, Row, forwarding
from substrax._spec import dtypes


def _trace(call: Arguments) -> Trace:
    return Trace(call.call.origin._replace(what=call.name), is_abstract=True, stages=True)


def _run(call: Arguments, trace: Trace, function: Value, *arguments: Value) -> Value:
    with call.call.host.tracing(trace):
        return call.call.of(function, *arguments)


def carry_in(tree: Value, trace: Trace) -> Value:
    """A weakly typed carry may take another dtype on the way."""

    def loosened(leaf: Value) -> Value:
        is_weak = len(getattr(leaf, "dtype", ())) > 1
        return replace(leaf, dtype=dtypes.ALL) if is_weak and isinstance(leaf, Array) else leaf

    return pytrees.mapped(loosened, tracing.traced(tree, trace))


def agreed(first: Value, second: Value, user: str, fix: str) -> Value:
    """The tree that both must be."""

    def leaf(a: Value, b: Value) -> Value:
        if not isinstance(a, Array):
            return b if isinstance(a, Unknown) and isinstance(b, Array) else a
        if not isinstance(b, Array):
            return Array(a.dims, library=Library.JAX)
        return Array(dims.same(a.dims, b.dims, user, fix), a.dtype | b.dtype, Library.JAX)

    return pytrees.mapped(leaf, tracing.on_device(first), tracing.on_device(second))


def carry_out(user: str, initial: Value, result: Value) -> Value:
    fix = "Return a carry of the shape that the initial one has"
    return agreed(initial, result, f"The carry of {user}", fix)


def _scan(call: Arguments) -> Value:
    trace = _trace(call)
    mapping = tracing.Mapping(call.name, call.call, trace, call.size("length"))
    step = mapping.sliced(sizes.ZERO, call.get("xs"))
    result = _run(call, trace, call.get("f"), carry_in(call.get("init"), trace), step)
    carry, output = (*(values.fixed_items(result) or ()), UNKNOWN, UNKNOWN)[:2]
    final = carry_out(call.name, call.get("init"), carry)
    return tracing.returned(Items((final, mapping.stacked(sizes.ZERO, output))), call.call)


def _fori_loop(call: Arguments) -> Value:
    trace = _trace(call)
    index = Array((), promotion.INTEGER, Library.JAX, trace, values.Identity())
    result = _run(call, trace, call.get("body_fun"), index, carry_in(call.get("init"), trace))
    return tracing.returned(carry_out(call.name, call.get("init"), result), call.call)


def _cond(call: Arguments) -> Value:
    trace = _trace(call)
    operands = [tracing.traced(each, trace) for each in call.rest]
    branches = [call.get(name) for name in ("true_fun", "false_fun")]
    a, b = (_run(call, trace, each, *operands) for each in branches)
    return tracing.returned(
        agreed(a, b, call.name, "Return one shape from both branches"), call.call
    )


_LAX = ("jax.lax",)

ROWS = forwarding(
    Row("scan", "f init xs length reverse unroll", _scan, _LAX),
    Row("fori_loop", "lower upper body_fun init|init_val * unroll", _fori_loop, _LAX),
    Row("cond", "pred true_fun false_fun *", _cond, _LAX),
)
