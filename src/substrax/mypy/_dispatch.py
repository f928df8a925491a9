"""Hands each of mypy's hooks to the rule that wants it.

The first plugin to return a hook wins it, so each rule claims as few names as it can. The rules
are imported when first needed, as a warm run with nothing to check needs none of them.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mypy import nodes, types
from mypy.options import Options
from mypy.plugin import (
    AnalyzeTypeContext,
    ClassDefContext,
    FunctionContext,
    FunctionSigContext,
    MethodContext,
    MethodSigContext,
    Plugin,
    ReportConfigContext,
)

from substrax.mypy import _internals, _names, _replace, _silencing
from substrax.mypy._array_signatures import ArraySignatures
from substrax.mypy._build import Build
from substrax.mypy._freshness import Freshness
from substrax.mypy._key_alias import KeyAliasRule

if TYPE_CHECKING:
    from substrax.mypy.records.rule import RecordRule

type _FunctionHook = Callable[[FunctionContext], types.Type]


class SubstraxPlugin(Plugin):
    def __init__(self, options: Options, *, with_analysis: bool = True) -> None:
        super().__init__(options)
        self._with_analysis = with_analysis
        self._key_alias = KeyAliasRule()
        self._signatures = ArraySignatures()

    @cached_property
    def _analysis(self) -> Freshness | None:
        """It needs mypy's build, which is made after the plugin."""
        return Freshness(Build(self)) if self._with_analysis else None

    @cached_property
    def _records(self) -> "RecordRule":
        from substrax.mypy.records.rule import RecordRule

        return RecordRule()

    @cached_property
    def _probes(self) -> dict[str, _FunctionHook]:
        from substrax.mypy._adapter import PROBE
        from substrax.mypy.checkpoints import rule as checkpoints

        return {
            **checkpoints.PROBES,
            **({PROBE: self._analysis.adapter.on_probe} if self._analysis else {}),
        }

    def set_modules(self, modules: dict[str, nodes.MypyFile]) -> None:
        super().set_modules(modules)
        # A worker of `mypy -n` goes on to freeze its objects, which hides the build from us.
        _ = self._analysis

    def get_additional_deps(self, file: nodes.MypyFile) -> list[tuple[int, str, int]]:
        if self._analysis:
            self._analysis.adapter.on_parsed(file)
        return []

    def get_additional_indirect_deps(self, file: nodes.MypyFile) -> set[str]:
        if self._analysis:
            self._analysis.adapter.on_checked(file)
        return set()

    def report_config_data(self, ctx: ReportConfigContext) -> str:
        if not ctx.is_check:
            self._on_cached(ctx.id, ctx.path)
        if self._analysis:
            return "stale" if ctx.is_check and self._analysis.is_stale(ctx.id, ctx.path) else ""
        if _internals.is_installed(ctx.path):
            return ""
        # The command's runs share a cache, in which two files may have one name and one text.
        return f"{ctx.path} {sorted(_silencing.ignored_in(ctx.path))}"

    def _on_cached(self, name: str, path: str) -> None:
        if not _internals.is_installed(path) and not path.endswith(".pyi"):
            from substrax.mypy.records import written

            written.add_to_interface(_internals.modules_of(self), name, path)
        if self._analysis:
            self._analysis.on_cached(name, path)

    def get_type_analyze_hook(
        self, fullname: str
    ) -> Callable[[AnalyzeTypeContext], types.Type] | None:
        return self._key_alias.hook(fullname) or self._signatures.annotation_hook(fullname)

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        return _on_class

    def get_class_decorator_hook_2(self, fullname: str) -> Callable[[ClassDefContext], bool] | None:
        return _replace.add_replace if fullname == _names.FLAX_DATACLASS else None

    def get_function_hook(self, fullname: str) -> _FunctionHook | None:
        probe = self._probes.get(fullname)
        return probe or self._records.call_hook(_internals.modules_of(self), fullname)

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], types.Type] | None:
        return self._records.call_hook(_internals.modules_of(self), fullname)

    def get_function_signature_hook(
        self, fullname: str
    ) -> Callable[[FunctionSigContext], types.FunctionLike] | None:
        if fullname == _names.PARTIAL:
            return self._records.check_partial
        return self._signatures.constructor_hook(_internals.modules_of(self), fullname)

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], types.FunctionLike] | None:
        return self._records.check_partial_call if fullname == _names.PARTIAL_CALL else None


def _on_class(ctx: ClassDefContext) -> None:
    if not ctx.api.is_stub_file:
        from substrax.mypy.checkpoints import facts
        from substrax.mypy.records import classes

        classes.note_class(ctx)
        facts.note_class(ctx)
