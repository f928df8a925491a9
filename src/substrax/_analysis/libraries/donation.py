"""Arguments whose buffers a compiled function may take for its results."""

from collections import Counter
from collections.abc import Iterable, Mapping

from substrax._analysis.domain import dims, identities, pytrees, sizes
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.transforming import Donation, ReadAfterDonation
from substrax._analysis.domain.values import Array, Items, Learned, Library, Unknown, Value
from substrax._spec.codes import Code


def _may_take_over(output: Value, given: Array) -> bool:
    if not isinstance(output, Array):
        return not pytrees.is_leaf(output)
    if dims.ranks_differ(output.dims, given.dims) or output.dtype.isdisjoint(given.dtype):
        return False
    pairs = ((output.dims[i], given.dims[j]) for i, j in dims.paired(output.dims, given.dims))
    return all(a is None or b is None or a == b for a, b in pairs)


def _has_as_many_elements(output: Value, given: Array) -> bool:
    if not isinstance(output, Array) or output.dtype != given.dtype:
        return False
    counts = [sizes.number_of(sizes.product_of(each.dims)) for each in (output, given)]
    return counts[0] is not None and counts[0] == counts[1]


def _fits_exactly(output: Value, given: Value) -> bool:
    if not isinstance(output, Array) or not isinstance(given, Array):
        return False
    is_known = identities.is_known(given.dims) and len(given.dtype) <= 2  # With x64, or without.
    return is_known and (output.dims, output.dtype) == (given.dims, given.dtype)


def donate(
    call: Call, trees: Mapping[int | str, Value], result: Value, *, may_copy: bool = False
) -> None:
    """jax leaves alone a buffer that no result fits, and any under another transform.

    `may_copy` says that an argument is first moved to other devices, unless it is there already.
    """
    if Quiet.HAZARDS in call.host.contexts or call.host.traces or not trees:
        return
    outputs = list(pytrees.flatten(result))
    is_reshaped = call.host.versions.at_least("jax", 0, 12)  # A buffer may change its shape.
    for at, leaf in ((at, e) for at, tree in trees.items() for e in pytrees.flatten(tree)):
        if isinstance(leaf, Array):
            is_on_device = leaf.library is Library.JAX
            is_taken = is_on_device and any(
                _may_take_over(each, leaf) or (is_reshaped and _has_as_many_elements(each, leaf))
                for each in outputs
            )
        else:
            is_taken = bool(outputs)
        identity = leaf.identity if isinstance(leaf, Array | Unknown) else None
        if is_taken and identity and identities.is_one_value(identity):
            place = at - len(call.arguments) if isinstance(at, int) else at
            is_sure = not may_copy and any(_fits_exactly(each, leaf) for each in outputs)
            given = Donation(call.origin, call.host.sites, place, is_sure)
            call.host.state.write(identity, Learned.DONATED, given)
            call.host.state.has_donations = True


def check_shared(
    call: Call, trees: Mapping[int | str, Value], read: Mapping[int | str, Value], result: Value
) -> None:
    """XLA refuses a buffer that is donated, and that the call is given a second time."""
    if call.host.traces:
        return
    leaves = [(at, e) for at, tree in read.items() for e in pytrees.flatten(tree)]
    arrays = [(at, e) for at, e in leaves if isinstance(e, Array) and pytrees.is_data(e)]
    counts = Counter(each.identity for _, each in arrays)
    for at, array in arrays:
        identity = array.identity
        is_shared = (
            at in trees and counts[identity] > 1 and identity and identities.is_one_value(identity)
        )
        if identity and is_shared and any(_fits_exactly(e, array) for e in pytrees.flatten(result)):
            problem = f"{call.origin.what} is given one array twice, and donates it"
            fix = "Give it a copy for one of the two, as by jax.tree.map(jnp.copy, tree)"
            made = identity.maker and identity.maker._replace(what="the array")
            call.host.record(Misuse(Code.DONATED_USE, problem, fix, made))
            return


def arrays_in(tree: Value) -> Value:
    """For a transform that takes all else as static, or writes its results back into it."""
    return Items(tuple(each for each in pytrees.flatten(tree) if isinstance(each, Array)))


def read(call: Call, trees: Iterable[Value]) -> None:
    """The call needs the elements of these."""
    if not call.host.state.has_donations:
        return
    for leaf in (leaf for tree in trees for leaf in pytrees.flatten(tree)):
        identity = leaf.identity if isinstance(leaf, Array | Unknown) else None
        for each in identities.owners(identity):
            if donor := each.slots.get(Learned.DONATED):
                call.host.record(ReadAfterDonation(call.origin.what, donor))
                return
            if each.is_attribute:  # It may be a static field.
                break
