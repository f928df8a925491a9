"""Finds the values and classes that a module hands over as records."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from substrax._analysis.classes.annotations import Annotations, is_class_level
from substrax._analysis.classes.definitions import CONFIG, Written, receiver_of
from substrax._analysis.classes.inference import Callee, Inference, signature_scope
from substrax._analysis.classes.names import FUNCTIONS, Definition, Scope
from substrax._analysis.classes.types import UNKNOWN, Kind, Type
from substrax._analysis.project import queries
from substrax._analysis.project.effects import path_of

# Each with its leading parameters, which take a record or its class.
RECORD_FUNCTIONS = {
    **{f"substrax.{e}": ("record_type",) for e in ("read_record", "load_record", "record_schema")},
    **{f"substrax.{e}": ("record",) for e in ("dump_record", "save_record")},
    "substrax.assert_round_trips": ("record", "record_type"),
}


class Use(NamedTuple):
    type: Type
    at: ast.expr | ast.stmt
    """The call, or the class that sets a config."""
    is_direct: bool = False
    """It goes to one of our functions. A wrapper's bound already refuses what is no dataclass."""
    is_exact: bool = False
    """It is of that very class, and of no subclass."""


def sets_config(cls: Written) -> bool:
    """Whether it has a config and fields. Without fields it is only a base for records."""
    if not cls.definer(CONFIG) and "pydantic.with_config" not in cls.decorators:
        return False
    declared = (e for name, e in cls.declarations.items() if name != CONFIG)
    has_fields = any(not is_class_level(each, cls.scope) for each in declared)
    is_special = cls.has_base("builtins.tuple", "typing.TypedDict")
    return not is_special and bool(cls.decorators or has_fields)


def of_configs(classes: Iterable[Written]) -> Iterator[Use]:
    for cls in filter(sets_config, classes):
        open_arguments = tuple(UNKNOWN for _ in Annotations().parameters(cls))
        yield Use(Type(Kind.INSTANCE, cls, open_arguments), cls.node, is_direct=True, is_exact=True)


def passes_itself(function: ast.AST | None, outer: Scope) -> bool:
    """Whether a method gives its own `cls` or `self` to a record function, as a mixin's does."""
    if not isinstance(function, FUNCTIONS) or "substrax" not in outer.source.text:
        return False
    return any(
        path_of(call.args[0]) == [receiver_of(function)] and scope.named(call) in RECORD_FUNCTIONS
        for scope, call in outer.inner(function).calls()
        if call.args
    )


class Calls:
    def __init__(self, module: Scope) -> None:
        self._module, self._values = module, Inference()
        self._callees = Inference(self._may_wrap)
        self._wrappers: dict[ast.AST, tuple[dict[ast.arg, Type], bool]] = {}

    def _may_wrap(self, name: str) -> bool:
        return self._module.program.find(queries.mention(queries.RECORDS, name)) is not None

    def uses(self) -> Iterator[Use]:
        for scope, call in self._module.calls():
            if scope.named(call) == "functools.partial" and call.args:
                rest = ast.copy_location(ast.Call(call.args[0], call.args[1:], call.keywords), call)
                yield from self._of_call(rest, scope)
            else:
                yield from self._of_call(call, scope)

    def _of_call(self, call: ast.Call, scope: Scope) -> Iterator[Use]:
        function, home, skip = _under_partial(call.func, scope)
        if names := RECORD_FUNCTIONS.get(home.named(function) if path_of(function) else ""):
            given = [*call.args[: max(len(names) - skip, 0)]]
            for each in (*given, *(e.value for e in call.keywords if e.arg in names)):
                yield self._direct(each, call, scope)
        elif callee := self._callees.callee(function, home):
            formals, is_mixin = self._wrapper(callee)
            if is_mixin and callee.receiver:
                yield Use(callee.receiver, call)
            for parameter, argument in callee.parameters(call, skip):
                if parameter in formals:
                    actual = self._values.infer(argument, scope)
                    for member in self._values.members(formals[parameter]):
                        pairs = self._values.matched(member, actual)
                        yield from (Use(e, call) for part, e in pairs if self._is_bound(part))

    def _direct(self, argument: ast.expr, call: ast.Call, scope: Scope) -> Use:
        typ = self._values.infer(argument, scope)
        made = scope.resolve(argument.func if isinstance(argument, ast.Call) else argument)
        if isinstance(made, Definition) and isinstance(made.node, ast.arg):
            is_own = made.node.annotation is None
            return Use(typ, call, is_direct=not is_own)
        is_exact = isinstance(made, Definition) and isinstance(made.node, ast.ClassDef)
        return Use(typ, call, is_direct=True, is_exact=is_exact)

    def _wrapper(self, callee: Callee) -> tuple[dict[ast.arg, Type], bool]:
        """Its parameters that mention `Record`, and whether it passes its receiver on."""
        node, outer, _ = callee
        if node not in self._wrappers:
            scope = signature_scope(node, outer)
            parameters = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
            declared = {each: self._callees.read(each.annotation, scope) for each in parameters}
            formals = {each: typ for each, typ in declared.items() if self._mentions_bound(typ)}
            self._wrappers[node] = formals, passes_itself(node, outer)
        return self._wrappers[node]

    def _is_bound(self, typ: Type) -> bool:
        bound = self._callees.option(typ.of, "bound") if typ.kind is Kind.VARIABLE else typ
        cls = bound and self._callees.expanded(bound).cls
        return cls is not None and cls.name == "Record" and cls.ancestry[0] == "substrax.Record"

    def _mentions_bound(self, typ: Type, depth: int = 3) -> bool:
        typ = self._callees.expanded(typ)
        inner = typ.args if depth and typ.kind is not Kind.CALLABLE else ()
        return self._is_bound(typ) or any(self._mentions_bound(e, depth - 1) for e in inner)


def _under_partial(function: ast.expr, scope: Scope) -> tuple[ast.expr, Scope, int]:
    """The function behind a `functools.partial`, and how many arguments it was given."""
    symbol, made, home = scope.resolve(function), function, scope
    if isinstance(symbol, Definition) and symbol.value and len(symbol.nodes) == 1:
        made, home = symbol.value, symbol.scope
    if isinstance(made, ast.Call) and made.args and home.named(made) == "functools.partial":
        return made.args[0], home, len(made.args) - 1
    return function, scope, 0
