"""What is noted about a class while its syntax is at hand, for the checkpoint rules."""

from functools import lru_cache
from typing import Any, TypedDict, cast

from mypy import nodes
from mypy.plugin import ClassDefContext

from substrax.mypy import _internals, _names, _syntax
from substrax.mypy._internals import Analyzer, Modules
from substrax.mypy.checkpoints.attributes import Method, method_facts
from substrax.mypy.checkpoints.layout import Layout
from substrax.mypy.checkpoints.restoring import Restoring
from substrax.mypy.checkpoints.saving import Saving

TOPIC = "checkpoint"
CLASS_PROBE = "substrax checkpoint probe"
RETURN_PROBE = "substrax state probe"
GET, SET = "get_state", "set_state"

_KEEPS_BEHAVIOUR = frozenset({"override", "final", "abstractmethod"})
_NOT_ON_INSTANCES = frozenset({"staticmethod", "classmethod"})


class Facts(TypedDict, total=False):
    methods: dict[str, Method]
    get_state: dict[str, Any]
    """A `Layout`, as is `set_state`. Absent where the method cannot be followed."""
    set_state: dict[str, Any]
    typed_dicts: list[str]
    plain: bool
    """Nothing in its definition or its module makes it a pytree."""
    checked: bool
    """Its findings are reported where it is defined."""


def facts_of(modules: Modules, info: nodes.TypeInfo) -> Facts:
    return cast("Facts", _internals.read_note(modules, info, TOPIC))


def _decorators(statement: nodes.Statement) -> set[str]:
    written = statement.original_decorators if isinstance(statement, nodes.Decorator) else []
    return {getattr(_syntax.callee_of(each), "name", "?") for each in written}


def _methods(cls: nodes.ClassDef) -> list[tuple[nodes.FuncDef, set[str]]]:
    """Each method with the names of its decorators. A property's parts share a name."""
    parts = [
        part
        for _, statement in _syntax.statements(cls.defs)
        for part in (
            statement.unanalyzed_items
            if isinstance(statement, nodes.OverloadedFuncDef)
            else [statement]
        )
    ]
    found = [(_syntax.function_of(part), _decorators(part)) for part in parts]
    return [(each, names) for each, names in found if each and not names & _NOT_ON_INSTANCES]


def followable(cls: nodes.ClassDef, name: str) -> nodes.FuncDef | None:
    """A class's own method, if its body says what it does."""
    named = [(each, decorators) for each, decorators in _methods(cls) if each.name == name]
    if len(named) != 1 or not named[0][1] <= _KEEPS_BEHAVIOUR:
        return None
    function, decorators = named[0]
    body = [
        each
        for each in function.body.body
        if not isinstance(getattr(each, "expr", None), nodes.StrExpr)
    ]
    match body:
        case [nodes.RaiseStmt()] | [nodes.ExpressionStmt(expr=nodes.EllipsisExpr())]:
            return None
        case [] | [nodes.PassStmt()] if "abstractmethod" in decorators or name == GET:
            return None
        case _:
            return function


def own_layout(cls: nodes.ClassDef, name: str, typed_dicts: list[str]) -> Layout | None:
    function = followable(cls, name)
    if function is None:
        return None
    return (Saving(function, set(typed_dicts)) if name == GET else Restoring(function)).layout()


def note_class(ctx: ClassDefContext) -> None:
    cls, api = ctx.cls, ctx.api
    # mypy leaves out the bodies of functions in modules whose errors it does not show.
    if not _internals.shows_errors(api):
        return
    facts: dict[str, Any] = {"methods": _merged_methods(cls)}
    if _is_plain(api, cls):
        facts["plain"] = True
    bases = [base for base in cls.info.mro[1:] if base.module_name not in ("builtins", "typing")]
    for base in bases:
        for name in (GET, SET):
            _internals.depend_on_member(api, base, name)
    if any(_defines_state_method(each) for each in (cls.info, *bases)):
        _prepare_checks(api, cls, facts)
    _internals.write_note(api, cls.info, TOPIC, facts)


def _merged_methods(cls: nodes.ClassDef) -> dict[str, Method]:
    merged: dict[str, Method] = {}
    for function, _ in _methods(cls):
        facts = method_facts(function)
        if earlier := merged.get(function.name):
            facts["actions"] |= earlier["actions"]
            facts["uses"] = sorted({*facts["uses"], *earlier["uses"]})
            facts["escapes"] |= earlier["escapes"]
        merged[function.name] = facts
    return merged


def _defines_state_method(info: nodes.TypeInfo) -> bool:
    # A class of the same import cycle may not have its names yet.
    names = {*info.names, *(getattr(each, "name", "") for each in info.defn.defs.body)}
    return GET in names or SET in names


def _prepare_checks(api: Analyzer, cls: nodes.ClassDef, facts: dict[str, Any]) -> None:
    get_state = followable(cls, GET)
    facts["checked"] = api.options.follow_imports == "normal"
    facts["typed_dicts"] = _typed_dicts(api, get_state) if get_state else []
    for name in (GET, SET):
        if (layout := own_layout(cls, name, facts["typed_dicts"])) is not None:
            facts[name] = layout.to_json()
    _internals.probe(api, CLASS_PROBE, cls.defs.body, cls)
    for block, statement in _syntax.statements(get_state.body) if get_state else ():
        if isinstance(statement, nodes.ReturnStmt):
            _internals.probe(api, RETURN_PROBE, block.body, statement, block.body.index(statement))


def _typed_dicts(api: Analyzer, function: nodes.FuncDef) -> list[str]:
    """The names that a function calls in order to make a `TypedDict`."""
    calls = (
        each
        for each in _internals.subexpressions(function.body)
        if isinstance(each, nodes.CallExpr)
    )
    names = {name for call in calls if (name := _syntax.dotted_name(call.callee))}
    symbols = {name: api.lookup_qualified(name, function, suppress_errors=True) for name in names}
    return sorted(
        name
        for name, symbol in symbols.items()
        if symbol and getattr(symbol.node, "typeddict_type", None)
    )


def _is_plain(api: Analyzer, cls: nodes.ClassDef) -> bool:
    harmless = _names.DATACLASS_DECORATORS | {"typing.final", "functools.total_ordering"}
    decorated = any(
        _syntax.resolve(api, _syntax.callee_of(each)) not in harmless for each in cls.decorators
    )
    hooks = {"tree_flatten", "tree_flatten_with_keys", "__init_subclass__"}
    flattens = any(getattr(each, "name", "") in hooks for each in cls.defs.body)
    registered = _registered(api.modules[api.cur_mod_id])
    return not (
        decorated or flattens or cls.metaclass or cls.name in registered or "*" in registered
    )


@lru_cache(maxsize=4)
def _registered(module: nodes.MypyFile) -> set[str]:
    """The classes given to a call such as `register_dataclass`. "*" if it may be any."""
    names: set[str] = set()
    for _, statement in _syntax.statements(nodes.Block(module.defs)):
        call = getattr(statement, "expr", None) or getattr(statement, "rvalue", None)
        if isinstance(call, nodes.CallExpr) and "register" in getattr(call.callee, "name", ""):
            names.update(_syntax.dotted_name(each) or "" for each in call.args)
            names.update(["*"] if statement not in module.defs else ())
    return names
