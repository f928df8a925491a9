"""The hooks of the checkpoint rules."""

from collections.abc import Callable, Iterator

from mypy import nodes, types
from mypy.plugin import FunctionContext

from substrax._spec.codes import Code
from substrax.mypy import _internals, _syntax
from substrax.mypy._internals import Checker
from substrax.mypy.checkpoints import changes, facts, keys, signature
from substrax.mypy.checkpoints.implementer import Finding, Implementer
from substrax.mypy.checkpoints.layout import shown
from substrax.mypy.checkpoints.saving import Saving
from substrax.mypy.checkpoints.values import Search


def _findings(api: Checker, cls: Implementer) -> Iterator[Finding]:
    malformed = list(signature.findings(api, cls)) if cls.opted_in else []
    yield from malformed
    if cls.has_state and not malformed:
        yield from keys.findings(cls)
        yield from changes.shared(cls)
        yield from changes.unsaved(cls) if cls.opted_in else ()


def _implementer(api: Checker, info: nodes.TypeInfo) -> Implementer:
    _internals.depend_on(api, info.mro[:-1], facts.TOPIC)
    return Implementer(_internals.loaded_modules(api), info, with_positions=True)


def _check_class(ctx: FunctionContext) -> types.Type:
    api, info = ctx.api, _internals.current_class(ctx.api)
    cls = _implementer(api, info)
    said = {
        (finding.code, finding.subject)
        for base in info.mro[1:]
        if cls.facts[base].get("checked")
        for finding in _findings(
            api, Implementer(_internals.loaded_modules(api), base, with_positions=False)
        )
    }
    for finding in _findings(api, cls):
        if (finding.code, finding.subject) not in said:
            at = finding.at or info.defn
            _internals.report(
                api,
                finding.code,
                _internals.position(at.line, at.column),
                finding.message,
                finding.fix,
            )
    return ctx.default_return_type


def _check_values(ctx: FunctionContext) -> types.Type:
    """Runs before each `return` of `get_state`, when the types of its variables are known."""
    api, function = ctx.api, _internals.current_function(ctx.api)
    if not isinstance(function, nodes.FuncDef) or not function.info:
        return ctx.default_return_type
    cls = _implementer(api, function.info)
    if not cls.has_state:
        return ctx.default_return_type
    statements = [statement for _, statement in _syntax.statements(function.body)]
    returning = statements[
        [getattr(each, "expr", None) for each in statements].index(ctx.context) + 1
    ]
    assert isinstance(returning, nodes.ReturnStmt)
    # The whole expression is checked at once, so that its conditions narrow its parts.
    ahead = _internals.quiet_types_in(api, returning.expr) if returning.expr else {}
    search = Search(_internals.loaded_modules(api))
    saving = Saving(function, set(cls.facts[function.info].get("typed_dicts", ())))
    for path, value in saving.leaves(returning):
        if found := search.unwritable(ahead.get(value) or _internals.inferred_type(api, value)):
            message = (
                f'"get_state" of "{function.info.name}" puts "{_internals.spelled(api, found[0])}" '
                f"in {shown(path)}, which no Orbax handler writes"
            )
            at = _internals.position(value.line, value.column)
            _internals.report(api, Code.CHECKPOINT_VALUE, at, message, found[1])
    _internals.depend_on(api, search.read, facts.TOPIC)
    return ctx.default_return_type


PROBES: dict[str, Callable[[FunctionContext], types.Type]] = {
    facts.CLASS_PROBE: _check_class,
    facts.RETURN_PROBE: _check_values,
}
