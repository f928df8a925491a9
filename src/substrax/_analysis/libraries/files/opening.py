"""Files that are opened, and their text."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.launches import ConfigSource, Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Abstract,
    Constant,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.configs.reading import launch_of, nearest
from substrax._analysis.libraries.files import paths
from substrax._analysis.libraries.files.data import Spot
from substrax._analysis.libraries.files.refusals import Lacking
from substrax._analysis.libraries.rows import Arguments, Row, forwarding

_ANY_FILE = ""


class Text(NamedTuple):
    text: str
    spot: Spot


@dataclass(frozen=True, slots=True)
class Unread(Abstract):
    """The content of a file, which is read from the disk only if a parser is given it."""

    path: str


class NoSuchFile(Lacking):
    def __init__(self, source: ConfigSource, beside: Iterable[str]) -> None:
        self.name = posixpath.basename(source.path)
        alike = [each for each in beside if each.endswith(posixpath.splitext(self.name)[1])]
        fix = nearest(self.name, alike, "Correct the path")
        super().__init__(f'There is no file "{source.name}"', fix)


def source_of(launch: Launch, path: str) -> ConfigSource:
    relative = posixpath.relpath(path, launch.folder)
    return ConfigSource(path if relative.startswith("../../") else relative, path)


def note_written(call: Call, file: Value) -> None:
    """What the disk holds now says nothing of a file that the program writes."""
    state = call.host.state
    try:
        state.write(state.options, ("written", paths.absolute(call, file)), TRUE)
    except Unsure:
        state.write(state.options, ("written", _ANY_FILE), TRUE)


def read(call: Call, path: str) -> Text:
    """The text of a config, by its absolute path."""
    launch, options = launch_of(call), call.host.state.options.slots
    if ("written", path) in options:
        raise Unsure
    text, source = launch.disk.text(path), source_of(launch, path)
    if text is not None:
        return Text(text.removeprefix("\ufeff"), Spot(source))
    folder, name = posixpath.split(path)
    names = launch.disk.names(folder)
    # A folder that is missing may hold data or results, which lie on another machine.
    if names is None or name in names or ("written", _ANY_FILE) in options or call.host.path.guards:
        raise Unsure
    raise NoSuchFile(source, names)


def content(call: Call, value: Value) -> Text:
    """What a parser reads of an open file, or of text."""
    if isinstance(value, Object) and value.cls is FILE:
        value = _take(call, value)
    if isinstance(value, Unread):
        return read(call, value.path)
    text = values.text_of(value)
    if text is None:
        raise Unsure
    return Text(text, Spot(call.origin.module, line=call.origin.line))


def _take(call: Call, file: Object) -> Value:
    held: Value = file.slots["<content>"]
    call.host.state.write(file, "<content>", UNKNOWN)
    return held


def _open(given: Arguments) -> Value:
    mode = values.text_of(given.get("mode", Constant("r")))
    launch_of(given.call)
    if mode is None or not set(mode) <= set("rbt"):
        note_written(given.call, given.get("file"))
        return UNKNOWN
    return Object(FILE, given.call.origin, {"<content>": _unread(given)})


def _unread(given: Arguments) -> Value:
    return Unread(paths.absolute(given.call, given.get("file")))


def _write(given: Arguments) -> Value:
    launch_of(given.call)
    note_written(given.call, given.get("file"))
    return UNKNOWN


FILE = LibraryClass(
    "file",
    "",
    lambda _: {},
    {
        "__enter__": Method("", lambda file, _: file, computes=False),
        "read": Method("", lambda file, given: _take(given.call, file), computes=False),
        "close": Method("", lambda _file, _given: PYTHON_NONE, computes=False),
    },
    changing=("<content>",),
)

_OPTIONS = "file mode buffering encoding errors newline"

ROWS = forwarding(
    Row("open", _OPTIONS, _open, ("io", *paths.PATH)),
    Row("read_text read_bytes", "file encoding errors", _unread, paths.PATH),
    Row("write_text write_bytes", "file data encoding errors newline", _write, paths.PATH),
)
