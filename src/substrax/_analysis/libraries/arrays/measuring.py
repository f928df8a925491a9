"""The rank that an operation needs of an argument, kept for the code that follows."""

from collections.abc import Sequence

from substrax._analysis.domain import dims, identities, joins
from substrax._analysis.domain.dims import Dims, Variadic
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries.rows import Arguments, as_array

type Term = Sequence[str | Variadic]
"""A name for each axis, and at most one run of any number of them."""


def fitted(shape: Dims, term: Term) -> Dims:
    """The shape with an entry for each name of the term, given that their ranks agree."""
    run = dims.variadic_in(term)
    if run is None:
        return dims.merged(shape, (None,) * len(term))
    return dims.exposed(shape, run, len(term) - run - 1)


def measured(call: Arguments, value: Value, term: Term) -> Dims:
    """As `fitted`, and each unknown axis is from now on one size wherever the value is used."""
    before = as_array(value).dims
    if dims.ranks_differ(before, term) or identities.is_known(before):
        return before if dims.ranks_differ(before, term) else fitted(before, term)
    shape = fitted(before, term)
    identities.learn_shape(call.state, value, shape)
    array = joins.present(value)
    if not isinstance(array, Array):
        return shape
    shape = fitted(array.dims, term)
    names = {j: str(term[i]) for i, j in dims.paired(term, shape)}
    labels = [names.get(index, "_") for index in range(len(shape))]
    return identities.measure(call.state, array, shape, call.call.origin, labels)


def of_rank(call: Arguments, name: str, rank: int, needs: str) -> Dims:
    """The shape of an argument that must have this many axes."""
    shape = measured(call, call.get(name), ("_",) * rank)
    if dims.rank(shape) != rank:
        problem = f"{call.name} is given {needs} for shape {dims.show(shape)}"
        raise dims.wrong_rank(problem, "Give one for each axis", shape)
    return shape
