"""Keeps mypy's own checks from refusing what array annotations allow."""

from collections.abc import Callable
from typing import Any

from mypy import nodes, types
from mypy.plugin import AnalyzeTypeContext, FunctionSigContext

from substrax.mypy import _internals, _names


class ArraySignatures:
    def __init__(self) -> None:
        self._delegating = False

    def annotation_hook(self, fullname: str) -> Callable[[AnalyzeTypeContext], types.Type] | None:
        return self._analyze if fullname in _names.ARRAY_ALIASES and not self._delegating else None

    def _analyze(self, ctx: AnalyzeTypeContext) -> types.Type:
        """The arguments are values, such as `jnp.float32` or a constant, and need be no types."""
        written = ctx.type
        for argument in written.args:
            _look_up_names(_internals.analyzer_of(ctx), argument)
        self._delegating = True
        try:
            bare = types.UnboundType(written.name, line=written.line, column=written.column)
            return ctx.api.analyze_type(bare)
        finally:
            self._delegating = False

    def constructor_hook(
        self, modules: _internals.Modules, fullname: str
    ) -> Callable[[FunctionSigContext], types.FunctionLike] | None:
        module, _, name = fullname.rpartition(".")
        symbol = modules[module].names.get(name) if module in modules else None
        info = symbol.node if symbol else None
        if not isinstance(info, nodes.TypeInfo) or not info.has_base(_names.PYDANTIC_MODEL):
            return None
        fields = (each.type for base in info.mro[:-2] for each in base.names.values())
        return _accept_paths if any(map(_is_array, fields)) else None


def _look_up_names(api: _internals.Analyzer, written: types.Type) -> None:
    """So that mypy still reports one that is not defined."""
    proper = types.get_proper_type(written)
    if isinstance(proper, types.UnboundType) and proper.original_str_expr is None:
        api.lookup_qualified(proper.name, proper)
        for argument in proper.args:
            _look_up_names(api, argument)
    elif isinstance(proper, types.UnionType) and proper.original_str_expr is None:
        for member in proper.items:
            _look_up_names(api, member)


def _is_array(typ: types.Type | None, depth: int = 0) -> bool:
    if isinstance(typ, types.TypeAliasType) and typ.alias is not None and depth < 8:
        return typ.alias.fullname in _names.ARRAY_ALIASES or _is_array(typ.alias.target, depth + 1)
    proper = types.get_proper_type(typ) if depth < 8 else None
    return isinstance(proper, types.UnionType) and any(
        _is_array(e, depth + 1) for e in proper.items
    )


def _accept_paths(ctx: FunctionSigContext) -> types.FunctionLike:
    """A model makes an array of a path or a list."""
    anything = types.AnyType(types.TypeOfAny.special_form)
    signature: Any = ctx.default_signature
    given = ctx.default_signature.arg_types
    widened: types.FunctionLike = signature.copy_modified(
        [anything if _is_array(e) else e for e in given]
    )
    return widened
