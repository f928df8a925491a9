"""Equinox's module, and its transforms, which trace the arrays in a tree and pass on the rest."""

from substrax._analysis.domain import pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.classes import LibraryClass, rows_of
from substrax._analysis.libraries.jax import derivatives, mapping, tracing
from substrax._analysis.libraries.jax.tracing import transform
from substrax._analysis.libraries.python.records import FIXED_TREE, Trait
from substrax._analysis.libraries.rows import Arguments, Row, always, forwarding

_HOME = ("equinox",)
_FIRST_DONATED = {"all": 0, "warn": 0, "all-except-first": 1, "warn-except-first": 1}

MODULE = LibraryClass(
    "Module",
    "",
    lambda _: {},
    traits=FIXED_TREE | Trait.INHERITED | Trait.MODEL | Trait.KEEPS_INIT,
    is_abstract=True,
)


def _jit(made: Arguments, function: Value, call: Call) -> Value:
    trace = tracing.begin(made, call, stages=True, is_compiled=made.function == "filter_jit")
    donation.read(call, call.everything)
    inside = tracing.entering(call, lambda _, value: tracing.arrays_traced(value, trace))
    result = tracing.returned(tracing.run(trace, inside, function), call, converts=False)
    first = _FIRST_DONATED.get(values.text_of(made.get("donate")) or "")
    if first is not None and not call.is_open:
        leaves = (leaf for each in call.everything[first:] for leaf in pytrees.flatten(each))
        donation.donate(call, [each for each in leaves if isinstance(each, Array)], result)
    return result


def _not_followed(_: Arguments) -> Value:
    raise Unsure


_MAP = "function|fun * in_axes out_axes axis_name axis_size"

ROWS = (
    *rows_of(_HOME, MODULE),
    *forwarding(
        Row("filter_jit filter_checkpoint", "function|fun * donate **", transform(_jit), _HOME),
        Row("filter_vmap filter_pmap", _MAP, transform(mapping.vmap), _HOME),
        Row(
            "filter_grad filter_value_and_grad",
            "function|fun * has_aux",
            transform(derivatives.gradient),
            _HOME,
        ),
        Row("filter", "* **", always(values.UNKNOWN), _HOME),
        Row("error_if", "x * **", lambda call: call.get("x", values.UNKNOWN), _HOME),
        Row("tree_at", "* **", _not_followed, _HOME, update=Update.FIELDS),
    ),
)
