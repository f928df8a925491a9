"""JSON files: read as editors save them, and replaced in one step."""

import json
import math
import os
import shutil
import sys
import uuid
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import ValidationError

from substrax.records._errors import Refused, invalid, refuse
from substrax.records._json import LongNumber, each_entry, each_item, is_mapping, too_deep
from substrax.typing import JsonValue

MAX_FILE_BYTES = 128 * 2**20


def _bad_file(path: Path, refused: Refused) -> ValidationError:
    return invalid(str(path), refused.lines)


def _too_large(path: Path) -> ValidationError:
    message = (
        f"The JSON is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB. "
        "Keep bulk data in a file of its own, and its path in the record"
    )
    return _bad_file(path, refuse("file_too_large", str(path), message))


class _Repeating(dict[str, Any]):
    """An object that repeats a key. The parser does not say where, so that is looked up later."""

    repeated: Refused


def _object(found: list[_Repeating], pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) == len(pairs):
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


def _number(text: str) -> float:
    number = float(text)
    if math.isinf(number):
        raise refuse("finite_number", text, "The number is too large for a float")
    return number if len(text) <= sys.float_info.dig else LongNumber(text)


def load_json(path: Path) -> Any:
    with path.open("rb") as file:
        # A pipe has no size to ask for.
        size = os.fstat(file.fileno()).st_size or MAX_FILE_BYTES
        content = file.read(size + 1) if size <= MAX_FILE_BYTES else None
    if content is None or len(content) > MAX_FILE_BYTES:
        raise _too_large(path)
    repeats: list[_Repeating] = []
    try:
        data = json.loads(content, object_pairs_hook=partial(_object, repeats), parse_float=_number)
        return _raise_repeated(data) if repeats else data
    except Refused as refused:
        raise _bad_file(path, refused) from None
    except RecursionError:
        raise _bad_file(path, too_deep()) from None
    except json.JSONDecodeError as error:
        nearby = error.doc[max(0, error.pos - 30) : error.pos + 30]
        cause = f"{error.msg} at line {error.lineno} column {error.colno}"
        raise _bad_file(path, refuse("json_invalid", nearby, error=cause)) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not {error.encoding.upper()} text. Save the file as UTF-8"
        raise _bad_file(path, refuse("json_invalid", str(path), error=cause)) from None
    except ValueError as error:
        raise _bad_file(path, refuse("json_invalid", str(path), error=str(error))) from None


def save_json(data: JsonValue, path: Path) -> None:
    content = (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()
    if len(content) > MAX_FILE_BYTES:
        raise _too_large(path)
    # Replacing a link itself would cut it from the file that it shares.
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
