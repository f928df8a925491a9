"""What is noted about a class while its syntax is at hand, for the record rules to use later."""

from typing import Any, TypedDict, cast

from mypy import nodes
from mypy.plugin import ClassDefContext

from substrax.mypy import _internals, _names, _syntax
from substrax.mypy._internals import Analyzer, Modules
from substrax.mypy.records import written

TOPIC = "record"
PROBE = "substrax record probe"
_CONFIG = "__pydantic_config__"


class Facts(TypedDict, total=False):
    frozen: bool
    """As its decorator says. mypy gets this wrong for flax, and its daemon misses a change."""
    opaque: bool
    """A decorator that we do not know may have made it a frozen dataclass."""
    reports_itself: bool
    """It is judged where it is defined, and the user sees the findings there."""
    passes_itself: list[str]
    """The methods that give `cls` or `self` to a record function."""
    written: int
    """Changes with what only the source shows, so that the daemon notices such an edit."""


def facts_of(modules: Modules, info: nodes.TypeInfo) -> Facts:
    return cast("Facts", _internals.read_note(modules, info, TOPIC))


def note_class(ctx: ClassDefContext) -> None:
    cls, api = ctx.cls, ctx.api
    facts: dict[str, Any] = _made_by(api, cls)
    shown = _internals.shows_errors(api)
    if "substrax.records" in api.modules and (methods := _passing_itself(api, cls)):
        facts["passes_itself"] = methods
    if shown and (digest := written.digest(api.modules[api.cur_mod_id].path)):
        facts["written"] = digest
    if shown and _sets_config(api, cls):
        _internals.probe(api, PROBE, cls.defs.body, cls)
        # Under `follow_imports = silent` that depends on the command line, which is not cached.
        facts["reports_itself"] = api.options.follow_imports == "normal"
    _internals.write_note(api, cls.info, TOPIC, facts)


def _made_by(api: Analyzer, cls: nodes.ClassDef) -> dict[str, Any]:
    named = {_syntax.resolve(api, _syntax.callee_of(each)): each for each in cls.decorators}
    for name, decorator in named.items():
        if name in _names.DATACLASS_DECORATORS or name == _names.FLAX_DATACLASS:
            frozen = _frozen_argument(decorator, default=name == _names.FLAX_DATACLASS)
            return {"opaque": True} if frozen is None else {"frozen": frozen}
    unknown = named.keys() - _names.INERT_DECORATORS
    return {"opaque": True} if unknown else {}


def _frozen_argument(decorator: nodes.Expression, *, default: bool) -> bool | None:
    if not isinstance(decorator, nodes.CallExpr):
        return default
    if "frozen" in decorator.arg_names:
        value = decorator.args[decorator.arg_names.index("frozen")]
        return {"True": True, "False": False}.get(_syntax.dotted_name(value) or "")
    return (
        None
        if nodes.ARG_STAR2 in decorator.arg_kinds or "config" in decorator.arg_names
        else default
    )


def _sets_config(api: Analyzer, cls: nodes.ClassDef) -> bool:
    """Whether it has a config and fields. Without fields it is only a base for records."""
    assignments = [each for each in cls.defs.body if isinstance(each, nodes.AssignmentStmt)]
    names = {_syntax.dotted_name(each.lvalues[0]): each for each in assignments}
    decorators = {_syntax.resolve(api, _syntax.callee_of(each)) for each in cls.decorators}
    inherits = any(_CONFIG in base.names for base in cls.info.mro[1:])
    if _CONFIG not in names and _names.WITH_CONFIG not in decorators and not inherits:
        return False
    special = any(base.fullname in ("builtins.tuple", "typing._TypedDict") for base in cls.info.mro)
    has_fields = any(each.new_syntax and not _is_class_var(each) for each in assignments)
    return not special and bool(cls.decorators or has_fields)


def _is_class_var(statement: nodes.AssignmentStmt) -> bool:
    is_config = _syntax.dotted_name(statement.lvalues[0]) == _CONFIG
    return is_config or "ClassVar" in str(getattr(statement.unanalyzed_type, "name", ""))


def _passing_itself(api: Analyzer, cls: nodes.ClassDef) -> list[str]:
    """So that a mixin's `from_dict` makes a record of each class that it is called on."""
    imports = api.modules[api.cur_mod_id].imports
    if not any("substrax" in name for each in imports for name in _imported(each)):
        return []
    methods = filter(None, map(_syntax.function_of, cls.defs.body))
    return [
        method.name
        for method in methods
        if method.arg_names[:1] in (["cls"], ["self"])
        and any(
            isinstance(call, nodes.CallExpr)
            and call.args
            and _syntax.dotted_name(call.args[0]) == method.arg_names[0]
            and _syntax.resolve(api, call.callee) in _names.RECORD_FUNCTIONS
            for call in _internals.subexpressions(method.body)
        )
    ]


def _imported(statement: nodes.ImportBase) -> list[str]:
    if isinstance(statement, nodes.Import):
        return [name for name, _ in statement.ids]
    return [getattr(statement, "id", "")]
