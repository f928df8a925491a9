"""Turns a module's source into a stub that keeps every name, parameter and docstring."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from substrax._stubs import syntax
from substrax._stubs.annotations import Filler, with_default
from substrax._stubs.syntax import ANY, FUNCTIONS, Function, last_name, name

_VALUE = "_value_"
PRELUDE = f"""
from typing import Any as {ANY}, Generator as _Generator_, Self as _Self_
from typing_extensions import ParamSpec as _ParamSpec_, TypeVar as _TypeVar_
{_VALUE}: {ANY}
"""

# These leave a function or a class callable as it was. Being untyped, they would make it `Any`.
_TRANSPARENT = frozenset(
    "export set_module api_boundary jit wraps named_call named_scope use_cpp_class use_cpp_method "  # noqa: SIM905
    "warn_deprecated_function register_with_handler register_static register_pytree_node_class "
    "register_pytree_with_keys_class annotate_function immutable custom_jvp "
    "trace_input_pipeline trace_input_pipeline_next treemap_copy_args vectorize".split()
)
# `self.kernel = nnx.Param(...)` says what the attribute is.
_VARIABLES = ("Param", "BatchStat", "Cache", "OptState", "MetricState")
_STANDARD = ("typing", "typing_extensions", "collections", "collections.abc", "contextlib")


def outline(module: ast.Module, *, is_stub: bool) -> None:
    statements = [statement for _, statement in syntax.in_scope(module.body)]
    shadowed = {
        bound
        for each in statements
        if getattr(each, "module", None) not in _STANDARD
        for bound in syntax.bound_names(each)
    }
    variadic = any(last_name(getattr(each, "value", None)) == "TypeVarTuple" for each in statements)
    module.body = _Outliner(Filler(shadowed), defaults=not variadic).block(
        module.body, in_class=False
    )
    if not is_stub:
        _export_imports(module, statements)


def _export_imports(module: ast.Module, statements: list[ast.stmt]) -> None:
    """A stub hides what it imports, unless it says `import a as a` or lists it in `__all__`."""
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    aliases = [
        alias
        for each in imports
        if getattr(each, "module", "") != "__future__"
        for alias in each.names
        if alias.name != "*"
    ]
    renamed = any(
        each.asname not in (None, each.name) and each.asname[0] != "_"
        for each in aliases
        if each.asname
    )
    for alias in aliases:
        alias.asname = alias.asname or (None if "." in alias.name else alias.name)
    names = dict.fromkeys(
        bound for _, each in syntax.in_scope(module.body) for bound in syntax.bound_names(each)
    )
    if renamed and "__all__" not in names:
        # The same names as `import *` takes at run time.
        public = [each for each in names if each[0] not in "_*"]
        module.body += ast.parse(f"__all__ = {public!r}").body


def _is_transparent(decorator: ast.expr) -> bool:
    if isinstance(decorator, ast.Call) and last_name(decorator) == "partial" and decorator.args:
        decorator = decorator.args[0]
    return last_name(decorator) in _TRANSPARENT


def _own_statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of a function, and not of the functions and classes inside it."""
    for statement in body:
        if not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            yield statement
            for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _own_statements(getattr(statement, part, []))


def _yields(function: Function) -> bool:
    values = (getattr(each, "value", None) for each in _own_statements(function.body))
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in values)


def _result_of(function: Function) -> ast.expr:
    """What can be said of the result of a function that does not declare it."""
    statements = list(_own_statements(function.body))
    returned = [each.value for each in statements if isinstance(each, ast.Return) and each.value]
    if returned and all(isinstance(each, ast.Name) and each.id == "self" for each in returned):
        return name("_Self_")
    # A placeholder says nothing of what subclasses, or the native code behind it, return.
    does_work = not all(
        isinstance(each, ast.Raise | ast.Pass | ast.Delete)
        or isinstance(getattr(each, "value", None), ast.Constant)
        for each in statements
    )
    if any(last_name(each) == "contextmanager" for each in function.decorator_list):
        return ast.parse(f"_Generator_[{ANY}]", mode="eval").body
    nothing = (
        does_work
        and not returned
        and not _yields(function)
        and not isinstance(function.body[-1], ast.Raise)
    )
    return ast.Constant(None) if nothing or function.name == "__init__" else name(ANY)


