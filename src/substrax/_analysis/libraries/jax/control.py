"""`jax.lax`'s loops and conditions, which trace their functions with fixed shapes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.numerics import Bounds, Numbers
from substrax._analysis.domain.state import Outcome
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Object, Unknown, Value
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.jax import arguments, compiling, key_arrays, tracing
from substrax._analysis.libraries.jax.mapping import MappedAxis
from substrax._analysis.libraries.jax.tracing import refuse
from substrax._analysis.libraries.numerics import recording, widths
from substrax._analysis.libraries.rows import Arguments, Row, forwarding, require_one_element
from substrax._spec import dtypes

# What these make has a dtype of its own, which does not give way as a Python number's does.
_FIRMLY_TYPED = ("zeros", "ones", "arange", "randint", "astype")


def carry_in(tree: Value, trace: Trace) -> Value:
    """A weakly typed carry may take another dtype on the way."""

    def entered(leaf: Value) -> Value:
        leaf = key_arrays.carried(tracing.traced_leaf(leaf, trace), trace)
        is_weak = isinstance(leaf, Array) and len(leaf.dtype) > 1
        return replace(leaf, dtype=dtypes.ALL) if is_weak and isinstance(leaf, Array) else leaf

    return pytrees.mapped(entered, tree)


def _may_become(start: Array, end: Array) -> bool:
    """A weakly typed carry is promoted, and so never to a lower kind."""
    maker = ((start.identity.operation if start.identity else None) or "").rpartition(".")[2]
    if len(start.dtype) == 1 or (maker == "array" and start.dims) or maker in _FIRMLY_TYPED:
        return False
    return not (start.dtype <= promotion.FLOAT and end.dtype <= promotion.INTEGER | promotion.BOOL)


def _agreed(call: Call, trees: Sequence[Value], what: str, *, is_carry: bool) -> Value:
    """The tree that both must be."""
    same = "Return a carry of the {} that the initial one has"
    fix = same if is_carry else "Return the same {} from each branch"

    def differ(a: Value, b: Value) -> None:
        if any(isinstance(each, Object) and not each.is_exact for each in (a, b)):
            return  # Only an annotation says what it is.
        problem = f"{what} in structure: {pytrees.outline(a)} and {pytrees.outline(b)}"
        refuse(call, problem, fix.format("structure"))

    def leaf(a: Value, b: Value) -> Value:
        if pytrees.is_leaf(a) and pytrees.node_of(b):
            differ(a, b)
        if not isinstance(a, Array):
            # It is neither of the two values, so it is not the key that either of them is.
            known = b if isinstance(a, Unknown) and isinstance(b, Array) else a
            return replace(known, identity=None) if isinstance(known, Array | Unknown) else known
        if not isinstance(b, Array):
            return Array(a.dims, library=Library.JAX)
        if a.dtype.isdisjoint(b.dtype) and not (is_carry and _may_become(a, b)) and _is_firm(a, b):
            shown = " against ".join(map(_dtype_of, (a, b)))
            refuse(call, f"{what} in dtype: {shown}", f"{fix.format('dtype')}, with astype")
        user = what.removesuffix(" changes").replace("branches", "result").removesuffix(" differ")
        shape = dims.same(a.dims, b.dims, user, fix.format("shape"))
        sharding = a.sharding if a.sharding == b.sharding else None
        return Array(shape, a.dtype | b.dtype, Library.JAX, sharding=sharding)

    def either(a: Value, b: Value) -> Value:
        agreed = leaf(a, b)
        is_new = isinstance(agreed, Array | Unknown)
        return (
            recording.noted(recording.EITHER, call.given((a, b), {}), agreed) if is_new else agreed
        )

    _compare_static_fields(call, trees, what)
    return pytrees.mapped(either, *map(tracing.on_device, trees), on_difference=differ)


def _compare_static_fields(call: Call, trees: Sequence[Value], what: str) -> None:
    first, second = ({each[:2]: each[2] for each in pytrees.static_fields(e)} for e in trees)
    for place, a in first.items():
        b = second.get(place)
        is_other = all(isinstance(each, values.Constant) for each in (a, b)) and a != b
        if is_other or sizes.number_of(sizes.subtract(dims.size(a), dims.size(b))):
            fix = "Make it an ordinary field, or keep it the same"
            refuse(call, f'{what} in the static field "{place[1]}"', fix)
            return


def _dtype_of(array: Array) -> str:
    kinds = {"a float": promotion.FLOAT | promotion.COMPLEX, "an integer": promotion.INTEGER}
    wide = (name for name, names in kinds.items() if len(array.dtype) > 1 and array.dtype <= names)
    return next(wide, dtypes.describe(array.dtype))


def _is_firm(a: Array, b: Array) -> bool:
    """Whether two dtypes that differ are not one that is weak beside another of its kind."""
    kinds = (promotion.FLOAT, promotion.INTEGER)
    is_one_kind = any(a.dtype | b.dtype <= kind for kind in kinds)
    return not is_one_kind or len(a.dtype) == len(b.dtype) == 1


def carry_out(call: Call, trace: Trace, initial: Value, result: Value) -> Value:
    key_arrays.check_carry(call, trace, initial, result)
    what = f"The carry of {trace.origin.what} changes"
    return _agreed(call, (initial, result), what, is_carry=True)


def loop_trace(made: Arguments, call: Call, *given: Value) -> Trace:
    donation.read(call, given)
    if made.qualified.startswith("jax."):
        arguments.check_filtered(call, Items(given), made.name)
    return tracing.begin(made, call.given(given, {}), stages=True, repeats=True)


def pair(call: Call, user: str, result: Value) -> tuple[Value, Value]:
    parts = values.fixed_items(result)
    if parts is not None and len(parts) == 2:
        return parts[0], parts[1]
    if parts is not None or (isinstance(result, Array) and not result.dims):
        problem = f"The function of {user} returns {pytrees.outline(result)}"
        refuse(call, problem, "Return the pair (carry, output), with None for no output")
    return UNKNOWN, UNKNOWN


def _scan(made: Arguments) -> Value:
    call, initial = made.call, made.get("init")
    trace = loop_trace(made, call, initial, made.get("xs"))
    axis = MappedAxis(call, trace, made.size("length"))
    step = call.given((carry_in(initial, trace), axis.sliced(sizes.ZERO, made.get("xs"))), {})
    carry, output = pair(call, made.name, tracing.run(trace, step, made.get("f")))
    turn = widths.Carried(initial, step.arguments[0], carry)
    widths.check_loop(call.host, [turn], sizes.number_of(axis.length))
    final = carry_out(call, trace, initial, carry)
    compiling.look_up_a_body(made, made.get("f"), [initial, made.get("xs")], output)
    return tracing.returned(
        Items((final, axis.stacked(sizes.ZERO, output))), call, is_as_computed=True
    )


def _map(made: Arguments) -> Value:
    trace = loop_trace(made, made.call, made.get("xs"))
    axis = MappedAxis(made.call, trace)
    step = made.call.given([axis.sliced(sizes.ZERO, made.get("xs"))], {})
    result = tracing.run(trace, step, made.get("f"))
    compiling.look_up_a_body(made, made.get("f"), [made.get("xs")], result)
    return tracing.returned(axis.stacked(sizes.ZERO, result), made.call, is_as_computed=True)


def _fori_loop(made: Arguments) -> Value:
    call, initial = made.call, made.get("init")
    trace = loop_trace(made, call, initial)
    counter = values.Identity()
    lower, upper = (sizes.number_of(made.get(name)) for name in ("lower", "upper"))
    if lower is not None and upper is not None and lower < upper:
        counter.bounds = Bounds(lower, upper - 1, (Numbers(call.origin),), is_mapped=True)
    index = Array((), promotion.INTEGER, Library.JAX, trace, counter)
    step = call.given((index, carry_in(initial, trace)), {})
    result = tracing.run(trace, step, made.get("body_fun"))
    count = sizes.number_of(sizes.subtract(made.size("upper"), made.size("lower")))
    widths.check_loop(call.host, [widths.Carried(initial, step.arguments[1], result)], count)
    compiling.look_up_a_body(made, made.get("body_fun"), [initial], result)
    return tracing.returned(carry_out(call, trace, initial, result), call, is_as_computed=True)


def _while_loop(made: Arguments) -> Value:
    call, initial = made.call, made.get("init")
    trace = loop_trace(made, call, initial)
    goes_on = tracing.run(trace, call.given([carry_in(initial, trace)], {}), made.get("cond_fun"))
    if isinstance(goes_on, Array) and (
        {*goes_on.dims} == {sizes.ONE} or goes_on.dtype.isdisjoint(promotion.BOOL)
    ):
        refuse(
            call, f"The condition of {made.name} must be one bool", "Compare it, and drop its axes"
        )
    require_one_element(goes_on, f"The condition of {made.name}", "Reduce it with .any() or .all()")
    result = tracing.run(trace, call.given([carry_in(initial, trace)], {}), made.get("body_fun"))
    compiling.look_up_a_body(made, made.get("body_fun"), [initial], result)
    return tracing.returned(carry_out(call, trace, initial, result), call)


def _branches(made: Arguments, functions: Sequence[Value]) -> Value:
    """Each is traced, but only one is run."""
    given = [made.get("operand")] if "operand" in made.given else made.rest
    call, state = made.call, made.state
    donation.read(call, given)
    trace = tracing.begin(made, call.given(given, {}), stages=True, chooses=True)
    mark, results, outcomes = state.mark(), list[Value](), list[Outcome]()
    for function in functions:
        start, inside = state.mark(), call.given([tracing.traced(e, trace) for e in given], {})
        results.append(tracing.run(trace, inside, function))
        outcomes.append(state.take_back(start))
    state.join(mark, outcomes)
    what = f"The branches of {made.name} differ"
    agreed = reduce(lambda a, b: _agreed(call, (a, b), what, is_carry=False), results)
    compiling.look_up_a_body(made, functions[0], list(given), agreed)
    return tracing.returned(agreed, call, is_as_computed=True)


def _cond(made: Arguments) -> Value:
    require_one_element(made.get("pred"), made.name, "Use jnp.where to choose for each element")
    functions = [made.get(name) for name in ("true_fun", "false_fun")]
    if len(made.rest) == 2 and not isinstance(functions[0], values.Invocable):
        raise Unsure  # The old form has an operand before each function.
    return _branches(made, functions)


def _switch(made: Arguments) -> Value:
    functions = values.fixed_items(made.get("branches"))
    if not functions or len(functions) > 16:
        raise Unsure
    return _branches(made, functions)


def _associative_scan(made: Arguments) -> Value:
    """The function is given slices that keep the axis, of a length that varies."""
    axis, length = made.number("axis", 0), sizes.measured()

    def part(leaf: Value) -> Value:
        if not isinstance(leaf, Array):
            return UNKNOWN
        shape, [place] = dims.located(leaf.dims, [axis], made.name)
        return leaf.shaped((*shape[:place], length, *shape[place + 1 :]))

    elements = made.get("elems")
    MappedAxis(made.call, tracing.begin(made, made.call)).sliced(sizes.exactly(axis), elements)
    first, second = (pytrees.mapped(part, elements) for _ in range(2))
    result = made.call.of(made.get("fn"), first, second)
    fix = "Return what has the shape of each argument"

    def whole(element: Value, given: Value, combined: Value) -> Value:
        if isinstance(given, Array) and isinstance(combined, Array):
            dims.same(given.dims, combined.dims, f"The function of {made.name}", fix)
        return Array(element.dims, library=Library.JAX) if isinstance(element, Array) else UNKNOWN

    return tracing.returned(pytrees.mapped(whole, elements, first, result), made.call)


_LAX = ("jax.lax",)
_LAX_AND_NNX = (*_LAX, "flax.nnx")

ROWS = forwarding(
    Row("scan", "f init xs length reverse unroll", _scan, _LAX),
    Row("map", "f xs * batch_size", _map, _LAX),
    Row("associative_scan", "fn elems reverse axis", _associative_scan, _LAX),
    Row("fori_loop", "lower upper body_fun init|init_val * unroll", _fori_loop, _LAX_AND_NNX),
    Row("while_loop", "cond_fun body_fun init|init_val", _while_loop, _LAX_AND_NNX),
    Row("cond", "pred true_fun false_fun * operand", _cond, _LAX_AND_NNX),
    Row("switch", "index branches * operand", _switch, _LAX_AND_NNX),
)
