"""From the type of an argument to the tree of each record that it may be."""

from collections.abc import Iterator, Sequence

from mypy import nodes, types

from substrax._spec import annotations
from substrax._spec.tree import Form, Node
from substrax.mypy.records.calls import Given
from substrax.mypy.records.lowering import Lowering, dataclass_of, hidden_by_import


def not_a_dataclass(info: nodes.TypeInfo) -> Node:
    return Node(Form.REFUSED, info.name, refusal=annotations.NOT_DATACLASS, source=info)


def of_class(lowering: Lowering, info: nodes.TypeInfo, args: Sequence[Node]) -> Node:
    node = lowering.with_fields(info, args)
    is_record = node is not None and node.form in (Form.RECORD, Form.UNKNOWN)
    return node if node is not None and is_record else not_a_dataclass(info)


def of_argument(lowering: Lowering, given: Given) -> Iterator[Node]:
    named = given.expression.node if isinstance(given.expression, nodes.RefExpr) else None
    if isinstance(named, nodes.TypeInfo) and named.is_generic():
        # mypy has filled the class's open type variables with `Any` by now.
        yield of_class(lowering, named, [_unbound(lowering, each) for each in named.defn.type_vars])
        return
    for node in _roots(lowering, given.type):
        certain = given.direct and not _may_be_subclass(node, given)
        if node.refusal is not annotations.NOT_DATACLASS or certain:
            yield node


def _roots(lowering: Lowering, declared: types.Type) -> Iterator[Node]:
    typ = types.get_proper_type(declared)
    match typ:
        case types.UnionType(items=items):
            for item in items:
                yield from _roots(lowering, item)
        case types.TypeType(item=inner) | types.TypeVarType(upper_bound=inner):
            yield from _roots(lowering, inner)
        case types.TupleType(partial_fallback=instance) | types.TypedDictType(fallback=instance):
            yield not_a_dataclass(instance.type)
        case types.FunctionLike() if typ.is_type_obj():
            yield _of_class_object(lowering, typ.items[0])
        case types.Instance(type=info) if not info.is_metaclass():
            args = [_of_value(lowering, arg) for arg in typ.args]
            yield of_class(lowering, info, args)
        case _:
            yield lowering.unknown(hidden_by_import(typ))


def _of_value(lowering: Lowering, arg: types.Type) -> Node:
    """An instance is written by what it holds, so `Any` in its type arguments is only unknown."""
    node = lowering.argument(arg)
    vague = any(
        each.refusal in (annotations.ANY, annotations.NO_ARGUMENTS) for each in (node, *node.args)
    )
    return lowering.unknown() if vague else node


def _of_class_object(lowering: Lowering, constructor: types.CallableType) -> Node:
    info = constructor.type_object()
    made = types.get_proper_type(constructor.ret_type)
    args = made.args if isinstance(made, types.Instance) else ()
    return of_class(lowering, info, [lowering.argument(arg) for arg in args])


def _unbound(lowering: Lowering, variable: types.TypeVarLikeType) -> Node:
    if variable.has_default():
        return lowering.lower(variable.default, {})
    return Node(Form.REFUSED, variable.name, refusal=annotations.TYPE_VARIABLE)


def _may_be_subclass(node: Node, given: Given) -> bool:
    """Whether the class is a base, of which the value may well be a frozen dataclass."""
    info = node.source
    if not isinstance(info, nodes.TypeInfo) or dataclass_of(info) is not None:
        return False
    expression = given.expression
    made_here = expression.callee if isinstance(expression, nodes.CallExpr) else expression
    if isinstance(made_here, nodes.RefExpr) and made_here.node is info:
        return False
    variable = getattr(expression, "node", None)
    own = isinstance(variable, nodes.Var) and (variable.is_self or variable.is_cls)
    abstract = info.is_protocol or info.is_abstract or info.has_base("abc.ABC")
    holds_data = info.module_name == "builtins" or any(
        isinstance(symbol.node, nodes.Var) and not name.startswith("__")
        for base in info.mro[:-1]
        for name, symbol in base.names.items()
    )
    return own or abstract or not holds_data or info.fullname == "builtins.object"
