"""`jit` and its kin, which call a function on traced values and leave their shapes alone."""

from dataclasses import replace
from functools import partial

from substrax._analysis.domain import joins, pytrees
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Invocable,
    Passing,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.jax import arguments, compiling, sharding, staleness, tracing
from substrax._analysis.libraries.jax.arguments import Place
from substrax._analysis.libraries.jax.tracing import JAX_AND_NNX, transform
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Eager, Row, Rule, always, forwarding
from substrax._analysis.project import counting


def donated(made: Arguments, function: Value, call: Call) -> dict[Place, Value]:
    places = arguments.selected(made, "donate", function, call) or set[Place]()
    given: list[tuple[Place, Value]] = [*enumerate(call.arguments), *call.keywords.items()]
    trees = {} if call.is_open else {place: value for place, value in given if place in places}
    if made.qualified.startswith(tracing.NNX_TRANSFORM):  # An unknown value may be a module.
        return {place: donation.arrays_in(tree) for place, tree in trees.items()}
    return trees


def _read_by(function: Value, call: Call) -> dict[Place, Value]:
    """The arguments that the function reads. jax drops the others before it runs."""
    syntax = function.syntax if isinstance(function, Invocable) else None
    if syntax is None or call.is_open:
        return {}
    names = dict(enumerate(functions.parameter_names(function) or ()))
    given: list[tuple[Place, str, Value]] = [
        (at, names.get(at, ""), e) for at, e in enumerate(call.arguments)
    ]
    given += [(name, name, e) for name, e in call.keywords.items()]
    return {at: e for at, name, e in given if counting.reads(syntax, name)}


def _jit(made: Arguments, function: Value, call: Call) -> Value:
    is_compiled = made.function not in ("remat", "checkpoint")
    trace = tracing.begin(made, call, stages=True, is_compiled=is_compiled)
    static = arguments.selected(made, "static", function, call)

    def enter(place: Place, value: Value) -> Value:
        if static is None:
            return value
        if place not in static:
            arguments.check_traced(made, call, place, function)
            donation.read(call, [value])
            return tracing.traced(value, trace)
        if is_compiled:
            arguments.check_static(made, call, place, function)
        return value

    inside = tracing.entering(call, enter)
    if static == set() and not call.is_open:
        inside = sharding.placed_arguments(inside, made.get("in_shardings"))
    elif made.has("in_shardings"):
        inside = tracing.entering(inside, lambda _, e: pytrees.mapped(sharding.laid_out_as, e))
    result = tracing.returned(tracing.run(trace, inside, function), call, is_as_computed=True)
    result = sharding.placed(call, made.get("out_shardings"), result)
    if is_compiled and static is not None:
        compiling.look_up(made, function, call, result, static)
        staleness.check(made, function, call, trace, static)
    if trees := donated(made, function, call):
        donation.check_shared(call, trees, _read_by(function, call), result)
    donation.donate(call, trees, result, may_copy=made.has("in_shardings"))
    return result


def _eval_shape(made: Arguments) -> Value:
    call = made.call.given(made.rest, made.call.keywords)
    trace = tracing.begin(made, call, stages=True, is_dry=True)
    inside = tracing.entering(call, lambda _, value: tracing.arrays_traced(value, trace))
    result = tracing.run(trace, inside, made.get("function"))
    return pytrees.mapped(_described, result)


def _described(leaf: Value) -> Value:
    array = tracing.as_jax(leaf)
    if isinstance(array, Array):
        return Array(array.dims, array.dtype, sharding=array.sharding)
    return Unknown(leaf.reason) if isinstance(leaf, Unknown) else leaf


def _without_gradient(leaf: Value) -> Value:
    if isinstance(leaf, Array | Unknown) and leaf.trace and not leaf.trace.is_abstract:
        return replace(leaf, trace=None)
    return leaf


def _on_primals(function: Value, call: Call) -> Value:
    """`grad` uses the rules, and so the function gets plain values."""
    if all(each.is_abstract for each in call.host.traces):
        return call.to(function)
    inside = tracing.entering(call, lambda _, tree: pytrees.mapped(_without_gradient, tree))
    return tracing.returned(inside.to(function), call, converts=False)


def _with_custom_rules(_: Arguments, function: Value) -> Value:
    define = Operation(lambda call: next(iter(call.arguments), PYTHON_NONE))
    wrapped = functions.wrapper(function, lambda call: _on_primals(function, call))
    return replace(wrapped, attributes=dict.fromkeys(("defjvp", "defjvps", "defvjp"), define))


