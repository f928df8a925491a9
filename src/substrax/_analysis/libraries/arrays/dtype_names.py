"""Texts that are given as a dtype and name none, such as "bf16"."""

import re

from substrax._analysis.domain import values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Library
from substrax._analysis.libraries.refusing import Check, Given, Refusals, named, refusal, taking
from substrax._analysis.libraries.rows import METHOD

# Anything else may be one of NumPy's codes, such as "<f4" or "i4,f8".
_WORD = re.compile(r"[A-Za-z]{2}[\w.]*")
# Wide enough for every version of NumPy and of ml_dtypes.
_NAME = re.compile(
    r"(?:u?int|b?float|b?complex|bool|bytes|str|object|void)(?:\d*|_|\d+_e\d\w+)|u?int[cp]"
    r"|u?(?:byte|short|long|longlong)|half|c?(?:single|double|longdouble|longfloat)|cfloat"
    r"|(?:single|long)complex|(?:string|unicode)_?|(?:datetime|timedelta)64"
)
_MEANT = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32", "fp64": "float64"}


def _name_at(place: int | None) -> Check:
    def check(given: Given) -> Misuse | None:
        text = values.text_of(given.get("dtype", place))
        if text is None or not _WORD.fullmatch(text) or _NAME.fullmatch(text):
            return None
        meant = _MEANT.get(text.lower())
        fix = f'Write "{meant}"' if meant else 'Use a name such as "float32" or "bfloat16"'
        return refusal(f"{given.name} is given {text!r}, which is the name of no dtype", fix)

    return check


def _astype(given: Given) -> Misuse | None:
    """That of pandas takes other names."""
    array = given.get("a", 0)
    is_ours = isinstance(array, Array) and (array.library is Library.JAX or array.trace)
    return _name_at(1)(given) if is_ours else None


REFUSALS: Refusals = (
    (named("numpy jax.numpy", "dtype"), _name_at(0)),
    (named("numpy", "array asarray zeros ones empty"), _name_at(1)),
    (taking("jax.numpy jax.random", "dtype"), _name_at(None)),
    (named(METHOD, "astype"), _astype),
)
