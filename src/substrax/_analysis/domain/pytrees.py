"""Pytrees: the one flatten and the one map that every transform and module system uses."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from substrax._analysis.domain import dims, joins, values
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Dict,
    Entries,
    Items,
    List,
    Object,
    Value,
)

# A larger tree, or one that holds itself, is unknown from there on.
_MOST_NODES, _DEEPEST = 20_000, 24


class Level(NamedTuple):
    """One level of a tree."""

    kind: object
    """`tuple`, `list`, `dict`, `None` or a class."""
    children: dict[Hashable, Value]
    is_complete: bool
    """These are all its children. If not, the one under the key `...` stands for many."""


class Lazy(Items):
    """What an iterator such as `zip` gives. To jax it is one leaf."""

    __slots__ = ()


class Run(str):
    """The step of a path that stands for each item in a list of like layers."""

    __slots__ = ()

    def __new__(cls, count: int) -> "Run":
        return super().__new__(cls, f"0..{count - 1}")

    @property
    def length(self) -> int:
        return int(self[3:]) + 1


def node_of(value: Value) -> Level | None:
    """None for a leaf, and for what is not known to be a tree."""
    if type(value) is values.Array:
        return None
    if (series := values.items_of(value)) and not isinstance(series, Lazy):
        kind = list if isinstance(value, List) else tuple
        if dims.rank(series.items) is None:
            return Level(kind, {...: joins.element_of(series)}, is_complete=False)
        return Level(kind, dict(enumerate(series.items)), is_complete=True)
    if isinstance(value, Dict):
        return Level(dict, dict(value.content.entries), value.content.is_complete)
    if isinstance(value, Object) and (names := value.cls.children(value)) is not None:
        found: dict[Hashable, Value] = {name: value.slots.get(name, UNKNOWN) for name in names}
        return Level(value.cls, found, value.is_exact)
    return Level(None, {}, is_complete=True) if value == PYTHON_NONE else None


def repeats_in(value: Value) -> int | None:
    """The length of a list of like layers, which is kept as one layer and this count."""
    series = values.items_of(value)
    run = series.items[0] if series and len(series.items) == 1 else None
    return run.count if isinstance(run, Variadic) else None


def _rebuilt(value: Value, children: dict[Hashable, Value]) -> Value:
    if isinstance(value, Dict):
        return Dict(Entries(children, value.content.is_complete))
    if isinstance(value, Object):
        slots = value.slots | {str(name): child for name, child in children.items()}
        return Object(value.cls, value.origin, slots, is_exact=value.is_exact)
    if value == PYTHON_NONE:
        return value
    run = Variadic(count=count) if (count := repeats_in(value)) else VARIADIC
    series = Items((run,), children[...]) if ... in children else Items(tuple(children.values()))
    return List(series) if isinstance(value, List) else series


def flatten(tree: Value) -> Iterator[Value]:
    """Its leaves. An unknown value is among them wherever there may be more."""
    pending, nodes_left = [(tree, 0)], _MOST_NODES
    while pending:
        (value, depth), nodes_left = pending.pop(), nodes_left - 1
        node = node_of(value)
        if node is None:
            yield values.current(value)
            continue
        is_cut = nodes_left < 0 or depth > _DEEPEST
        has_a_run = any(type(getattr(key, "value", None)) is Run for key in node.children)
        if is_cut or has_a_run or not node.is_complete:
            yield VARIADIC
        if not is_cut:
            pending += ((each, depth + 1) for each in reversed(node.children.values()))


def mapped(
    function: Callable[..., Value],
    tree: Value,
    *others: Value,
    on_incomplete: Callable[[], None] = lambda: None,
    on_difference: Callable[[Value, Value], None] = lambda _a, _b: None,
    is_whole: Callable[[Value], bool] | None = None,
) -> Value:
    """`function` of each leaf and of what stands in its place in the others, in a new tree."""
    nodes_left = _MOST_NODES

    def visit(value: Value, beside: Sequence[Value], depth: int) -> Value:
        nonlocal nodes_left
        nodes_left -= 1
        if isinstance(value, Variadic):
            return value
        node = None if is_whole and is_whole(value) else node_of(value)
        if node is None:
            return function(values.current(value), *map(values.current, beside))
        if nodes_left < 0 or depth > _DEEPEST or not node.is_complete:
            on_incomplete()
            if nodes_left < 0 or depth > _DEEPEST:
                return UNKNOWN
        columns = [_matching(node, value, each, on_difference) for each in beside]
        children = {
            key: visit(child, [each.get(key, UNKNOWN) for each in columns], depth + 1)
            for key, child in node.children.items()
        }
        return _rebuilt(value, children)

    return visit(tree, others, 0)


def _matching(
    node: Level, value: Value, other: Value, on_difference: Callable[[Value, Value], None]
) -> dict[Hashable, Value]:
    found = node_of(other)
    if found is None:
        if is_leaf(other):
            on_difference(value, other)
        return {}
    is_sure = node.is_complete and found.is_complete
    if is_sure and (found.kind is not node.kind or found.children.keys() != node.children.keys()):
        on_difference(value, other)
        return {}
    is_sure |= repeats_in(value) is not None and repeats_in(value) == repeats_in(other)
    return (
        found.children if is_sure or ... not in node.children.keys() | found.children.keys() else {}
    )


def is_leaf(value: Value) -> bool:
    """Whether it is sure to be one."""
    is_number = isinstance(value, Size | values.Scalar | values.Constant)
    is_array = isinstance(value, values.Array) and dims.ends(value.dims) != ((), ())
    return (is_number and value != PYTHON_NONE) or is_array or _is_scalar_array(value)


def is_data(leaf: Value) -> bool:
    """Whether it is sure to be one of jax's arrays, or a module that may hold some."""
    if isinstance(leaf, values.Array):
        return leaf.library is values.Library.JAX and bool(leaf.identity and leaf.identity.maker)
    return isinstance(leaf, Object) and leaf.cls.is_module


