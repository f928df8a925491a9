"""The values of an enum's members, as far as mypy knows them."""

import zlib
from types import EllipsisType

from mypy import nodes, types

from substrax._spec.tree import Scalar
from substrax.mypy import _syntax


class NotJson(Exception):
    """A member's value is certainly no JSON scalar."""


class Unknown(Exception):
    """Not even the kind of a member's value is known."""


def values_of(info: nodes.TypeInfo) -> dict[str, Scalar]:
    own = [base for base in info.mro if base.module_name not in ("enum", "builtins")]
    if any(name in base.names for base in own for name in ("__new__", "_ignore_")):
        raise Unknown
    values: dict[str, Scalar] = {}
    for name in info.enum_members:
        value = _written(info, name)
        if value is ...:
            if any("_generate_next_value_" in base.names for base in own):
                raise Unknown
            counted = [each for each in values.values() if isinstance(each, int)]
            value = name.lower() if info.has_base("enum.StrEnum") else max(counted, default=0) + 1
        values[name] = value
    # A mixin converts the values.
    if info.has_base("builtins.str"):
        return {name: str(value) for name, value in values.items()}
    if info.has_base("builtins.float"):
        return {name: _stand_in("builtins.float", name) for name in values}
    return values


def _stand_in(kind: str, unique: str) -> Scalar:
    """A value of the right kind that equals no other, so that no clash is claimed."""
    stand_ins: dict[str, Scalar] = {
        "builtins.str": f"\0{unique}",
        "builtins.int": -(2**70) - zlib.crc32(unique.encode()),
        "builtins.float": float("nan"),
    }
    if kind not in stand_ins:
        raise Unknown if kind in ("builtins.bool", "types.EllipsisType") else NotJson
    return stand_ins[kind]


def _written(info: nodes.TypeInfo, name: str) -> Scalar | EllipsisType:
    """A member's value, or `...` for `auto()`."""
    inferred = types.get_proper_type(info.names[name].type)
    if inferred is None:
        return _not_yet_inferred(info, name)
    if isinstance(inferred, types.NoneType):
        return None
    if isinstance(inferred, types.Instance):
        inferred = inferred.last_known_value or inferred
    if isinstance(inferred, types.LiteralType):
        if inferred.fallback.type.fullname == "builtins.bytes":
            raise NotJson
        if not inferred.is_enum_literal() and isinstance(inferred.value, str | int | float):
            return inferred.value
    if isinstance(inferred, types.Instance) and inferred.type.module_name != "enum":
        return _stand_in(inferred.type.fullname, f"{info.fullname}.{name}")
    if isinstance(inferred, types.Instance) and inferred.type.fullname == "enum.auto":
        return ...
    raise NotJson if isinstance(inferred, types.TupleType | types.FunctionLike) else Unknown


def _not_yet_inferred(info: nodes.TypeInfo, name: str) -> Scalar | EllipsisType:
    """An enum further down the file has no types yet, but still has its syntax."""
    for statement in info.defn.defs.body:
        match statement:
            case nodes.AssignmentStmt(lvalues=[target], rvalue=value) if (
                _syntax.dotted_name(target) == name
            ):
                if isinstance(value, nodes.StrExpr | nodes.IntExpr):
                    return value.value
                if isinstance(value, nodes.TupleExpr | nodes.ListExpr | nodes.DictExpr):
                    raise NotJson
                if getattr(_syntax.callee_of(value), "fullname", None) == "enum.auto":
                    return ...
            case _:
                pass
    raise Unknown
