"""A class that may have a state, seen together with its bases."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from substrax._analysis.classes import types
from substrax._analysis.classes.annotations import CHECKPOINT_STATE, is_class_level
from substrax._analysis.classes.definitions import Function, Written, receiver_of
from substrax._analysis.classes.inference import Inference, signature_scope
from substrax._analysis.classes.layout import Layout
from substrax._analysis.classes.methods import GENERATORS, Action, Method
from substrax._analysis.classes.names import Scope
from substrax._analysis.classes.restoring import Restoring
from substrax._analysis.classes.saving import Saving
from substrax._analysis.classes.types import MAPPING, UNKNOWN, Kind, Type
from substrax._analysis.project.effects import (
    ASSIGNED,
    AUGMENTED,
    DICT_METHODS,
    ITEM,
    ITERATED,
    LIST_METHODS,
    PASSED,
)

GET, SET = "get_state", "set_state"
KEEPS_BEHAVIOUR = frozenset({"typing.override", "typing.final", "abc.abstractmethod"})

_CONSTRUCTORS = ("__init__", "__post_init__", "__setstate__")
_DICT = DICT_METHODS | {"move_to_end", "subtract", AUGMENTED}
_SET = {"add", "discard", "remove", "pop", "clear", "update"}
# What changes a value of each class in place. Other classes' methods are unknown.
_CHANGED_BY = {
    "builtins.list": {*LIST_METHODS, "__setitem__", AUGMENTED},
    "builtins.dict": _DICT,
    "typing.TypedDict": _DICT,
    "numpy.ndarray": {"fill", "sort", "put", "partition", "resize", "__setitem__", AUGMENTED},
    "builtins.set": _SET | {"difference_update", "intersection_update"},
    "collections.deque": {*LIST_METHODS, "appendleft", "extendleft", "popleft", "rotate"},
    "collections.abc.Iterator": {"__next__", "send", ITERATED},
    "flax.nnx.Optimizer": {"update"},
}
# Nearly every other method of a random generator draws a number.
_ONLY_READS = {PASSED, "getstate", "get_state", ASSIGNED}


class Hints:
    """What a type checker has inferred. By itself, nothing."""

    def value(self, node: ast.expr) -> Type | None:
        return None

    def attribute(self, cls: Written, name: str) -> Type | None:
        return None

    def misfit(self, cls: Written) -> tuple[str, str] | None:
        """What `get_state` returns and what `set_state` takes, if it does not take that."""
        return None


class Reach(NamedTuple):
    """All that a method does, with the methods that it calls."""

    methods: set[tuple[Written, str]]
    uses: set[str]
    touched: set[str]
    unknown: bool


class Stateful:
    def __init__(self, cls: Written, reader: Inference, hints: Hints | None = None) -> None:
        self.cls, self.name, self.reader, self.hints = cls, cls.name, reader, hints or Hints()
        variables = tuple(Type(Kind.VARIABLE, each) for each in reader.parameters(cls))
        self._itself = Type(Kind.INSTANCE, cls, variables)
        self._methods: dict[tuple[Written, str], Method | None] = {}

    def function(self, name: str) -> Function | None:
        definer = self.cls.definer(name)
        return definer.function(name) if definer else None

    def own(self, name: str) -> ast.stmt:
        """Its own method of that name, or else the class."""
        return self.cls.function(name) or self.cls.node

    def state_type(self, name: str) -> Type:
        """What `get_state` returns or `set_state` takes, where that is annotated."""
        function, definer = self.function(name), self.cls.definer(name)
        if function is None or definer is None:
            return UNKNOWN
        is_static = "builtins.staticmethod" in definer.decorators_of(function)
        given = function.args
        taken = [*given.posonlyargs, *given.args, *given.kwonlyargs][0 if is_static else 1 :]
        written = function.returns if name == GET else taken[0].annotation if taken else None
        found = self.reader.read(written, signature_scope(function, definer.scope))
        return types.substituted(found, self.reader.seen_from(self._itself, definer))

    @cached_property
    def opted_in(self) -> bool:
        """Whether it inherits `Checkpointable` or uses `CheckpointState`."""
        declared = (self._is_checkpoint_state(self.state_type(name)) for name in (GET, SET))
        return self.cls.has_base("substrax.Checkpointable") or any(declared)

    def _is_checkpoint_state(self, typ: Type) -> bool:
        seen: set[Type] = set()
        while typ.kind in (Kind.ALIAS, Kind.MARKED) and typ not in seen:
            if typ.of is CHECKPOINT_STATE:
                return True
            seen.add(typ)
            typ = self.reader.target(typ.of) if typ.kind is Kind.ALIAS else typ.args[0]
        return False

    @cached_property
    def has_state(self) -> bool:
        if self.opted_in:
            return True
        if self.cls.definer(GET) is None or self.cls.definer(SET) is None:
            return False
        declared = [self.reader.expanded(self.state_type(name)) for name in (GET, SET)]
        known = [each for each in declared if each.kind not in (Kind.ANY, Kind.UNKNOWN)]
        if not known:
            return bool(self.layout(GET).keys)
        return all(each.is_a(MAPPING, "typing.TypedDict") for each in known)

    def followable(self, name: str, cls: Written | None) -> tuple[Function, Scope] | None:
        """A class's own method, if its body says what it does."""
        if cls is None or cls.program.is_installed(cls.source):
            return None
        named = [each for each in cls.methods if each.name == name]
        if len(named) != 1 or not (decorators := cls.decorators_of(named[0])) <= KEEPS_BEHAVIOUR:
            return None
        match named[0].body[ast.get_docstring(named[0]) is not None :]:
            case [ast.Raise()] | [ast.Expr(ast.Constant())]:
                return None
            case [] | [ast.Pass()] if "abc.abstractmethod" in decorators or name == GET:
                return None
            case _:
                return named[0], cls.scope

    def layout(self, name: str, after: Written | None = None) -> Layout:
        """The keys that a method writes or reads, with those of the methods that it extends."""
        definer = self.cls.definer(name, after)
        if definer is None and after is not None:
            return Layout(open=bool(self.cls.unknown_bases))
        if not (method := self.followable(name, definer)):
            return Layout(open=True)
        layout = (Saving if name == GET else Restoring)(*method).layout()
        for _, part in list(layout.parts()):
            part.at = part.at if definer is self.cls else None
            if part.inherits:
                inherited, part.inherits = self.layout(name, definer), False
                for key in part.keys if name == GET else ():
                    inherited.keys.pop(key, None)
                part.merge(inherited)
        return layout

    def _method(self, owner: Written, name: str) -> Method | None:
        if (owner, name) not in self._methods:
            is_read = not owner.program.is_installed(owner.source)
            parts = [each for each in owner.methods if each.name == name and is_read]
            method = self._methods[owner, name] = Method() if parts else None
            for each in parts:
                assert method is not None
                method.add(each, receiver_of(each), owner.scope, self.reader)
        return self._methods[owner, name]

    def reach(self, *names: str) -> Reach:
        definer = self.cls.definer
        pending = [(definer(name), name) for name in names]
        methods, uses, touched = set[tuple[Written, str]](), set[str](), set[str]()
        unknown = False
        while pending:
            owner, name = pending.pop()
            if owner is None or (owner, name) in methods:
                continue
            if (method := self._method(owner, name)) is None:
                unknown |= owner.function(name) is not None
                continue
            methods.add((owner, name))
            unknown |= method.escapes
            uses.update(method.uses)
            touched.update(method.actions)
            pending += [(definer(each), each) for each in (*method.uses, *method.actions)]
            pending += [(definer(each, owner), each) for each in method.supers]
        return Reach(methods, uses, touched, unknown)

    @cached_property
    def during_the_run(self) -> list[tuple[str, Action, str]]:
        """Each attribute, action and method outside construction and `set_state`."""
        names = {each.name for cls in self.cls.mro for each in cls.methods}
        setting_up = self.reach(*_CONSTRUCTORS, SET).methods
        running = self.reach(*(names - {name for _, name in setting_up})).methods
        found: list[tuple[str, Action, str]] = []
        for owner, name in sorted(running | setting_up, key=lambda e: (e[1], e[0].ancestry[0])):
            method = self._method(owner, name)
            if method is None or name in (*_CONSTRUCTORS, SET):
                continue
            for attribute, done in method.actions.items():
                # A public helper of the constructor, such as `advance`, may also be called later.
                fills_anew = ((), ASSIGNED) in done and done - {((), ASSIGNED), ((), PASSED)}
                builds_on_it = attribute in method.uses and not fills_anew
                if (owner, name) in running or (builds_on_it and not name.startswith("_")):
                    found += ((attribute, action, name) for action in sorted(done))
        return found

    def place_of(self, attribute: str) -> ast.expr | ast.stmt | None:
        """Where an attribute of its instances is defined, or the class if that is elsewhere."""
        definer = self.cls.definer(attribute)
        if definer is None:
            return None
        first = definer.scope.bindings.get(attribute, [None])[0]
        if isinstance(first, ast.AnnAssign) and is_class_level(first, definer.scope):
            return None
        if first is not None and not isinstance(first, ast.Assign | ast.AnnAssign):
            return None
        if definer.source is not self.cls.source:
            return self.cls.node
        if first is None:
            return definer.attributes[attribute][0][1]
        return next(e for e in ast.walk(first) if isinstance(e, ast.Name) and e.id == attribute)

    def type_of(self, attribute: str) -> Type:
        found = self.reader.sole(self.hints.attribute(self.cls, attribute) or UNKNOWN)
        return (
            found if found.cls else self.reader.sole(self.reader.attribute(self._itself, attribute))
        )

    def changes_in_place(self, value: Type, action: Action) -> bool:
        steps, verb = action
        if steps[-1:] == (ITEM,) and verb in (ASSIGNED, AUGMENTED):
            steps, verb = steps[:-1], "__setitem__"
        for step in steps:
            if step != ITEM:
                return False
            if not value.is_a("numpy.ndarray"):
                value = self.reader.sole(value.args[-1]) if value.args else UNKNOWN
        if value.is_a(*GENERATORS):
            return verb not in _ONLY_READS
        return any(verb in verbs and value.is_a(name) for name, verbs in _CHANGED_BY.items())

    def values(self) -> Iterator[tuple[tuple[str, ...], ast.expr, Type]]:
        """What its own `get_state` puts in the state, each with its keys."""
        if method := self.followable(GET, self.cls):
            saving = Saving(*method)
            for path, node in dict.fromkeys(saving.leaves()):
                yield path, node, self.hints.value(node) or self.reader.infer(node, saving.scope)
