"""Runs the flow analysis on each module that mypy checks, and keeps its findings fresh."""

from __future__ import annotations

from functools import lru_cache
from importlib.util import decode_source
from typing import TYPE_CHECKING

from mypy import nodes, types
from mypy.plugin import FunctionContext

from substrax.mypy import _internals
from substrax.mypy._build import Build
from substrax.mypy.shapes import digests

if TYPE_CHECKING:
    from substrax.mypy.shapes.flow.source import Source

PROBE = "substrax-shapes"
_DIGEST = "shapes@substrax"
# The rules know these by their public names, which following their imports would lose.
_LIBRARIES = frozenset(
    {"jax", "jaxlib", "numpy", "flax", "optax", "dask", "zarr", "ml_dtypes", "substrax"}
    | {"jaxtyping", "beartype", "typeguard", "pydantic", "typing_extensions"}
)


class ShapeRule:
    """A module's findings depend on the text of those that it calls into.

    So each of those carries a digest of its text as a hidden variable. That is part of its
    interface, whose changes both the cache and the daemon follow.
    """

    def __init__(self, modules: dict[str, nodes.MypyFile]) -> None:
        self._build = Build(modules)

    def on_stored(self, module: str) -> None:
        tree, string = self._build.modules.get(module), self._build.builtin("str")
        if tree is not None and string is not None and (content := self._readable(tree)):
            _internals.hide(tree, _DIGEST, digests.digest(content), string)

    def on_parsed(self, tree: nodes.MypyFile) -> None:
        """The daemon calls `on_checked` too late for ignore comments, and not on a recheck."""
        function = self._build.builtin("function")
        if self._build.is_daemon and function and not _has_probe(tree) and self._readable(tree):
            tree.defs.insert(0, _internals.new_probe(PROBE, function, _internals.position(1, 0)))

    def on_probe(self, ctx: FunctionContext) -> types.Type:
        self._check(_internals.current_module(ctx.api))
        return ctx.default_return_type

    def on_checked(self, tree: nodes.MypyFile) -> set[str]:
        """Checks the module, and returns the others that this read."""
        if _has_probe(tree):
            return set()
        self.on_parsed(tree)
        return self._check(tree)

    def _readable(self, tree: nodes.MypyFile) -> bytes:
        """A module's text, if the analysis may read it."""
        if tree.fullname.partition(".")[0] in _LIBRARIES or self._build.is_typeshed(tree):
            return b""
        content = self._build.content(tree)
        if _internals.is_installed(tree.path) and not tree.is_package_init_file():
            return content if b"jaxtyping" in content or b"substrax" in content else b""
        return content

    def _may_hold_arrays(self, tree: nodes.MypyFile) -> bool:
        content = self._readable(tree)
        passes_on = bool(content) and tree.is_package_init_file() and b"import" in content
        return digests.is_about_arrays(content) or passes_on

    def _check(self, tree: nodes.MypyFile) -> set[str]:
        build, content = self._build, self._readable(tree)
        if build.is_daemon:
            self.on_stored(tree.fullname)
        if not content or not build.shows_errors(tree):
            return set()
        read = {name for name in build.imports_of(tree) if name in build.modules}

        def load(name: str) -> Source | None:
            other = build.modules.get(name)
            text = self._readable(other) if other else b""
            if other is None or not text:
                return None
            read.add(name)
            return _source(name, text, other.is_package_init_file(), digests.is_about_arrays(text))

        if digests.is_about_arrays(content) or any(
            self._may_hold_arrays(build.modules[name]) for name in read
        ):
            # A warm run with nothing to check need not load the analysis.
            from substrax.mypy.shapes import messages

            checked = _source(tree.fullname, content, tree.is_package_init_file(), True)
            for each in messages.messages_in(checked, load):
                error = build.report(each.place, each.lines, each.text, each.code)
                if each.fix:
                    build.report(each.place, each.lines, each.fix, parent=error)
        _internals.depend_on_names(
            tree, (f"{name}.{_DIGEST}" for name in read) if build.is_daemon else ()
        )
        return read


def _has_probe(tree: nodes.MypyFile) -> bool:
    return any(_internals.probe_name(each) == PROBE for each in tree.defs[:1])


@lru_cache(maxsize=128)
def _source(name: str, content: bytes, is_package: bool, is_followed: bool) -> Source:
    from substrax.mypy.shapes.flow.source import Source

    return Source(name, decode_source(content), is_package, is_followed)
