"""The uses of mypy's build, which its plugin interface does not offer.

When a release of mypy breaks the plugin, the mend belongs here or in `_internals`.
"""

import gc
from collections.abc import Iterable, Iterator

from mypy import nodes, types
from mypy.build import BuildManager
from mypy.errors import ErrorInfo

from substrax.mypy import _internals


def _holders(held: object) -> Iterator[object]:
    direct = gc.get_referrers(held)
    yield from direct
    # Where mypy is not compiled, an object holds its attributes through a dictionary.
    yield from gc.get_referrers(*(each for each in direct if each.__class__ is dict))


class Build:
    """mypy has no hook for a whole module that can report, so this reports through the build."""

    def __init__(self, modules: dict[str, nodes.MypyFile]) -> None:
        # A plugin is handed only the table of modules, and the manager is the one that holds it.
        self._manager = next(e for e in _holders(modules) if isinstance(e, BuildManager))
        self.modules = modules

    @property
    def is_daemon(self) -> bool:
        return self._manager.options.fine_grained_incremental

    def content(self, tree: nodes.MypyFile) -> bytes:
        try:
            return self._manager.fscache.read(self._manager.maybe_swap_for_shadow_path(tree.path))
        except OSError:
            return b""  # `mypy -c` has no file, and a namespace package is a folder.

    def is_typeshed(self, tree: nodes.MypyFile) -> bool:
        return tree.is_typeshed_file(self._manager.options)

    def shows_errors(self, tree: nodes.MypyFile) -> bool:
        return tree.path not in self._manager.errors.ignored_files

    def imports_of(self, tree: nodes.MypyFile) -> list[str]:
        return sorted(self._manager.import_map.get(tree.fullname, ()))

    def builtin(self, name: str) -> types.Instance | None:
        """None until mypy has read `builtins`."""
        symbol = self.modules["builtins"].names.get(name) if "builtins" in self.modules else None
        info = symbol.node if symbol else None
        return types.Instance(info, []) if isinstance(info, nodes.TypeInfo) else None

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
