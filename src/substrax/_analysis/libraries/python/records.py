"""The fields of a dataclass and its like, and the calls that give them options."""

from dataclasses import dataclass

from substrax._analysis.domain import values
from substrax._analysis.domain.values import ELLIPSIS, TRUE, UNKNOWN, Abstract, Value
from substrax._analysis.libraries.rows import Arguments, Row, forwarding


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
