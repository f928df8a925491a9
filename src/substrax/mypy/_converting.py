"""Turns the types that mypy has inferred into the analysis's own."""

import ast

from mypy import nodes, types

from substrax._analysis.classes import definitions
from substrax._analysis.classes import types as ours
from substrax._analysis.classes.annotations import Annotations
from substrax._analysis.classes.definitions import Class
from substrax._analysis.classes.names import External, Program, name_of
from substrax._analysis.classes.types import Kind, Type
from substrax._spec.annotations import canonical
from substrax.mypy import _internals
from substrax.mypy._internals import Checker

_WRITTEN_ANY = (types.TypeOfAny.explicit, types.TypeOfAny.special_form)
# A recursive generic alias can unfold for ever.
_DEEPEST = 8


class Converter:
    def __init__(self, api: Checker, program: Program) -> None:
        self._api, self._program, self._reader = api, program, Annotations()

    def converted(self, typ: types.Type | None, depth: int = _DEEPEST) -> Type:  # noqa: C901
        def each_of(items: "list[types.Type] | tuple[types.Type, ...]") -> tuple[Type, ...]:
            return tuple(self.converted(each, depth - 1) for each in items)

        if depth and isinstance(typ, types.TypeAliasType) and (named := self._alias(typ)):
            return named._replace(args=each_of(typ.args)) if named.kind is Kind.ALIAS else named
        match proper := types.get_proper_type(typ) if depth else None:
            case types.NoneType():
                return ours.NONE
            case types.AnyType(type_of_any=kind) if kind in _WRITTEN_ANY:
                return ours.ANY
            case types.UnionType(items=items):
                return ours.union(each_of(items))
            case types.TupleType(partial_fallback=base) if base.type.fullname == "builtins.tuple":
                return Type(Kind.TUPLE, None, each_of(proper.items))
            case types.TypedDictType() if proper.is_anonymous():
                return ours.instance(
                    "dict", ours.UNKNOWN, ours.union(each_of([*proper.items.values()]))
                )
            case types.LiteralType(fallback=base, value=str() | int()):
                return Type(Kind.LITERAL, proper.value, each_of([base]))
            case types.TupleType(partial_fallback=base) | types.TypedDictType(fallback=base):
                return self.converted(base, depth)
            case types.TypeType(item=item):
                return Type(Kind.CLASS, None, each_of([item]))
            case types.FunctionLike() if proper.is_type_obj():
                return Type(Kind.CLASS, None, each_of([proper.items[0].ret_type]))
            case types.FunctionLike():
                return Type(Kind.CALLABLE, _internals.spelled(self._api, proper))
            case types.Instance(type=info) if info.is_newtype:
                return self.converted(info.bases[0], depth)
            case types.Instance(type=info) if not info.is_metaclass():
                cls = self.class_of(info)
                return Type(Kind.INSTANCE, cls, each_of(proper.args)) if cls else ours.UNKNOWN
            case _:
                return ours.UNKNOWN

    def _alias(self, typ: types.TypeAliasType) -> Type | None:
        """As its source has it, since mypy drops the metadata of `Annotated`."""
        source = typ.alias and self._program.module(typ.alias.module)
        if not source or not typ.alias or typ.alias.tvar_tuple_index is not None:
            return None
        scope = self._program.scope(source)
        found = self._reader.named(scope.own(typ.alias.name), ast.Name(typ.alias.name), scope)
        is_plain = found.kind is Kind.MARKED and not typ.args
        return found if is_plain or found.kind is Kind.ALIAS else None

    def class_of(self, info: nodes.TypeInfo) -> Class | None:
        if found := definitions.known(name_of(External(canonical(info.fullname)))):
            return found
        name, _, line = info.name.partition("@")
        source = self._program.module(info.module_name)
        if source and (named := self._written(info, name, int(line or info.line))):
            return named
        is_whole = not info.fallback_to_any and _internals.dataclass_attributes(info) is None
        return Class([canonical(each.fullname) for each in info.mro[:-1]]) if is_whole else None

    def _written(self, info: nodes.TypeInfo, name: str, line: int) -> Class | None:
        source = self._program.module(info.module_name)
        assert source is not None
        module = self._program.scope(source)
        if "@" in info.fullname:  # It is defined in a function, and mypy has put its line there.
            found = [
                (abs(each.lineno - line), definitions.written(each, scope))
                for scope, each in module.definitions()
                if isinstance(each, ast.ClassDef) and each.name == name and scope is not module
            ]
            return min(found, key=lambda each: each[0])[1] if found else None
        first, *inner = info.fullname.removeprefix(f"{info.module_name}.").split(".")
        symbol = module.own(first)
        for part in inner:
            symbol = self._program.member(symbol, part)
        return definitions.class_of(symbol, module)
