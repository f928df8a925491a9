"""The recurrent cells of Flax NNX, and the layers that run one over a sequence."""

from collections.abc import Callable
from functools import partial

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Array,
    Items,
    Library,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import linen_names
from substrax._analysis.libraries.flax.nnx_linear import inner_linear
from substrax._analysis.libraries.flax.nnx_state import NNX
from substrax._analysis.libraries.layers import Apply, Attributes, size_of, slot, takes, width
from substrax._analysis.libraries.rows import Arguments, as_array, computed, number
from substrax._analysis.libraries.traits import Trait


def _new_cell(names: str, gates: int, *, biases_inputs: bool) -> Callable[[Arguments], Attributes]:
    """`names` are those of its layers, which alternate between the input and the state."""

    def attributes(made: Arguments) -> Attributes:
        inputs, hidden = width(made, "in_features"), width(made, "hidden_features")
        outputs = sizes.multiply(hidden, sizes.exactly(gates))
        sides = ((inputs, outputs, biases_inputs), (hidden, outputs, not biases_inputs))
        inner = {e: inner_linear(made, *sides[i % 2]) for i, e in enumerate(names.split())}
        known = layers.sized(in_features=inputs, hidden_features=hidden, num_feature_axes=sizes.ONE)
        return {**known, **inner}

    return attributes


def _state(shape: Dims) -> Array:
    return Array(shape, promotion.NUMERIC, Library.JAX)


def _is_of_linen(layer: Object) -> bool:
    return isinstance(layer.cls, LibraryClass) and layer.cls.has(Trait.FUNCTIONAL)


def _step(layer: Object, call: Arguments, previous: Value) -> Dims:
    """A cell of Linen takes its width from its carry."""
    hidden = size_of(layer, "hidden_features")
    inputs = takes(call, "inputs", size_of(layer, "in_features"))
    call.given["state"] = previous
    state = takes(call, "state", None if _is_of_linen(layer) else hidden)
    return (*dims.broadcast(inputs[:-1], state[:-1], call.name, (inputs, state)), state[-1])


def single(layer: Object, call: Arguments) -> Value:
    state = _state(_step(layer, call, call.get("carry")))
    return Items((state, state))


def paired(layer: Object, call: Arguments) -> Value:
    pair = values.fixed_items(call.get("carry")) or ()
    memory, previous = pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)
    shape = _step(layer, call, previous)
    state = _state(dims.broadcast(as_array(memory).dims, shape, call.name))
    return Items((Items((state, state)), state))


def initial(count: int) -> Apply:
    def rule(layer: Object, call: Arguments) -> Value:
        batch = dims.exposed(call.shape("input_shape"), 0, 1)[:-1]
        state = _state((*batch, size_of(layer, "hidden_features")))
        return Items((state,) * count) if count > 1 else state

    return rule


def _cell(name: str, attributes: Callable[[Arguments], Attributes], states: int) -> LibraryClass:
    sizes_given = "in_features hidden_features"
    rule = paired if states > 1 else single
    start = Method("input_shape rngs carry_init", initial(states))
    return layers.layer_class(
        name, sizes_given, attributes, "carry inputs", rule, sizes_given, initialize_carry=start
    )


def _flag(layer: Object, call: Arguments, name: str) -> bool:
    found = layers.option(layer, call, name)
    if found is None:
        raise Unsure
    return found


def _time_axis(layer: Object, call: Arguments, shape: Dims) -> int:
    cell = slot(layer, "cell")
    count = number(call.call.host.attribute(cell, "num_feature_axes"))
    # A library's cell keeps the rank, so the axis can be counted from the back.
    if isinstance(cell, Object) and isinstance(cell.cls, LibraryClass):
        layers.at_least(call, shape, count + 1)
        return 0 if _flag(layer, call, "time_major") else -count - 1
    return 0 if _flag(layer, call, "time_major") else max(dims.known_rank(shape) - count - 1, 0)


def _check_carry(call: Arguments, before: Value, after: Value) -> None:
    def check(first: Value, second: Value) -> Value:
        if isinstance(first, Array) and isinstance(second, Array):
            fix = "Give the initial carry the batch axes of the inputs"
            dims.same(first.dims, second.dims, f"The carry of {call.name}", fix)
        return first

    pytrees.mapped(check, before, after)


