"""Our own `load_record` and `read_record`."""

import posixpath
import re
from collections.abc import Callable, Sequence

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import UNKNOWN, Constant, Items, Object, Value
from substrax._analysis.libraries.configs.reading import Refusal, launch_of, words_of
from substrax._analysis.libraries.files import data, formats, opening, paths, schemas, typed_data
from substrax._analysis.libraries.files.data import DEEPEST, MOST_VALUES, Datum, Spot
from substrax._analysis.libraries.files.opening import Text
from substrax._analysis.libraries.files.refusals import report
from substrax._analysis.libraries.files.typed_data import Reader
from substrax._analysis.libraries.rows import Arguments, Row, Rule, always, forwarding
from substrax._spec import flow, overrides
from substrax._spec.tree import Form, Node, bare_members, reachable
from substrax._spec.words import Wanted, Word

_LEAVES = (Form.NONE, Form.BOOL, Form.INT, Form.FLOAT, Form.STR, Form.PATH, Form.LITERAL)


def _parsed(call: Call, file: Value) -> Datum:
    path = paths.absolute(call, file)
    text, suffix = opening.read(call, path), posixpath.splitext(path)[1].lower()
    if suffix not in (".yaml", ".yml", ".toml") or re.match(r'\s*\{\s*["}]', text.text):
        try:
            return formats.parse_json(text)
        except Refusal:
            if suffix not in (".yaml", ".yml"):
                raise
    datum = formats.parse_toml(text) if suffix == ".toml" else formats.parse_yaml(text, "RECORDS")
    return datum._replace(content={}) if datum.content in (None, "") else datum


def _laid_over(old: Datum | None, new: Datum, node: Node) -> Datum:
    if old is None or old.entries is None or new.entries is None:
        return new
    entries, tag = old.entries | new.entries, typed_data.tag_of(node)
    record = typed_data.record_for(node, entries)
    if record is None:
        return new._replace(content=NotImplemented)
    if tag in old.entries and record is not typed_data.record_for(node, old.entries):
        return new
    for key, each in new.entries.items():
        field = schemas.field_of(record, key)
        entries[key] = _laid_over(old.entries.get(key), each, field.node) if field else each
    return new._replace(content=entries)


def _written(text: str, node: Node, spot: Spot) -> Datum:
    """The value of an override. Only what its field lets be a container is read as YAML."""
    members, word = bare_members(node), text.strip()
    forms = {each.form for each in members}
    if overrides.QUOTED.fullmatch(word):
        return Datum(overrides.unquoted(word), spot.origin())
    if forms == {Form.STR} or not word:
        is_text = Form.STR in forms and Form.NONE not in forms
        return Datum(text if is_text else NotImplemented, spot.origin())
    is_sequence = not forms.isdisjoint(schemas.SEQUENCES)
    if is_sequence and word[0] != "{":
        is_scalar = Wanted.by(members).takes(typed_data.settled(Word(word), node))
        word = flow.as_list(word, is_scalar=is_scalar or word in ("None", "null", "~", "???"))
    if word[0] in "[{" and (is_sequence or not forms.isdisjoint((Form.RECORD, Form.JSON))):
        return formats.parse_yaml(Text(flow.as_yaml(word), spot), "RECORDS")
    return Datum(Word(word), spot.origin())


def _overridden(
    call: Call, old: Datum, node: Node, steps: Sequence[str], text: str, spot: Spot
) -> Datum:
    if not steps:
        return _written(text, node, spot)
    step, unknown = steps[0], old._replace(content=NotImplemented)
    wanted = schemas.without_none(node)[0]
    if old.items is not None and wanted.form in schemas.SEQUENCES:
        items, count = list(old.items), len(old.items)
        if not re.fullmatch(r"-?\d{1,9}", step) or not -count <= int(step) < count:
            problem = f'"{step}" is no index of these {count} items'
            raise Refusal(problem, "Override the whole list", spot.origin())
        index = int(step) % count
        inner = wanted.args[min(index, len(wanted.args) - 1)] if wanted.args else schemas.UNTOLD
        items[index] = _overridden(call, items[index], inner, steps[1:], text, spot)
        return old._replace(content=items)
    if all(each.form in _LEAVES for each in bare_members(node)):
        raise Refusal(f'{node.text} has no part "{step}"', "Override it as a whole", spot.origin())
    entries = {} if typed_data.settled(old.content, node) is None else old.entries
    record = None if entries is None else typed_data.record_for(node, entries)
    if entries is None or record is None or step == typed_data.tag_of(node):
        return unknown
    field = schemas.field_of(record, step)
    if field is None:
        raise typed_data.no_such_field(record, step, spot.origin())
    before = entries.get(step)
    if before is None:
        default = schemas.default_of(field, call) if steps[1:] else None
        before = _Lowering(call).datum(default or values.PYTHON_NONE, spot.origin())
    after = _overridden(call, before, field.node, steps[1:], text, spot)
    return old._replace(content=entries | {step: after})


