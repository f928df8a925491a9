"""Configs that are a bag of attributes: `SimpleNamespace`, and the `Namespace` of argparse."""

from collections.abc import Sequence

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.values import MAY_HAVE_OTHERS, UNKNOWN, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, rows_of
from substrax._analysis.libraries.configs import reading
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments


class Bag(LibraryClass):
    """A class whose instances have the attributes that they are given, and no others."""

    @property
    def has_plain_attributes(self) -> bool:
        return True

    def changeable(self, instance: Object) -> Sequence[str]:
        return [*instance.slots, MAY_HAVE_OTHERS]

    def unsettled(self, instance: Object) -> Sequence[str]:
        return self.changeable(instance)

    def has_attribute(self, instance: Object, name: str) -> bool | None:
        return None if MAY_HAVE_OTHERS in instance.slots or name.startswith("_") else False

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        if name not in instance.slots and self.has_attribute(instance, name) is False:
            return reading.report_missing(instance, name, instance.slots, call)
        found: Value = instance.slots.get(name) or values.Unknown(may_be=(instance,))
        return UNKNOWN if found == values.UNSET else found


def keywords_as_attributes(made: Arguments) -> dict[str, Value]:
    origin = made.call.origin
    return {
        MAY_HAVE_OTHERS if name == UNKNOWN_KEYWORDS else name: identities.as_setting(
            value, origin._replace(what=f'"{name}"')
        )
        for name, value in made.call.keywords.items()
    } | ({MAY_HAVE_OTHERS: UNKNOWN} if made.call.arguments else {})


PACKAGE = Package(
    {"Configs": rows_of(("types",), Bag("SimpleNamespace", "**", keywords_as_attributes))}
)
