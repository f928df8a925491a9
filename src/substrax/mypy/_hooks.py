"""The places at which mypy knows a type that the record and checkpoint rules want."""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from mypy import nodes, types
from mypy.plugin import (
    ClassDefContext,
    FunctionContext,
    FunctionSigContext,
    MethodContext,
    MethodSigContext,
)

from substrax.mypy import _internals, _names, _syntax, _wrappers
from substrax.mypy._internals import Checker, Modules
from substrax.mypy._wrappers import Given

if TYPE_CHECKING:
    from substrax.mypy._adapter import Adapter

type CallContext = FunctionContext | MethodContext

_CLASS_PROBE, _RETURN_PROBE = "substrax checkpoint probe", "substrax state probe"
_STATE_METHODS = ("get_state", "set_state")


def add_probes(ctx: ClassDefContext) -> None:
    """At the end of a class that may have a state, and before each `return` of its `get_state`."""
    cls, api = ctx.cls, ctx.api
    if api.is_stub_file or not _internals.shows_errors(api):
        return
    bases = [base for base in cls.info.mro[1:] if base.module_name not in ("builtins", "typing")]
    for base in bases:
        for name in _STATE_METHODS:
            _internals.depend_on_member(api, base, name)
    # A class of the same import cycle may not have its names yet.
    written = (getattr(e, "name", "") for info in (cls.info, *bases) for e in info.defn.defs.body)
    if {*written, *(name for base in bases for name in base.names)}.isdisjoint(_STATE_METHODS):
        return
    _internals.probe(api, _CLASS_PROBE, cls.defs.body, cls)
    for function in filter(None, map(_syntax.function_of, cls.defs.body)):
        is_saver = function.name == "get_state"
        for block, statement in _syntax.statements(function.body) if is_saver else ():
            if isinstance(statement, nodes.ReturnStmt):
                index = block.body.index(statement)
                _internals.probe(api, _RETURN_PROBE, block.body, statement, index)


class Hooks:
    def __init__(self, adapter: "Adapter") -> None:
        self._adapter = adapter
        self._wrappers: dict[str, tuple[list[types.CallableType], bool]] = {}

    def call_hook(
        self, modules: Modules, fullname: str
    ) -> Callable[[CallContext], types.Type] | None:
        if fullname in (_CLASS_PROBE, _RETURN_PROBE):
            return self._on_class if fullname == _CLASS_PROBE else self._on_return
        if "substrax.records" not in modules or fullname.startswith(("builtins.", "typing.")):
            return None
        # A nested function has no qualified name. Its call leads to it.
        if fullname.isidentifier():
            return partial(self._on_call, None)
        node = _syntax.lookup(modules, fullname)
        ours = fullname in _names.RECORD_FUNCTIONS
        if ours or self._is_wrapper(fullname, node) or self._may_pass_itself(modules, node):
            return partial(self._on_call, node)
        return None

    def _is_wrapper(self, fullname: str, node: nodes.SymbolNode | None) -> bool:
        """Asked at every call. The daemon gives a function a new signature when it changes."""
        signatures = _wrappers.signatures(node)
        seen, verdict = self._wrappers.get(fullname, ([], False))
        if len(seen) != len(signatures) or not all(map(operator.is_, seen, signatures)):
            verdict = _wrappers.is_wrapper(node)
            self._wrappers[fullname] = (list(signatures), verdict)
        return verdict

    def _may_pass_itself(self, modules: Modules, node: nodes.SymbolNode | None) -> bool:
        method = _syntax.function_of(node)
        home = modules.get(method.info.module_name) if method and method.info else None
        return home is not None and self._adapter.mentions_records(home)

    def _on_call(self, node: nodes.SymbolNode | None, ctx: CallContext) -> types.Type:
        node = node or getattr(getattr(ctx.context, "callee", None), "node", None)
        actuals = [
            [(typ, arg) for typ, arg, kind in zip(*each, strict=True) if not kind.is_star()]
            for each in zip(ctx.arg_types, ctx.args, ctx.arg_kinds, strict=True)
        ]
        direct = node is not None and node.fullname in _names.RECORD_FUNCTIONS
        names = list(ctx.callee_arg_names)
        given = [
            each
            for signature in _wrappers.signatures(node)
            if signature.arg_names[len(signature.arg_names) - len(names) :] == names
            for each in _wrappers.to_parameters(ctx.api, signature, actuals, direct=direct)
        ]
        method = _syntax.function_of(node)
        if isinstance(ctx, MethodContext) and method and method.info:
            with self._adapter.handing(ctx.api) as handing:
                if handing and handing.passes_itself(ctx.api, method):
                    given.append(Given(ctx.type, None, direct=False))
        self._hand(ctx.api, given, ctx.context)
        return ctx.default_return_type

    def on_partial(self, ctx: FunctionSigContext) -> types.FunctionLike:
        """A signature hook, so that mypy's own hook for the result of `partial` still runs."""
        api, call = ctx.api, ctx.context
        if isinstance(call, nodes.CallExpr) and call.args:
            node = getattr(call.args[0], "node", None)
            direct = node is not None and node.fullname in _names.RECORD_FUNCTIONS
            for each in _wrappers.signatures(node) if direct or _wrappers.is_wrapper(node) else ():
                given = _wrappers.through_partial(api, each, call, skip=1, direct=direct)
                self._hand(api, given, call)
        return ctx.default_signature

    def on_partial_call(self, ctx: MethodSigContext) -> types.FunctionLike:
        api, function, call = ctx.api, _internals.function_under_partial(ctx.type), ctx.context
        has_records = "substrax.records" in _internals.loaded_modules(api)
        if has_records and function is not None and isinstance(call, nodes.CallExpr):
            direct = any(name.endswith(f".{function.name}") for name in _names.RECORD_FUNCTIONS)
            given = _wrappers.through_partial(api, function, call, skip=0, direct=direct)
            self._hand(api, given, call)
        return ctx.default_signature

    def _hand(self, api: Checker, given: Iterable[Given], call: nodes.Context) -> None:
        if given := list(given):
            with self._adapter.handing(api) as handing:
                if handing:
                    handing.records(api, given, call)

    def _on_class(self, ctx: CallContext) -> types.Type:
        with self._adapter.handing(ctx.api) as handing:
            if handing:
                handing.checkpoint(ctx.api, None)
        return ctx.default_return_type

    def _on_return(self, ctx: CallContext) -> types.Type:
        api, function = ctx.api, _internals.current_function(ctx.api)
        if not isinstance(function, nodes.FuncDef) or not function.info:
            return ctx.default_return_type
        statements = [getattr(each, "expr", None) for _, each in _syntax.statements(function.body)]
        returned = statements[statements.index(ctx.context) + 1]
        checked = _internals.subexpressions(function.body)
        values = {each: typ for each in checked if (typ := _internals.inferred_type(api, each))}
        # The whole expression is checked at once, so that its conditions narrow its parts.
        values |= _internals.quiet_types_in(api, returned) if returned else {}
        with self._adapter.handing(api) as handing:
            if handing:
                handing.checkpoint(api, values)
        return ctx.default_return_type
