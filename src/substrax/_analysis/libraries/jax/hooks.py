"""What jax makes of Python's own constructs: they may need a traced value, or move a key."""

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.streams import Stream
from substrax._analysis.domain.values import Value
from substrax._analysis.libraries import effects, table
from substrax._analysis.libraries.jax import (
    concreteness,
    key_arrays,
    keys,
    layouts,
    refusals,
    staleness,
    starting,
    weak_types,
)
from substrax._analysis.libraries.package import Hooks
from substrax._analysis.libraries.rows import METHOD, Arguments

_COMPARISONS = (".allclose", ".array_equal", ".array_equiv", ".isclose", ".tree_equal")
_ASSERTING = ("numpy.testing.", "chex.assert_trees_")
_WHOLE = (values.ELLIPSIS, values.Slice(*[values.PYTHON_NONE] * 3))


class JaxHooks(Hooks):
    def on_condition(self, host: Host, value: Value) -> None:
        concreteness.require_truth(host, value)

    def on_format(self, host: Host, value: Value) -> None:
        concreteness.check_format(host, value)

    def on_membership(self, host: Host, value: Value, container: Value) -> None:
        concreteness.check_membership(host, value, container)

    def on_comparison(self, call: Call) -> None:
        keys.note_comparison(call)

    def on_index(self, host: Host, owner: Value, index: Value) -> None:
        concreteness.check_index(host, owner, index)
        refusals.check_index(host, owner, index)

    def on_store(self, host: Host, owner: values.Object, name: str, value: Value) -> None:
        staleness.note_store(host, owner, name, value)

    def method(self, owner: Value, name: str) -> Value | None:
        return concreteness.method_of_a_tracer(owner, name)

    def after_row(self, name: str, call: Call, result: Value) -> Value:
        weak_types.note_row(name, call, result)
        return layouts.of_result(name, call, key_arrays.with_its_keys(name, call, result))

    def after_index(self, owner: Value, index: Value, result: Value) -> Value:
        first, *others = values.fixed_items(index) or (index,)
        is_widened = first == values.PYTHON_NONE and all(each in _WHOLE for each in others)
        return key_arrays.as_copies(owner, result) if is_widened else result

    def after_method(self, name: str, call: Call, result: Value, start: Mark) -> None:
        """A sampler uses up its `seed`, even where the way from that to the draw is lost."""
        if name in staleness.CLEARING:
            staleness.note_clearing(call.host)
        seed, state = call.keywords.get("seed"), call.host.state
        if seed is None or (state.last_draw < start.time and type(result) is not values.Unknown):
            return
        key = keys.key_in(seed)
        drawn = (cell for cell, _ in state.written(start) if isinstance(cell, Stream))
        if key and all(each.steps_from(own) is None for each in drawn for own in key.streams):
            keys.sample_from_a_distribution(name, call)

    def refuses(self, name: str, call: Call) -> bool:
        if not call.host.traces:
            return False
        is_of_numpy = name.startswith("numpy.") and table.row(name) is not None
        is_refused = concreteness.check_python_call(name, call, is_numpy_row=is_of_numpy)
        effects.note_python_call(name, call)
        return is_refused

    def on_call(self, name: str, call: Call) -> None:
        starting.note_call(name, call)
        if name.endswith(_COMPARISONS) or name.startswith(_ASSERTING):
            keys.note_comparison(call)
        if call.host.traces:
            concreteness.check_result_size(name, call)

    def on_row(self, given: Arguments) -> None:
        if given.call.host.traces and given.qualified.startswith(("jax.", METHOD)):
            concreteness.check_row(given)
