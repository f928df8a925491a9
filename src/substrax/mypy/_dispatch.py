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

from substrax.mypy import _internals, _names
from substrax.mypy._array_signatures import ArraySignatures
from substrax.mypy._key_alias import KeyAliasRule
from substrax.mypy.records import written
from substrax.mypy.shapes import rule as shapes

if TYPE_CHECKING:
    from substrax.mypy.records.rule import RecordRule

type _FunctionHook = Callable[[FunctionContext], types.Type]


class SubstraxPlugin(Plugin):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._shapes: shapes.ShapeRule | None = None
        self._key_alias = KeyAliasRule()
        self._signatures = ArraySignatures()

    @cached_property
    def _records(self) -> "RecordRule":
        from substrax.mypy.records.rule import RecordRule

        return RecordRule()

    @cached_property
    def _probes(self) -> dict[str, _FunctionHook]:
        from substrax.mypy.checkpoints import rule as checkpoints

        return {
            **checkpoints.PROBES,
            **({shapes.PROBE: self._shapes.on_probe} if self._shapes else {}),
        }

    def set_modules(self, modules: dict[str, nodes.MypyFile]) -> None:
        super().set_modules(modules)
        self._shapes = shapes.ShapeRule(modules)

    def get_additional_deps(self, file: nodes.MypyFile) -> list[tuple[int, str, int]]:
        if self._shapes:
            self._shapes.on_parsed(file)
        return []

    def get_additional_indirect_deps(self, file: nodes.MypyFile) -> set[str]:
        return self._shapes.on_checked(file) if self._shapes else set()

    def report_config_data(self, ctx: ReportConfigContext) -> int:
        if self._shapes and not ctx.is_check:
            self._shapes.on_stored(ctx.id)
        installed = ctx.path.endswith(".pyi") or _internals.is_installed(ctx.path)
        return 0 if installed else written.digest(ctx.path)

    def get_type_analyze_hook(
        self, fullname: str
    ) -> Callable[[AnalyzeTypeContext], types.Type] | None:
        return self._key_alias.hook(fullname) or self._signatures.annotation_hook(fullname)

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        return _on_class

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
