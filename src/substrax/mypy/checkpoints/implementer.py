"""A class with a state, seen together with its bases."""

from collections.abc import Iterator
from dataclasses import dataclass

from mypy import nodes, types

from substrax._spec.codes import Code
from substrax.mypy import _internals, _names, _syntax
from substrax.mypy._internals import Modules
from substrax.mypy.checkpoints import facts
from substrax.mypy.checkpoints.attributes import Method
from substrax.mypy.checkpoints.facts import GET, SET
from substrax.mypy.checkpoints.layout import Layout


@dataclass(frozen=True)
class Finding:
    code: Code
    subject: object
    """Equal for a class and its base when they have the same fault."""
    at: nodes.Context | None
    """None if the place is in another class."""
    message: str
    fix: str


@dataclass(frozen=True)
class Reach:
    """All that a method does, with the methods that it calls."""

    methods: set[tuple[nodes.TypeInfo, str]]
    uses: set[str]
    touched: set[str]
    unknown: bool


class Implementer:
    def __init__(self, modules: Modules, info: nodes.TypeInfo, *, with_positions: bool) -> None:
        self.info = info
        self.facts = {base: facts.facts_of(modules, base) for base in info.mro}
        self._with_positions = with_positions

    def definer(self, name: str, after: nodes.TypeInfo | None = None) -> nodes.TypeInfo | None:
        """The class that supplies a member. The protocol's own methods do nothing."""
        mro = self.info.mro[self.info.mro.index(after) + 1 if after else 0 :]
        return next(
            (base for base in mro if name in base.names and base.fullname != _names.CHECKPOINTABLE),
            None,
        )

    def node(self, name: str) -> nodes.SymbolNode | None:
        definer = self.definer(name)
        return definer.names[name].node if definer else None

    def own_method(self, name: str) -> nodes.FuncDef | None:
        mine = self._with_positions and self.definer(name) is self.info
        return _syntax.function_of(self.node(name)) if mine else None

    def state_type(self, name: str) -> types.Type | None:
        """What `get_state` returns or `set_state` takes, where that is annotated."""
        function, definer = _syntax.function_of(self.node(name)), self.definer(name)
        if function is None or definer is None or not isinstance(function.type, types.CallableType):
            return None
        taken = function.type.arg_types[0 if function.is_static else 1 :]
        state = function.type.ret_type if name == GET else next(iter(taken), None)
        return state and _internals.seen_from(state, definer, self.info)

    @property
    def opted_in(self) -> bool:
        """Whether it inherits `Checkpointable` or uses `CheckpointState`."""
        return self.info.has_base(_names.CHECKPOINTABLE) or any(
            _is_checkpoint_state(self.state_type(name)) for name in (GET, SET)
        )

    @property
    def has_state(self) -> bool:
        if self.opted_in:
            return True
        if self.definer(GET) is None or self.definer(SET) is None:
            return False
        declared = [types.get_proper_type(self.state_type(name)) for name in (GET, SET)]
        known = [each for each in declared if not isinstance(each, types.AnyType | None)]
        return all(map(_is_dictionary, known)) if known else bool(self.layout(GET).keys)

    def layout(self, name: str, after: nodes.TypeInfo | None = None) -> Layout:
        """The keys that a method writes or reads, with those of the methods that it extends."""
        definer = self.definer(name, after)
        if definer is None and after is not None:
            return Layout(open=self.info.fallback_to_any)
        noted = self.facts[definer] if definer else facts.Facts()
        stored = noted.get("get_state") if name == GET else noted.get("set_state")
        if definer is None or stored is None:
            return Layout(open=True)
        layout = Layout.from_json(stored)
        if definer is self.info and self._with_positions:
            layout = facts.own_layout(definer.defn, name, noted.get("typed_dicts", [])) or layout
        for part in list(_inheriting(layout)):
            inherited = self.layout(name, definer)
            part.inherits = False
            if name == GET:
                inherited.keys = {
                    key: each for key, each in inherited.keys.items() if key not in part.keys
                }
            part.merge(inherited)
        return layout

    def method(self, owner: nodes.TypeInfo, name: str) -> Method | None:
        return self.facts[owner].get("methods", {}).get(name)

    def reach(self, *names: str) -> Reach:
        pending = [(self.definer(name), name) for name in names]
        methods, uses, touched = set[tuple[nodes.TypeInfo, str]](), set[str](), set[str]()
        unknown = False
        while pending:
            owner, name = pending.pop()
            if owner is None or (owner, name) in methods or owner.module_name == "builtins":
                continue
            method = self.method(owner, name)
            if method is None:
                unknown |= _syntax.function_of(owner.names[name].node) is not None
                continue
            methods.add((owner, name))
            unknown |= method["escapes"]
            uses.update(method["uses"])
            touched.update(method["actions"])
            pending += [
                (self.definer(each), each) for each in (*method["uses"], *method["actions"])
            ]
            pending += [(self.definer(each, owner), each) for each in method["supers"]]
        return Reach(methods, uses, touched, unknown)


def _inheriting(layout: Layout) -> Iterator[Layout]:
    if layout.inherits:
        yield layout
    for inner in layout.keys.values():
        yield from _inheriting(inner)


def _is_checkpoint_state(typ: types.Type | None) -> bool:
    while isinstance(typ, types.TypeAliasType) and typ.alias is not None:
        if typ.alias.fullname == _names.CHECKPOINT_STATE:
            return True
        typ = typ.alias.target
    return False


def _is_dictionary(typ: types.ProperType | None) -> bool:
    is_mapping = isinstance(typ, types.Instance) and typ.type.has_base("typing.Mapping")
    return is_mapping or isinstance(typ, types.TypedDictType)
