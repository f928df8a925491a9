"""`checkpoint-value`: finds, inside a type, what no Orbax handler writes."""

from mypy import nodes, types

from substrax._spec import state_values
from substrax.mypy import _internals
from substrax.mypy._internals import Modules
from substrax.mypy.checkpoints import facts

_CONTAINERS = {"typing.Mapping": 1, "typing.Sequence": 0}
_NEUTRAL_BASES = ("builtins.object", "typing.Generic")


class Search:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._seen: set[types.Type] = set()
        self.read: set[nodes.SymbolNode] = set()

    def unwritable(self, declared: types.Type | None) -> tuple[types.Type, str] | None:
        """The first such part of a type, and what to store instead."""
        self._seen.clear()
        pending = [declared] if declared else []
        # A recursive generic alias can unfold for ever.
        while pending and len(self._seen) < 1000:
            typ = types.get_proper_type(pending.pop())
            if typ not in self._seen:
                self._seen.add(typ)
                if fix := self._fix(typ):
                    return typ, fix
                pending += reversed(_parts(typ))
        return None

    def _fix(self, typ: types.ProperType) -> str | None:
        if isinstance(typ, types.FunctionLike | types.TypeType):
            return state_values.CALLABLE
        if isinstance(typ, types.LiteralType):
            typ = typ.fallback
        if not isinstance(typ, types.Instance) or typ.type.fallback_to_any:
            return None
        info = typ.type
        own = [base for base in info.mro if base.fullname not in _NEUTRAL_BASES]
        self.read.update(base for base in own if base.module_name not in ("builtins", "typing"))
        plain = [facts.facts_of(self._modules, base).get("plain") for base in own]
        if fix := state_values.fix_for(base.fullname for base in info.mro):
            return fix
        # An empty class or an interface is only a name for whatever its subclasses are.
        holds_data = any(
            isinstance(each.node, nodes.Var) for base in own for each in base.names.values()
        )
        if not (own and all(plain) and holds_data) or info.is_protocol or info.is_abstract:
            return None
        is_dataclass = _internals.dataclass_attributes(info) is not None
        return state_values.PLAIN_DATACLASS if is_dataclass else state_values.PLAIN_CLASS


def _parts(typ: types.ProperType) -> list[types.Type]:
    if isinstance(typ, types.UnionType | types.TupleType):
        return list(typ.items)
    if isinstance(typ, types.TypedDictType):
        return list(typ.items.values())
    if isinstance(typ, types.Instance):
        for base in typ.type.mro:
            if base.fullname in _CONTAINERS:
                return [_internals.as_supertype(typ, base).args[_CONTAINERS[base.fullname]]]
    return []
