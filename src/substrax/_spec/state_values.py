"""The table of values that no Orbax handler writes, each with what to store instead."""

from collections.abc import Iterable

from substrax._spec.annotations import canonical

CALLABLE = "Store its name, and look it up in set_state"
PLAIN_CLASS = "Store the values that it holds, or register it as a pytree"
PLAIN_DATACLASS = "Store dump_record(value), and restore it with read_record"
PLAIN_ENUM = "Store value.name, and look the member up in set_state"

_TEXT = "Store str(value), and parse it in set_state"
_AS_LIST = "Store list(value), and rebuild it in set_state"
_SORTED = "Store sorted(value), and rebuild the set in set_state"
_BYTES = "Store value.hex(), and restore it with bytes.fromhex"
_ISO = "Store value.isoformat(), and restore it with fromisoformat"

# A row also covers the subclasses of its class. The first row that matches decides.
UNWRITABLE = {
    "collections.abc.KeysView": _AS_LIST,
    "collections.abc.ItemsView": _AS_LIST,
    "collections.abc.ValuesView": _AS_LIST,
    "builtins.set": _SORTED,
    "builtins.frozenset": _SORTED,
    "collections.abc.AbstractSet": _SORTED,
    "builtins.bytes": _BYTES,
    "builtins.bytearray": _BYTES,
    "builtins.range": _AS_LIST,
    "builtins.complex": "Store [value.real, value.imag]",
    "builtins.type": CALLABLE,
    "functools.partial": CALLABLE,
    "collections.deque": _AS_LIST,
    "array.array": _AS_LIST,
    "types.MappingProxyType": "Store dict(value)",
    "pathlib.PurePath": _TEXT,
    "decimal.Decimal": _TEXT,
    "fractions.Fraction": _TEXT,
    "uuid.UUID": _TEXT,
    "datetime.date": _ISO,
    "datetime.time": _ISO,
    "datetime.timedelta": "Store value.total_seconds()",
    "random.Random": "Store json.dumps(value.getstate()), and turn its lists back into tuples",
    "numpy.dtype": "Store value.name",
    "numpy.random._generator.Generator": "Store json.dumps(value.bit_generator.state)",
    "numpy.random.mtrand.RandomState": "Store value.get_state(legacy=False)",
    "pydantic.main.BaseModel": 'Store value.model_dump(mode="json")',
    "collections.abc.Iterator": "Store how far it has come, and skip that far in set_state",
    "enum.Enum": PLAIN_ENUM,
}

# Orbax takes these and their subclasses, such as an IntEnum.
_WRITABLE = frozenset({"builtins.int", "builtins.float", "builtins.str"})


def fix_for(ancestry: Iterable[str]) -> str | None:
    """What to store in place of a class, given its and its bases' names. None if it may be fine."""
    names = {canonical(name) for name in ancestry}
    if names & _WRITABLE:
        return None
    return next((fix for name, fix in UNWRITABLE.items() if name in names), None)
