"""A launch: one run of a script, with its command line and the files around it."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from substrax._analysis.domain.places import Origin


class Disk(Protocol):
    """The project's files. A result is renewed when one that it has read changes."""

    def text(self, path: str) -> str | None:
        """None if there is no such file, or it is too large to be a config."""

    def names(self, folder: str) -> frozenset[str] | None:
        """None if there is no such folder."""

    @property
    def read(self) -> Mapping[str, str]:
        """The texts that have been read, by path and in order."""
        ...


@dataclass(frozen=True, slots=True)
class Launch:
    """A context in which a script is followed as `python` would run it."""

    script: str
    """Its absolute path."""
    arguments: Sequence[str]
    folder: str
    """The working folder."""
    disk: Disk
    devices: int | None = None
    is_whole: bool = False
    """The user has given this command line. If not, whatever it lacks may yet be given."""
    has_x64: bool = False
    """The environment switches jax to 64 bits."""

    @property
    def command(self) -> str:
        return shlex.join([os.path.relpath(self.script, self.folder), *self.arguments])


@dataclass(frozen=True, slots=True)
class Stopped:
    """The launch gets no further than this statement."""


@dataclass(frozen=True, slots=True)
class NotFollowed:
    """One of the project's functions may run here, and is not followed."""

    function: str
    why: str


@dataclass(frozen=True, slots=True)
class Unannotated:
    """A parameter under a transform is given what may be an array of any shape."""

    parameter: Origin
    reason: Origin | None
    is_a_models: bool


@dataclass(frozen=True, slots=True)
class ConfigSource:
    """A config file, or with no path the command line, as the place that a value comes from."""

    name: str
    """The path as the user sees it, or the argument."""
    path: str = ""

    def line_name(self, line: int) -> str:
        return f"line {line}" if self.path else "the command line"
