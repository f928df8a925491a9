"""JSON text."""

import json
import re
from collections import Counter
from functools import partial
from typing import Any

from substrax._spec.marks import OutOfRange, Parsed, number
from substrax._spec.places import in_json, pasted
from substrax._spec.tree import Node
from substrax.records._errors import MOST_ERRORS, Refused, invalid, refuse, reworded, steps_of
from substrax.records._json import each_entry, each_item, is_mapping
from substrax.typing import JsonValue

NAME = "JSON"
MAX_BYTES = 128 * 2**20

# By the text where the parser stopped, from the last comma if only space lies between.
_CAUSES = {
    r",?\s*(//|/\*|#)": "a comment, which JSON does not have{}. Remove it, or use YAML",
    r",\s*[\]}]": "a trailing comma{}. Remove it",
    r",?\s*'": "single quotes{}. Write double quotes",
}

places = in_json


class _Repeating(dict[str, Any]):
    """An object that repeats a key. The parser does not say where, so that is looked up later."""

    repeated: Refused


def _object(found: list[_Repeating], pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) == len(pairs) or len(found) > MOST_ERRORS:
        return entries
    key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    values = [value for each, value in pairs if each == key]
    message = f'The key "{key}" appears {len(values)} times in one object. Keep one of them'
    found.append(_Repeating(entries))
    found[-1].repeated = refuse("duplicate_key", values, message).under(key)
    return found[-1]


def _raise_repeated(value: Any) -> JsonValue:
    if isinstance(value, _Repeating):
        raise value.repeated
    if is_mapping(value):
        return each_entry(str, _raise_repeated, value)
    return each_item(_raise_repeated, value) if value.__class__ is list else None


def _number(found: list[OutOfRange], text: str) -> object:
    value = number(text)
    if isinstance(value, OutOfRange):
        found.append(value)
    return value


def _malformed(error: json.JSONDecodeError) -> Refused:
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[len(before) - before.endswith(",") :]
    template = next((cause for start, cause in _CAUSES.items() if re.match(start, rest)), None)
    where = f" at line {error.lineno} column {error.colno}"
    cause = template.format(where) if template else error.msg + where
    cause += pasted(error.doc, error.lineno)
    return refuse("json_invalid", error.doc[max(0, error.pos - 30) : error.pos + 30], error=cause)


def parse(text: str) -> Parsed:
    repeats: list[_Repeating] = []
    doubts: list[OutOfRange] = []
    try:
        data = json.loads(
            text, object_pairs_hook=partial(_object, repeats), parse_float=partial(_number, doubts)
        )
    except json.JSONDecodeError as error:
        raise _malformed(error) from None
    except ValueError as error:
        raise refuse("json_invalid", "...", error=str(error)) from None
    try:
        return Parsed(_raise_repeated(data) if repeats else data, is_settled=not doubts)
    except Refused as refused:
        raise _with_lines(refused, text) from None


def _with_lines(refused: Refused, text: str) -> Refused:
    errors = invalid(NAME, refused.lines).errors()
    root = places(text, steps_of(errors))
    found = [(each, root.line_of(map(str, each["loc"]))) for each in errors]
    return Refused(
        [reworded(each, each["msg"] + f" (first on line {n})" * bool(n)) for each, n in found]
    )


def spell(data: JsonValue, _root: Node) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
