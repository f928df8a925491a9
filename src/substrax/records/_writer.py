"""Builds the function that writes a record, checking each value against its annotation."""

import dataclasses
import enum
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from substrax._spec import unions
from substrax._spec.tree import Field, Form, Node, bare, reachable
from substrax.records import _arrays, _choosing, _extras, _json, _leaves, _reader
from substrax.records._errors import Refused, refuse
from substrax.records._sameness import Unseen
from substrax.records._write_leaves import (
    SCALAR_WRITERS,
    Writer,
    changed,
    choice_writer,
    text_writer,
    wrong_class,
)
from substrax.typing import JsonValue

_UNSET = object()
_SETS: Any = (set, frozenset)
_SEQUENCES: dict[Form, tuple[Any, str]] = {
    Form.LIST: (list, "list_type"),
    Form.TUPLE: (tuple, "tuple_type"),
}


class TooDeep(RecursionError):
    """Unlike `Refused`, ends the walk at once: every branch of a cycle would fail again."""

    def __init__(self, field: str) -> None:
        self.refused = _json.too_deep().under(field)


class Writers:
    """Makes each node's writer once.

    With `masked`, two records can be compared by what they are written as: the value of a type
    variable becomes null, and one that a custom serializer could lose a part of stays `Unseen`.
    """

    def __init__(
        self,
        dump: Writer,
        *,
        masked: bool = False,
        unknown: Writer | None = None,
        extras: bool = False,
    ) -> None:
        self._dump = dump
        self._masked = masked
        self._extras = extras
        self._made: dict[Node, Writer] = {}
        self._makers: dict[Form, Callable[[Node], Writer]] = {
            **dict.fromkeys(SCALAR_WRITERS, lambda node: SCALAR_WRITERS[node.form]),
            **dict.fromkeys(unions.TEXT_FORMS, lambda node: text_writer(node.form)),
            **dict.fromkeys((Form.LITERAL, Form.ENUM, Form.FLAG), choice_writer),
            **dict.fromkeys(_SEQUENCES, self._sequence),
            **dict.fromkeys((Form.SET, Form.FROZENSET), self._set),
            **dict.fromkeys((Form.FIXED_TUPLE, Form.NAMED_TUPLE), self._fixed_tuple),
            Form.MAPPING: self._mapping,
            Form.TYPED_DICT: self._typed_dict,
            Form.RECORD: self._record,
            Form.UNION: self._union,
            Form.ARRAY: lambda node: _arrays.writer(node.source),
            Form.CUSTOM: lambda node: _unseen if masked else node.source.write,
            Form.UNKNOWN: lambda _: _nothing if masked else unknown or self._by_value,
        }

    def writer(self, node: Node) -> Writer:
        node = bare(node)
        if node not in self._made:
            # A recursive type meets itself before its writer is done.
            self._made[node] = lambda value: self._made[node](value)
            write = self._makers[node.form](node)
            scoped = unions.is_object(node) and _arrays.names_sizes(node)
            self._made[node] = partial(_arrays.with_own_sizes, convert=write) if scoped else write
        return self._made[node]

    def _record(self, node: Node) -> Writer:
        cls = node.source
        fields = [(field.name, self._field_writer(field)) for field in node.fields]
        if _arrays.names_sizes(node):
            fields = [(name, (_arrays.in_field(name, w), takes)) for name, (w, takes) in fields]

        def write(record: Any) -> JsonValue:
            if type(record) is not cls:
                raise _not_this_record(record, cls)
            data: dict[str, JsonValue] = {}
            refused = None
            for name, (write_field, takes_record) in fields:
                try:
                    value = getattr(record, name, _UNSET)
                    if value is _UNSET:
                        raise refuse("missing", cls, "Field was never set")
                    data[name] = write_field(value, record) if takes_record else write_field(value)
                except Refused as error:
                    refused = error.under(name, refused)
                except RecursionError:
                    raise TooDeep(name) from None
            if refused is not None:
                raise refused
            return data | _extras.written(record) if self._extras else data

        return write

    def _field_writer(self, field: Field) -> tuple[Callable[..., JsonValue], bool]:
        """The writer, and whether it takes the record too, as a `@field_serializer` may."""
        return self.writer(field.node), bare(field.node).form is Form.CUSTOM and not self._masked

    def _sequence(self, node: Node) -> Writer:
        cls, error_type = _SEQUENCES[node.form]
        write_item = self.writer(node.args[0])

        def write(value: Any) -> JsonValue:
            if not isinstance(value, cls):
                raise wrong_class(value, f"a {cls.__name__}", error_type)
            return _json.each_item(write_item, value)

        return write

    def _is_compared_whole(self, item: Node) -> bool:
        """An `Unseen` can be neither sorted as an item of a set nor written as a key."""
        return self._masked and any(each.form is Form.CUSTOM for each in reachable([item]))

    def _set(self, node: Node) -> Writer:
        if self._is_compared_whole(node.args[0]):
            return _unseen
        write_item = self.writer(node.args[0])
        error_type = "set_type" if node.form is Form.SET else "frozen_set_type"
        # `jnp.float32` equals the dtype that is read back, but has another hash.
        has_dtypes = any(each.form is Form.DTYPE for each in reachable(node.args))
        read = _reader.validator(node).validate_python if has_dtypes and not self._masked else None

        def write(value: Any) -> JsonValue:
            if not isinstance(value, _SETS):
                raise wrong_class(value, "a set", error_type)
            items = sorted(_json.each_item(write_item, value), key=_stable_order)
            if read is not None and read(items) != value:
                raise changed(value, read(items))
            return items

        return write

    def _fixed_tuple(self, node: Node) -> Writer:
        cls = node.source or tuple
        writers = [self.writer(each) for each in node.args or [f.node for f in node.fields]]

        def write(value: Any) -> JsonValue:
            if not isinstance(value, cls):
                raise wrong_class(value, f"a {cls.__name__}", "tuple_type")
            if len(value) != len(writers):
                message = f"Input should have {len(writers)} items, not {len(value)}"
                raise refuse(
                    "too_long" if len(value) > len(writers) else "too_short", value, message
                )
            return _json.each_item(_apply, zip(writers, value, strict=True))

        return write

    def _mapping(self, node: Node) -> Writer:
        if self._is_compared_whole(node.args[0]):
            return _unseen
        is_open = self._masked and bare(node.args[0]).form is Form.UNKNOWN
        write_key = _key_writer(repr if is_open else self.writer(node.args[0]))
        write_value = self.writer(node.args[1])

        def write(value: Any) -> JsonValue:
            return _json.each_entry(write_key, write_value, _as_mapping(value))

        return write

    def _typed_dict(self, node: Node) -> Writer:
        writers = {field.name: self.writer(field.node) for field in node.fields}
        required = {field.name: (_missing, None) for field in node.fields if field.required}

        def write(value: Any) -> JsonValue:
            given = {
                key: (writers.get(key, _extra), item) for key, item in _as_mapping(value).items()
            }
            return _json.each_entry(str, _apply, required | given)

        return write

    def _union(self, node: Node) -> Writer:
        named = _choosing.labelled(_choosing.alternatives(node))
        writers = {name: self.writer(member) for name, member in named.items()}
        dicts = {name: each for name, each in named.items() if bare(each).form is Form.TYPED_DICT}
        tags = _choosing.Tags(dicts) if len(dicts) > 1 else None
        # A custom serializer takes almost anything, so it is tried last.
        trials = sorted(
            named, key=lambda name: bare(named[name]).form in (Form.CUSTOM, Form.UNKNOWN)
        )
        classes = [_class_of(bare(member)) for member in named.values()]
        by_class = {
            cls: writers[name]
            for name, cls in zip(named, classes, strict=True)
            if cls is not None and classes.count(cls) == 1
        }

        def write(value: Any) -> JsonValue:
            exact = by_class.get(value.__class__)
            if exact is not None:
                return exact(value)
            if tags is not None and isinstance(value, Mapping):
                name = tags.pick(value)
                if name is None:
                    raise tags.refusal(value)
                return writers[name](value)
            return _first_that_takes(value, [writers[name] for name in trials], node.text)

        return write

    def _by_value(self, value: Any) -> JsonValue:
        """A generic record does not know its type arguments, so the value has to speak."""
        if dataclasses.is_dataclass(value):
            return self._dump(value)
        if isinstance(value, enum.Enum):
            return _json.copy_for_writing(value.value)
        form = next((f for f, cls in _leaves.CLASSES.items() if isinstance(value, cls)), None)
        if form in unions.TEXT_FORMS:
            return text_writer(form)(value)
        if form is Form.MAPPING or isinstance(value, Mapping):
            return _json.each_entry(_key_writer(self._by_value), self._by_value, _as_mapping(value))
        if form in (Form.SET, Form.FROZENSET):
            return sorted(_json.each_item(self._by_value, value), key=_stable_order)
        if form in _SEQUENCES:
            return _json.each_item(self._by_value, value)
        return _json.copy_for_writing(value)


