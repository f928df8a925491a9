"""Follows a script among its config files, and really runs it too."""

import contextlib
import io
import runpy
import sys
import warnings
from pathlib import PurePath
from textwrap import dedent
from typing import NamedTuple

import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins

from substrax._analysis.api import deep_stack
from substrax._analysis.domain import values
from substrax._analysis.domain.events import Fault
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.interpreter import launching
from substrax._analysis.interpreter.namespaces import Namespace
from substrax._analysis.project import environments, modules
from substrax._analysis.project.files import Files
from tests.support.cases import INSTALLED
from tests.support.launching import config_files

LOST = "<unknown>"
# Setting up logging closes every handler of the process, and with them pytest's streams.
_LEAVE_LOGGING_ALONE = ("hydra/job_logging=none", "hydra/hydra_logging=none")
_ENVIRONMENT = environments.own()


def plain(value):
    """What is known of a value, with `LOST` for each part that is not."""
    if isinstance(value, values.Constant):
        return value.value
    if isinstance(value, Size) and value.number is not None:
        return value.number
    if (items := values.fixed_items(value)) is not None:
        return (tuple if isinstance(value, values.Items) else list)(map(plain, items))
    if isinstance(value, values.Dict) and value.content.is_complete:
        return {plain(key): plain(each) for key, each in value.content.entries.items()}
    if isinstance(value, values.Object) and value.is_exact and hasattr(value.cls, "node"):
        return {"class": value.cls.name} | {key: plain(e) for key, e in value.slots.items()}
    return LOST


def _real(value):
    if isinstance(value, list | tuple):
        return type(value)(map(_real, value))
    if isinstance(value, dict):
        return {key: _real(each) for key, each in value.items()}
    if hasattr(value, "__dict__") and not isinstance(value, PurePath):
        return {"class": type(value).__name__} | _real(vars(value))
    return value


def agrees(known, real):
    if isinstance(known, str) and known == LOST:
        return True
    if isinstance(known, dict) and isinstance(real, dict):
        return known.keys() == real.keys() and all(agrees(known[e], real[e]) for e in real)
    if isinstance(known, list | tuple) and type(known) is type(real):
        return len(known) == len(real) and all(map(agrees, known, real))
    return known == real if isinstance(real, PurePath) else repr(known) == repr(real)


class Followed(NamedTuple):
    value: object
    """The script's variable `result`."""
    refusals: list[Misuse]
    mismatches: list[Mismatch]

    @property
    def result(self):
        return plain(self.value)


class Project:
    """Its script is `main.py`."""

    def __init__(self, folder, script, files=None):
        self.folder = folder
        for name, text in {"main.py": script, **(files or {})}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(dedent(text).lstrip("\n"))

    def follow(self, *arguments, is_whole=True):
        read, path, frames = Files(), str(self.folder / "main.py"), []
        find = modules.Search(read, [str(self.folder)], _ENVIRONMENT).finder(str(self.folder))
        launch = Launch(path, arguments, str(self.folder), config_files(), is_whole=is_whole)

        def kept(*given, make=Namespace.frame):
            frames.append(make(*given))
            return frames[-1]

        with pytest.MonkeyPatch.context() as patch, deep_stack():
            patch.setattr(Namespace, "frame", kept)
            recording = launching.record(read.source("main", path), find, INSTALLED, launch)
        for fault in recording.of(Fault):
            raise fault.about.error
        refusals, mismatches = ([e.about for e in recording.of(k)] for k in (Misuse, Mismatch))
        return Followed(frames[0].scope.slots.get("result"), refusals, mismatches)

    def run(self, *arguments):
        """Its `result`, or what it raises."""
        Plugins.instance()  # They add their own configs to the store, and only once.
        before, store = set(sys.modules), ConfigStore.instance()
        if "hydra.main" in (self.folder / "main.py").read_text():
            arguments = (*arguments, *_LEAVE_LOGGING_ALONE)
        with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
            patch.setattr(sys, "argv", ["main.py", *arguments])
            patch.setattr(store, "repo", dict(store.repo))
            patch.setenv("HYDRA_FULL_ERROR", "1")
            patch.chdir(self.folder)
            patch.syspath_prepend(self.folder)
            try:
                with contextlib.redirect_stderr(io.StringIO()):
                    return _real(
                        runpy.run_path(str(self.folder / "main.py"), None, "__main__")["result"]
                    )
            except (Exception, SystemExit) as error:
                return error
            finally:
                for name in set(sys.modules) - before:
                    if (self.folder / f"{name}.py").exists():
                        del sys.modules[name]

    def judged(self, *arguments):
        """Holds the analysis to the real run. Returns "known", "vague", "found" or "missed"."""
        followed, real = self.follow(*arguments), self.run(*arguments)
        if isinstance(real, BaseException):
            return "found" if followed.refusals else "missed"
        case = f"{self.folder} {arguments}"
        assert (followed.refusals, followed.mismatches) == ([], []), case
        assert agrees(followed.result, real), f"{case}: {followed.result} is really {real}"
        return "vague" if LOST in repr(followed.result) else "known"
