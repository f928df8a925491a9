"""Paths that are known: `pathlib` and `os.path`. A known `Path` is a constant."""

import operator
import posixpath
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import BOOL, TRUE, UNKNOWN, Constant, Scalar, Unknown, Value
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding

PATH = ("pathlib.Path",)
_SOME_PATH = Scalar("Path")
_HAS_MOVED = "os.chdir"


def text_of(value: Value) -> str | None:
    held = value.value if isinstance(value, Constant) else None
    return str(held) if isinstance(held, str | PurePosixPath) else None


def leave_the_folder(call: Call) -> None:
    """From here on, the working folder is not known."""
    state = call.host.state
    state.write(state.options, _HAS_MOVED, TRUE)


def absolute(call: Call, value: Value) -> str:
    """Raises `Unsure` if it is not known."""
    path, launch = text_of(value), call.context(Launch)
    if path is None or "\0" in path:
        raise Unsure
    if not posixpath.isabs(path):
        if launch is None or _HAS_MOVED in call.host.state.options.slots:
            raise Unsure
        path = posixpath.join(launch.folder, path)
    return posixpath.normpath(path)


def _pure(function: Callable[..., Any], otherwise: Value = UNKNOWN) -> Rule:
    def rule(given: Arguments) -> Value:
        result = literals.calculated(function, *given.rest)
        return otherwise if isinstance(result, Unknown) else result

    return rule


def _absolute(kind: Callable[[str], object]) -> Rule:
    return lambda given: Constant(kind(absolute(given.call, given.get("path", Constant(".")))))


def _expanded(given: Arguments) -> Value:
    path = text_of(given.get("path"))
    return UNKNOWN if path is None or path.startswith("~") or "$" in path else given.get("path")


def _exists(given: Arguments) -> Value:
    """One that is not there now may be made by the time that the program asks."""
    launch = given.call.context(Launch)
    is_there = launch and launch.disk.text(absolute(given.call, given.get("path"))) is not None
    return TRUE if is_there else BOOL


def _chdir(given: Arguments) -> Value:
    leave_the_folder(given.call)
    return UNKNOWN


def _parents(path: PurePosixPath) -> tuple[PurePosixPath, ...]:
    return tuple(path.parents)


_OF_TEXT = ("join", "dirname", "basename", "normpath", "split", "splitext", "isabs")
_METHODS = ("joinpath", "with_suffix", "with_name", "with_stem", "as_posix", "is_absolute")

ROWS = forwarding(
    Row("Path PurePath PosixPath", "* **", _pure(PurePosixPath, _SOME_PATH), ("pathlib",)),
    *(Row(name, "*", _pure(getattr(PurePosixPath, name)), PATH) for name in _METHODS),
    *(
        Row(name, "*", _pure(operator.attrgetter(name)), PATH)
        for name in sorted(literals.PATH_PROPERTIES - {"parents"})
    ),
    Row("parents", "*", _pure(_parents), PATH),
    Row("resolve absolute cwd", "path strict", _absolute(PurePosixPath), PATH),
    Row("expanduser", "path", _expanded, PATH),
    Row("exists is_file", "path", _exists, PATH),
    *(Row(name, "*", _pure(getattr(posixpath, name)), ("os.path",)) for name in _OF_TEXT),
    Row("abspath realpath", "path|filename", _absolute(str), ("os.path",)),
    Row("expanduser expandvars", "path", _expanded, ("os.path",)),
    Row("exists isfile", "path", _exists, ("os.path",)),
    Row("getcwd", "", _absolute(str), ("os",)),
    Row("fspath", "*", _pure(str), ("os",)),
    Row("chdir", "path", _chdir, ("os",)),
)
