"""Reads data as a record's annotations say, into an instance of the project's class."""

import ast
from pathlib import PurePosixPath
from typing import Any

from substrax._analysis.domain import joins, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    UNKNOWN,
    Constant,
    Dict,
    List,
    Name,
    Unknown,
    Value,
)
from substrax._analysis.libraries.configs.reading import Refusal, launch_of, nearest
from substrax._analysis.libraries.files import data, schemas
from substrax._analysis.libraries.files.data import Datum
from substrax._analysis.libraries.files.refusals import Lacking, report, wrong_type
from substrax._spec import unions, words
from substrax._spec.marks import MISSING, Doubt, OutOfRange
from substrax._spec.tree import Form, Node, bare_members
from substrax._spec.words import Wanted, Word

_REFUSES_OTHERS = Name("substrax.records.UNKNOWN_FIELDS_REFUSED")
_CONFIG = "__pydantic_config__"
_MOST_REPORTS = 10


def settled(content: object, node: Node) -> object:
    """What a word without quotes means to its field."""
    if not isinstance(content, Word):
        return content
    members = bare_members(node)
    wanted = Wanted.by(members)
    if words.means_none(content, wanted, members):
        return None
    value = words.meaning(content, wanted)
    return float(value) if isinstance(value, float) else value


def records_in(node: Node) -> list[Node]:
    return [each for each in bare_members(node) if each.form is Form.RECORD]


def tag_of(node: Node) -> str | None:
    records = records_in(node)
    return unions.find_tag(records) if len(records) > 1 else None


def record_for(node: Node, entries: dict[Any, Datum]) -> Node | None:
    """The one that reads a mapping, if that is sure."""
    records, tag = records_in(node), tag_of(node)
    if any(each.form in words.OPEN_FORMS for each in bare_members(node)):
        return None
    if tag in entries:
        tags = {each: schemas.field_of(each, tag) for each in records}
        given = entries[tag].content
        records = [e for e, field in tags.items() if field and _is_a_choice(given, field.node)]
    return records[0] if len(records) == 1 else None


def _is_a_choice(content: object, node: Node) -> bool:
    return any(settled(content, node) == each.value for each in node.choices)


def _has_validators(cls: schemas.Declaring) -> bool:
    methods = (e for each in cls.lineage for e in each.node.body if isinstance(e, ast.FunctionDef))
    return any(
        each.name.startswith("__get_pydantic") or ast.Call in map(type, each.decorator_list)
        for each in methods
    )


