"""`grad` and the other transforms that differentiate."""

from collections.abc import Sequence
from dataclasses import replace

from substrax._analysis.domain import computations, dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import Variadic, show
from substrax._analysis.domain.hazards import Differentiated
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Identity,
    Items,
    Library,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation, planning
from substrax._analysis.libraries.jax import arguments, tracing
from substrax._analysis.libraries.jax.tracing import JAX_AND_NNX, refuse, transform
from substrax._analysis.libraries.numerics import gradients
from substrax._analysis.libraries.rows import Arguments, Row, forwarding, numbers
from substrax._spec import dtypes

_INEXACT = promotion.FLOAT | promotion.COMPLEX
# Forward mode drops the derivative of a case that is not taken, and a NaN with it.
_FORWARD = ("jvp", "jacfwd", "linearize")
_LAYOUTS = {
    (False, True): "(gradient, aux)",
    (True, False): "(value, gradient)",
    (True, True): "((value, aux), gradient)",
}


def _check_point(made: Arguments, function: Value, call: Call, place: int) -> None:
    if not call.is_open and not -len(call.arguments) <= place < len(call.arguments):
        problem = f"{made.name} differentiates by argument {place}, which is not given by position"
        refuse(call, problem, "Pass it by position, and count argnums from 0", made, "argnums")
        return
    arguments.check_filtered(call, _point(call, place), made.name)
    if values.truth(made.get("allow_int", values.FALSE)) is not False:
        return
    for leaf in map(tracing.as_jax, pytrees.flatten(_point(call, place))):
        if isinstance(leaf, Array) and leaf.dtype <= promotion.INTEGER | promotion.BOOL:
            problem = f"{made.name} cannot differentiate by a value of dtype"
            subject = arguments.title(place, function).lower()
            fix = "Pass floats, such as 1.0 for 1, or choose another argument with argnums"
            refuse(call, f"{problem} {dtypes.describe(leaf.dtype)}, in {subject}", fix, made)
            return


def _point(call: Call, place: int) -> Value:
    is_there = 0 <= place < len(call.arguments[: dims.variadic_in(call.arguments)])
    return call.arguments[place] if is_there else UNKNOWN


def value_and_aux(made: Arguments, call: Call, result: Value) -> tuple[Value, Value]:
    if isinstance(result, Items) and result.is_promised and not made.flag("has_aux"):
        raise Unsure
    parts = values.fixed_items(result)
    if not made.flag("has_aux"):
        if parts is None and not isinstance(result, values.Dict):
            return result, UNKNOWN
        problem = f"{made.name} needs a scalar, and the function returns several values"
        refuse(call, problem, "Pass has_aux=True, and return (loss, aux)", made)
    elif parts is not None and len(parts) == 2:
        return parts[0], parts[1]
    elif parts is not None or isinstance(result, Array):
        count = "one array" if parts is None else f"{len(parts)} values"
        problem = f"{made.name} is given has_aux=True, and the function returns {count}"
        refuse(call, problem, "Return the pair (loss, aux), or leave out has_aux", made, "has_aux")
    else:
        return UNKNOWN, UNKNOWN
    raise Unsure


def run_traced(made: Arguments, function: Value, call: Call, places: Sequence[int]) -> Value:
    trace = tracing.begin(made, call, is_abstract=False)
    enter = _floats_traced if _is_filtered(made) else tracing.traced
    donation.read(call, [_point(call, place) for place in places])
    inside = tracing.entering(
        call, lambda at, e: enter(gradients.as_a_point(e), trace) if at in places else e
    )
    chosen = [_point(inside, place) for place in places]
    points = gradients.points_in(chosen)
    result = tracing.run(trace, inside, function)
    parts = values.fixed_items(result) if made.flag("has_aux") else (result,)
    if made.function in _FORWARD:
        return result
    loss = parts[0] if parts and points and all(e is not UNKNOWN for e in chosen) else None
    found = gradients.Gradient(
        call, trace, computations.identity_of(loss) or Identity(), points or set()
    )
    found.check_for_nan()
    for point in chosen:
        planning.note_reads(call, point, found.reads)
    if made.function.endswith("grad") and isinstance(loss, Array | Unknown):
        subject = " and ".join(arguments.title(place, function) for place in places)
        found.check_for_zero(function, places, subject.replace("Argument", "argument"))
    return result


