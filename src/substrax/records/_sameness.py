"""Compares a value under a custom validator with what it reads back as."""

import dataclasses
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from typing import Any

_SEQUENCES: Any = (list, tuple)
_MAPPING: Any = Mapping
_SET: Any = Set
_ATOMS: Any = (object, str, bytes, int, float, complex)


class Unseen:
    """A value that can be compared and not shown: its serializer may be there to hide it."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unseen) and _Comparison().same(self._value, other._value)

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "..."


class _Comparison:
    """As `==`, but NaN equals itself, and what has no usable `==` is compared by its contents."""

    def __init__(self) -> None:
        self._open: set[tuple[int, int]] = set()

    def same(self, one: Any, other: Any) -> bool:
        pair = id(one), id(other)
        if one is other or pair in self._open:
            return True
        self._open.add(pair)
        try:
            return self._compare(one, other)
        except Exception:  # Any class may be here, and what cannot be compared is not known equal.
            return False
        finally:
            self._open.remove(pair)

    def _compare(self, one: Any, other: Any) -> bool:
        if _is_array(one) or _is_array(other):
            return _same_arrays(one, other)
        if isinstance(one, _SEQUENCES) and isinstance(other, _SEQUENCES):
            return isinstance(one, list) == isinstance(other, list) and self._each(one, other)
        if _equal(one, other):
            return True
        if isinstance(one, _MAPPING) and isinstance(other, _MAPPING):
            return self._entries(one, other)
        if isinstance(one, _SET) and isinstance(other, _SET):
            return self._in_any_order(one - other, other - one)
        contents = _contents(one) if type(one) is type(other) else None
        return contents is not None and self.same(contents, _contents(other))

    def _each(self, one: Any, other: Any) -> bool:
        return len(one) == len(other) and all(map(self.same, one, other))

    def _entries(self, one: Any, other: Any) -> bool:
        if one.keys() == other.keys():
            return all(self.same(one[key], other[key]) for key in one)
        return self._each([*one.items()], [*other.items()])

    def _in_any_order(self, one: Iterable[Any], other: Iterable[Any]) -> bool:
        left = list(other)
        for item in one:
            match = next((i for i, each in enumerate(left) if self.same(item, each)), None)
            if match is None:
                return False
            del left[match]
        return not left


def _equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other or (one != one and other != other))
    except Exception:  # As when it holds an array, whose truth is ambiguous.
        return False


def _is_array(value: Any) -> bool:
    has_all = all(hasattr(value, name) for name in ("shape", "dtype", "all"))
    return has_all and not isinstance(value, type) and len(value.shape) > 0


def _same_arrays(one: Any, other: Any) -> bool:
    if not (_is_array(one) and _is_array(other)):
        return False
    if one.shape != other.shape or one.dtype != other.dtype:
        return False
    return bool(((one == other) | ((one != one) & (other != other))).all())


def _contents(value: Any) -> list[Any] | None:
    """What a copy is made from. A dataclass or a model is its fields, and no cache is part."""
    cls: Any = value.__class__
    if dataclasses.is_dataclass(cls):
        return [getattr(value, field.name) for field in dataclasses.fields(cls)]
    if hasattr(cls, "__pydantic_fields__"):
        return [dict(value), value.__pydantic_private__]
    recipe: Any = None if cls in _ATOMS else value.__reduce_ex__(4)
    if recipe.__class__ is not tuple:
        return None  # Of an atom, or an object that is known by name, `==` is the last word.
    parts: list[Any] = [*recipe, None, None, None]
    make, arguments, state, items, entries = parts[:5]
    if state.__class__ is dict:
        names = (n for n in state if not isinstance(getattr(cls, n, None), cached_property))
        state = {name: state[name] for name in names}
    return [make, arguments, state, list(items or ()), list(entries or ())]
