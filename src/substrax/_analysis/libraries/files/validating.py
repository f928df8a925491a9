"""What one of pydantic's models refuses of a config's values, in its lax mode."""

from collections.abc import Callable

from substrax._analysis.domain import sizes
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.values import Constant, Value
from substrax._analysis.libraries.files import data, schemas
from substrax._analysis.libraries.files.refusals import report, wrong_type
from substrax._spec.tree import Form, Node, bare_members

type _Scalar = bool | int | float | str

_TRUTHS = frozenset({"0", "off", "f", "false", "n", "no", "1", "on", "t", "true", "y", "yes"})


def _number(given: _Scalar) -> float | None:
    try:
        return float(given.replace("_", "") if isinstance(given, str) else given)
    except ValueError:
        return None


_MAY_TAKE: dict[Form, Callable[[_Scalar], bool]] = {
    Form.INT: lambda given: (number := _number(given)) is not None and not number % 1 > 0,
    Form.FLOAT: lambda given: _number(given) is not None,
    Form.BOOL: lambda given: given in (0, 1) or str(given).lower() in _TRUTHS,
    Form.STR: lambda given: isinstance(given, str),
    **dict.fromkeys((Form.NONE, *schemas.SEQUENCES), lambda _: False),
}


def _may_take(node: Node, given: _Scalar) -> bool:
    return any(_MAY_TAKE.get(each.form, lambda _: True)(given) for each in bare_members(node))


def check(model: Value, call: Call) -> None:
    """`model` has no validators, and `call` constructs it."""
    if not isinstance(model, schemas.Declaring) or not model.is_closed or not call.context(Launch):
        return
    options = ("model_config", "Config", "__pydantic_config__")
    if any(each.has_value(name) for each in model.lineage for name in options):
        return
    for name, value in call.keywords.items():
        given = value.value if isinstance(value, Constant) else sizes.number_of(value)
        is_plain = name in model.fields and not model.field(name).is_converted
        if is_plain and isinstance(given, int | float | str):
            node = schemas.lowered(model.annotation(name))
            if not _may_take(node, given):
                origin = value.origin if isinstance(value, sizes.Size) else None
                report(call, wrong_type(name, node, data.described(given), origin))
