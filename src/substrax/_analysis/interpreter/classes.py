"""A project's own classes: their bases, members and fields."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

from substrax._analysis.annotations import promises
from substrax._analysis.domain import generics, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import UNKNOWN, Name, Object, Type, Value
from substrax._analysis.interpreter import flattening, functions
from substrax._analysis.interpreter.frame import Frame, Program
from substrax._analysis.interpreter.namespaces import Namespace
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries import table
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python.records import Field
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project.changes import ANY_ATTRIBUTE, changes_in
from substrax._analysis.project.source import Source

_MOST_ANCESTORS = 32
_KNOWN_TO_JAX = Trait.PYTREE | Trait.REGISTERED | Trait.MODEL | Trait.DICTIONARY | Trait.VALIDATED


class Decorator(NamedTuple):
    name: str
    options: dict[str, Value]

    @property
    def traits(self) -> Trait | None:
        """None if what it does to a class is not known."""
        return table.package_of(self.name).decorators.get(self.name)

    @property
    def is_a_validator(self) -> bool:
        return self.name in table.package_of(self.name).validators


@dataclass(eq=False)
class Class(Type):
    node: ast.ClassDef
    program: Program
    source: Source
    closure: Scope | None
    bases: list[Value]
    decorators: list[Decorator]
    metaclass: Value | None = None
    """Unknown if it may change what the body says."""
    sample: Object | None = None
    """What `self` is when one of its methods is checked."""
    itself: Object | None = None
    """What `self` is in a compiled method: an instance of this very class, and of no subclass."""
    is_altered: bool = False
    """Code has set one of its attributes, or given it to a function that we do not follow."""

    def __post_init__(self) -> None:
        self.name = self.node.name

    @cached_property
    def members(self) -> Namespace:
        return Namespace(self.program, self.source, self.node.body, self, self.closure)

    @cached_property
    def ancestry(self) -> "list[Class | LibraryClass | None]":
        """Its classes in the order of lookup. `None` is a base that may define anything."""
        order: list[Class | LibraryClass | None] = [self]
        for base in self.bases:
            if isinstance(base, Class):
                order = [each for each in order if each is None or each not in base.ancestry]
                order += base.ancestry
            elif not isinstance(base, Name):
                order.append(None)
            elif base.name not in table.package_of(base.name).bases:
                known = table.library_class(base.name)
                order = [each for each in order if not known or each not in known.lineage]
                order += known.lineage if known else [None]
        return order if len(order) <= _MOST_ANCESTORS else [self, None]

    @cached_property
    def lineage(self) -> "list[Class]":
        return [each for each in self.ancestry if isinstance(each, Class)]

    @cached_property
    def from_libraries(self) -> list[LibraryClass]:
        return [each for each in self.ancestry if isinstance(each, LibraryClass)]

    @cached_property
    def initialisers(self) -> dict[str, Callable[[Value, Object, Call], None]]:
        return {name: e for base in self.from_libraries for name, e in base.initialisers.items()}

    @cached_property
    def is_closed(self) -> bool:
        """Whether we know of all that it inherits."""
        return None not in self.ancestry and all(e.is_abstract for e in self.from_libraries)

    @property
    def has_options(self) -> bool:
        """Whether it, or a base, is given keywords such as `pytree=False`."""
        return any(each.node.keywords for each in self.lineage)

    @cached_property
    def own_traits(self) -> Trait:
        found = [
            table.package_of(e.name).bases.get(e.name) for e in self.bases if isinstance(e, Name)
        ]
        found += [each.traits for each in self.decorators]
        found += [Trait.REGISTERED for each in self.decorators if "meta_fields" in each.options]
        return reduce(
            Trait.__or__,
            filter(None, found),
            Trait.FROZEN if self.option("frozen") else Trait.PLAIN,
        )

    @cached_property
    def traits(self) -> Trait:
        inherited = (each.traits for each in self.from_libraries)
        return reduce(Trait.__or__, (*(each.own_traits for each in self.lineage), *inherited))

    def has(self, trait: Trait) -> bool:
        return bool(self.traits._value_ & trait._value_)  # A Flag's own `&` is slow.

    def option(self, name: str) -> bool | None:
        """One that a decorator is given. False if none is, and None if it is not known."""
        given = [each.options[name] for each in self.decorators if name in each.options]
        return values.truth(given[0]) if given else False

    @property
    def is_tuple(self) -> bool:
        return self.has(Trait.TUPLE)

    @property
    def is_checked(self) -> bool:
        names = (each.name for each in self.decorators)
        return self.has(Trait.VALIDATED) or any(map(functions.is_a_checker, names))

    @property
    def is_module(self) -> bool:
        return self.has(Trait.STATEFUL)

    @property
    def has_modes(self) -> bool:
        return self.has(Trait.MODEL) and not self.has(Trait.FUNCTIONAL)

    @property
    def is_unhashable(self) -> bool:
        """Whether it has no hash, as a dataclass that compares by fields and is not frozen."""
        if self.traits != Trait.RECORD or not self.is_opaque or self.definer("__hash__"):
            return False
        return bool(self.decorators) and not any(each.options for each in self.decorators)

    @property
    def is_known_by_identity(self) -> bool:
        is_compared = self.has(Trait.RECORD) or self.definer("__hash__") or self.definer("__eq__")
        return self.is_opaque and not is_compared

    @property
    def static_fields(self) -> Sequence[str]:
        is_plain = (
            self.has(Trait.PYTREE) and not self.has(Trait.REGISTERED) and self._children is not None
        )
        return [each for each in self.fields if is_plain and self.field(each).is_static]

    @property
    def is_opaque(self) -> bool:
        return self._is_unknown_to_jax

    @cached_property
    def _is_unknown_to_jax(self) -> bool:
        """Whether nothing registers it, as a function that it is handed to might."""
        is_plain = self.is_closed and self.is_understood and not self.traits & _KNOWN_TO_JAX
        hooks = (
            "__init_subclass__",
            "__jax_array__",
            "tree_flatten",
            "tree_flatten_with_keys",
            "__new__",
        )
        handed = (changes_in(each).handed_over for each in (self.source, self.program.checked))
        is_marked = any(e.name != "dataclasses.dataclass" for e in self.decorators)
        is_handed = any(self.name in each for each in handed)
        return is_plain and not (
            self.metaclass or is_marked or is_handed or any(map(self.definer, hooks))
        )

    @property
    def takes_fields(self) -> bool:
        """Whether this very class is given a constructor."""
        return bool(self.own_traits & Trait.RECORD) or self.has(Trait.INHERITED)

    @cached_property
    def has_unknown_decorator(self) -> bool:
        return any(d.traits is None for e in self.lineage for d in e.decorators)

    @cached_property
    def is_understood(self) -> bool:
        """Whether it, and its instances, behave as its body says."""
        hooks = {"__getattribute__", "__setattr__"}
        is_custom = any(
            e.metaclass is UNKNOWN or hooks & e.members.bindings.keys() for e in self.lineage
        )
        return not is_custom and not self.has_unknown_decorator

    @cached_property
    def has_validators(self) -> bool:
        return self.has(Trait.VALIDATED) and any(
            decorator_of(each.members.frame(), written).is_a_validator
            for each in self.lineage
            for method in each.node.body
            if isinstance(method, ast.FunctionDef)
            for written in method.decorator_list
        )

    @cached_property
    def _changes(self) -> tuple[set[str], set[str]]:
        own = [changes_in(each.source).classes[each.node] for each in self.lineage]
        return {n for each in own for n in each.rebound}, {n for each in own for n in each.mutated}

    @property
    def rebound(self) -> set[str]:
        """The attributes that its methods set once it is constructed."""
        return self._changes[0]

    def may_rewrite(self, name: str) -> bool:
        """Whether a field may be given in one form, and be converted to the declared one."""
        own = (changes_in(each.source).classes[each.node] for each in self.lineage)
        return self.has_validators or any({name, ANY_ATTRIBUTE} & each.initialised for each in own)

    def _changed_by_its_methods(self, instance: Object) -> list[str]:
        if self.has(Trait.FROZEN) and self.has(Trait.MODEL):
            return []  # Its methods can set attributes only as it is constructed.
        rebound, mutated = self._changes
        if ANY_ATTRIBUTE in rebound:
            return list(instance.slots)
        holds_items = (e for e in mutated if isinstance(instance.slots.get(e), values.Container))
        return sorted({*rebound, *holds_items})

    def changeable(self, instance: Object) -> Sequence[str]:
        """What its methods set, and each field of an open record, which a parser may fill in."""
        is_open = self.has(Trait.RECORD) and not self.has(Trait.FROZEN | Trait.MODEL)
        settings = self.fields if is_open and instance.is_exact else ()
        return [*self._changed_by_its_methods(instance), *settings]

    def unsettled(self, instance: Object) -> Sequence[str]:
        """What its methods or other code set, but for layers, whose replacements must fit."""
        outside = {n for e in (self.source, self.program.checked) for n in changes_in(e).attributes}
        plain = (n for n, e in instance.slots.items() if n in outside and not isinstance(e, Object))
        return [*self._changed_by_its_methods(instance), *([] if self.has(Trait.FROZEN) else plain)]

    def children(self, instance: Object) -> Sequence[str] | None:
        if None in self.ancestry:
            return None
        if self.has(Trait.REGISTERED):
            return self._flattened(instance) if instance.is_exact else None
        return self._children if self.has(Trait.PYTREE) else None

    @cached_property
    def _layouts(self) -> dict[tuple[str, ...], Sequence[str] | None]:
        return {}

    def _flattened(self, instance: Object) -> Sequence[str] | None:
        names = tuple(instance.slots)
        if names not in self._layouts:
            self._layouts[names] = None
            frame = self.members.frame()
            call = frame.call_at(self.node, "tree_flatten")
            self._layouts[names] = flattening.children(self, names, call)
        return self._layouts[names]

    @cached_property
    def _children(self) -> Sequence[str] | None:
        inherited = [each.fields for each in self.from_libraries if not each.is_abstract]
        options = {name: self.field(name).is_static for name in self.fields}
        if None in inherited or None in options.values():
            return None
        own = (name for name in options if not options[name])
        return list(dict.fromkeys([*(name for each in inherited for name in each or ()), *own]))

    @cached_property
    def declarations(self) -> "dict[str, tuple[Class, ast.AnnAssign]]":
        return {
            statement.target.id: (each, statement)
            for each in reversed(self.lineage)
            for statement in each.node.body
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
        }

    @cached_property
    def fields(self) -> list[str]:
        return [
            name
            for name in self.declarations
            if any(
                e.takes_fields and e.declarations.get(name, (None,))[0] is e for e in self.lineage
            )
            and not generics.is_form(self.annotation(name), "ClassVar")
            and self.annotation(name) not in (Name("typing.ClassVar"), Name("dataclasses.KW_ONLY"))
        ]

    def field(self, name: str) -> Field:
        definer = next((e for e in self.lineage if e.has_value(name)), None)
        default = definer.members.get(name) if definer else None
        if isinstance(default, values.Unknown):  # It may be a field with any options.
            return Field(default, is_static=None)
        return default if isinstance(default, Field) else Field(default)

    def has_value(self, name: str) -> bool:
        found = self.members.bindings.get(name, ())
        return any(not (isinstance(e, ast.AnnAssign) and e.value is None) for e in found)

    @property
    def has_plain_attributes(self) -> bool:
        is_other = self.has(Trait.MODEL | Trait.TUPLE | Trait.DICTIONARY | Trait.VALIDATED)
        return self.has(Trait.RECORD) and self.is_closed and self.is_understood and not is_other

    def signature(self) -> Sequence[values.Parameter] | None:
        is_written = any(each.has_value("__init__") for each in self.lineage)
        if is_written or not (self.has_plain_attributes or self.is_tuple):
            return None
        fields = {name: self.field(name) for name in self.fields}
        if any(each.is_in_init is None for each in fields.values()):
            return None
        return [
            values.Parameter(name, self.origin(name), self.annotation(name), e.default, e.factory)
            for name, e in fields.items()
            if e.is_in_init
        ]

    def origin(self, field: str) -> Origin:
        owner, node = self.declarations.get(field, (self, self.node))
        return Origin(f'"{self.name}.{field}"', owner.source, node.lineno)

    def enumerated(self) -> Mapping[str, Value] | None:
        last = self.bases[-1] if self.bases else None
        if last not in [Name(f"enum.{name}") for name in ("Enum", "IntEnum", "StrEnum")]:
            return None
        here = self.members.frame().at(self.node)
        names = [name for name in self.members.bindings if not name.startswith("_")]
        assigned = [e for e in names if isinstance(self.members.binding(e), ast.Assign)]
        others = {type(self.members.binding(name)) for name in names if name not in assigned}
        is_plain = others <= {ast.FunctionDef}
        return {name: here.attribute(self, name) for name in assigned} if is_plain else None

    @cached_property
    def positional_fields(self) -> list[str]:
        """The fields that a call fills by position, as far as their order is plain."""
        names: list[str] = []
        for name, (owner, _) in self.declarations.items() if self.is_closed else ():
            field = self.field(name)
            is_marker = self.annotation(name) == Name("dataclasses.KW_ONLY")
            options = (field.is_in_init, field.is_keyword_only, owner.option("kw_only"))
            if is_marker or None in options:
                break
            if name in self.fields and options == (True, False, False):
                names.append(name)
        return names

    @cached_property
    def _annotations(self) -> dict[str, Value]:
        return {}

    @property
    def is_mapped(self) -> bool:
        """Whether `vmap` and `scan` may add axes to its fields, and take them away."""
        is_built = self.has(Trait.MODEL) and any(e.has_value("__init__") for e in self.lineage)
        return self.holds_data and not is_built

    @property
    def holds_data(self) -> bool:
        """Whether it is a pytree and no layer, as a module of Equinox that cannot be called is."""
        is_called = self.has(Trait.MODEL) and any(e.has_value("__call__") for e in self.lineage)
        is_a_layer = is_called or self.has(Trait.STATEFUL | Trait.FUNCTIONAL)
        return self.has(Trait.PYTREE | Trait.REGISTERED) and not is_a_layer

    def annotation(self, name: str) -> Value:
        if name not in self._annotations:
            self._annotations[name] = UNKNOWN
            with self.program.state.lasting():
                written = self._read_annotation(name)
            self._annotations[name] = (
                promises.with_leading_axes(written) if self.is_mapped else written
            )
        return self._annotations[name]

    def _read_annotation(self, name: str) -> Value:
        if name in self.declarations:
            owner, statement = self.declarations[name]
            return owner._as_annotation(statement.annotation)
        for each in self.lineage:
            if written := changes_in(each.source).classes[each.node].annotations.get(name):
                return each._as_annotation(written)
        return UNKNOWN

    def _as_annotation(self, written: ast.expr) -> Value:
        frame = self.members.frame()
        functions.bind_type_parameters(frame, self.node)
        return functions.declaration(frame, written)

    def definer(self, name: str, after: Type | None = None) -> "Class | LibraryClass | None":
        """The ancestor whose member of that name is used, if that is sure."""
        start = next((i + 1 for i, each in enumerate(self.ancestry) if after and each is after), 0)
        for each in self.ancestry[start:]:
            if isinstance(each, LibraryClass) and each.is_abstract and not each.method(name):
                continue
            if not isinstance(each, Class) or each.has_value(name):
                return each
            if name == "__init__" and each.takes_fields and not each.inherits_an_init:
                return each
        return None

    @cached_property
    def inherits_an_init(self) -> bool:
        is_written = any(each.has_value("__init__") for each in self.lineage)
        return self.has(Trait.KEEPS_INIT) and (is_written or not self.is_closed)

    def overrides(self, name: str, base: "Class") -> bool:
        return (
            self is not base
            and base in self.lineage
            and self.definer(name) is not base.definer(name)
        )


def decorator_of(frame: Frame, written: ast.expr) -> Decorator:
    """A decorator as it is written. Its name is empty if it is no library's."""
    call = written if isinstance(written, ast.Call) else None
    named = frame.evaluate(call.func if call else written)
    options = {e.arg or "": frame.evaluate(e.value) for e in call.keywords} if call else {}
    return Decorator(named.name if isinstance(named, Name) else "", options)


def note_altered(given: Iterable[Value]) -> None:
    for each in given:
        if isinstance(each, Class):
            each.is_altered = True
