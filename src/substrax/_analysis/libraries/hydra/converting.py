"""What OmegaConf makes of a scalar for a field that has a type."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from substrax._analysis.domain import values
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, Constant, List, Object, Unknown, Value
from substrax._analysis.libraries.files import data, schemas
from substrax._analysis.libraries.files.refusals import wrong_type
from substrax._analysis.libraries.python import literals
from substrax._spec.tree import Form, Node

MISSING = Constant("???")
_TRUTHS = {
    **dict.fromkeys(("yes", "y", "on", "true"), True),
    **dict.fromkeys(("no", "n", "off", "false"), False),
}


def _bool(given: str | int) -> bool:
    return _TRUTHS[word] if (word := str(given).lower()) in _TRUTHS else int(given) != 0


_CONVERSIONS: dict[Form, tuple[tuple[type, ...], Callable[[Any], object]]] = {
    Form.INT: ((int, str), int),
    Form.FLOAT: ((int, float, str), float),
    Form.BOOL: ((bool, int, str), _bool),
    Form.STR: ((bool, int, float, str, PurePosixPath), str),
    Form.PATH: ((str, PurePosixPath), PurePosixPath),
}
SCALARS = frozenset(_CONVERSIONS)


def is_interpolation(value: Value | None) -> bool:
    return "${" in (values.text_of(value) or "")


def scalar(value: Value, hint: Node, name: str, origin: Origin) -> Value:
    """Raises `Refusal`."""
    wanted, is_optional = schemas.without_none(hint)
    if wanted.form is Form.JSON or value == MISSING or is_interpolation(value):
        return value
    if value == PYTHON_NONE and is_optional:
        return value
    if not isinstance(value, Constant) and not (isinstance(value, Size) and not value.symbols):
        return value if wanted.form is Form.INT and values.is_whole(value) else Unknown(origin)
    given = literals.constant_of(value)
    if type(given) not in (type(None), *_CONVERSIONS[Form.STR][0]):
        return Unknown(origin)
    if wanted.form not in (*SCALARS, *schemas.SEQUENCES, Form.RECORD):
        return (
            Unknown(origin) if isinstance(given, str) else value
        )  # Text may name an enum's member.
    kinds, convert = _CONVERSIONS.get(wanted.form, ((), str))
    try:
        if type(given) in kinds:
            made = convert(given)
            if type(made) is type(given):
                return value
            return Constant(made) if wanted.form is Form.PATH else data.scalar(made, origin)
    except ValueError:
        pass
    raise wrong_type(name, hint, data.described(given), origin)


def interpolated(value: Value, hint: Node, name: str, origin: Origin) -> Value:
    """Only a field for a scalar is sure to check what an interpolation gives."""
    is_checked = schemas.without_none(hint)[0].form in (*SCALARS, Form.UNKNOWN)
    is_container = isinstance(value, Object | List)
    return scalar(value, hint, name, origin) if is_checked and not is_container else value
