"""Every use of mypy beyond its plugin interface and its trees of nodes and types.

When a release of mypy breaks the plugin, the mend belongs here or in `_build`.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, cast

from mypy import nodes, types
from mypy.checker import TypeChecker
from mypy.erasetype import erase_typevars
from mypy.errorcodes import ErrorCode
from mypy.maptype import map_instance_to_supertype
from mypy.messages import format_type_bare
from mypy.plugin import (
    AnalyzeTypeContext,
    CheckerPluginInterface,
    ClassDefContext,
    Plugin,
    SemanticAnalyzerPluginInterface,
)
from mypy.plugins import dataclasses
from mypy.plugins.common import add_method_to_class
from mypy.semanal import SemanticAnalyzer
from mypy.server.subexpr import get_subexpressions
from mypy.server.trigger import WILDCARD_TAG
from mypy.subtypes import is_subtype
from mypy.typeanal import TypeAnalyser
from mypy.typeops import map_type_from_supertype

from substrax._spec.codes import MEANINGS, Code
from substrax.mypy import _silencing

type Checker = CheckerPluginInterface
type Analyzer = SemanticAnalyzerPluginInterface
type Modules = Mapping[str, nodes.MypyFile]

ERROR_CODES = {code.value: ErrorCode(code.value, MEANINGS[code], "substrax") for code in Code}


def _checker(api: Checker) -> TypeChecker:
    return cast("TypeChecker", api)


def _analyzer(api: Analyzer) -> SemanticAnalyzer:
    return cast("SemanticAnalyzer", api)


# Where mypy stands.


def modules_of(plugin: Plugin) -> Modules:
    modules: Modules = getattr(plugin, "_modules")  # noqa: B009  # private
    return modules


def builtin(modules: Modules, name: str) -> types.Instance | None:
    """None until mypy has read `builtins`."""
    module = modules.get("builtins")
    symbol = module.names.get(name) if module else None
    info = symbol.node if symbol else None
    return types.Instance(info, []) if isinstance(info, nodes.TypeInfo) else None


def loaded_modules(api: Checker) -> Modules:
    return _checker(api).modules


def current_module(api: Checker) -> nodes.MypyFile:
    return _checker(api).tree


def current_class(api: Checker) -> nodes.TypeInfo:
    return _checker(api).tscope.classes[-1]


def current_function(api: Checker) -> nodes.FuncItem | None:
    return _checker(api).scope.current_function()


def analyzer_of(ctx: AnalyzeTypeContext) -> Analyzer:
    return cast("Analyzer", cast("TypeAnalyser", ctx.api).api)


def shows_errors(api: Analyzer) -> bool:
    """Whether findings in the module being analysed reach the user."""
    errors = _analyzer(api).errors
    return not api.options.ignore_errors and errors.file not in errors.ignored_files


# Trees and types.


def subexpressions(node: nodes.Node) -> list[nodes.Expression]:
    return get_subexpressions(node)


def as_supertype(instance: types.Instance, base: nodes.TypeInfo) -> types.Instance:
    return map_instance_to_supertype(instance, base)


def quiet_types_in(
    api: Checker, expression: nodes.Expression
) -> dict[nodes.Expression, types.Type]:
    """The types of an expression and its parts, leaving no error and no inferred type behind."""
    checker = _checker(api)
    with checker.msg.filter_errors(filter_deprecated=True), checker.local_type_map as found:
        return {expression: checker.get_expression_type(expression)} | found


def inferred_type(api: Checker, expression: nodes.Expression) -> types.Type | None:
    """The type of an expression that mypy has checked already."""
    return _checker(api).lookup_type_or_none(expression)


def seen_from(typ: types.Type, definer: nodes.TypeInfo, subclass: nodes.TypeInfo) -> types.Type:
    """A type in a generic base, with the type arguments that a subclass gives it."""
    return map_type_from_supertype(typ, subclass, definer) if definer.is_generic() else typ


def fits(given: types.Type, expected: types.Type) -> bool:
    return is_subtype(erase_typevars(given), erase_typevars(expected))


def spelled(api: Checker, typ: types.Type) -> str:
    return format_type_bare(typ, api.options)


def function_under_partial(partial: types.ProperType) -> types.CallableType | None:
    """What is left to call of a `functools.partial` object."""
    extra = partial.extra_attrs if isinstance(partial, types.Instance) else None
    function = types.get_proper_type(extra.attrs.get("__mypy_partial")) if extra else None
    return function if isinstance(function, types.CallableType) else None


def dataclass_attributes(info: nodes.TypeInfo) -> list[dict[str, Any]] | None:
    """What mypy's own plugin found in a dataclass, inherited fields included."""
    attributes: list[dict[str, Any]] | None = info.metadata.get("dataclass", {}).get("attributes")
    return attributes


def make_dataclass(ctx: ClassDefContext) -> bool:
    """What mypy does under a `dataclass_transform` decorator that no plugin has claimed."""
    return dataclasses.dataclass_class_maker_callback(ctx)


