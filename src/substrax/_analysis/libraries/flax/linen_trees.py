"""Flax's `FrozenDict`, and the functions over the boxes that hold a parameter's partition."""

from collections.abc import Callable

from substrax._analysis.domain import pytrees, values
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Dict,
    Entries,
    Items,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.flax.linen_module import LINEN, VARIABLES
from substrax._analysis.libraries.flax.linen_variables import BOX
from substrax._analysis.libraries.jax.sharding import Partition
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, Rule, always, forwarding


def _is(value: Value, cls: LibraryClass) -> bool:
    return isinstance(value, Object) and value.cls is cls


def _thawed(value: Value) -> Value:
    """A copy, of plain dictionaries."""
    if isinstance(value, Object) and value.cls is _FROZEN:
        value = value.slots["value"]
    if not isinstance(value, Dict):
        return value
    entries = {key: _thawed(each) for key, each in value.content.entries.items()}
    return Dict(Entries(entries, value.content.is_complete))


def _frozen(call: Arguments, value: Value) -> Value:
    plain = _thawed(value)
    return Object(_FROZEN, call.call.origin, {"value": plain}) if isinstance(plain, Dict) else plain


def _entries(value: Value) -> Entries:
    plain = _thawed(value)
    if not isinstance(plain, Dict):
        raise Unsure
    return plain.content


def _item(frozen: Object, call: Arguments) -> Value:
    return _frozen(call, _entries(frozen).entries.get(values.key_of(call.get("key")), UNKNOWN))


def _pop(whole: Value, call: Arguments) -> Value:
    content, key = _entries(whole), values.key_of(call.get("key"))
    if key not in content.entries:
        raise Unsure
    rest = Dict(
        Entries({k: e for k, e in content.entries.items() if k != key}, content.is_complete)
    )
    parts = (rest, content.entries[key])
    return Items(tuple(_frozen(call, each) for each in parts) if _is(whole, _FROZEN) else parts)


_FROZEN: LibraryClass = LibraryClass(
    "FrozenDict",
    "",
    lambda _: {},
    {
        "__getitem__": Method("key", _item, computes=False),
        "pop": Method("key", _pop, computes=False),
        "unfreeze": Method("", lambda frozen, _: _thawed(frozen), computes=False),
    },
    fields=("value",),
)


def _converting(convert: Callable[[Arguments, Value], Value]) -> Rule:
    def rule(call: Arguments) -> Value:
        given = call.get("x")
        if not isinstance(given, Object) or given.cls is not VARIABLES:
            return convert(call, Dict(_entries(given)))
        is_plain = values.Constant(call.function == "unfreeze")
        slots: dict[str, Value] = {**given.slots, "_is_plain": is_plain}
        return Object(VARIABLES, given.origin, slots, is_exact=False)

    return rule


def _by_box(call: Arguments, change: Callable[[Value], Value]) -> Value:
    return pytrees.mapped(change, call.get("tree"), is_whole=lambda each: _is(each, BOX))


def _partition(call: Arguments, leaf: Value) -> Value:
    if isinstance(leaf, Object) and leaf.cls is BOX:
        names = values.fixed_items(leaf.slots["names"])
        return UNKNOWN if names is None else call.call.of(Name("jax.P"), *names)
    return Partition(()) if isinstance(leaf, Array) else UNKNOWN


def _partitions(call: Arguments) -> Value:
    return _by_box(call, lambda leaf: _partition(call, leaf))


def _shardings(call: Arguments) -> Value:
    named, mesh = Name("jax.sharding.NamedSharding"), call.get("mesh")
    return _by_box(call, lambda leaf: call.call.of(named, mesh, _partition(call, leaf)))


def _unbox(call: Arguments) -> Value:
    return _by_box(
        call, lambda e: e.slots["value"] if isinstance(e, Object) and e.cls is BOX else e
    )


def _flattened(call: Arguments) -> Value:
    """Its keys are tuples, which are not known one by one."""
    _entries(call.get("xs"))
    return Dict(Entries({}, is_complete=False))


def _over_paths(call: Arguments) -> Value:
    function = functions.partial(call.get("f"), [UNKNOWN])
    return call.call.of(Name("jax.tree.map"), function, Dict(_entries(call.get("nested_dict"))))


_CORE, _TRAVERSING = ("flax.core",), ("flax.traverse_util",)

ROWS = forwarding(
    Row("freeze FrozenDict", "x|xs", _converting(_frozen), _CORE),
    Row("unfreeze", "x|xs", _converting(lambda _, plain: plain), _CORE),
    Row("pop", "x key", lambda call: _pop(call.get("x"), call), _CORE),
    Row("flatten_dict", "xs keep_empty_nodes ?is_leaf sep", _flattened, _TRAVERSING),
    Row("path_aware_map", "f nested_dict", _over_paths, _TRAVERSING),
    Row("to_bytes to_state_dict", "target", always(UNKNOWN), ("flax.serialization",)),
    Row("get_partition_spec", "tree", _partitions, LINEN),
    Row("get_sharding", "tree mesh", _shardings, LINEN),
    Row("unbox", "tree", _unbox, (*LINEN, "flax.core.meta", "flax.linen.meta")),
)