def _is_scalar_array(value: Value) -> bool:
    return isinstance(value, values.Array) and not value.dims


def mapped_with_prefix(
    function: Callable[[Value, Value], Value],
    prefix: Value,
    tree: Value,
    on_difference: Callable[[Value, Value], None] = lambda _a, _b: None,
) -> Value:
    """`function` of each leaf and of the option for it, as `in_axes` gives one for a subtree."""
    options, node = (node_of(each) if each != PYTHON_NONE else None for each in (prefix, tree))
    if options is None:
        return mapped(partial(function, prefix), tree)
    if not options.is_complete or (node and not node.is_complete):
        return UNKNOWN
    if node is None or node.children.keys() != options.children.keys():
        is_plain = node is not None and node.kind is options.kind
        if is_plain or is_leaf(values.current(tree)):
            on_difference(prefix, tree)
        return UNKNOWN
    children = {
        key: mapped_with_prefix(function, options.children[key], child, on_difference)
        for key, child in node.children.items()
    }
    return _rebuilt(tree, children)


def outline(tree: Value) -> str:
    """Its top level, for a message."""
    node = node_of(tree)
    if node is None or node.kind is None:
        return "one array" if node is None else "None"
    if node.kind is dict:
        return f"a dict of {sorted(str(getattr(key, 'value', key)) for key in node.children)}"
    if isinstance(tree, Object):
        return f'a "{tree.cls.name}"'
    return f"a {'list' if node.kind is list else 'tuple'} of {len(node.children)}"


def static_fields(tree: Value, depth: int = 0) -> Iterator[tuple[tuple[Hashable, ...], str, Value]]:
    """Each in the tree, with the way to it and its name as `Class.field`."""
    node = node_of(tree) if depth < _DEEPEST // 4 else None
    if node and isinstance(tree, Object):
        for name in (each for each in tree.cls.static_fields if each in tree.slots):
            yield (name,), f"{tree.cls.name}.{name}", tree.slots[name]
    for key, child in node.children.items() if node else ():
        yield from (((key, *way), name, e) for way, name, e in static_fields(child, depth + 1))
