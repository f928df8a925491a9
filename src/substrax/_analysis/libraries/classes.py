"""A library's classes, such as its layers, whose instances are ordinary objects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import Library, Object, Type, Value
from substrax._analysis.libraries.rows import Arguments, Row, computed


class Method(NamedTuple):
    parameters: str
    rule: Callable[[Object, Arguments], Value]
    computes: bool = True


@dataclass(frozen=True, eq=False)
class LibraryClass(Type):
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

    def __call__(self, made: Arguments) -> Value:
        """As the rule of a row, it constructs an instance."""
        shown = ", ".join(str(made.size(name) or "?") for name in self.label)
        title = f"{made.function}({shown})" if self.label else made.function
        origin = made.call.origin._replace(what=title)
        titled = Call(made.call.arguments, made.call.keywords, origin, made.call.host)
        given = Arguments(made.function, self.parameters, titled, Library.JAX)
        return Object(self, origin, self.attributes(given))

    def changeable(self, instance: Object) -> Sequence[str]:
        return [self.contents] if self.contents else []

    def children(self, instance: Object) -> Sequence[str] | None:
        return self.fields

    def stands_for(self, instance: Object) -> Value:
        return instance.slots.get(self.contents, instance)

    def bound(self, instance: Object, name: str) -> Operation | None:
        method = self.methods.get(name)
        if method is None:
            return None

        def run(call: Call) -> Value:
            given = Arguments(instance.origin.what, method.parameters, call, Library.JAX)
            given.name = instance.origin.what
            result = method.rule(instance, given)
            return computed(result, call) if method.computes else result

        return Operation(run, () if method.computes else (instance,))


def rows_of(homes: tuple[str, ...], *classes: LibraryClass) -> tuple[Row, ...]:
    """The `name` of each may be several, with spaces between them."""
    return tuple(Row(each.name, each.parameters, each, homes, computes=False) for each in classes)
