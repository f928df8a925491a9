"""The uses of mypy's build, which its plugin interface does not offer.

When a release of mypy breaks the plugin, the mend belongs here or in `_internals`.
"""

import contextlib
import gc
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property

from mypy import nodes
from mypy.build import BuildManager, get_cache_names
from mypy.errors import CompileError, ErrorInfo
from mypy.plugin import Plugin
from mypy.version import __version__ as mypy_version

from substrax._analysis.project import disk
from substrax._analysis.project.disk import read_bytes
from substrax.mypy import _internals


def _holders(held: object) -> Iterator[object]:
    direct = gc.get_referrers(held)
    yield from direct
    # Where mypy is not compiled, an object holds its attributes through a dictionary.
    yield from gc.get_referrers(*(each for each in direct if each.__class__ is dict))


class Build:
    """mypy has no hook for a whole module that can report, so this reports through the build."""

    def __init__(self, plugin: Plugin) -> None:
        # A plugin is handed only the options, and its manager is among those that hold them.
        managers = (each for each in _holders(plugin.options) if isinstance(each, BuildManager))
        manager = next((e for e in managers if plugin in getattr(e.plugin, "_plugins", ())), None)
        if manager is None:
            message = (
                f"substrax: error: The plugin cannot find the build of mypy {mypy_version}, "
                "a release that it does not know. Upgrade substrax, or install an earlier mypy"
            )
            raise CompileError([message])
        self._manager = manager

    @property
    def modules(self) -> _internals.Modules:
        return self._manager.modules

    @property
    def has_shadows(self) -> bool:
        return bool(self._manager.options.shadow_file)

    @property
    def uses_our_python(self) -> bool:
        return self._manager.options.python_executable in (None, sys.executable)

    @property
    def is_daemon(self) -> bool:
        return self._manager.options.fine_grained_incremental

    @property
    def serves_daemon(self) -> bool:
        """Whether it is the daemon, or writes a cache for it."""
        return self.is_daemon or self._manager.options.cache_fine_grained

    @property
    def has_workers(self) -> bool:
        return bool(self._manager.options.num_workers)

    @property
    def works_alone(self) -> bool:
        """Whether it is one process, and reads files as any other process would."""
        return not self.has_workers and not self.has_shadows

    @cached_property
    def _shadows(self) -> dict[str, str]:
        pairs = self._manager.options.shadow_file or ()
        return {os.path.abspath(real): shadow for real, shadow in pairs}

    def read(self, path: str) -> bytes:
        return read_bytes(self._shadows.get(path, path))

    def read_beside(self, name: str, path: str) -> str:
        """What `write_beside` kept for a module. Empty if nothing."""
        try:
            return self._manager.metastore.read(self._beside(name, path)).decode()
        except (OSError, ValueError):
            return ""

    def write_beside(self, name: str, path: str, text: str) -> None:
        """In mypy's own store, so that it is committed and copied with the module's entry."""
        self._manager.metastore.write(self._beside(name, path), text.encode())

    def _beside(self, name: str, path: str) -> str:
        return get_cache_names(name, path, self._manager.options)[0] + ".substrax"

    @cached_property
    def cache_folder(self) -> str | None:
        folder = os.path.abspath(self._manager.options.cache_dir)
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
        return disk.cache_folder(folder, "substrax")

    def search_folders(self) -> tuple[list[str], list[str]]:
        """Those of the project, and those of installed packages."""
        paths = self._manager.search_paths
        project = [os.path.abspath(each) for each in (*paths.mypy_path, *paths.python_path)]
        return project, [os.path.abspath(each) for each in paths.package_path]

    @cached_property
    def _silent_folders(self) -> tuple[str, ...]:
        paths = self._manager.search_paths
        folders = (*paths.package_path, *paths.typeshed_path)
        is_silent = not self._manager.options.no_silence_site_packages
        return tuple(os.path.join(os.path.abspath(each), "") for each in folders if is_silent)

    def may_show_errors(self, name: str, path: str) -> bool:
        """What `shows_errors` will say, as far as that is known before the module is read."""
        is_named = name in self._manager.source_set.source_modules
        if not is_named and path.startswith(self._silent_folders):
            return False
        options = self._manager.options.clone_for_module(name)
        is_stub = path.endswith(".pyi") and not options.follow_imports_for_stubs
        is_heard = is_named or is_stub or options.follow_imports != "silent"
        return is_heard and not options.ignore_errors

    def always_shows_errors(self, name: str) -> bool:
        """Under `follow_imports = silent` that depends on the command line, which is not cached."""
        options = self._manager.options.clone_for_module(name)
        return options.follow_imports == "normal" and not options.ignore_errors

    def is_typeshed(self, tree: nodes.MypyFile) -> bool:
        return tree.is_typeshed_file(self._manager.options)

    def shows_errors(self, tree: nodes.MypyFile) -> bool:
        return tree.path not in self._manager.errors.ignored_files

    def report(
        self,
        at: tuple[int, int, int, int],
        lines: Iterable[int],
        message: str,
        code: str | None = None,
        parent: ErrorInfo | None = None,
    ) -> ErrorInfo:
        """An error, or with no code a note, in the module that is being checked."""
        return self._manager.errors.report(
            at[0],
            at[1],
            message,
            _internals.ERROR_CODES[code] if code else None,
            severity="error" if code else "note",
            origin_span=lines,
            end_line=at[2],
            end_column=at[3],
            parent_error=parent,
        )
