"""The formulas of `einsum`."""

import re
from collections import Counter
from collections.abc import Sequence

from substrax._analysis.domain import comparing, dims
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._spec.shapes import MOST_AXES

type Term = tuple[str | Variadic, ...]

_TERM = re.compile(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*")


def _term(text: str) -> Term:
    # JAX takes other letters too, and NumPy does not.
    if len(text) > MOST_AXES or not _TERM.fullmatch(text):
        raise Unsure
    return tuple(VARIADIC if letter == "." else letter for letter in text.replace("...", "."))


def _parse(formula: str) -> tuple[list[Term], Term]:
    inputs, arrow, output = formula.replace(" ", "").partition("->")
    terms = [_term(text) for text in inputs.split(",")]
    counts = Counter(letter for term in terms for letter in term if isinstance(letter, str))
    if not arrow:
        return terms, (VARIADIC, *sorted(letter for letter in counts if counts[letter] == 1))
    result = _term(output)
    for letter in result:
        if isinstance(letter, str) and (letter not in counts or result.count(letter) > 1):
            raise Mismatch(
                f'"einsum" cannot make axis "{letter}" of the result of {formula!r}',
                'Each letter after "->" must be there once, and come before it too',
            )
    return terms, result


def result_shape(formula: str, operands: Sequence[Dims]) -> Dims:
    terms, output = _parse(formula)
    if len(terms) != len(operands):
        problem = f'"einsum" has {len(terms)} terms in {formula!r} for {len(operands)} arrays'
        raise Mismatch(problem, "Write one term for each array, with commas between them")
    given = f'"einsum" cannot apply {formula!r} to {" and ".join(map(show, operands))}'
    axes: dict[str, Dim] = {}
    batch: Dims = ()
    for term, shape in zip(terms, operands, strict=True):
        if dims.ranks_differ(term, shape):
            raise dims.wrong_rank(given, "Write one letter for each axis of each array", shape)
        found = {i: shape[j] for i, j in dims.paired(term, shape)}
        for index, letter in enumerate(term):
            if isinstance(letter, str):
                axes[letter] = _agreed(axes.get(letter, VARIADIC), found.get(index), letter, given)
        batch = dims.broadcast(batch, dims.under_variadic(term, shape), '"einsum"')
    return dims.chained(
        dim for letter in output for dim in ([axes[letter]] if isinstance(letter, str) else batch)
    )


def _agreed(known: Dim, new: Dim, letter: str, given: str) -> Dim:
    if isinstance(known, Variadic):
        return new
    first, second = dims.size(known), dims.size(new)
    if first and second and 1 not in (first.number, second.number):  # noqa: SIM102
        if comparing.differ(first, second):
            raise Mismatch(given, f'Every axis called "{letter}" must have one size', first, second)
    return dims.broadcast((known,), (new,), '"einsum"')[0]
