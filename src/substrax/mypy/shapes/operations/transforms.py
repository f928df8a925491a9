"""Functions of functions, which are also what decorators are."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from substrax.mypy.shapes import comparing, dims, promotion, sizes, values
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.dims import GAP, Dim, show
from substrax.mypy.shapes.operations.arguments import Arguments, Row, number
from substrax.mypy.shapes.operations.rearranging import inserted
from substrax.mypy.shapes.values import NONE, Array, Call, Items, Library, Operation, Value

_JAX = ("jax", "flax.nnx")


def partial(
    function: Value, arguments: Sequence[Value], keywords: dict[str, Value] | None = None
) -> Operation:
    def run(call: Call) -> Value:
        whole = replace(call.after(*arguments), keywords=(keywords or {}) | call.keywords)
        try:
            return call.invoke(function, whole)
        except Clash as clash:
            if isinstance(clash.argument, int):
                clash.argument -= len(arguments)
            raise

    return Operation(run)


def _partial(call: Arguments) -> Value:
    return call.get("function") and partial(call.get("function"), call.rest, call.call.keywords)


def _on_device(value: Value) -> Value:
    if isinstance(value, Array):
        return Array(value.dims, promotion.held_by(value.dtype, Library.JAX), Library.JAX)
    items = values.fixed_items(value)
    if items is not None and isinstance(value, Items):
        return Items(tuple(map(_on_device, items)), value.mutable)
    return value


def _traced(value: Value) -> Value:
    """What a compiled function returns, in which Python's numbers have become arrays."""
    return _on_device(value) if isinstance(value, Array | Items | values.Object) else None


def _decorator(wrap: Callable[[Arguments, Value], Value]) -> Callable[[Arguments], Value]:
    """Given only options, a transform returns a decorator."""

    def rule(made: Arguments) -> Value:
        if made.has("function"):
            return made.get("function") and wrap(made, made.get("function"))
        return Operation(lambda call: wrap(made, call.arguments[0]) if call.arguments else None)

    return rule


def _jit(_: Arguments, function: Value) -> Value:
    def run(call: Call) -> Value:
        keywords = {name: _on_device(value) for name, value in call.keywords.items()}
        inside = replace(call, arguments=[*map(_on_device, call.arguments)], keywords=keywords)
        return _traced(call.invoke(function, inside))

    return Operation(run, binds=True)


def _gradient(made: Arguments, function: Value) -> Value:
    def run(call: Call) -> Value:
        result = call.invoke(function, call)
        parts = (values.fixed_items(result) or ()) if made.flag("has_aux") else (result,)
        loss, aux = (*parts, None, None)[:2]
        if isinstance(loss, Array) and any(dim is not GAP for dim in loss.dims):
            problem = f"{made.name} needs a scalar, and the function returns {show(loss.dims)}"
            raise dims.wrong_rank(problem, "Reduce the loss, with .mean() or .sum()", loss.dims)
        place = sizes.number_of(made.get("argnums", sizes.ZERO))
        known = place is not None and 0 <= place < (dims.rank(call.arguments) or 0)
        point = call.arguments[place] if known and place is not None else None
        gradient = _on_device(point) if isinstance(point, Array) else None
        if "value" in made.name:
            return Items((_traced(result), gradient))
        return Items((gradient, _traced(aux))) if made.flag("has_aux") else gradient

    return Operation(run, binds=True)


def _vmap(made: Arguments, function: Value) -> Value:
    def run(call: Call) -> Value:
        given = made.get("in_axes", sizes.ZERO)
        axes = values.fixed_items(given) or (given,) * len(call.arguments)
        if call.keywords or len(axes) != dims.rank(call.arguments):
            raise Unsure
        lengths: list[Dim] = []
        inside = [one_of(*pair, lengths) for pair in zip(call.arguments, axes, strict=True)]
        length: Dim = None
        for other in lengths:
            if comparing.differ(dims.size(length), dims.size(other)):
                shapes = [show(each.dims) for each in call.arguments if isinstance(each, Array)]
                problem = f"{made.name} maps over axes of different sizes in {' and '.join(shapes)}"
                fix = "Give None in in_axes for an argument that is not mapped"
                raise Clash(problem, fix, dims.size(length), dims.size(other))
            length = dims.better(length, other)
        return stacked(call.of(function, *inside), made.number("out_axes", 0), length)

    return Operation(run, binds=True)


def one_of(value: Value, axis: Value, lengths: list[Dim]) -> Value:
    if axis == NONE:
        return value
    if not isinstance(value, Array):
        return None
    shape, [place] = dims.located(value.dims, [number(axis)], "A mapped function")
    lengths.append(shape[place])
    return _on_device(value.shaped((*shape[:place], *shape[place + 1 :])))


def stacked(result: Value, axis: int, length: Dim) -> Value:
    if isinstance(result, Array):
        return _on_device(result.shaped(inserted(result.dims, [axis], length, "A mapped function")))
    items = values.fixed_items(result)
    return Items(tuple(stacked(each, axis, length) for each in items)) if items else None


def _to_host(call: Arguments) -> Value:
    array = call.get("x")
    return Array(array.dims, array.dtype) if isinstance(array, Array) else None


def _to_device(call: Arguments) -> Value:
    return _on_device(call.get("x")) if isinstance(call.get("x"), Array) else None


_UNCHANGED = _decorator(lambda _, function: function)

ROWS = (
    Row("jit remat", "function|fun|f * **", _decorator(_jit), _JAX),
    Row("checkpoint named_call", "function|fun **", _decorator(_jit), ("jax",)),
    Row("grad value_and_grad", "function|fun|f argnums has_aux", _decorator(_gradient), _JAX),
    Row("vmap", "function|fun|f in_axes out_axes axis_name", _decorator(_vmap), _JAX),
    Row("device_put", "x * **", _to_device, ("jax",)),
    Row("device_get block_until_ready", "x", _to_host, ("jax",)),
    Row("stop_gradient with_sharding_constraint", "x *", _to_host, ("jax.lax",)),
)
PYTHON_ROWS = (
    Row("partial", "function * **", _partial, ("functools",)),
    Row("cache", "function", _UNCHANGED, ("functools",)),
    Row("jaxtyped", "function **", _UNCHANGED, ("jaxtyping",)),
    Row("beartype", "function **", _UNCHANGED, ("beartype",)),
    Row("typechecked", "function **", _UNCHANGED, ("typeguard",)),
    Row("final override", "function", _UNCHANGED, ("typing",)),
    Row("abstractmethod", "function", _UNCHANGED, ("abc",)),
)
