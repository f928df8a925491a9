"""`jit`, `grad`, `vmap` and their kin, which call a function on traced values."""

from collections.abc import Callable, Sequence

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import Variadic, show
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Trace, Unknown, Value
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.python import functions, literals
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding, numbers

JAX_AND_NNX = ("jax", "flax.nnx")

type Transform = Callable[[Arguments, Value, Call], Value]


def transform(apply: Transform) -> Rule:
    """`apply` is given the transform's options, the function and a call of the result."""

    def wrap(made: Arguments, function: Value) -> Value:
        names = functions.parameter_names(function)
        return Operation(lambda call: apply(made, function, call), (function,), {}, True, names)

    return functions.decorator(wrap)


def _listed(value: Value) -> Sequence[object]:
    found = literals.constant_of(value)
    return () if found is None else found if isinstance(found, tuple) else (found,)


def selected(made: Arguments, option: str, function: Value, call: Call) -> set[int | str] | None:
    """The arguments that `static_argnums` and the like pick out. None if that is not known."""
    try:
        positions, names = (_listed(made.get(f"{option}_arg{e}")) for e in ("nums", "names"))
    except Unsure:
        return None
    parameters = functions.parameter_names(function)
    if parameters is None and (names or (positions and call.keywords)):
        return None
    places: set[int | str] = {name for name in names if isinstance(name, str)}
    places |= {n + len(call.arguments) * (n < 0) for n in positions if isinstance(n, int)}
    for index, name in enumerate(parameters or ()):
        places |= {index, name} if places & {index, name} else set[int | str]()
    return places


def entering(call: Call, change: Callable[[int | str, Value], Value]) -> Call:
    """The call with each argument changed. Past a variadic, no position is known."""
    count = dims.variadic_in(call.arguments)
    arguments = [change(*each) for each in enumerate(call.arguments[:count])]
    keywords = {name: change(name, value) for name, value in call.keywords.items()}
    return call.given([*arguments, *call.arguments[len(arguments) :]], keywords)


def _jit(made: Arguments, function: Value, call: Call) -> Value:
    trace = Trace(made.call.origin._replace(what=made.name), is_abstract=True, stages=True)
    static = selected(made, "static", function, call)

    def enter(place: int | str, value: Value) -> Value:
        if static is None:
            return tracing.traced(value, trace) if isinstance(value, Array) else value
        return value if place in static else tracing.traced(value, trace)

    with call.host.tracing(trace):
        result = entering(call, enter).to(function)
    return tracing.returned(result, call)


def _gradient(made: Arguments, function: Value, call: Call) -> Value:
    trace = Trace(made.call.origin._replace(what=made.name), is_abstract=False)
    chosen, has_aux = made.get("argnums", sizes.ZERO), made.flag("has_aux")
    places = numbers(chosen)
    with call.host.tracing(trace):
        inside = entering(call, lambda at, e: tracing.traced(e, trace) if at in places else e)
        result = inside.to(function)
    parts = (values.fixed_items(result) or ()) if has_aux else (result,)
    loss, aux = (*parts, UNKNOWN, UNKNOWN)[:2]
    if isinstance(loss, Array) and any(not isinstance(dim, Variadic) for dim in loss.dims):
        problem = f"{made.name} needs a scalar, and the function returns {show(loss.dims)}"
        raise dims.wrong_rank(problem, "Reduce the loss, with .mean() or .sum()", loss.dims)
    loss = Array((), library=values.Library.JAX) if not isinstance(loss, Array) else loss.shaped(())
    each = [_gradient_of(call, place) for place in places]
    gradient = Items(tuple(each)) if values.items_of(chosen) else each[0]
    if made.function.endswith("value_and_grad"):
        return tracing.returned(Items((Items((loss, aux)) if has_aux else loss, gradient)), call)
    return tracing.returned(Items((gradient, aux)) if has_aux else gradient, call)


def _gradient_of(call: Call, place: int) -> Value:
    if not 0 <= place < len(call.arguments[: dims.variadic_in(call.arguments)]):
        return UNKNOWN
    point = call.arguments[place]
    return pytrees.mapped(lambda e: UNKNOWN if isinstance(e, values.Object) else e, point)


def _vmap(made: Arguments, function: Value, call: Call) -> Value:
    if call.is_open:
        raise Unsure
    trace = Trace(made.call.origin._replace(what=made.name), is_abstract=True)
    mapping = tracing.Mapping(made.name, call, trace, made.size("axis_size"))
    axes = made.get("in_axes", sizes.ZERO)
    arguments = mapping.sliced(values.items_of(axes) or axes, tracing.arguments_as_tree(call))
    keywords = {name: mapping.sliced(sizes.ZERO, value) for name, value in call.keywords.items()}
    if not isinstance(arguments, Items):
        raise Unsure
    with call.host.tracing(trace):
        result = call.given(arguments.items, keywords).to(function)
    return tracing.returned(mapping.stacked(made.get("out_axes", sizes.ZERO), result), call)


def _to_host(call: Arguments) -> Value:
    def copy(leaf: Value) -> Value:
        return Array(leaf.dims, leaf.dtype) if isinstance(leaf, Array) else leaf

    return pytrees.mapped(copy, call.get("x"))


def _same_tree(call: Arguments) -> Value:
    tree = values.present(call.get("x"))
    if isinstance(tree, Unknown):
        return Unknown(tree.reason, trace=tree.trace)
    return pytrees.mapped(lambda e: e.shaped(e.dims) if isinstance(e, Array) else e, tree)


_STATIC = "static_argnums static_argnames"

ROWS = forwarding(
    Row("jit remat", f"function|fun|f * {_STATIC} **", transform(_jit), JAX_AND_NNX),
    Row("checkpoint", f"function|fun * {_STATIC} **", transform(_jit), ("jax",)),
    Row("named_call", "function|fun **", functions.UNCHANGED, ("jax",)),
    Row("named_scope", "name", functions.KEEPS_THE_FUNCTION, ("jax",)),
    Row(
        "grad value_and_grad",
        "function|fun|f argnums has_aux holomorphic allow_int",
        transform(_gradient),
        JAX_AND_NNX,
    ),
    Row(
        "vmap",
        "function|fun|f in_axes out_axes axis_name axis_size spmd_axis_name",
        transform(_vmap),
        JAX_AND_NNX,
    ),
    Row("device_put", "x * **", lambda call: tracing.on_device(_same_tree(call)), ("jax",)),
    Row("device_get", "x", _to_host, ("jax",)),
    Row("block_until_ready", "x", lambda call: call.get("x"), ("jax",)),
    Row("stop_gradient with_sharding_constraint", "x * **", _same_tree, ("jax.lax",)),
)
