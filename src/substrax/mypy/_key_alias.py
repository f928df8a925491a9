"""`jax-key-alias`: a lazily evaluated alias over key classes that jax declares as `Any`."""

from collections.abc import Callable

from mypy import nodes, types
from mypy.plugin import AnalyzeTypeContext

from substrax._spec.codes import Code
from substrax.mypy import _internals, _names, _syntax


class KeyAliasRule:
    def __init__(self) -> None:
        self._delegating = False

    def hook(self, fullname: str) -> Callable[[AnalyzeTypeContext], types.Type] | None:
        return self._check if fullname in _names.JAX_KEY_CLASSES and not self._delegating else None

    def _check(self, ctx: AnalyzeTypeContext) -> types.Type:
        api = _internals.analyzer_of(ctx)
        statement = _internals.current_statement(api)
        name = _lazy_alias_name(api, statement)
        if statement is not None and name is not None:
            _internals.report(
                api,
                Code.JAX_KEY_ALIAS,
                _internals.position(statement.line, statement.column),
                f'Type alias "{name}" names a key class that jax declares as Any, '
                "so mypy checks nothing against it and pyright rejects it",
                "Import PathEntry, or the key class itself, from substrax.nnx_typing",
            )
        # The type stays whatever mypy makes of it without us.
        self._delegating = True
        try:
            return ctx.api.analyze_type(_internals.not_optional(ctx.type))
        finally:
            self._delegating = False


def _lazy_alias_name(api: _internals.Analyzer, statement: nodes.Statement | None) -> str | None:
    match statement:
        case nodes.TypeAliasStmt(name=name):
            return name.name
        case nodes.AssignmentStmt(
            lvalues=[nodes.NameExpr(name=assigned)], rvalue=nodes.CallExpr(callee=callee)
        ) if _syntax.resolve(api, callee) in _names.TYPE_ALIAS_TYPES:
            return assigned
        case _:
            return None