def _floats_traced(tree: Value, trace: Trace) -> Value:
    def enter(leaf: Value) -> Value:
        is_float = isinstance(leaf, Array) and leaf.dtype <= _INEXACT
        return tracing.traced_leaf(leaf, trace) if is_float else leaf

    return pytrees.mapped(enter, tree)


def _is_filtered(made: Arguments) -> bool:
    """Equinox's transforms leave alone what cannot be differentiated."""
    return made.function.startswith("filter_")


def _differentiated(made: Arguments, function: Value, call: Call, places: list[int]) -> Value:
    call.host.record(Differentiated(tuple(call.host.traces), call.host.turns))
    for place in () if _is_filtered(made) else places:
        _check_point(made, function, call, place)
    return run_traced(made, function, call, places)


def gradient(made: Arguments, function: Value, call: Call) -> Value:
    chosen, has_aux = made.get("argnums", sizes.ZERO), made.flag("has_aux")
    places = numbers(chosen)
    loss, aux = value_and_aux(made, call, _differentiated(made, function, call, places))
    loss = values.current(loss)
    if isinstance(loss, Array) and any(not isinstance(dim, Variadic) for dim in loss.dims):
        problem = f"{made.name} needs a scalar, and the function returns {show(loss.dims)}"
        raise dims.wrong_rank(problem, "Reduce the loss, with .mean() or .sum()", loss.dims)
    loss = loss.shaped(()) if isinstance(loss, Array) else Array((), library=Library.JAX)
    tangent = _filtered_tangent if _is_filtered(made) else _tangent
    each = [pytrees.mapped(tangent, _point(call, place)) for place in places]
    result = Items(tuple(each)) if values.items_of(chosen) else each[0]
    has_value = made.function.endswith("value_and_grad")
    if has_value:
        result = Items((Items((loss, aux)) if has_aux else loss, result))
    elif has_aux:
        result = Items((result, aux))
    result = tracing.returned(result, call, converts=False)
    layout = _LAYOUTS.get((has_value, has_aux))
    if layout and isinstance(result, Items):
        return replace(result, layout=f"{made.name} returns {layout}")
    return result


def _tangent(leaf: Value) -> Value:
    array = tracing.as_jax(leaf)
    if isinstance(array, Array):
        return array
    return Unknown(leaf.reason) if isinstance(leaf, Unknown) else UNKNOWN


def _filtered_tangent(leaf: Value) -> Value:
    """Only an array of floats has one."""
    is_left_out = (
        leaf.dtype.isdisjoint(_INEXACT) if isinstance(leaf, Array) else pytrees.is_leaf(leaf)
    )
    return UNKNOWN if is_left_out else _tangent(leaf)


def _jacobian(made: Arguments, function: Value, call: Call) -> Value:
    place = made.number("argnums", 0)
    output = tracing.as_jax(_differentiated(made, function, call, [place]))
    point = tracing.as_jax(_point(call, place))
    if made.flag("has_aux") or not isinstance(output, Array) or not isinstance(point, Array):
        return UNKNOWN
    shape = (*output.dims, *point.dims * (2 if made.function == "hessian" else 1))
    return tracing.returned(Array(dims.chained(shape), library=Library.JAX), call)


_OPTIONS = "function|fun|f argnums has_aux holomorphic allow_int"

ROWS = forwarding(
    Row("grad value_and_grad", _OPTIONS, transform(gradient), JAX_AND_NNX),
    Row("jacfwd jacrev jacobian hessian", _OPTIONS, transform(_jacobian), ("jax",)),
)
