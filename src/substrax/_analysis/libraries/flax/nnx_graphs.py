"""NNX's functions that take a module apart, copy it or change it, and its optimizer."""

from substrax._analysis.domain import dims, escaping, reaching, values
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Items,
    Object,
    Stacked,
    Value,
)
from substrax._analysis.libraries import effects, layers, optimizers, planning
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import nnx_variables
from substrax._analysis.libraries.flax.nnx_state import NNX, check_placement
from substrax._analysis.libraries.rows import Arguments, Row, always, forwarding
from substrax._analysis.libraries.traits import Trait
from substrax._spec.codes import Code

_GRAPH = LibraryClass("GraphDef", "", lambda _: {}, fields=())

# Whatever maps over a state or changes it forgets `_of`, the graph that it was split from.
_STATE = LibraryClass("State", "", lambda _: {}, fields=("leaves", "_of"), changing=("_of",))


class _Mark(values.Abstract):
    """What a graph and its states have in common."""


def _graph(call: Arguments) -> Object:
    slots: dict[str, Value] = {"_node": reaching.copied(call.get("node")), "_mark": _Mark()}
    return Object(_GRAPH, call.call.origin, slots)


def _split(call: Arguments) -> Value:
    graph = _graph(call)
    if call.call.is_open:
        return Items((graph, VARIADIC))
    slots = {"leaves": UNKNOWN, "_of": layers.slot(graph, "_mark")}
    found = nnx_variables.states(call.call, call.get("node"), call.rest or [values.ELLIPSIS])
    parts = (e or Object(_STATE, call.call.origin, dict(slots), is_exact=False) for e in found)
    return Items((graph, *parts))


def _state(call: Arguments) -> Value:
    found = nnx_variables.states(call.call, call.get("node"), call.rest or [values.ELLIPSIS])
    parts = [each or UNKNOWN for each in found]
    return UNKNOWN if call.call.is_open else Items(tuple(parts)) if parts[1:] else parts[0]


def _forget_weights(call: Arguments, node: Value, *, keeps_shapes: bool = False) -> None:
    """A state may give each variable or array of a module any shape and dtype."""
    for holder in list(reaching.reachable([node])):
        if isinstance(holder, Object) and holder.cls.is_module:
            for name, held in list(holder.slots.items()):
                if isinstance(held, Array):
                    shape = held.dims if keeps_shapes else dims.UNKNOWN
                    call.state.write(holder, name, Array(shape, reason=call.call.origin))


def _merge(call: Arguments) -> Value:
    graph = call.get("graphdef")
    if not isinstance(graph, Object) or graph.cls is not _GRAPH:
        return UNKNOWN
    node = layers.slot(graph, "_node")
    # In a loop over a stack's state, the state is that of one layer.
    is_sliced = isinstance(node, Stacked) and any(each.repeats for each in call.call.host.traces)
    merged = reaching.copied(node.each if isinstance(node, Stacked) and is_sliced else node)
    mark = layers.slot(graph, "_mark")
    others = [
        e for e in call.rest if not isinstance(e, Object) or layers.slot(e, "_of") is not mark
    ]
    if others and not nnx_variables.load(call.call, merged, others):
        _forget_weights(call, merged, keeps_shapes=is_sliced)
    return merged


def _change(call: Arguments, *changed: Value) -> Value:
    for module in (each for each in changed if isinstance(each, Object) and each.cls.is_module):
        if effects.note_change(call.call, module, module.origin.what):
            break
    return PYTHON_NONE


def _update(call: Arguments) -> Value:
    if not nnx_variables.load(call.call, call.get("node"), call.rest):
        _forget_weights(call, call.get("node"))
    return _change(call, call.get("node"))


def _takes_the_model(call: Arguments) -> bool:
    return call.call.host.versions.at_least("flax", 0, 11)


def _new_optimizer(made: Arguments) -> dict[str, Value]:
    if _takes_the_model(made) and not made.has("wrt") and not made.rest:
        problem = f"Since Flax 0.11, {made.name} needs to be told which variables it trains"
        made.call.host.record(Misuse(Code.LIBRARY_CALL, problem, "Pass wrt=nnx.Param"))
    if not planning.is_launched(made.call):
        return {}
    wrt = made.get("wrt", next(iter(made.rest), values.Name("flax.nnx.Param")))
    parameters = _trained(made, made.get("model"), wrt)
    found = {"_wrt": wrt, "_state": optimizers.initial_state(made.get("tx"), made.call, parameters)}
    return (
        found | {"model": made.get("model")}
        if made.call.host.versions.below("flax", 0, 11)
        else found
    )


def _trained(call: Arguments, model: Value, wrt: Value) -> Value:
    return nnx_variables.states(call.call, model, [wrt])[0] or values.Unknown(
        getattr(model, "reason", None)
    )


def _step(optimizer: Object, call: Arguments) -> Value:
    if _takes_the_model(call) and not call.call.is_open and len(call.call.everything) == 1:
        problem = f"Since Flax 0.11, the update of {call.name} needs the model and the gradients"
        call.call.host.record(Misuse(Code.LIBRARY_CALL, problem, "Call update(model, grads)"))
    elif call.call.host.versions.below("flax", 0, 11) and len(call.call.arguments) == 2:
        problem = f"Before Flax 0.11, the update of {call.name} takes only the gradients"
        call.call.host.record(Misuse(Code.LIBRARY_CALL, problem, "Call update(grads)"))
    model = optimizer.slots.get("model") or call.get("model")
    parameters = _trained(call, model, layers.slot(optimizer, "_wrt"))
    optimizers.next_state(call.call, layers.slot(optimizer, "_state"), parameters)
    _change(call, call.get("model"), optimizer)
    return UNKNOWN


def _view(call: Arguments) -> Value:
    copy = reaching.copied(call.get("node"))
    escaping.escape(call.state, [copy])
    return copy


def _count(metric: Object, call: Arguments) -> Value:
    return _change(call, metric)


def _metric(name: str) -> LibraryClass:
    methods = {"update": Method("* **", _count, computes=False)}
    return LibraryClass(
        name, "* **", lambda _: {}, methods, traits=Trait.STATEFUL, on_store=check_placement
    )


_OPTIMIZER = LibraryClass(
    "Optimizer",
    "model tx * wrt **",
    _new_optimizer,
    {"update": Method("model * **", _step, computes=False)},
    traits=Trait.STATEFUL,
    on_store=check_placement,
)

ROWS = (
    *rows_of(NNX, _OPTIMIZER, _metric("MultiMetric")),
    *rows_of(("flax.nnx.metrics",), _metric("MultiMetric Average Accuracy")),
    *forwarding(
        Row("split", "node * **", _split, NNX),
        Row("graphdef", "node * graph", _graph, NNX),
        Row("merge", "graphdef * **", _merge, NNX),
        Row(
            "clone",
            "node variables * arrays graph",
            lambda call: reaching.copied(call.get("node")),
            NNX,
        ),
        Row("view", "node * **", _view, NNX),
        Row("update", "node * **", _update, NNX),
        Row("state", "node * **", _state, NNX),
        Row("variables display", "* **", always(UNKNOWN), NNX),
    ),
)
