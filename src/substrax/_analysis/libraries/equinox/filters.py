"""Equinox's module, and its transforms, which trace the arrays in a tree and pass on the rest."""

from dataclasses import replace

from substrax._analysis.domain import promotion, pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    Array,
    Items,
    Name,
    Object,
    Stacked,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation, planning
from substrax._analysis.libraries.classes import LibraryClass, rows_of
from substrax._analysis.libraries.jax import compiling, derivatives, mapping, tracing
from substrax._analysis.libraries.jax.tracing import transform
from substrax._analysis.libraries.rows import Arguments, Row, forwarding
from substrax._analysis.libraries.traits import FIXED_TREE, Trait
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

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
    result = tracing.returned(
        tracing.run(trace, inside, function), call, converts=False, is_as_computed=True
    )
    given: list[tuple[int | str, Value]] = [*enumerate(call.arguments), *call.keywords.items()]
    if trace.is_compiled:
        static = {at for at, each in given if values.is_real(each)}
        compiling.look_up(made, function, call, result, static)
    first = _FIRST_DONATED.get(values.text_of(made.get("donate")) or "")
    if first is not None and not call.is_open:
        donation.donate(call, {at: donation.arrays_in(e) for at, e in given[first:]}, result)
    return result


_REST = LibraryClass("static", "", lambda _: {}, fields=())
_KEPT_BY: dict[Value, Names] = {
    Name("equinox.is_array"): dtypes.ALL,
    Name("equinox.is_inexact_array"): promotion.FLOAT | promotion.COMPLEX,
}


def _filter(call: Arguments) -> Value:
    test = call.get("filter_spec")
    if not isinstance(test, Name) or test not in _KEPT_BY:
        raise Unsure

    def dynamic(leaf: Value) -> Value:
        if isinstance(leaf, Array):
            return PYTHON_NONE if leaf.dtype.isdisjoint(_KEPT_BY[test]) else leaf
        if isinstance(leaf, Stacked):
            return Stacked(pytrees.mapped(dynamic, leaf.each), leaf.length)
        if isinstance(leaf, Object) and leaf.cls.is_made_of_functions:
            return PYTHON_NONE
        return leaf if isinstance(leaf, Object | Unknown | values.OneOf) else PYTHON_NONE

    return pytrees.mapped(dynamic, call.get("pytree"))


def _filter_if_known(call: Arguments) -> Value:
    """It changes nothing that it is given, whatever the test."""
    test = call.get("filter_spec")
    is_known = isinstance(test, Name) and test in _KEPT_BY and len(call.call.everything) == 2
    return _filter(call) if is_known else values.UNKNOWN


def _partition(call: Arguments) -> Value:
    return Items((_filter(call), Object(_REST, call.call.origin, {"_whole": call.get("pytree")})))


def _is_kept(call: Arguments) -> Value:
    leaf, kept = call.get("element"), _KEPT_BY[Name(call.qualified)]
    if not isinstance(leaf, Array):
        is_other = pytrees.is_leaf(leaf) or isinstance(leaf, Name | values.Invocable)
        return values.FALSE if is_other else values.BOOL
    if leaf.library is not values.Library.JAX:
        return values.BOOL  # It may be only the description of an array.
    is_sure = leaf.dtype <= kept or leaf.dtype.isdisjoint(kept)
    return values.Constant(leaf.dtype <= kept) if is_sure else values.BOOL


def _combine(call: Arguments) -> Value:
    is_rest = [isinstance(each, Object) and each.cls is _REST for each in call.rest]
    if sorted(is_rest) != [False, True]:
        raise Unsure
    rest, arrays = call.rest if is_rest[0] else call.rest[::-1]

    return pytrees.mapped(_filled, call.call.host.attribute(rest, "_whole"), arrays)


def _filled(static: Value, dynamic: Value) -> Value:
    if isinstance(static, Stacked) and isinstance(dynamic, Stacked):
        return Stacked(pytrees.mapped(_filled, static.each, dynamic.each), dynamic.length)
    if isinstance(static, Stacked) and isinstance(dynamic, Object):
        return pytrees.mapped(_filled, static.each, dynamic)
    if isinstance(static, Unknown) and isinstance(dynamic, Unknown):
        return replace(dynamic, trace=None)  # It may lie in the static half.
    return static if dynamic == PYTHON_NONE else dynamic


def _apart(leaf: Value) -> Value:
    return (
        replace(leaf, identity=leaf.identity or values.Identity())
        if isinstance(leaf, Array)
        else leaf
    )


def _mark_of(node: Value) -> object:
    return node.identity if isinstance(node, Array) else node if isinstance(node, Object) else None


def _tree_at(call: Arguments) -> Value:
    """Only arrays and modules can be told from the other nodes of a tree."""
    if call.has("is_leaf") or not planning.is_launched(call.call):
        return values.UNKNOWN
    tree = pytrees.mapped(_apart, call.get("pytree"))
    chosen = call.call.of(call.get("where"), tree)
    nodes, given = values.fixed_items(chosen) or (chosen,), call.get("replace")
    if call.has("replace_fn"):
        new = tuple(call.call.of(call.get("replace_fn"), each) for each in nodes)
    else:
        new = (given,) if nodes[0] is chosen else values.fixed_items(given) or ()
    changes = dict(zip(map(_mark_of, nodes), new, strict=False))
    met: list[object] = []

    def changed(node: Value) -> Value:
        if _mark_of(node) in changes:
            met.append(_mark_of(node))
        return changes.get(_mark_of(node), node)

    result = pytrees.mapped(
        changed, tree, is_whole=lambda e: isinstance(e, Object) and e in changes
    )
    is_exact = None not in changes and len(met) == len(set(met)) == len(changes) == len(nodes)
    return result if is_exact else values.UNKNOWN


_MAP = "function|fun * in_axes out_axes axis_name axis_size"

ROWS = (
    *rows_of(_HOME, MODULE),
    *forwarding(
        Row(
            "filter_jit filter_checkpoint",
            "function|fun * donate prevent_cse policy",
            transform(_jit),
            _HOME,
        ),
        Row("filter_vmap filter_pmap", _MAP, transform(mapping.vmap), _HOME),
        Row(
            "filter_grad filter_value_and_grad",
            "function|fun * has_aux",
            transform(derivatives.gradient),
            _HOME,
        ),
        Row("partition", "pytree filter_spec", _partition, _HOME),
        Row("is_array is_inexact_array", "element", _is_kept, _HOME),
        Row("combine", "*", _combine, _HOME),
        Row("filter", "pytree filter_spec * **", _filter_if_known, _HOME),
        Row("error_if", "x * **", lambda call: call.get("x", values.UNKNOWN), _HOME),
        Row(
            "tree_at",
            "where pytree replace replace_fn is_leaf",
            _tree_at,
            _HOME,
            update=Update.FIELDS,
        ),
    ),
)
