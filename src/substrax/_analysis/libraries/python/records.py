"""The bases, decorators and fields by which a class gets its constructor and its nature."""

from dataclasses import dataclass
from enum import Flag, auto

from substrax._analysis.domain import values
from substrax._analysis.domain.values import ELLIPSIS, TRUE, UNKNOWN, Abstract, Value
from substrax._analysis.libraries.rows import Arguments, Row, forwarding


class Trait(Flag):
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
    """pydantic converts what it is given."""
    TUPLE = auto()
    DICTIONARY = auto()
    MODEL = auto()
    """A module of a neural network."""
    NNX = auto()
    LINEN = auto()
    KEEPS_INIT = auto()
    """An `__init__` that is written is inherited, in place of one made of the fields."""


FIXED_TREE = Trait.RECORD | Trait.FROZEN | Trait.PYTREE

BASES: dict[str, Trait] = {
    **dict.fromkeys(
        ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"), Trait.PLAIN
    ),
    "pydantic.BaseModel": Trait.RECORD | Trait.INHERITED | Trait.VALIDATED,
    "typing.NamedTuple": FIXED_TREE | Trait.TUPLE,
    "typing.TypedDict": Trait.RECORD | Trait.INHERITED | Trait.DICTIONARY,
    "flax.struct.PyTreeNode": FIXED_TREE | Trait.INHERITED,
}
DECORATORS: dict[str, Trait] = {
    **dict.fromkeys(("typing.final", "jaxtyping.jaxtyped", "beartype.beartype"), Trait.PLAIN),
    **dict.fromkeys(("dataclasses.dataclass", "flax.nnx.dataclass"), Trait.RECORD),
    "pydantic.dataclasses.dataclass": Trait.RECORD | Trait.VALIDATED,
    "flax.struct.dataclass": FIXED_TREE,
    "chex.dataclass": Trait.RECORD | Trait.PYTREE,
    "jax.tree_util.register_dataclass": Trait.PYTREE,
    "jax.tree_util.register_static": Trait.PLAIN,
    "jax.tree_util.register_pytree_node_class": Trait.REGISTERED,
    "jax.tree_util.register_pytree_with_keys_class": Trait.REGISTERED,
}
VALIDATORS = frozenset(
    f"pydantic.{name}"
    for name in ("field_validator", "model_validator", "validator", "root_validator")
)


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
