"""Reads a dump back: only so does it show what validators and `__post_init__` do to a record."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

from pydantic_core import ValidationError

from substrax._spec.array_field import EVERYWHERE, files
from substrax._spec.tree import Form, Node, reachable
from substrax.records import _json, _metadata
from substrax.records._errors import Line, Refused, as_refused, custom_error, refuse
from substrax.records._sameness import Unseen
from substrax.records._write_leaves import Writer, changed
from substrax.records._writer import Writers
from substrax.typing import JsonValue

_READS_BACK_CHANGED = (
    "Input would read back as another value, so its serializer and validator do not undo each "
    "other. Give it a serializer that keeps all of the value, and a validator that leaves a "
    "valid value as it is"
)


class Verifier:
    def __init__(self, root: Node, read: Callable[[Any], Any], write: Writer, dump: Writer) -> None:
        """`write` writes this record, and `dump` any other that a type variable stands for."""
        nodes = list(reachable([root]))
        forms = {node.form for node in nodes}
        self._read, self._write = read, write
        self._has_custom = Form.CUSTOM in forms
        self._has_arrays = self._has_custom or Form.ARRAY in forms
        self._has_validators = self._has_custom or any(
            node.form is Form.RECORD and _metadata.model_validators(node.source) for node in nodes
        )
        self._masked = self._unconverted = None
        if self._has_custom or Form.UNKNOWN in forms:
            self._masked = Writers(dump, masked=True).writer(root)
        if Form.UNKNOWN in forms:
            # The value of an open type variable cannot be read, so it goes through as it is.
            self._unconverted = Writers(dump, unknown=_as_it_is).writer(root)

    def __call__(self, record: Any, data: JsonValue) -> None:
        try:
            read_back = self._read_back(record, data)
            before = data if self._masked is None else self._masked(record)
            after = (self._masked or self._write)(read_back)
            lines = [line for each in _differences(before, after) for line in each.lines]
            if lines:
                raise Refused(lines)
        except Refused as refused:
            if self._has_custom:
                refused.lines = [_discreet(line, data) for line in refused.lines]
            raise

    def _read_back(self, record: Any, data: JsonValue) -> Any:
        if self._unconverted is not None:
            data = self._unconverted(record)
        elif self._has_validators:
            data = _json.copy_for_reading(data)  # A validator may change what it is given.
        try:
            with files(root=EVERYWHERE) if self._has_arrays else nullcontext():
                return self._read(data)
        except ValidationError as error:
            raise as_refused(error) from None


def _discreet(line: Line, data: JsonValue) -> Line:
    """A serializer may unwrap a secret, and a validator may quote what it refuses."""
    hidden = line | {"input": "..."}
    said = message = str(line.get("ctx", {}).get("error", ""))
    # A shorter text is more likely to be part of a word than a secret.
    for text in sorted((each for each in _texts(data) if len(each) > 3), key=len, reverse=True):
        message = message.replace(text, "...")
    if message == said:
        return hidden
    return {"type": custom_error(line["type"], message), "loc": line["loc"], "input": "..."}


def _texts(data: JsonValue) -> Iterator[str]:
    if isinstance(data, str):
        yield from (data, repr(data)[1:-1])
    elif isinstance(data, list | dict):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts(each)


def _as_it_is(value: Any) -> Any:
    return value


def _differences(before: Any, after: Any) -> Iterator[Refused]:
    if before == after or (before != before and after != after):
        return
    steps: Any = None
    if before.__class__ is dict and after.__class__ is dict and before.keys() == after.keys():
        steps = before.keys()
    elif before.__class__ is list and after.__class__ is list and len(before) == len(after):
        steps = range(len(before))
    if steps is not None:
        for step in steps:
            yield from (each.under(step) for each in _differences(before[step], after[step]))
    elif isinstance(before, Unseen):
        yield refuse("round_trip", before, _READS_BACK_CHANGED)
    else:
        yield changed(before, after)