class Reader:
    """What it refuses is reported, and is unknown in the record."""

    def __init__(self, call: Call) -> None:
        self._call, self._launch = call, launch_of(call)
        self._reports = 0
        self._has_every_field = True

    def read(self, datum: Datum, node: Node, name: str, *, is_closed: bool) -> Value:
        """With `is_closed`, a key that is no field is refused unless a record says otherwise."""
        try:
            return self._value(datum, node, name, is_closed)
        except Refusal as refused:
            return self._report(refused)

    def _report(self, refused: Refusal) -> Value:
        self._reports += 1
        is_shown = self._reports <= _MOST_REPORTS
        return report(self._call, refused) if is_shown else Unknown(refused.origin)

    def _value(self, datum: Datum, node: Node, name: str, is_closed: bool) -> Value:
        members = bare_members(node)
        forms = {each.form for each in members}
        if Form.UNKNOWN in forms:
            return Unknown(datum.origin)
        if datum.entries is None and datum.items is None:
            return self._scalar(datum, node, name)
        if Form.JSON in forms:
            return data.as_python(_as_json(datum), self._launch)
        if datum.entries is not None and Form.RECORD in forms:
            return self._member(datum, datum.entries, node, name, is_closed)
        sequences = [each for each in members if each.form in schemas.SEQUENCES]
        if datum.items is None or not sequences:
            raise wrong_type(name, node, data.described(datum.content), datum.origin)
        if sequences[1:]:
            return Unknown(datum.origin)
        [wanted], count = sequences, len(datum.items)
        inner = wanted.args if wanted.form is Form.FIXED_TUPLE else wanted.args * count
        if len(inner) != count:
            raise wrong_type(name, node, f"a list of {count}", datum.origin)
        items = [
            self.read(each, inner[index], f"{name}[{index}]", is_closed=is_closed)
            for index, each in enumerate(datum.items)
        ]
        return List(joins.tuple_of(items)) if wanted.form is Form.LIST else joins.tuple_of(items)

    def _scalar(self, datum: Datum, node: Node, name: str) -> Value:
        content, members = settled(datum.content, node), bare_members(node)
        wanted, forms = Wanted.by(members), {each.form for each in members}
        if isinstance(content, Doubt):
            # Text may be such a word in a file that release 0.1 saved, which has every field.
            if isinstance(content, OutOfRange) or (wanted.takes("") and self._has_every_field):
                return Unknown(datum.origin)
            kind = Lacking if content == MISSING else Refusal
            raise kind(
                f'"{name}" is {content}, which is not resolved', "Give its value", datum.origin
            )
        if isinstance(content, Size):
            return content if Form.INT in forms else Unknown(datum.origin)
        if type(content) not in data.PLAIN or (content is None and not self._launch.is_whole):
            return Unknown(datum.origin)
        if not wanted.takes(content):
            refused = wrong_type(name, node, data.described(content), datum.origin)
            texts = [e.value for each in members for e in each.choices if isinstance(e.value, str)]
            refused.fix = nearest(str(content), texts, refused.fix)
            raise refused
        if isinstance(content, str) and Form.PATH in forms:
            return Constant(PurePosixPath(content)) if len(forms - {Form.NONE}) == 1 else UNKNOWN
        if type(content) is int and Form.FLOAT in forms and Form.INT not in forms:
            return Constant(float(content)) if abs(content) < sizes.LARGEST else values.FLOAT
        return data.scalar(content, datum.origin)

    def _member(
        self, datum: Datum, entries: dict[Any, Datum], node: Node, name: str, is_closed: bool
    ) -> Value:
        record, tag = record_for(node, entries), tag_of(node)
        if record is None and tag in entries:
            fields = (schemas.field_of(each, tag) for each in records_in(node))
            tags = Node(Form.UNION, "", [each.node for each in fields if each])
            tags.text = " or ".join(each.text for each in tags.args)
            self._scalar(entries[tag], tags, f"{name}.{tag}")
        closes = self._closes(record.source, is_closed) if record else None
        if record is None or closes is None:
            return Unknown(datum.origin)
        return self._record(datum, entries, record, f"{name}." if name else "", closes)

    def _closes(self, cls: schemas.Declaring, is_closed: bool) -> bool | None:
        """Whether it refuses other keys. None if it is read in a way of its own."""
        if _has_validators(cls) or any(cls.field(name).is_converted for name in cls.fields):
            return None
        if not any(each.has_value(_CONFIG) for each in cls.lineage):
            return is_closed
        config = self._call.host.attribute(cls, _CONFIG) if isinstance(cls, values.Type) else None
        if config == _REFUSES_OTHERS:
            return True
        known = config.content if isinstance(config, Dict) else None
        if known is None or not known.is_complete or [*known.entries] != [Constant("extra")]:
            return None
        return {"forbid": True, "ignore": False}.get(
            values.text_of(known.entries[Constant("extra")]) or ""
        )

    def _record(
        self, datum: Datum, entries: dict[Any, Datum], record: Node, prefix: str, is_closed: bool
    ) -> Value:
        strangers = [key for key in entries if schemas.field_of(record, key) is None]
        for key in strangers if is_closed else ():
            self._report(no_such_field(record, key, entries[key].origin))
        self._has_every_field &= all(each.name in entries for each in record.fields)
        given: dict[str, Value] = {}
        for field in (each for each in record.fields if each.init):
            name = prefix + field.name
            if field.name in entries:
                given[field.name] = self.read(
                    entries[field.name], field.node, name, is_closed=is_closed
                )
            elif field.required:
                given[field.name] = Unknown(datum.origin)
                if not (strangers and is_closed):
                    problem = f'"{name}" has no default, and is given no value'
                    self._report(Lacking(problem, "Add it to the config", datum.origin))
        return self._call.given((), given).to(record.source)


def no_such_field(record: Node, key: object, origin: Origin) -> Refusal:
    fix = nearest(str(key), [each.name for each in record.fields if each.init], "Remove it")
    return Refusal(f'"{record.name}" has no field "{key}"', fix, origin)


def _as_json(datum: Datum) -> Datum:
    if datum.entries is not None:
        return datum._replace(content={key: _as_json(e) for key, e in datum.entries.items()})
    if datum.items is not None:
        return datum._replace(content=list(map(_as_json, datum.items)))
    return datum._replace(content=settled(datum.content, schemas.ANY))
