"""Runs a row on the arguments of a call, and gives its result an identity and a trace."""

from dataclasses import replace

from substrax._analysis.domain import promotion, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.state import now
from substrax._analysis.domain.values import UNKNOWN, Array, Library, Passing, Value
from substrax._analysis.libraries import broadcasts, donation, precision, table
from substrax._analysis.libraries.numerics import bounds, recording, widths
from substrax._analysis.libraries.rows import (
    METHOD,
    Arguments,
    Row,
    computed,
    may_be_the_same,
    operands,
    words,
)

# With no `dtype=`, these make an array of a default width that is not weakly typed.
_FIRM = words("zeros ones empty arange eye identity linspace one_hot astype float64 int64")


def apply(name: str, call: Call, shown: str | None = None) -> Value:
    """The result of calling the operation of that qualified name. Raises `Mismatch`."""
    package, hooks = table.package_of(name), table.hooks(call.host)
    row = package.rows[name]
    if row.rearranges and values.REAL in call.arguments[:1]:
        return UNKNOWN  # What is annotated as a float and then rearranged is an array.
    # A method follows the array that it is called on.
    library = Library.PYTHON if name.startswith(f"{METHOD}.") else package.arrays
    try:
        given = Arguments(name.rpartition(".")[2], row.parameters, call, library)
        given.qualified, given.name = name, shown or given.name
        for hook in hooks:
            hook.on_row(given)
        if row.computes and row.reads_elements:
            donation.read(call, call.everything)
        if row.consumes:
            row.consumes(given)
        result = given.run(row.rule)
        widths.check_request(given, result)
    except Unsure:
        result = UNKNOWN
        if not row.computes:
            escape(call.host.state, call.everything)
    if not row.computes:
        if _may_give_a_stand_in(name, result):
            call.host.state.last_stand_in = now()
        return result
    result = _as_new_arrays(name, row, call, result)
    for hook in hooks:
        result = hook.after_row(name, call, result)
    return result


def _in_one_dtype(name: str, call: Call, result: Array) -> Array:
    """An array that may be weakly typed keeps both widths, which is how promotion tells it."""
    if len(result.dtype) == 1 or result.library is not Library.JAX:
        return result
    given = [each for each in operands(call.everything) if isinstance(each, Array)]
    if name.rpartition(".")[2] in _FIRM or name.startswith(("jax.random.", "jax.nn.initializers.")):
        narrow = (
            precision.shown if any(len(e.dtype) > 1 and e.dims for e in given) else precision.firm
        )
        return replace(result, dtype=narrow(result.dtype, call))
    if any(promotion.is_firm_beside(each, result.dtype) for each in given):
        return replace(result, dtype=precision.shown(result.dtype, call))
    return result


def _may_give_a_stand_in(name: str, result: Value) -> bool:
    """A row knows shapes, so that of `nnx.merge` may give a model with the weights that it had."""
    return not name.startswith("builtins.") and not isinstance(result, Array | Operation)


def _with_its_numbers(name: str, row: Row, call: Call, result: Value) -> Value:
    function = name.rpartition(".")[2]
    passing = Passing.NONE if row.is_flat else Passing.OPEN if row.reads_state else Passing.THROUGH
    result = recording.noted(function, call, result, passing)
    if function in bounds.COMPARISONS:
        bounds.note_test(call.arguments)
    bounds.follow(result)
    widths.check(call, result)
    return result


def _as_new_arrays(name: str, row: Row, call: Call, result: Value) -> Value:
    first = next(operands(call.everything), None) if row.is_lazy and call.host.traces else None
    result = computed(result, call, may_be_given=bool(first and may_be_the_same(first, result)))
    result = _with_its_numbers(name, row, call, result)
    if not isinstance(result, Array):
        return result
    if result.identity:
        result.identity.operation = name
    result = _in_one_dtype(name, call, result)
    broadcasts.follow(call, result, broadcasts=row.broadcasts, sums=row.sums)
    is_under_grad = result.trace and not result.trace.is_abstract
    return replace(result, trace=None) if row.is_flat and is_under_grad else result
