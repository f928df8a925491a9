"""`jvp`, `vjp` and `linearize`, and `ravel_pytree`, whose vector they are often given."""

from collections.abc import Sequence
from functools import partial

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Value
from substrax._analysis.libraries.jax import derivatives, tracing
from substrax._analysis.libraries.rows import Arguments, Row, as_array, forwarding


def _like(leaf: Value) -> Value:
    """The tangent of an integer has a dtype of its own, so only the shape is kept."""
    array = tracing.as_jax(leaf)
    return Array(array.dims, library=Library.JAX) if isinstance(array, Array) else UNKNOWN


def _require_tangents(user: str, points: Value, tangents: Value) -> None:
    def leaf(point: Value, tangent: Value) -> Value:
        if isinstance(point, Array) and isinstance(tangent, Array):
            dims.same(point.dims, tangent.dims, user, "Give each tangent the shape of its value")
        return point

    pytrees.mapped(leaf, points, tangents)


def _output_and_aux(made: Arguments, primals: Sequence[Value]) -> tuple[Value, list[Value]]:
    if dims.rank(primals) is None:
        raise Unsure
    call = made.call.given(primals, {})
    result = derivatives.run_traced(made, made.get("fun"), call, range(len(primals)))
    if not made.flag("has_aux"):
        return tracing.returned(result, call), []
    output, aux = derivatives.value_and_aux(made, call, result)
    return tracing.returned(output, call), [tracing.returned(aux, call, converts=False)]


def _linear_map(user: str, takes: Value, gives: Value, call: Call) -> Value:
    _require_tangents(user, takes, Items(tuple(call.arguments)))
    return tracing.returned(pytrees.mapped(_like, gives), call)


def _jvp(made: Arguments) -> Value:
    primals, tangents = (values.items_of(made.get(name)) for name in ("primals", "tangents"))
    if primals is None or tangents is None:
        raise Unsure
    _require_tangents(made.name, primals, tangents)
    output, aux = _output_and_aux(made, primals.items)
    return Items((output, tracing.returned(pytrees.mapped(_like, output), made.call), *aux))


def _vjp(made: Arguments) -> Value:
    output, aux = _output_and_aux(made, made.rest)
    user = f"The function that {made.name} returns"
    backward = partial(_linear_map, user, Items((output,)), Items(tuple(made.rest)))
    return Items((output, Operation(backward), *aux))


def _linearize(made: Arguments) -> Value:
    output, aux = _output_and_aux(made, made.rest)
    user = f"The function that {made.name} returns"
    forward = partial(_linear_map, user, Items(tuple(made.rest)), output)
    return Items((output, Operation(forward), *aux))


def _ravel_pytree(made: Arguments) -> Value:
    tree = pytrees.mapped(_like, made.get("pytree"))
    length: Size | None = sizes.ZERO
    for leaf in pytrees.flatten(tree):
        length = sizes.add(length, sizes.product_of(as_array(leaf).dims))
    flat = Array((length,), library=Library.JAX)

    def unravel(call: Call) -> Value:
        for vector in call.arguments[:1]:
            user = f"The function that {made.name} returns"
            dims.same(
                flat.dims, as_array(vector).dims, user, "Give it as many numbers as the tree has"
            )
        return tracing.returned(tree, call)

    return Items((tracing.returned(flat, made.call), Operation(unravel)))


ROWS = forwarding(
    Row("jvp", "fun primals tangents has_aux", _jvp, ("jax",)),
    Row("vjp", "fun * has_aux", _vjp, ("jax",)),
    Row("linearize", "fun * has_aux", _linearize, ("jax",)),
    Row("ravel_pytree", "pytree", _ravel_pytree, ("jax.flatten_util",)),
)