def _not_this_record(value: object, cls: type) -> Refused:
    if not isinstance(value, cls):
        return wrong_class(value, f"an instance of {cls.__name__}", "dataclass_type")
    message = (
        f"Input is a {type(value).__name__}, and would read back as its base {cls.__name__}. "
        "Declare the field as a union of records with a Literal tag"
    )
    return refuse("subclass_instance", value, message)


def _class_of(node: Node) -> type | None:
    named = node.form in (Form.RECORD, Form.NAMED_TUPLE, Form.ENUM, Form.FLAG)
    cls: type | None = node.source if named else _leaves.CLASSES.get(node.form)
    return cls


def _first_that_takes(value: object, writers: Sequence[Writer], union: str) -> JsonValue:
    """Members differ in kind, so at most one of them looks inside the value."""
    telling = None
    for write in writers:
        try:
            return write(value)
        except Refused as refused:
            first = refused.lines[0]
            specific = getattr(first["type"], "type", first["type"]) in _SPECIFIC
            telling = telling or (refused if first["loc"] or specific else None)
    raise telling or wrong_class(value, union, "union_type")


_SPECIFIC = frozenset(
    {"traced_value", "round_trip", "string_unicode", "subclass_instance"}
    | {"array_shape", "array_dtype", "dtype_name", "partition_axis"}
)


def _as_mapping(value: Any) -> Mapping[Any, Any]:
    if _json.is_mapping(value):
        return value
    raise wrong_class(value, "a mapping", "dict_type")


def _key_writer(write: Writer) -> Callable[[Any], str]:
    def write_key(key: object) -> str:
        written = write(key)
        if type(written) is str:
            return written
        if type(written) is not int:
            raise wrong_class(key, "a key of str or int", "string_type")
        return str(written)

    return write_key


def _stable_order(item: JsonValue) -> tuple[int, Any]:
    if isinstance(item, int | float) and item == item:
        return 0, item
    if isinstance(item, list):
        return 2, [_stable_order(each) for each in item]
    return (1, item) if isinstance(item, str) else (3, json.dumps(item, sort_keys=True))


def _apply(pair: tuple[Writer, object]) -> JsonValue:
    return pair[0](pair[1])


def _unseen(value: object) -> Any:
    return Unseen(value)


def _nothing(_: object) -> None:
    return None


def _missing(value: object) -> JsonValue:
    raise refuse("missing", value)


def _extra(value: object) -> JsonValue:
    raise refuse("extra_forbidden", value)
