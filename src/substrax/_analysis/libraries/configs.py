"""Configs that are a bag of attributes: `SimpleNamespace`, and ml_collections' `ConfigDict`."""

from collections.abc import Sequence

from substrax._analysis.domain import identities
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.values import Dict, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, rows_of
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments


class _Bag(LibraryClass):
    def changeable(self, instance: Object) -> Sequence[str]:
        return list(instance.slots)

    def unsettled(self, instance: Object) -> Sequence[str]:
        return list(instance.slots)


def _settings(made: Arguments, given: dict[str, Value]) -> dict[str, Value]:
    origin = made.call.origin
    return {
        name: identities.as_setting(value, origin._replace(what=f'"{name}"'))
        for name, value in given.items()
    }


def _keywords(made: Arguments) -> dict[str, Value]:
    given = {name: each for name, each in made.call.keywords.items() if name != UNKNOWN_KEYWORDS}
    return _settings(made, given)


def _entries(made: Arguments) -> dict[str, Value]:
    """A dictionary inside it becomes a `ConfigDict`, which is not followed."""
    initial = made.get("initial_dictionary")
    if not isinstance(initial, Dict):
        escape(made.state, [initial])
        return {}
    entries = {getattr(key, "value", None): each for key, each in initial.content.entries.items()}
    plain = {name: each for name, each in entries.items() if not isinstance(each, Dict)}
    return _settings(made, {name: each for name, each in plain.items() if isinstance(name, str)})


ROWS = (
    *rows_of(("types",), _Bag("SimpleNamespace", "**", _keywords)),
    *rows_of(
        ("ml_collections", "ml_collections.config_dict"),
        _Bag("ConfigDict", "initial_dictionary * type_safe", _entries),
    ),
)

PACKAGE = Package({"Configs": ROWS})
