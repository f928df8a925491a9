"""The reader and the writer of one record type, made on first use and kept with the class."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, TypeAliasType, cast, get_args, get_origin

from pydantic_core import ValidationError

from substrax._spec import annotations
from substrax._spec.choices import has_fallback
from substrax._spec.judge import Problem, judge, walk
from substrax._spec.tree import Form, Node, bare_members, children, reachable
from substrax._spec.unions import is_object
from substrax.records import _containers, _json, _metadata, _reader
from substrax.records._errors import Refused, as_refused, invalid, unsupported
from substrax.records._explain import explained
from substrax.records._fields import config_of, hides_input
from substrax.records._hiding import hiding
from substrax.records._lower import Lowering
from substrax.records._quick_reader import GIVING_UP, quick_reader
from substrax.records._quick_writer import quick_writer
from substrax.records._scope import parameters
from substrax.records._settling import Settler
from substrax.records._verifying import Verifier
from substrax.records._writer import TooDeep, Writers
from substrax.typing import JsonValue

_OPEN_ENDED = (Form.JSON, Form.CUSTOM, Form.UNKNOWN)
_NO_VALUE = object()


class Codec:
    def __init__(self, record_type: Any) -> None:
        self.record_type = record_type
        self.root = Lowering().root(record_type)
        if problems := judge(self.root):
            raise unsupported(self.root.text, problems)
        self._nodes = list(reachable([self.root]))
        self._unbounded = any(
            node.form in _OPEN_ENDED or (_may_loop(node) and node in reachable(children(node)))
            for node in self._nodes
        )
        self._has_extras = any(
            is_object(node) and (config_of(node.source) or {}).get("extra") == "allow"
            for node in self._nodes
        )
        self._hides_input = hides_input(self.root)
        self.may_name_files = any(
            node.form is Form.ARRAY or _runs_code(node) for node in self._nodes
        )
        self.applied: dict[object, Codec] = {}
        """The codecs of a generic class, by its type arguments."""

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle copies a class's attributes. The copy makes a codec of its own.
        return type(None), ()

    @cached_property
    def settler(self) -> Settler:
        return Settler()

    @cached_property
    def readable_root(self) -> Node:
        """The tree with no type variable left open, which a reader needs and a writer does not."""
        variables = () if get_origin(self.record_type) else parameters(self.record_type)
        if variables and all(getattr(each, "has_default", bool)() for each in variables):
            return codec_for(self.record_type[tuple(each.__default__ for each in variables)]).root
        still_open = [
            Problem(trail, node, annotations.TYPE_VARIABLE)
            for trail, node in walk(self.root)
            if node.form is Form.UNKNOWN
        ]
        if still_open:
            raise unsupported(self.root.name, still_open)
        return self.root

    @cached_property
    def read(self) -> Callable[[Any], Any]:
        return self._reader(self.readable_root)

    @cached_property
    def read_config(self) -> Callable[[Any], Any]:
        """For the data of a file, where an undeclared key is a mistake."""
        return self._reader(self.readable_root, closed=True)

    def discreet[**P, T](self, call: Callable[P, T]) -> Callable[P, T]:
        """An error in a file's syntax has no field, so one record that hides input hides all."""
        return hiding(call) if self._hides_input else call

    def _reader(
        self, root: Node, *, closed: bool = False, catches: bool = False
    ) -> Callable[[Any], Any]:
        validator = partial(_reader.validator, closed=closed, catches=catches)
        validate = quick_reader(root, validator)
        gathering = cache(partial(validator, root, gathers=True))
        unbounded = self._unbounded

        def read(data: Any) -> Any:
            try:
                if type(data) is not dict:
                    data = _containers.plain(data)
                if unbounded:
                    _json.check_depth(data)
                try:
                    return validate(data)
                except GIVING_UP:
                    # Looking for other containers beforehand would slow down all plain JSON.
                    converted = cast("Any", data) if closed else _containers.plain(data)
                if converted is not data:
                    with suppress(*GIVING_UP):
                        return validate(converted)
                return gathering().validate_python(converted)
            except ValidationError as error:
                raise explained(error, root, lists_fields=closed) from None
            except Refused as refused:
                raise invalid(root.name, refused.lines) from None

        return self.discreet(read)

    @cached_property
    def dump(self) -> Callable[[Any], dict[str, JsonValue]]:
        writers = Writers(_dump_nested, extras=self._has_extras)
        write: Callable[[Any], Any] = writers.writer(self.root)
        quick: Callable[[Any], Any] = (
            write if self._has_extras else quick_writer(self.root, writers.writer)
        )
        checks: list[Callable[[Any, JsonValue], None]] = []
        if any(map(_runs_code, self._nodes)):
            read = self._reader(self.root, catches=True)
            checks.append(Verifier(self.root, read, write, _dump_nested))
        if self._unbounded:
            checks.insert(0, lambda _record, data: _json.check_depth(data))

        def refusing(step: Callable[..., Any], *arguments: Any) -> Any:
            try:
                return step(*arguments)
            except Refused as refused:
                raise invalid(self.root.name, refused.lines) from None
            except TooDeep as error:
                raise invalid(self.root.name, error.refused.lines) from None

        def dump(record: Any) -> dict[str, JsonValue]:
            try:
                data: dict[str, JsonValue] = quick(record)
            except (Refused, AttributeError, RecursionError):
                data = refusing(write, record)
            if checks:
                for check in checks:
                    refusing(check, record, data)
            return data

        return self.discreet(dump)

    def written(self, node: Node, value: object) -> JsonValue:
        """A value for one of this record's nodes, such as a default, as JSON."""
        return Writers(_dump_nested, extras=self._has_extras).writer(node)(value)


