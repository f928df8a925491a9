"""`jax.tree` and `jax.tree_util`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from substrax._analysis.domain import joins, pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import UNKNOWN, Array, Items, List, Unknown, Value
from substrax._analysis.libraries import planning
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding

# A larger tree is mapped as one unknown leaf, so that a call costs no more than a short loop.
_MOST_LEAVES, _MOST_IN_A_LAUNCH = 64, 4096


@dataclass(frozen=True, slots=True, eq=False)
class Structure(values.Abstract):
    tree: Value


def _any_leaf(tree: Value) -> Value:
    """One of the leaves of what may itself be a tree."""
    if isinstance(tree, Unknown):
        return Unknown(tree.reason, trace=tree.trace)
    return tree if pytrees.is_leaf(tree) or isinstance(tree, Array) else UNKNOWN


def _applied(call: Call, function: Value, next_turn: Callable[[], None], *leaves: Value) -> Value:
    next_turn()
    if pytrees.is_leaf(leaves[0]) or isinstance(leaves[0], Array):
        return call.of(function, *leaves)
    if planning.is_launched(call) and isinstance(leaves[0], values.Name | values.Invocable):
        return call.of(function, *leaves)
    state, mark = call.host.state, call.host.state.mark()
    with state.trial():
        call.of(function, *map(_any_leaf, leaves))
        if state.touched_older_cells(mark):  # A second leaf meets what the first has used up.
            next_turn()
            call.of(function, *map(_any_leaf, leaves))
    escape(call.host.state, [function])
    first = leaves[0]
    return Unknown(first.reason if isinstance(first, Unknown) else None, values.Identity())


def _is_small(call: Arguments, tree: Value) -> bool:
    most = _MOST_IN_A_LAUNCH if planning.is_launched(call.call) else _MOST_LEAVES
    return len(list(pytrees.flatten(tree))) <= most


def _unfollowed(call: Arguments) -> Value:
    """jax rebuilds the containers, so a function of the leaves cannot change them."""
    if call.has("is_leaf") or call.call.is_open:
        raise Unsure
    leaves = pytrees.flatten(call.get("tree"))
    escape(call.state, [call.get("f"), *leaves])
    return UNKNOWN


def _map(call: Arguments) -> Value:
    tree, function = call.get("tree"), call.get("f")
    if call.has("is_leaf") or call.call.is_open or not _is_small(call, tree):
        return _unfollowed(call)
    if call.function.endswith("with_path"):
        function = functions.partial(function, [UNKNOWN])

    def differ(a: Value, b: Value) -> None:
        if a == values.PYTHON_NONE and not call.call.host.versions.at_least("jax", 0, 4, 38):
            return  # It was a prefix of any tree.
        problem = f"{call.name} gets trees of different structure"
        shown = f"{pytrees.outline(a)} and {pytrees.outline(b)}"
        tracing.refuse(call.call, f"{problem}: {shown}", "Give trees of one structure")

    with call.call.host.repeating() as next_turn:
        leaf = partial(_applied, call.call, function, next_turn)
        return pytrees.mapped(leaf, tree, *call.rest, on_difference=differ)


def _sorted_leaves(tree: Value) -> list[Value] | None:
    """In jax's order, in which a dictionary's keys are sorted."""
    node = pytrees.node_of(tree)
    if node is None:
        return [values.current(tree)] if pytrees.is_leaf(tree) or isinstance(tree, Array) else None
    order = list(node.children)
    if node.kind is dict:
        if not all(isinstance(key, values.Constant) and values.text_of(key) for key in order):
            return None
        order.sort(key=lambda key: str(getattr(key, "value", "")))
    elif node.kind not in (tuple, list, None) and not getattr(node.kind, "is_tuple", False):
        return None
    parts = [_sorted_leaves(node.children[key]) for key in order] if node.is_complete else [None]
    return None if None in parts else [leaf for part in parts for leaf in part or ()]


def _leaves(call: Arguments) -> Value:
    tree = call.get("tree")
    is_small = _is_small(call, tree)
    leaves = _sorted_leaves(tree) if is_small and not call.has("is_leaf") else None
    if leaves is None:
        return List(Items((VARIADIC,), _any_leaf(tree) if isinstance(tree, Unknown) else UNKNOWN))
    return List(joins.tuple_of(leaves))


def _structure(call: Arguments) -> Value:
    return (
        UNKNOWN if call.has("is_leaf") else Structure(pytrees.mapped(_any_leaf, call.get("tree")))
    )


def _placeholder(_: Value) -> Value:
    return Array(identity=values.Identity())


def _unflatten(call: Arguments) -> Value:
    structure, given = call.get("treedef"), values.fixed_items(call.get("leaves"))
    if not isinstance(structure, Structure) or given is None:
        raise Unsure
    places = pytrees.mapped(_placeholder, structure.tree)
    order = _sorted_leaves(places) if _sorted_leaves(structure.tree) is not None else None
    if order is None or len(order) != len(given):
        raise Unsure
    by_place = {id(place): leaf for place, leaf in zip(order, given, strict=True)}

    def filled(place: Value) -> Value:
        return by_place[id(place)]

    return pytrees.mapped(filled, places)


def _flatten(call: Arguments) -> Value:
    return Items((_leaves(call), _structure(call)))


def _rows(name: str, parameters: str, rule: Rule) -> tuple[Row, ...]:
    old = () if name.endswith(("path", "reduce", "associative")) else ("jax",)  # Until jax 0.6.
    return forwarding(
        Row(name, parameters, rule, ("jax.tree",)),
        Row(f"tree_{name}", parameters, rule, ("jax.tree_util", *old)),
    )


ROWS = (
    *_rows("map", "f tree * is_leaf", _map),
    *_rows("map_with_path", "f tree * is_leaf", _map),
    *_rows("reduce", "f|function tree initializer is_leaf", _unfollowed),
    *_rows("reduce_associative", "f|operation tree * identity is_leaf", _unfollowed),
    *_rows("leaves_with_path", "tree is_leaf", _unfollowed),
    *_rows("flatten_with_path", "tree is_leaf", _unfollowed),
    *_rows("leaves", "tree is_leaf", _leaves),
    *_rows("structure", "tree is_leaf", _structure),
    *_rows("flatten", "tree is_leaf", _flatten),
    *_rows("unflatten", "treedef leaves", _unflatten),
    Row(
        "register_pytree_node_class register_pytree_with_keys_class",
        "cls",
        lambda call: call.get("cls"),
        ("jax.tree_util",),
        computes=False,
    ),
)
