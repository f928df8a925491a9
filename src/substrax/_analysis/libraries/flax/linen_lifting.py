"""Linen's transforms, which take a module's class, or a function whose first argument is one."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import PYTHON_NONE, Items, Name, Object, Value
from substrax._analysis.libraries import layers, planning
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.flax import linen_names, linen_variables
from substrax._analysis.libraries.flax.linen_binding import lifted
from substrax._analysis.libraries.flax.linen_module import LINEN, MODULE
from substrax._analysis.libraries.jax import control, mapping, tracing
from substrax._analysis.libraries.jax.tracing import Transform
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding
from substrax._analysis.libraries.scoping import Scopes

_BROADCAST = Name("flax.linen.broadcast")


def _call(module: Object, call: Arguments) -> Value:
    return call.call.to(layers.slot(module, "_call"))


_LIFTED = LibraryClass(
    "lifted", "", lambda _: {}, {"__call__": Method("* **", _call, computes=False)}, base=MODULE
)


def _is_class(target: Value) -> bool:
    is_lifted = isinstance(target, Operation) and linen_names.INNER in target.attributes
    return is_lifted or isinstance(target, values.Type | Name)


def _as_class(cls: Value, construct: Callable[[Call], Value]) -> Value:
    return replace(
        functions.wrapper(cls, construct), binds=False, attributes={linen_names.INNER: cls}
    )


def _construct(made: Arguments, cls: Value, call: Call) -> Value:
    word = "Checkpoint" if made.function == "remat" else made.function.capitalize()
    with call.host.inside(linen_names.Lifting(word)):
        return call.to(cls)


def _renamed(made: Arguments, target: Value) -> Value:
    if not _is_class(target) or not planning.is_launched(made.call):
        return target
    return _as_class(target, lambda call: _construct(made, target, call))


def _length(made: Arguments, call: Call) -> dims.Dim:
    found = [made.size("length") or made.size("axis_size")]

    def measure(axis: Value, leaf: Value) -> Value:
        place = sizes.number_of(axis)
        if isinstance(leaf, values.Array) and place is not None:
            first, last = dims.ends(leaf.dims)
            known = first if place >= 0 else last
            found.append(dims.size(known[place]) if -len(known) <= place < len(known) else None)
        return leaf

    mapped = call.arguments[1:] if made.function == "scan" else call.arguments
    pytrees.mapped_with_prefix(
        measure, _axes(made.get("in_axes", sizes.ZERO)), Items(tuple(mapped))
    )
    return next(filter(None, found), None)


def _stacking(made: Arguments, module: Value, call: Call) -> linen_variables.Stacking | None:
    scopes = call.context(Scopes)
    while isinstance(module, Object) and linen_names.INNER in module.slots:
        module = module.slots[linen_names.INNER]
    path = linen_names.path_of(scopes, module) if scopes and isinstance(module, Object) else None
    if path is None:
        linen_variables.lose(call)
        return None
    axes = made.get("variable_axes", values.Dict(values.Entries({})))
    stacking = linen_variables.Stacking(path, axes, _length(made, call))
    linen_variables.note_stacking(call, stacking)
    return stacking


def _lifting(transform: Transform) -> Rule:
    def run(made: Arguments, module: Value, function: Value, call: Call) -> Value:
        """Keywords are not mapped, and the collections and streams inside are other ones."""
        inner = functions.partial(function, (), call.keywords)
        with call.host.inside(lifted(call, made)), call.host.inside(_stacking(made, module, call)):
            return transform(made, inner, call.given(call.arguments, {}))

    def of_a_class(made: Arguments, cls: Value, call: Call) -> Value:
        module = _construct(made, cls, call)
        method = Operation(lambda given: run(made, module, module, given), (module,))
        slots = {"_call": method, linen_names.INNER: module}
        return Object(_LIFTED, getattr(module, "origin", call.origin), slots)

    def of_a_function(made: Arguments, function: Value, call: Call) -> Value:
        if not call.arguments or call.is_open:
            raise Unsure
        method = functions.partial(function, call.arguments[:1])
        return run(made, call.arguments[0], method, call.given(call.arguments[1:], call.keywords))

    def wrap(made: Arguments, target: Value) -> Value:
        if made.has("methods") or not isinstance(target, values.Invocable | Name):
            raise Unsure
        if _is_class(target):
            return _as_class(target, lambda call: of_a_class(made, target, call))
        return functions.wrapper(target, lambda call: of_a_function(made, target, call))

    return functions.decorator(wrap)


def _axes(given: Value) -> Value:
    items = values.fixed_items(given)
    if items is None:
        return PYTHON_NONE if given == _BROADCAST else given
    return Items(tuple(map(_axes, items)))


def _scan(made: Arguments, function: Value, call: Call) -> Value:
    if not call.arguments or call.is_open:
        raise Unsure
    initial, *others = call.arguments
    trace = control.loop_trace(made, call, *call.arguments)
    axis = mapping.MappedAxis(call, trace, made.size("length"))
    each = axis.sliced(_axes(made.get("in_axes", sizes.ZERO)), Items(tuple(others)))
    if not isinstance(each, Items):
        raise Unsure
    step = call.given((control.carry_in(initial, trace), *each.items), {})
    carry, output = control.pair(call, made.name, tracing.run(trace, step, function))
    final = control.carry_out(call, trace, initial, carry)
    stacked = axis.stacked(_axes(made.get("out_axes", sizes.ZERO)), output)
    return tracing.returned(Items((final, stacked)), call)


_TARGET = "function|target variable_axes"
_VMAP = (
    f"{_TARGET} split_rngs in_axes out_axes axis_size axis_name spmd_axis_name "
    "metadata_params methods"
)
_SCAN = (
    f"{_TARGET} variable_broadcast variable_carry split_rngs in_axes out_axes length "
    "reverse unroll ?data_transform metadata_params methods"
)

ROWS = forwarding(
    Row("vmap", _VMAP, _lifting(mapping.vmap), LINEN),
    Row("scan", _SCAN, _lifting(_scan), LINEN),
    Row("jit remat checkpoint", "function|target * **", functions.decorator(_renamed), LINEN),
)
