"""The formulas of `einsum`."""

from collections import Counter
from collections.abc import Sequence

from substrax._analysis.domain import comparing, dims, promotion
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import Array, Library, Value
from substrax._analysis.libraries.arrays.measuring import Term, measured
from substrax._analysis.libraries.rows import Arguments, as_array
from substrax._spec.shapes import MOST_AXES


def _term(text: str) -> Term:
    letters = text.replace("...", "", 1)
    # JAX takes letters of any alphabet, and digits.
    if len(text) > MOST_AXES or (letters and not letters.isalnum()):
        raise Unsure
    return tuple(VARIADIC if letter == "." else letter for letter in text.replace("...", "."))


def parse(formula: str) -> tuple[list[Term], Term]:
    inputs, arrow, output = formula.replace(" ", "").partition("->")
    terms = [_term(text) for text in inputs.split(",")]
    counts = Counter(letter for term in terms for letter in term if isinstance(letter, str))
    implied: Term = (VARIADIC, *sorted(letter for letter in counts if counts[letter] == 1))
    return terms, _term(output) if arrow else implied


def _check(user: str, formula: str, terms: Sequence[Term], output: Term, count: int) -> None:
    for name in output:
        if isinstance(name, str) and (output.count(name) > 1 or all(name not in e for e in terms)):
            raise Mismatch(
                f'{user} cannot make axis "{name}" of the result of {formula!r}',
                'Each letter after "->" must be there once, and come before it too',
            )
    if len(terms) != count:
        problem = f"{user} has {len(terms)} terms in {formula!r} for {count} arrays"
        raise Mismatch(problem, "Write one term for each array, with commas between them")


def contracted(
    call: Arguments, formula: str, terms: Sequence[Term], output: Term, operands: Sequence[Value]
) -> Dims:
    _check(call.name, formula, terms, output, len(operands))
    shown = " and ".join(show(as_array(each).dims) for each in operands)
    given = f"{call.name} cannot apply {formula!r} to {shown}"
    axes: dict[str, Dim] = {}
    batch: Dims = ()
    for term, operand in zip(terms, operands, strict=True):
        shape = measured(call, operand, term)
        if dims.ranks_differ(term, shape):
            raise dims.wrong_rank(given, "Write one letter for each axis of each array", shape)
        found = {i: shape[j] for i, j in dims.paired(term, shape)}
        for index, letter in enumerate(term):
            if isinstance(letter, str):
                axes[letter] = _agreed(axes.get(letter, VARIADIC), found.get(index), letter, given)
        batch = dims.broadcast(batch, dims.under_variadic(term, shape), call.name)
    return dims.chained(
        dim for letter in output for dim in ([axes[letter]] if isinstance(letter, str) else batch)
    )


def _agreed(known: Dim, new: Dim, letter: str, given: str) -> Dim:
    if isinstance(known, Variadic):
        return new
    first, second = dims.size(known), dims.size(new)
    is_stretched = any(each and comparing.tested_for_one(each) for each in (first, second))
    if not is_stretched and comparing.differ(first, second):
        raise Mismatch(given, f'Every axis called "{letter}" must have one size', first, second)
    return dims.broadcast((known,), (new,), '"einsum"')[0]


def summed_product(arrays: Sequence[Array], shape: Dims, library: Library) -> Array:
    dtype = promotion.promoted_either_way(arrays, library)
    # JAX sums a mask or small integers in a wider dtype.
    return Array(shape, dtype | promotion.summed(dtype, library), library)
