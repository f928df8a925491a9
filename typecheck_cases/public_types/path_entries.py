from typing import assert_never, assert_type

from substrax.nnx_typing import DictKey, FlattenedIndexKey, GetAttrKey, PathEntry, SequenceKey


def name_of(entry: PathEntry) -> str:
    match entry:
        case DictKey(key):
            return str(key)
        case SequenceKey(index):
            return str(assert_type(index, int))
        case GetAttrKey(name):
            return name
        case FlattenedIndexKey(key=position):
            return str(position)


def forgets_one(entry: PathEntry) -> None:
    if not isinstance(entry, DictKey | SequenceKey | GetAttrKey):
        assert_never(entry)  # finds: arg-type  # pyright finds: reportArgumentType


def narrowed(value: object) -> str:
    return name_of(value) if isinstance(value, PathEntry) else ""


name_of(DictKey("kernel"))
name_of(3)  # finds: arg-type  # pyright finds: reportArgumentType
