"""The bases, decorators and fields by which a class gets its constructor and its nature."""

from dataclasses import dataclass
from enum import Flag, auto

from substrax._analysis.domain import values
from substrax._analysis.domain.values import ELLIPSIS, TRUE, UNKNOWN, Abstract, Value
from substrax._analysis.libraries.rows import Arguments, Row, forwarding


class Trait(Flag):
    """What a base or a decorator makes of a class."""

    PLAIN = 0
    """It neither sets attributes nor changes how a method is called."""
    RECORD = auto()
    """Its constructor takes its annotated fields."""
    INHERITED = auto()
    """So does that of each subclass, with no decorator."""
    FROZEN = auto()
    PYTREE = auto()
    """Its fields are its children."""
    REGISTERED = auto()
    """It is a pytree, in a way that its fields do not show."""
    VALIDATED = auto()
    """Its constructor converts what it is given, as that of pydantic does."""
    TUPLE = auto()
    DICTIONARY = auto()
    MODEL = auto()
    """A module of a neural network."""
    STATEFUL = auto()
    """It holds weights or other state, which change in place, as in Flax NNX."""
    FUNCTIONAL = auto()
    """Its weights are kept outside it, and it is given them to run, as in Flax Linen."""
    KEEPS_INIT = auto()
    """An `__init__` that is written is inherited, in place of one made of the fields."""


FIXED_TREE = Trait.RECORD | Trait.FROZEN | Trait.PYTREE

VALIDATING_CONSTRUCTORS = ("model_validate", "model_validate_json", "model_validate_strings")
"""The class methods that make an instance of a class that is `VALIDATED`."""


@dataclass(frozen=True, slots=True)
class Field(Abstract):
    """The options of a record's field. None is an option that is not known."""

    default: Value | None = None
    factory: Value | None = None
    is_in_init: bool | None = True
    is_keyword_only: bool | None = False
    is_static: bool | None = False
    is_converted: bool = False


def _field(call: Arguments) -> Value:
    default = call.get("default", ELLIPSIS)
    static = call.get("static", values.FALSE)
    if isinstance(metadata := call.get("metadata"), values.Dict):
        static = metadata.content.entries.get(values.Constant("static"), static)
    elif call.has("metadata"):
        static = UNKNOWN
    is_child = values.truth(call.get("pytree_node", TRUE))
    return Field(
        None if default == ELLIPSIS else default,
        call.given.get("default_factory"),
        values.truth(call.get("init", TRUE)),
        values.truth(call.get("kw_only", values.FALSE)),
        values.truth(static) if is_child else None if is_child is None else True,
        any(map(call.has, ("converter", "alias", "validation_alias"))),
    )


_OPTIONS = "default_factory init kw_only metadata static converter alias validation_alias **"

ROWS = forwarding(
    Row("field", f"* default {_OPTIONS}", _field, ("dataclasses", "equinox")),
    Row("field", f"pytree_node * default {_OPTIONS}", _field, ("flax.struct",)),
    Row("Field", f"default * {_OPTIONS}", _field, ("pydantic",)),
)