def replace_arguments(ctx: ClassDefContext) -> list[nodes.Argument]:
    """A dataclass's fields, as the optional keywords that `dataclasses.replace` takes."""
    info = ctx.cls.info
    stored = (each for each in dataclass_attributes(info) or () if each["is_in_init"])
    made = info.get_method("__mypy-replace")
    given = made.func.arguments if isinstance(made, nodes.Decorator) else []
    names = {each["name"] for each in stored}
    return [each for each in given if each.variable.name in names]


def add_unchecked_method(
    ctx: ClassDefContext, name: str, arguments: list[nodes.Argument], result: types.Type
) -> None:
    """It stays out of the class's body, where mypy would check it against that of a base."""
    ctx.cls.info.names.pop(name, None)  # A hook may run twice on one class.
    ctx.cls.defs.body.remove(add_method_to_class(ctx.api, ctx.cls, name, arguments, result))


# Probes: mypy has no hook for a class or a function at the time when types are known.


def probe(
    api: Analyzer,
    name: str,
    body: list[nodes.Statement],
    at: nodes.Context,
    index: int | None = None,
) -> None:
    """Put a call in `body`, on reaching which mypy asks `get_function_hook` for `name`."""
    if not any(probe_name(statement) == name for statement in body):
        made = new_probe(name, api.named_type("builtins.function"), at)
        body.insert(len(body) if index is None else index, made)


def new_probe(name: str, function: types.Instance, at: nodes.Context) -> nodes.Statement:
    anything = types.AnyType(types.TypeOfAny.special_form)
    callee = types.CallableType([], [], [], anything, function, name=name)
    call = nodes.CallExpr(nodes.TempNode(callee), [], [], [])
    statement = nodes.ExpressionStmt(call)
    for node in (call.callee, call, statement):
        node.set_line(at.line, at.column)
    return statement


def probe_name(statement: nodes.Statement) -> str | None:
    match statement:
        case nodes.ExpressionStmt(expr=nodes.CallExpr(callee=nodes.TempNode(type=callee))):
            return getattr(callee, "name", None)
        case _:
            return None


def hide(modules: Modules, module: nodes.MypyFile, name: str, text: str) -> None:
    """As a hidden variable of a module, a change to which the daemon notices."""
    if (string := builtin(modules, "str")) is None:
        return
    variable = nodes.Var(name, types.LiteralType(text, string))
    variable._fullname = f"{module.fullname}.{name}"  # pyright: ignore[reportPrivateUsage]
    module.names[name] = nodes.SymbolTableNode(
        nodes.GDEF, variable, module_public=False, module_hidden=True
    )


# Dependencies: mypy knows what a module names, but not what our rules went on to read.


def depend_on(api: Checker, classes: Iterable[nodes.TypeInfo], names: Iterable[str] = ()) -> None:
    """Check the current code again when one of these changes. The names are for the daemon."""
    checker = _checker(api)
    triggers = checker.tree.alias_deps[checker.tscope.current_target()]
    triggers.update(names)
    # A class inside a function is made anew by each check of it, which would then never end.
    for each in (each for each in classes if "@" not in each.fullname):
        checker.module_refs.add(each.module_name)
        triggers.update(f"{each.fullname}{part}" for part in ("", ".__init__", WILDCARD_TAG))


def depend_on_names(module: nodes.MypyFile, fullnames: Iterable[str]) -> None:
    """Have the daemon check a module's top level again when one of these changes."""
    module.alias_deps[module.fullname].update(fullnames)


def depend_on_member(api: Analyzer, info: nodes.TypeInfo, name: str) -> None:
    """Have the daemon analyse the current code again if a class gains or loses a member."""
    api.add_plugin_dependency(f"<{info.fullname}.{name}>")


# Reporting.


def position(line: int, column: int) -> nodes.Context:
    return nodes.Context(line, column)


def report(api: Checker, code: str, at: nodes.Context, message: str, fix: str) -> None:
    errors: Any = api.msg.errors
    if _silencing.is_silenced(errors.file, code, [at.line]):
        return
    # mypy tries overloads and contexts under watchers, and takes any error as a failed try.
    # Ours say nothing about its types, so they go past the watchers.
    watchers, errors._watchers = errors._watchers, []
    try:
        api.msg.note(fix, at, parent_error=api.msg.fail(message, at, code=ERROR_CODES[code]))
    finally:
        errors._watchers = watchers


def keep_first(
    api: Checker, subject_of: Callable[[tuple[int, str]], Hashable], subject: Hashable
) -> None:
    """Of the module's errors about one subject, keep the one nearest the top of the file.

    Taking later ones back, where we could have held them back, makes the result independent
    of the order in which mypy happens to check functions.
    """
    errors = _checker(api).errors
    recorded = errors.error_info_map.get(errors.file, [])
    same = [each for each in recorded if subject_of((each.line, each.message)) == subject]
    later = sorted(same, key=lambda each: (each.line, each.column, each.message))[1:]
    if later:
        recorded[:] = [e for e in recorded if e not in later and e.parent_error not in later]