def _to_host(call: Arguments) -> Value:
    def copy(leaf: Value) -> Value:
        if isinstance(leaf, Array):
            return Array(leaf.dims, leaf.dtype)
        return UNKNOWN if isinstance(leaf, Unknown) else leaf

    donation.read(call.call, [call.get("x")])
    return pytrees.mapped(copy, call.get("x"))


def same_tree(call: Arguments) -> Value:
    """New arrays of the same shapes, through which no gradient is known to pass."""

    def copy(leaf: Value) -> Value:
        if not isinstance(leaf, Array | Unknown):
            return leaf
        trace = leaf.trace if leaf.trace and leaf.trace.is_abstract else None
        return replace(leaf, trace=trace, identity=None)

    donation.read(call.call, [call.get("x")])
    return pytrees.mapped(copy, joins.present(call.get("x")))


def _stopped(call: Arguments) -> Value:
    def note(new: Value, old: Value) -> Value:
        return recording.noted(call.function, call.call.given([old], {}), new, Passing.NONE)

    return pytrees.mapped(note, same_tree(call), joins.present(call.get("x")))


def _device_put(call: Arguments) -> Value:
    return sharding.placed(call.call, call.get("device"), tracing.on_device(same_tree(call)))


def _moved(call: Arguments) -> Value:
    return pytrees.mapped(sharding.laid_out_as, same_tree(call))


def _constrained(call: Arguments) -> Value:
    check = partial(sharding.check_constraint, call.call)
    pytrees.mapped_with_prefix(check, call.get("shardings"), call.get("x"))
    return sharding.placed(call.call, call.get("shardings"), same_tree(call), may_be_uneven=True)


def _callback(call: Arguments) -> Value:
    """The function is run on the host, later, on values that are not traced."""
    escape(call.state, [call.get("callback")])
    return tracing.returned(call.get("result_shape_dtypes", UNKNOWN), call.call)


def _entering(context: object) -> Rule:
    def rule(call: Arguments) -> Value:
        call.call.host.enter(context)
        return UNKNOWN

    return rule


_STATIC = "static_argnums static_argnames"
_JIT = (
    f"function|fun|f * {_STATIC} donate_argnums donate_argnames in_shardings out_shardings "
    "keep_unused backend inline compiler_options graph"
)
_REMAT = f"function|fun|f * {_STATIC} prevent_cse policy graph"

ROWS = forwarding(
    Row("jit", _JIT, transform(_jit, arguments.check_options), JAX_AND_NNX),
    Row("pjit", _JIT, transform(_jit, arguments.check_options), ("jax.experimental.pjit",)),
    Row("remat", _REMAT, transform(_jit), JAX_AND_NNX),
    Row("checkpoint", _REMAT, transform(_jit), ("jax",)),
    Row("eval_shape", "function|fun|f * **", _eval_shape, JAX_AND_NNX),
    Row(
        "custom_jvp custom_vjp",
        "function|fun nondiff_argnums nondiff_argnames",
        functions.decorator(_with_custom_rules),
        ("jax",),
    ),
    Row("named_call", "function|fun * name", functions.UNCHANGED, ("jax",)),
    Row("named_scope", "name", functions.KEEPS_THE_FUNCTION, ("jax",)),
    Row("ensure_compile_time_eval", "", _entering(Eager()), ("jax",)),
    Row("disable_jit", "* **", _entering(Quiet.HAZARDS), ("jax",)),
    Row("device_put", "x device * src donate may_alias", _device_put, ("jax",)),
    Row("device_get", "x", _to_host, ("jax",)),
    Row("block_until_ready", "x", lambda call: call.get("x"), ("jax",)),
    Row("checkpoint_name", "x name", lambda call: call.get("x"), ("jax",)),
    Row("stop_gradient", "x", _stopped, ("jax.lax",)),
    Row("optimization_barrier", "x", same_tree, ("jax.lax",)),
    Row("with_sharding_constraint", "x shardings", _constrained, ("jax.lax",)),
    Row("with_logical_constraint", "x * **", _moved, ("flax.linen",)),
    Row("with_sharding_constraint", "x * **", _moved, ("flax.linen.partitioning",)),
    Row("reshard", "x|xs device|out_shardings", _device_put, ("jax.sharding", "jax")),
    Row("pure_callback", "callback result_shape_dtypes * **", _callback, ("jax",)),
    Row("print", "* **", always(PYTHON_NONE), ("jax.debug",)),
)
