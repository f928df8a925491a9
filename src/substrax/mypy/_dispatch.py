"""Hands each of mypy's hooks to the part that wants it.

The first plugin to return a hook wins it, so each part claims as few names as it can. The parts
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

from substrax.mypy import _internals, _names, _replace
from substrax.mypy._array_signatures import ArraySignatures
from substrax.mypy._build import Build
from substrax.mypy._freshness import Freshness

if TYPE_CHECKING:
    from substrax.mypy._hooks import Hooks

type _FunctionHook = Callable[[FunctionContext], types.Type]


class SubstraxPlugin(Plugin):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._signatures = ArraySignatures()

    @cached_property
    def _analysis(self) -> Freshness:
        """It needs mypy's build, which is made after the plugin."""
        return Freshness(Build(self))

    @cached_property
    def _hooks(self) -> "Hooks":
        from substrax.mypy._hooks import Hooks

        return Hooks(self._analysis.adapter)

    def set_modules(self, modules: dict[str, nodes.MypyFile]) -> None:
        super().set_modules(modules)
        # A worker of `mypy -n` goes on to freeze its objects, which hides the build from us.
        _ = self._analysis

    def get_additional_deps(self, file: nodes.MypyFile) -> list[tuple[int, str, int]]:
        self._analysis.adapter.on_parsed(file)
        return []

    def get_additional_indirect_deps(self, file: nodes.MypyFile) -> set[str]:
        self._analysis.on_checked(file)
        return set()

    def report_config_data(self, ctx: ReportConfigContext) -> str:
        if not ctx.is_check:
            self._analysis.on_cached(ctx.id, ctx.path)
        return "stale" if ctx.is_check and self._analysis.is_stale(ctx.id, ctx.path) else ""

    def get_type_analyze_hook(
        self, fullname: str
    ) -> Callable[[AnalyzeTypeContext], types.Type] | None:
        return self._signatures.annotation_hook(fullname)

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        from substrax.mypy._hooks import add_probes

        return add_probes

    def get_class_decorator_hook_2(self, fullname: str) -> Callable[[ClassDefContext], bool] | None:
        return _replace.add_replace if fullname == _names.FLAX_DATACLASS else None

    def get_function_hook(self, fullname: str) -> _FunctionHook | None:
        if fullname == _names.ANALYSIS_PROBE:
            return self._analysis.adapter.on_probe
        return self._hooks.call_hook(_internals.modules_of(self), fullname)

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], types.Type] | None:
        return self._hooks.call_hook(_internals.modules_of(self), fullname)

    def get_function_signature_hook(
        self, fullname: str
    ) -> Callable[[FunctionSigContext], types.FunctionLike] | None:
        if fullname == _names.PARTIAL:
            return self._hooks.on_partial
        return self._signatures.constructor_hook(_internals.modules_of(self), fullname)

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], types.FunctionLike] | None:
        return self._hooks.on_partial_call if fullname == _names.PARTIAL_CALL else None
