"""Which attributes of a registered pytree are its children, as its own methods tell."""

from collections.abc import Sequence
from contextlib import suppress

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import Identity, Object, Type, Unknown, Value
from substrax._analysis.interpreter.frame import Unreachable


def children(cls: Type, names: Sequence[str], place: Call) -> Sequence[str] | None:
    """None unless `tree_unflatten` puts back each of these attributes just as it was."""
    marks = {Identity(): name for name in names}
    probe = Object(cls, place.origin, {name: Unknown(identity=e) for e, name in marks.items()})

    def name_of(value: Value | None) -> str | None:
        identity = value.identity if isinstance(value, Unknown | values.Array) else None
        return marks.get(identity) if identity else None

    with place.host.state.trial(), suppress(Mismatch, Unreachable):
        match values.fixed_items(place.of(place.host.attribute(probe, "tree_flatten"))):
            case (parts, static) if (items := values.fixed_items(parts)) is not None:
                copy = place.of(place.host.attribute(cls, "tree_unflatten"), static, parts)
                slots = copy.slots if isinstance(copy, Object) else {}
                found = [name for name in map(name_of, items) if name]
                is_faithful = all(name_of(slots.get(name)) == name for name in names)
                return found if is_faithful and len(found) == len(items) else None
            case _:
                pass
    return None
