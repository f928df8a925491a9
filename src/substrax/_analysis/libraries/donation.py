"""Arguments whose buffers a compiled function may take for its results."""

from collections.abc import Iterable, Sequence

from substrax._analysis.domain import dims, identities, pytrees
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Muted, ReadAfterDonation
from substrax._analysis.domain.values import Array, Learned, Library, Unknown, Value


def _may_take_over(output: Value, given: Array) -> bool:
    if not isinstance(output, Array):
        return not pytrees.is_leaf(output)
    if dims.ranks_differ(output.dims, given.dims) or output.dtype.isdisjoint(given.dtype):
        return False
    pairs = ((output.dims[i], given.dims[j]) for i, j in dims.paired(output.dims, given.dims))
    return all(a is None or b is None or a == b for a, b in pairs)


def donate(call: Call, trees: Sequence[Value], result: Value) -> None:
    """jax leaves alone a buffer that no result fits, and any under another transform."""
    if call.context(Muted) is not None or call.host.traces or not trees:
        return
    outputs = list(pytrees.flatten(result))
    for leaf in (leaf for tree in trees for leaf in pytrees.flatten(tree)):
        if isinstance(leaf, Array):
            is_on_device = leaf.library is Library.JAX
            is_taken = is_on_device and any(_may_take_over(each, leaf) for each in outputs)
        else:
            is_taken = bool(outputs)
        identity = leaf.identity if isinstance(leaf, Array | Unknown) else None
        if is_taken and identity and identities.is_one_value(identity):
            call.host.state.write(identity, Learned.DONATED, (call.origin, call.host.sites))
            call.host.state.has_donations = True


def read(call: Call, trees: Iterable[Value]) -> None:
    """The call needs the elements of these."""
    if not call.host.state.has_donations:
        return
    for leaf in (leaf for tree in trees for leaf in pytrees.flatten(tree)):
        identity = leaf.identity if isinstance(leaf, Array | Unknown) else None
        for each in identities.owners(identity):
            if donor := each.slots.get(Learned.DONATED):
                call.host.record(ReadAfterDonation(call.origin.what, *donor))
                return
            if each.is_attribute:  # It may be a static field.
                break