def _with_time(axis: int, length: dims.Dim, output: Value) -> Value:
    if not isinstance(output, Array):
        return UNKNOWN
    shape = dims.exposed(output.dims, max(axis, 0), max(-axis - 1, 0))
    place = axis if axis >= 0 else len(shape) + axis + 1
    return output.shaped((*shape[:place], length, *shape[place:]))


def rnn(layer: Object, call: Arguments) -> Value:
    cell, x, place = slot(layer, "cell"), call.array("inputs"), call.call
    axis = _time_axis(layer, call, x.dims)
    shape, [time] = dims.located(x.dims, [axis], call.name)
    each = x.shaped((*shape[:time], *shape[time + 1 :]))
    carry = call.get("initial_carry")
    if carry == PYTHON_NONE:
        initialise = place.host.attribute(cell, "initialize_carry")
        given = (layers.as_tuple(each.dims), UNKNOWN)
        carry = place.of(initialise, *given[:: -1 if _is_of_linen(layer) else 1])
    pair = values.fixed_items(place.of(cell, carry, computed(each, place))) or ()
    last, output = pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)
    _check_carry(call, carry, last)
    outputs = computed(pytrees.mapped(partial(_with_time, axis, shape[time]), output), place)
    # The carry at the end of each sequence is picked for one batch axis.
    last = UNKNOWN if call.has("seq_lengths") and dims.rank(shape) != 3 else last
    return Items((last, outputs)) if _flag(layer, call, "return_carry") else outputs


def _both_ways(layer: Object, call: Arguments) -> list[tuple[Value, ...]]:
    """The carry and the outputs of each direction."""
    given = values.fixed_items(call.get("initial_carry")) or ()
    absent = UNKNOWN if call.has("initial_carry") else PYTHON_NONE
    options = layers.kept(call, "seq_lengths") | {"return_carry": TRUE}
    options["time_major"] = values.Constant(_flag(layer, call, "time_major"))
    results: list[tuple[Value, ...]] = []
    for index, name in enumerate(("forward_rnn", "backward_rnn")):
        keywords = options | {"initial_carry": given[index] if len(given) == 2 else absent}
        result = call.call.given([call.get("inputs")], keywords).to(slot(layer, name))
        pair = values.fixed_items(result) or ()
        results.append(pair if len(pair) == 2 else (UNKNOWN, UNKNOWN))
    return results


def bidirectional(layer: Object, call: Arguments) -> Value:
    carries, outputs = zip(*_both_ways(layer, call), strict=True)
    if not all(isinstance(each, Array) for each in outputs):
        merged: Value = UNKNOWN
    elif slot(layer, "_merge") == PYTHON_NONE:
        merged = call.call.of(Name("jax.numpy.concatenate"), Items(outputs), sizes.exactly(-1))
    else:
        merged = call.call.of(slot(layer, "_merge"), *outputs)
    return Items((Items(carries), merged)) if _flag(layer, call, "return_carry") else merged


def runner(name: str, parts: str, rule: Apply) -> LibraryClass:
    flags, order = "time_major return_carry", "reverse keep_order rngs"

    def attributes(made: Arguments) -> Attributes:
        known = layers.kept(made, f"{parts} {flags}", time_major=FALSE, return_carry=FALSE)
        is_linen = made.qualified.startswith("flax.linen.")
        place = linen_names.new(made.call, made.function) if is_linen else {}
        return known | place | {"_merge": made.get("merge_fn")}

    call = Method(
        f"inputs * initial_carry seq_lengths {flags} {order} init_key", rule, computes=False
    )
    return LibraryClass(
        name, f"{parts} * {flags} merge_fn {order} {_LOOP}", attributes, {"__call__": call}
    )


_LOOP = (
    "name parent unroll state_axes broadcast_rngs variable_axes variable_broadcast variable_carry "
    "split_rngs"
)
_FUSED = "dense_i dense_h"

ROWS = rows_of(
    NNX,
    _cell("SimpleCell", _new_cell(_FUSED, 1, biases_inputs=True), 1),
    _cell("GRUCell", _new_cell(_FUSED, 3, biases_inputs=True), 1),
    _cell("OptimizedLSTMCell", _new_cell(_FUSED, 4, biases_inputs=False), 2),
    _cell("LSTMCell", _new_cell("ii hi if_ hf ig hg io ho", 1, biases_inputs=False), 2),
    runner("RNN", "cell", rnn),
    runner("Bidirectional", "forward_rnn backward_rnn", bidirectional),
)