def _loaded(given: Arguments, root: Node) -> Datum:
    call, path = given.call, given.get("path")
    merged: Datum | None = None
    for file in values.fixed_items(path) or (path,):
        later = _parsed(call, file)
        if later.entries is None:
            raise Unsure
        entries = {key: each for key, each in later.entries.items() if key != "$schema"}
        merged = _laid_over(merged, later._replace(content=entries), root)
    if merged is None:
        raise Unsure
    listed = words_of(given.get("overrides", Items(())), launch_of(call))
    parsed = [overrides.split(each) for each in listed]
    # A tag is applied first, and so decides what the overrides before it may name.
    tags = {typed_data.tag_of(each) for each in reachable([root])}
    switched = [each[0][:-1] for each in parsed if each and each[0][-1] in tags]
    for text, found in zip(listed, parsed, strict=True):
        if found is None or len(found[0]) > DEEPEST:
            fix = "Write name=value, such as optimizer.rate=3e-4"
            raise Refusal(f'"{text}" is no override', fix, data.argument(text).origin())
        spot = data.argument(text, ".".join(found[0]))
        try:
            merged = _overridden(call, merged, root, *found, spot)
        except Refusal:
            if any(found[0][: len(each)] == each for each in switched):
                raise Unsure from None
            raise
    return merged


class _Lowering:
    """Makes data of what the code holds."""

    def __init__(self, call: Call, *, takes_records: bool = True) -> None:
        self._call, self._takes_records = call, takes_records
        self._count = 0

    def datum(self, value: Value, origin: Origin, depth: int = 0) -> Datum:
        self._count += 1
        if depth > DEEPEST or self._count > MOST_VALUES:
            raise Unsure
        if isinstance(value, Size):
            return Datum(value if value.number is None else value.number, value.origin or origin)
        if isinstance(value, Constant):
            return Datum(value.value, origin)
        if (items := values.fixed_items(value)) is not None:
            return Datum([self.datum(each, origin, depth + 1) for each in items], origin)
        entries = self._entries(value)
        if entries is None:
            return Datum(NotImplemented, origin)
        return Datum({key: self.datum(e, origin, depth + 1) for key, e in entries.items()}, origin)

    def _entries(self, value: Value) -> dict[str, Value] | None:
        cls = schemas.dataclass_of(value.cls) if isinstance(value, Object) else None
        if cls and self._takes_records:
            return {name: self._call.host.attribute(value, name) for name in cls.fields}
        known = values.entries_of(value)
        if known is None or not known.is_complete:
            return None
        names = {getattr(key, "value", None): each for key, each in known.entries.items()}
        found = {name: each for name, each in names.items() if isinstance(name, str)}
        return found if len(found) == len(known.entries) else None


def _given(given: Arguments, _: Node) -> Datum:
    return _Lowering(given.call, takes_records=False).datum(given.get("data"), given.call.origin)


def _reading(get: Callable[[Arguments, Node], Datum], *, is_closed: bool) -> Rule:
    def rule(given: Arguments) -> Value:
        call, cls = given.call, given.get("record_type")
        made: Value = UNKNOWN
        try:
            reader, root = Reader(call), schemas.lowered(cls)
            if root.form is Form.RECORD:
                made = reader.read(get(given, root), root, "", is_closed=is_closed)
        except Refusal as refused:
            report(call, refused)
        except Unsure:
            made = UNKNOWN
        if isinstance(cls, values.Type) and not isinstance(made, Object):
            return Object(cls, call.origin, {}, is_exact=False)
        return made

    return rule


def _save(given: Arguments) -> Value:
    opening.note_written(given.call, given.get("path"))
    return values.PYTHON_NONE


_HOME = ("substrax.records",)

ROWS = forwarding(
    Row(
        "load_record", "record_type path * overrides root", _reading(_loaded, is_closed=True), _HOME
    ),
    Row("read_record", "record_type data * root", _reading(_given, is_closed=False), _HOME),
    Row("save_record", "record path", _save, _HOME),
    Row("dump_record", "record", always(UNKNOWN), _HOME),
)