class _Outliner:
    def __init__(self, filler: Filler, *, defaults: bool) -> None:
        self._filled = filler.filled
        self._defaults = defaults

    def block(self, body: list[ast.stmt], *, in_class: bool) -> list[ast.stmt]:
        return [kept for each in body for kept in self._statement(each, in_class=in_class)]

    def _statement(self, statement: ast.stmt, *, in_class: bool) -> list[ast.stmt]:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(statement, is_method=in_class)
            case ast.ClassDef():
                self._class(statement)
            case ast.If() | ast.Try():
                self._branches(statement, in_class=in_class)
            case ast.With(body=body):
                return self.block(body, in_class=in_class)
            case ast.AnnAssign(target=ast.Name()) | ast.Assign() | ast.TypeAlias():
                return self._assignment(statement)
            case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant(value=str())):
                pass
            case ast.AugAssign(target=ast.Name(id="__all__")):
                pass
            case _:
                return []
        return [statement]

    def _branches(self, statement: ast.If | ast.Try, *, in_class: bool) -> None:
        for block in syntax.blocks(statement):
            block[:] = self.block(block, in_class=in_class) or [ast.Pass()] * bool(block)

    def _assignment(self, statement: ast.Assign | ast.AnnAssign | ast.TypeAlias) -> list[ast.stmt]:
        value = statement.value
        if isinstance(statement, ast.AnnAssign):
            statement.annotation = self._filled(statement.annotation)
        is_alias = (
            isinstance(statement, ast.TypeAlias)
            or last_name(getattr(statement, "annotation", None)) == "TypeAlias"
        )
        if value is not None and (
            is_alias
            or isinstance(value, ast.Subscript | ast.BinOp)
            or last_name(value) == "Callable"
        ):
            statement.value = self._filled(value)
        elif isinstance(value, ast.Call) and last_name(value) in ("TypeVar", "ParamSpec"):
            for keyword in value.keywords:
                keyword.value = (
                    self._filled(keyword.value) if keyword.arg == "bound" else keyword.value
                )
            if self._defaults:
                with_default(value)
        # `f = wrap(f)` would hide the declaration of `f` behind the wrapper's unknown result.
        rewraps = (
            isinstance(value, ast.Call)
            and _is_transparent(value)
            and [last_name(each) for each in value.args[:1]] == syntax.bound_names(statement)
        )
        return [statement] if syntax.bound_names(statement) and not rewraps else []

    def _function(self, function: Function, *, is_method: bool) -> None:
        arguments = function.args
        positional = [*arguments.posonlyargs, *arguments.args]
        static = any(last_name(each) == "staticmethod" for each in function.decorator_list)
        receiver = positional[0] if is_method and positional and not static else None
        defaults = [
            *zip(reversed(positional), reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ]
        for parameter, default in defaults:
            takes_none = isinstance(default, ast.Constant) and default.value is None
            written = parameter.annotation
            if (
                takes_none
                and isinstance(written, ast.Name | ast.Attribute)
                and last_name(written) != "Any"
            ):
                parameter.annotation = ast.BinOp(written, ast.BitOr(), ast.Constant(None))
        for parameter in syntax.parameters(arguments):
            if parameter is not receiver or parameter.annotation:
                parameter.annotation = self._filled(parameter.annotation)
        function.returns = (
            self._filled(function.returns) if function.returns else _result_of(function)
        )
        # Only its `yield` tells an asynchronous generator from a coroutine.
        marker = (
            ast.parse("yield").body
            if isinstance(function, ast.AsyncFunctionDef) and _yields(function)
            else []
        )
        function.decorator_list = [
            each for each in function.decorator_list if not _is_transparent(each)
        ]
        function.body = [*syntax.docstring(function.body), *marker, syntax.ellipsis()]

    def _class(self, cls: ast.ClassDef) -> None:
        cls.decorator_list = [each for each in cls.decorator_list if not _is_transparent(each)]
        cls.bases = [
            self._filled(each) if last_name(each) != "type" else each for each in cls.bases
        ]
        attributes = list(self._attributes(cls))
        cls.body = [*self.block(cls.body, in_class=True), *attributes] or [syntax.ellipsis()]

    def _attributes(self, cls: ast.ClassDef) -> Iterator[ast.stmt]:
        """Declarations for what the methods assign to `self`, since their bodies go."""
        declared = {
            bound for _, each in syntax.in_scope(cls.body) for bound in syntax.bound_names(each)
        }
        found: dict[str, list[ast.expr | None]] = defaultdict(list)
        for method in (
            each for _, each in syntax.in_scope(cls.body) if isinstance(each, FUNCTIONS)
        ):
            for attribute, annotation in _assigned_to_self(method):
                found[attribute].append(annotation)
        # In a dataclass an annotation would add a field.
        may_annotate = (
            not any("dataclass" in last_name(each) for each in cls.decorator_list)
            and "__init__" in declared
        )
        for attribute, annotations in found.items():
            if attribute not in declared:
                spellings = {each and ast.unparse(each) for each in annotations}
                if may_annotate and annotations[0] and len(spellings) == 1:
                    yield ast.AnnAssign(ast.Name(attribute), self._filled(annotations[0]), None, 1)
                else:
                    yield from ast.parse(f"{attribute} = {_VALUE}").body


def _assigned_to_self(method: Function) -> Iterator[tuple[str, ast.expr | None]]:
    """Each attribute that a method assigns, with its type where that is written nearby."""
    statements = list(_own_statements(method.body))
    rebound = {bound for each in statements for bound in syntax.bound_names(each)}
    given = {
        each.arg: each.annotation
        for each in (*method.args.args, *method.args.kwonlyargs)
        if each.arg not in rebound
    }
    for statement in statements:
        targets = (
            statement.targets
            if isinstance(statement, ast.Assign)
            else [getattr(statement, "target", None)]
        )
        value = getattr(statement, "value", None)
        for target in targets:
            for part in getattr(target, "elts", [target]):
                if (
                    isinstance(part, ast.Attribute)
                    and isinstance(part.value, ast.Name)
                    and part.value.id == "self"
                ):
                    written = getattr(statement, "annotation", None)
                    passed = given.get(value.id) if isinstance(value, ast.Name) else None
                    made = (
                        value.func
                        if isinstance(value, ast.Call) and last_name(value) in _VARIABLES
                        else None
                    )
                    yield part.attr, (written or passed or made) if part is target else None
