"""The public functions."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import ConfigDict

from substrax._spec.array_field import AnyPath, files
from substrax.records import _files, _loading
from substrax.records._codec import Codec, codec_for
from substrax.records._schema import json_schema
from substrax.typing import JsonValue

UNKNOWN_FIELDS_REFUSED = ConfigDict(extra="forbid")
"""As a record's `__pydantic_config__`, makes a key that is no field an error.

It also holds for the nested records that have no config of their own.
"""


class Record(Protocol):
    """The bound for the type variable of a function that passes a record on to this module.

    The plugin checks the calls of `def load[R: Record](cls: type[R]) -> R` as it checks those
    of `read_record`.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]


def read_record[T](
    record_type: type[T], data: Mapping[str, object], *, root: AnyPath | None = None
) -> T:
    """Build a record from parsed JSON, checking every field against its annotation.

    Any `Mapping` counts as an object and any `Sequence` as an array, as in OmegaConf's configs.

    `root` is the folder under which arrays may name files. By default, the working directory.

    Raises:
        pydantic.ValidationError: With the path of each value that was refused.
        UnsupportedAnnotationError: If the class could not read back equal.
        TypeError: If `record_type` is not a dataclass.
    """
    if root is not None:
        with files(root=root):
            return read_record(record_type, data)
    record: T = codec_for(record_type).read(data)
    return record


def dump_record(record: object) -> dict[str, JsonValue]:
    """Return the JSON object from which `read_record` builds an equal record.

    Raises:
        pydantic.ValidationError: With the path of each value that would not read back equal.
        UnsupportedAnnotationError: If the class could not read back equal.
        TypeError: If `record` is not an instance of a dataclass.
    """
    # As in `codec_for`, whose call would take a fifth of the time for a small record.
    codec: Codec | None = getattr(record, "__substrax_codec__", None)
    if codec is None or codec.record_type is not type(record):
        codec = codec_for(type(record), record)
    return codec.dump(record)


def load_record[T](
    record_type: type[T],
    path: AnyPath | Sequence[AnyPath],
    *,
    overrides: Sequence[str] = (),
    root: AnyPath | None = None,
) -> T:
    """Read a record from a file: YAML for `.yaml` and `.yml`, TOML for `.toml`, or else JSON.

    Of a list of files, each overrides those before it. Mappings and records merge by key. Any
    other value is replaced, and so is a member of a tagged union when the tag changes.

    Each of `overrides`, such as `"optimizer.rate=3e-4"`, replaces one value before any is checked.

    A key that is no field is refused, unless the record sets `extra="ignore"` or `"allow"`.

    The files that its arrays name are relative to the file that names them, and must be under
    `root`: by default, that file's own folder.

    Raises:
        pydantic.ValidationError: Naming the file and the line or the override, if the file is
            malformed, repeats a key, is past a limit, or holds a value that `read_record` refuses.
        OSError: If a file cannot be read.
        ValueError: If the list of files is empty.
    """
    codec = codec_for(record_type)
    given = [path] if isinstance(path, (str, os.PathLike)) else path
    names = [os.fspath(each) for each in given]
    if not names:
        raise ValueError("The list of files is empty. For the defaults, call read_record with {}")
    # Resolving the folder takes as long as reading a small file.
    with files(Path(names[-1]).resolve().parent, root) if codec.may_name_files else nullcontext():
        record: T = codec.discreet(_loading.load)(codec, names, overrides)
    return record


def save_record(record: object, path: AnyPath) -> None:
    """Write a record in UTF-8, in its suffix's format. After any failure the old file is whole.

    Raises:
        pydantic.ValidationError: If `dump_record` refuses the record, the format cannot hold one
            of its values, or it is too large to load.
        OSError: If the file cannot be written, is read-only, or is not a regular file.
    """
    with files(Path(path).resolve().parent):
        data, codec = dump_record(record), codec_for(type(record))
        codec.discreet(_files.save)(data, codec.root, Path(path))


def record_schema(record_type: type[object]) -> dict[str, JsonValue]:
    """Return a JSON Schema (draft 2020-12) of what `read_record` accepts, for editors."""
    return json_schema(codec_for(record_type).readable_root)
