"""Finds the types that a call hands over as records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mypy import nodes, types

from substrax.mypy import _internals, _names, _syntax


@dataclass(frozen=True)
class Given:
    type: types.Type
    expression: nodes.Expression | None
    direct: bool
    """To one of our functions. For a wrapper, mypy itself refuses what is no dataclass."""


def signatures(node: nodes.SymbolNode | None) -> list[types.CallableType]:
    """Of a function, or of a class's constructor."""
    if isinstance(node, nodes.TypeInfo):
        node = _syntax.member(node, "__init__")
    if isinstance(node, nodes.Decorator):
        node = node.func
    declared = node.type if isinstance(node, nodes.FuncBase) else None
    return declared.items if isinstance(declared, types.FunctionLike) else []


def _is_bound(typ: types.ProperType) -> bool:
    if isinstance(typ, types.TypeVarType):
        typ = types.get_proper_type(typ.upper_bound)
    return isinstance(typ, types.Instance) and typ.type.fullname == _names.RECORD_BOUND


def _mentions_bound(declared: types.Type, depth: int = 2) -> bool:
    typ = types.get_proper_type(declared)
    if _is_bound(typ):
        return True
    if isinstance(typ, types.TypeType):
        return _is_bound(typ.item)
    inner = typ.items if isinstance(typ, types.UnionType) else getattr(typ, "args", ())
    return depth > 0 and any(_mentions_bound(each, depth - 1) for each in inner)


def is_wrapper(node: nodes.SymbolNode | None) -> bool:
    return any(_mentions_bound(arg) for each in signatures(node) for arg in each.arg_types)


def _matched(declared: types.Type, actual: types.Type) -> Iterator[types.Type]:
    """The parts of an argument's type that stand where its parameter says `Record`."""
    formal, given = types.get_proper_type(declared), types.get_proper_type(actual)
    if _is_bound(formal.item if isinstance(formal, types.TypeType) else formal):
        yield actual
    elif isinstance(formal, types.UnionType):
        for item in filter(_mentions_bound, formal.items):
            yield from _matched(item, actual)
    elif isinstance(formal, types.Instance) and _mentions_bound(formal):
        if isinstance(given, types.TupleType) and len(formal.args) == 1:
            pairs = [(formal.args[0], item) for item in given.items]
        elif isinstance(given, types.Instance) and given.type.has_base(formal.type.fullname):
            pairs = list(
                zip(formal.args, _internals.as_supertype(given, formal.type).args, strict=False)
            )
        else:
            return
        for pair in pairs:
            yield from _matched(*pair)


def _as_written(
    api: _internals.Checker, typ: types.Type, argument: nodes.Expression
) -> Sequence[types.Type]:
    """An argument's type. A list written in place counts once for each of its items.

    mypy gives such a list the type that its parameter asks for, or the join of its items.
    """
    container = types.get_proper_type(typ)
    if not isinstance(argument, nodes.ListExpr) or not isinstance(container, types.Instance):
        return [typ]
    items = [item for item in argument.items if not isinstance(item, nodes.StarExpr)]
    held = dict.fromkeys(_internals.quiet_types_in(api, item)[item] for item in items)
    return [types.Instance(container.type, [each]) for each in held] if held else [typ]


def to_parameters(
    api: _internals.Checker,
    signature: types.CallableType,
    actuals: Sequence[Sequence[tuple[types.Type, nodes.Expression]]],
    *,
    direct: bool,
) -> Iterator[Given]:
    """`actuals` has the arguments of each parameter, less the `self` of a bound method."""
    declared = signature.arg_types[len(signature.arg_types) - len(actuals) :]
    names = signature.arg_names[len(signature.arg_types) - len(actuals) :]
    for name, formal, arguments in zip(names, declared, actuals, strict=False):
        for actual, expression in arguments:
            if direct and name in ("record", "record_type"):
                yield Given(actual, expression, direct=True)
            elif _mentions_bound(formal):
                yield from (
                    Given(each, expression, direct=False)
                    for written in _as_written(api, actual, expression)
                    for each in _matched(formal, written)
                )


def through_partial(
    api: _internals.Checker,
    signature: types.CallableType,
    call: nodes.CallExpr,
    *,
    skip: int,
    direct: bool,
) -> Iterator[Given]:
    """The records among a call's arguments, after the first `skip`, if `signature` got them."""
    actuals: list[list[tuple[types.Type, nodes.Expression]]] = [[] for _ in signature.arg_types]
    arguments = list(zip(call.args, call.arg_kinds, call.arg_names, strict=True))[skip:]
    for position, (expression, kind, name) in enumerate(arguments):
        if kind.is_star():
            break
        index = (
            signature.arg_names.index(name) if name and name in signature.arg_names else position
        )
        if index < len(actuals) and (name is None or name in signature.arg_names):
            actuals[index].append(
                (_internals.quiet_types_in(api, expression)[expression], expression)
            )
    return to_parameters(api, signature, actuals, direct=direct)
