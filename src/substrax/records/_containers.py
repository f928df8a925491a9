"""Turns any `Mapping` and `Sequence`, such as OmegaConf's, into those of parsed JSON."""

import enum
from collections import UserString
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from substrax.records._errors import Refused, refuse
from substrax.records._hiding import shown
from substrax.records._json import MAX_DEPTH, is_mapping

SCHEMA_KEY = "$schema"

_NOT_ARRAYS: Any = (str, bytes, bytearray, memoryview, UserString)
_CONTAINERS: Any = (Mapping, Sequence)
_BUILT_IN: Any = (dict, list, tuple)


def plain(data: Any) -> Any:
    """The data without a top-level "$schema". It is the same object if nothing had to change."""
    try:
        converted = _Converter().convert(data, 0, is_foreign=False)
    except RecursionError:
        return data  # The reader names the place.
    return without_schema(converted)


def without_schema(data: Any) -> Any:
    if is_mapping(data) and SCHEMA_KEY in data:
        return {key: value for key, value in data.items() if key != SCHEMA_KEY}
    return data


class _Converter:
    def __init__(self) -> None:
        self._done: dict[int, tuple[object, object]] = {}
        """So that shared parts do not multiply. Holding the original keeps its id unique."""

    def convert(self, value: Any, depth: int, *, is_foreign: bool) -> Any:
        if isinstance(value, _NOT_ARRAYS) or not isinstance(value, _CONTAINERS):
            return _scalar(value) if is_foreign else value
        if depth > MAX_DEPTH:
            raise RecursionError
        if id(value) not in self._done:
            self._done[id(value)] = value, self._container(value, depth + 1)
        return self._done[id(value)][1]

    def _container(self, value: Any, depth: int) -> Any:
        is_foreign = changed = not isinstance(value, _BUILT_IN)
        steps: Iterable[Any] = value.keys() if is_mapping(value) else range(len(value))
        items: dict[Any, Any] = {}
        for step in steps:
            try:
                item = _fetched(value, step)
                items[step] = self.convert(item, depth, is_foreign=is_foreign)
            except Refused as refused:
                raise refused.under(step) from None
            changed = changed or items[step] is not item
        if not changed:
            return value
        return items if is_mapping(value) else list(items.values())


def _fetched(container: Any, step: object) -> Any:
    try:
        return container[step]
    except Exception as error:  # OmegaConf resolves "${name}" and refuses "???" only now.
        cause = str(error).partition("\n")[0]
        raise refuse("mapping_type", step, f"{type(error).__name__}: {shown(cause)}") from None


def _scalar(value: object) -> object:
    """OmegaConf keeps the enums and paths of a structured config as they are."""
    if isinstance(value, enum.Enum):
        return value.value
    return str(value) if isinstance(value, PurePath) else value