def _may_loop(node: Node) -> bool:
    return bool(node.fields) or node.form is Form.ALIAS


def _runs_code(node: Node) -> bool:
    """Whether reading can refuse or change a value that is of the right type."""
    if node.form is Form.CONSTRAINED:
        return any(True for _ in _metadata.flattened(node.source))
    if node.form is Form.UNION:
        return any(each.choices and has_fallback(each) for each in bare_members(node))
    if node.form not in (Form.RECORD, Form.TYPED_DICT):
        return node.form is Form.CUSTOM
    return (
        hasattr(node.source, "__post_init__")
        or not all(field.init for field in node.fields)
        or bool(_metadata.model_validators(node.source))
        or not _reader.VALUE_OPTIONS.isdisjoint(config_of(node.source) or ())
    )


def _dump_nested(record: object) -> JsonValue:
    try:
        return codec_for(type(record), record).dump(record)
    except ValidationError as error:
        raise as_refused(error) from None


def codec_for(record_type: Any, instance: object = _NO_VALUE) -> Codec:
    """The codec lives on its class: any table of ours would keep that class alive for ever."""
    codec: Codec | None = getattr(record_type, "__substrax_codec__", None)
    if codec is not None and codec.record_type is record_type:
        return codec
    if isinstance(record_type, TypeAliasType):
        return codec_for(record_type.__value__)
    cls = get_origin(record_type) or record_type
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
        given = record_type if instance is _NO_VALUE else instance
        wanted = (
            "a frozen dataclass" if instance is _NO_VALUE else "an instance of a frozen dataclass"
        )
        found = (
            f"the class {given.__name__}"
            if isinstance(given, type)
            else f"an instance of {type(given).__name__}"
        )
        raise TypeError(f"A record must be {wanted}, not {found}")
    if cls is record_type:
        codec = Codec(cls)
        type.__setattr__(cls, "__substrax_codec__", codec)
        return codec
    applied, arguments = codec_for(cls).applied, get_args(record_type)
    if arguments not in applied:
        applied[arguments] = Codec(record_type)
    return applied[arguments]
