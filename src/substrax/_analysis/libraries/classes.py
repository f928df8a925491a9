"""A library's classes, such as its layers, whose instances are ordinary objects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from substrax._analysis.domain import identities
from substrax._analysis.domain.calls import Call, Host, Operation
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import Library, Object, Type, Value
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.rows import Arguments, Row, computed
from substrax._analysis.libraries.traits import Trait

ANY_METHOD = "*"


@dataclass(frozen=True, slots=True)
class Method:
    """A row for a method, whose rule is given the instance too."""

    parameters: str
    rule: Callable[[Object, Arguments], Value]
    computes: bool = True
    update: Update | None = None


@dataclass(eq=False)
class LibraryClass(Type):
    """A class of a library, as its row describes it."""

    name: str
    parameters: str
    attributes: Callable[[Arguments], dict[str, Value]]
    """Those that its constructor sets."""
    methods: Mapping[str, Method] = field(default_factory=dict[str, Method])
    label: Sequence[str] = ()
    """The parameters that name an instance in a message, as in `Linear(3, 4)`."""
    contents: str | None = None
    """The attribute that an instance stands for."""
    fields: Sequence[str] | None = None
    """Its children, if it is a pytree."""
    changing: Sequence[str] = ()
    """What is no longer known of an instance that other code has had."""
    traits: Trait = Trait.PLAIN
    base: "LibraryClass | None" = None
    """It has the methods and the traits of this one too."""
    is_abstract: bool = False
    """It is only ever a base, and gives its subclasses nothing but its methods."""
    constructors: Mapping[str, Callable[[Type, Call], Value]] = field(
        default_factory=dict[str, Callable[[Type, Call], Value]]
    )
    """Its class methods."""
    on_change: Callable[[Object, Call], None] | None = None
    """It is told when the contents of an instance are set."""
    initialisers: Mapping[str, Callable[[Value, Object, Call], None]] = field(
        default_factory=dict[str, Callable[[Value, Object, Call], None]]
    )
    """The methods of a subclass that set attributes after its constructor, and what runs each."""
    on_store: Callable[[Object, str, Value, Host], Callable[[], None] | None] | None = None
    """It is told when a subclass sets a new attribute. Its result is run as `__init__` ends."""

    def __call__(self, made: Arguments) -> Value:
        """As the rule of a row, it constructs an instance."""
        if self.is_abstract:
            raise Unsure
        shown = ", ".join(str(made.size(name) or "?") for name in self.label)
        title = f"{made.function}({shown})" if self.label else made.function
        origin = made.call.origin._replace(what=title)
        made.call = replace(made.call, origin=origin)
        return Object(self, origin, self.attributes(made))

    @property
    def is_several(self) -> bool:
        """Whether it stands for more than one of the library's classes."""
        return len(self.name.split()) > 1

    @property
    def lineage(self) -> "list[LibraryClass]":
        return [self, *(self.base.lineage if self.base else ())]

    def has(self, trait: Trait) -> bool:
        return any(each.traits & trait for each in self.lineage)

    @property
    def is_module(self) -> bool:
        return self.has(Trait.STATEFUL)

    @property
    def is_made_of_functions(self) -> bool:
        return self.has(Trait.FUNCTIONS)

    @property
    def has_modes(self) -> bool:
        return self.has(Trait.MODEL) and not self.has(Trait.FUNCTIONAL)

    def changeable(self, instance: Object) -> Sequence[str]:
        return [self.contents] if self.contents else self.changing

    def children(self, instance: Object) -> Sequence[str] | None:
        return self.fields

    def stands_for(self, instance: Object) -> Value:
        found: Value = instance.slots.get(self.contents, instance)
        return found

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        """An attribute or a method."""
        found: Value | None = instance.slots.get(name)
        return found or self.bound(instance, name)

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        call.host.state.write(instance, name, identities.as_setting(value, call.origin))

    def has_attribute(self, instance: Object, name: str) -> bool | None:
        """For a name that is none of its slots."""
        return None

    def is_subclass(self, name: str) -> bool | None:
        """Of a class that has no row, by its qualified name."""
        return None

    def method(self, name: str) -> Method | None:
        inherited = self.base.method(name) if self.base else None
        return self.methods.get(name) or inherited or self.methods.get(ANY_METHOD)

    def constructor(self, cls: Type, name: str) -> Operation | None:
        """A class method, for this class or for a subclass."""
        make = self.constructors.get(name)
        return make and Operation(lambda call: make(cls, call))

    def bound(self, instance: Object, name: str) -> Operation | None:
        method = self.method(name)
        if method is None:
            return None

        def run(call: Call) -> Value:
            given = Arguments(instance.origin.what, method.parameters, call, Library.JAX)
            given.name, given.qualified = instance.origin.what, f"{self.name}.{name}"
            if not method.computes:
                return given.run(partial(method.rule, instance))
            donation.read(call, call.everything)
            try:
                result = computed(given.run(partial(method.rule, instance)), call)
                holds_weights = self.has(Trait.STATEFUL | Trait.PYTREE)
                return recording.by_a_layer(instance, call, result, is_functional=not holds_weights)
            except Mismatch as mismatch:
                is_named = call.origin.what.strip('"') not in (name, given.name.partition("(")[0])
                is_direct = not call.host.traces or call.host.traces[-1].depth < len(
                    call.host.sites
                )
                if is_named and is_direct and mismatch.problem.startswith(given.name):
                    raise mismatch.but(layer=call.origin.what) from None
                raise

        held = () if method.computes else (instance,)
        return Operation(run, held, update=method.update)


def rows_of(homes: tuple[str, ...], *classes: LibraryClass) -> tuple[Row, ...]:
    """The `name` of each may be several, with spaces between them."""
    return tuple(Row(each.name, each.parameters, each, homes, computes=False) for each in classes)


def with_base(base: LibraryClass, rows: Sequence[Row]) -> tuple[Row, ...]:
    """The rows, with the classes among them made subclasses of `base`."""
    for row in rows:
        if isinstance(row.rule, LibraryClass):
            row.rule.base = base
    return tuple(rows)
