"""A public training project, its launches, and the copy in which one launch is made."""

import random
import shlex
import shutil
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.mutants.edits import applied, edits_of
from tests.real_code.repository import Repository

SEEDED_EDITS = 4
_LARGEST_FILE = 2**20


class Change(NamedTuple):
    """A wrong or another value in a config, where the command line cannot give it."""

    path: str
    line: int
    old: str
    new: str

    def label(self, project):
        return f"{self.new} for {self.old} at {self.path}:{self.line}"

    def made(self, project):
        lines = project.text(self.path).split("\n")
        if self.old not in lines[self.line - 1]:
            raise ValueError(f"{project.name}: {self.path}:{self.line} has no {self.old}")
        lines[self.line - 1] = lines[self.line - 1].replace(self.old, self.new, 1)
        return self.path, "\n".join(lines)


class SeededEdit(NamedTuple):
    number: int

    def _drawn(self, project):
        """The kind is drawn first, or most would be wrong sizes. No edit is drawn twice."""
        by_kind, draw = defaultdict(list), random.Random(project.name)
        for path in project.edited:
            for edit in edits_of(project.text(path)):
                by_kind[edit.kind].append((path, edit))
        for _ in range(self.number):
            edits = draw.choice([each for _, each in sorted(by_kind.items()) if each])
            drawn = edits.pop(draw.randrange(len(edits)))
        return drawn

    def label(self, project):
        path, edit = self._drawn(project)
        return f"edit {self.number}, {edit.kind} at {path}:{edit.node.lineno}"

    def made(self, project):
        path, edit = self._drawn(project)
        return path, applied(project.text(path), edit)


class Launch(NamedTuple):
    arguments: str = ""
    change: Change | SeededEdit | None = None
    devices: int = 1


class Project(NamedTuple):
    repository: Repository
    environment: str
    """The name of a file in `pins`."""
    script: str
    written: tuple[Launch, ...]
    """The first is valid. Each seeded edit is launched as that one is."""
    edited: tuple[str, ...]
    """The files that get the seeded edits."""
    folder: str = "."
    """Where the command is given. All other paths but `script` start at the repository's top."""
    import_path: str | None = None
    """What the project has its users install, or put on `PYTHONPATH`."""
    stand_ins: tuple[str, ...] = ()
    """For the truth only: names of functions in `tracer/*stand_ins.py`."""
    loops: tuple[str, ...] = ()
    """For the truth only: the `path:line` of each loop of which a few turns are enough."""
    trained: tuple[int, ...] = (0,)
    """Which calls of an optimizer's `init` are given the trainable values, counted from 0."""

    @property
    def name(self):
        return self.repository.name.partition("/")[2]

    @property
    def launches(self):
        edits = (SeededEdit(number + 1) for number in range(SEEDED_EDITS))
        return [*self.written, *(self.written[0]._replace(change=each) for each in edits)]

    def text(self, path):
        return (self.repository.checkout() / path).read_text(encoding="utf-8")

    def command(self, launch):
        return [self.script, *shlex.split(launch.arguments)]

    def label(self, launch):
        """What the truth is filed under, so that a launch that has changed has no truth."""
        parts = [shlex.join(self.command(launch))]
        if launch.devices > 1:
            parts.append(f"on {launch.devices} devices")
        if launch.change:
            parts.append(f"with {launch.change.label(self)}")
        return " ".join(parts)

    def lay_out(self, launch, parent):
        """A copy, named as `git clone` would name it."""
        top = parent / self.name
        shutil.copytree(self.repository.checkout(), top, ignore=_bulk)
        if launch.change:
            path, text = launch.change.made(self)
            (top / path).write_text(text, encoding="utf-8")
        return top

    def import_paths(self, top):
        return [str((top / self.import_path).resolve())] if self.import_path else []


def _bulk(folder, names):
    sizes = {name: Path(folder, name).lstat().st_size for name in names}
    return [name for name in names if name == ".git" or sizes[name] > _LARGEST_FILE]
