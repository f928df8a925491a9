"""The configs among which Hydra chooses: the files of some folders, and the `ConfigStore`."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import PYTHON_NONE, TRUE, Value
from substrax._analysis.libraries.configs.reading import Refusal, launch_of
from substrax._analysis.libraries.files import opening
from substrax._analysis.libraries.hydra import omegaconf
from substrax._analysis.libraries.hydra.editing import Editor
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.project.source import Source

_REGISTRARS = frozenset({"hydra.core.config_store", "hydra.core.plugins", "hydra_zen"})
_HEADER = re.compile(r"(?:\s*#[ \t]*@\w+ +\S+[ \t\r]*$)*", re.MULTILINE)
_MOST_MODULES = 400


class Config(NamedTuple):
    content: Value
    package: str | None
    """What its `# @package` header says."""


@dataclass(frozen=True, slots=True)
class _Stored:
    """A config's key among the options of the state. With no path, it may be any config."""

    path: str | None


@dataclass(frozen=True, slots=True)
class _Storing:
    """The same for a module of which a call of `store` has been followed."""

    module: str


def store(given: Arguments) -> Value:
    state, call = given.state, given.call
    launch_of(call)
    name, group, package = (given.get(each) for each in ("name", "group", "package"))
    path: str | None = None
    content: Value = values.UNKNOWN
    if all(each == PYTHON_NONE or values.text_of(each) for each in (name, group, package)):
        path = posixpath.join(values.text_of(group) or "", values.text_of(name) or "")
        try:
            content = Editor(call).made(given.get("node"))
        except (Unsure, Refusal):
            content = values.UNKNOWN
    key = _Stored(path and path.removesuffix(".yaml"))
    state.write(state.options, key, Config(content, values.text_of(package)))
    state.write(state.options, _Storing(call.origin.module.path), TRUE)
    return PYTHON_NONE


class Repository:
    def __init__(self, editor: Editor, folders: Sequence[str]) -> None:
        self._editor, self._folders, self._disk = editor, folders, editor.launch.disk
        options = editor.state.options.slots
        self._stored: dict[str | None, Config] = {
            key.path: each for key, each in options.items() if isinstance(key, _Stored)
        }
        self._loaded: dict[str, Config | None] = {}
        self.is_complete = None not in self._stored and not self._may_have_unseen_configs()
        """No config lies anywhere else."""

    def _may_have_unseen_configs(self) -> bool:
        launch, host = self._editor.launch, self._editor.call.host
        places = (launch.folder, posixpath.dirname(launch.script))
        if any("hydra_plugins" in (self._disk.names(each) or ()) for each in places):
            return True
        pending = [each.module for each in host.sites]
        seen: set[str] = set()
        for source in pending:
            if not isinstance(source, Source) or len(pending) > _MOST_MODULES:
                return True
            used = _REGISTRARS & source.imports
            if _Storing(source.path) in host.state.options.slots:
                used -= {"hydra.core.config_store"}
            if used:
                return True
            if "-packages/" not in source.path:  # An installed package is read only at its top.
                pending += filter(None, map(host.module, sorted(source.imports - seen)))
                seen |= source.imports
        return False

    def options(self, group: str) -> list[str]:
        folders = (self._disk.names(posixpath.join(each, group)) or () for each in self._folders)
        files = [e.removesuffix(".yaml") for names in folders for e in names if e.endswith(".yaml")]
        stored = (posixpath.split(path) for path in self._stored if path)
        return [*files, *(name for folder, name in stored if folder == group)]

    def has_group(self, group: str) -> bool:
        return any(path and path.startswith(f"{group}/") for path in self._stored) or any(
            self._disk.names(posixpath.join(each, group)) is not None for each in self._folders
        )

    def load(self, path: str) -> Config | None:
        path = path.removesuffix(".yaml")
        if path not in self._loaded:
            self._loaded[path] = self._load(path)
        return self._loaded[path]

    def _load(self, path: str) -> Config | None:
        for folder in self._folders:
            file = posixpath.normpath(posixpath.join(folder, f"{path}.yaml"))
            if posixpath.basename(file) in (self._disk.names(posixpath.dirname(file)) or ()):
                if path in self._stored:
                    raise Unsure  # Only old versions take the stored one as its schema.
                text = opening.read(self._editor.call, file)
                header = _HEADER.match(text.text)
                packages = re.findall(r"@package +(\S+)", header[0]) if header else []
                content = self._editor.loaded(omegaconf.parsed(text))
                return Config(content, packages[-1] if packages else None)
        if path not in self._stored and (not self.is_complete or path.endswith(".yml")):
            raise Unsure
        return self._stored.get(path)
