"""A launch: one run of a script, with its command line and the files around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


class Disk(Protocol):
    """The project's files. A result is renewed when one that it has read changes."""

    def text(self, path: str) -> str | None:
        """None if there is no such file, or it is too large to be a config."""

    def names(self, folder: str) -> frozenset[str] | None:
        """None if there is no such folder."""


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


@dataclass(frozen=True, slots=True)
class ConfigSource:
    """A config file, or with no path the command line, as the place that a value comes from."""

    name: str
    """The path as the user sees it, or the argument."""
    path: str = ""

    def line_name(self, line: int) -> str:
        return f"line {line}" if self.path else "the command line"
