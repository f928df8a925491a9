"""jaxtyping's annotations, such as `Float[Array, "batch dim"]`."""

import ast
import re
from collections.abc import Callable

from substrax._analysis.annotations.declared import Broadcastable, Declared, Formula, Slot
from substrax._analysis.domain import dims, sizes
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.mismatch import Unsure, malformed
from substrax._analysis.domain.sizes import Size
from substrax._analysis.project.source import expression_of
from substrax._spec import dtypes
from substrax._spec.dtypes import GROUPS, Names
from substrax._spec.shapes import MOST_AXES, Axis

DTYPES: dict[str, Names] = {
    **{name: GROUPS[name] for name in ("Bool", "Key", "Inexact", "Float", "Complex", "Integer")},
    **{
        name.capitalize().replace("Ui", "UI").replace("Bf", "BF"): frozenset({name})
        for name in dtypes.NUMBERS
    },
    "Shaped": dtypes.ALL,
    "Num": GROUPS["Number"],
    "Real": GROUPS["Float"] | GROUPS["Integer"],
    "Int": GROUPS["SignedInteger"],
    "UInt": GROUPS["UnsignedInteger"],
}

_AXIS = re.compile(r"(?P<marks>(?:[#*_?]|\w+=(?!=))*)(?P<body>.*)")
_LONGEST = 2000
_OPERATORS: dict[type[ast.operator], Callable[[Size | None, Size | None], Size | None]] = {
    ast.Add: sizes.add,
    ast.Sub: sizes.subtract,
    ast.Mult: sizes.multiply,
    ast.FloorDiv: sizes.floor_divide,
}


def parse(text: str, dtype: Names, inner: Declared) -> Declared:
    """`inner` is the array class, or another annotation whose axes come after these."""
    words = text.split()
    if len(text) > _LONGEST or len(words) + len(inner.slots) > MOST_AXES:
        raise Unsure
    parsed = [_axis(word) for word in words]
    runs = [name for slot, name in parsed if isinstance(slot, Variadic)]
    if len(runs) > 1:
        raise malformed(
            f"The shape {text!r} has more than one run of axes", 'Keep one "*name" or "..."'
        )
    after = () if inner.slots == dims.UNKNOWN and inner.run is None else inner.slots
    if runs and VARIADIC in after:
        raise Unsure
    slots = (*(slot for slot, _ in parsed), *after)
    names = (dtype & inner.dtype) or dtypes.ALL
    return Declared(slots, names, inner.library, (*runs, inner.run)[0], is_of_jaxtyping=True)


def _axis(word: str) -> tuple[Slot, str | None]:
    """The slot, and the name of a run of axes."""
    if "," in word and "(" not in word:
        raise malformed(
            f"jaxtyping cannot read the axis {word!r}", "Put spaces between axes, not commas"
        )
    if word == "...":
        return VARIADIC, None
    marks, body = _marks_and_body(word)
    if "*" in marks:
        return VARIADIC, None if marks != "*" else body or None
    if "_" in marks or "?" in marks or not body:
        return Axis(), None
    axis = Axis(name=body) if body.isidentifier() else _computed(body)
    return Broadcastable(axis) if "#" in marks else axis, None


def _marks_and_body(word: str) -> tuple[str, str]:
    found = _AXIS.fullmatch(word)
    marks, body = (
        (re.sub(r"[^\W_]\w*=", "", found["marks"]), found["body"]) if found else ("", word)
    )
    marks = re.sub(r"[^#*_?]", "", marks)
    if "=" in body:
        raise Unsure
    faults = (
        word.endswith("#"),
        "..." in word,
        len(set(marks)) < len(marks),
        {"#", "_"} <= set(marks),
        bool(body) and not body.isidentifier() and bool(set(marks) - {"#"}),
    )
    if any(faults):
        fix = 'Write a name, a size, a formula, "_", "#name", "*name" or "..."'
        raise malformed(f"jaxtyping cannot read the axis {word!r}", fix)
    return marks, body


def _computed(text: str) -> Axis | Formula:
    if re.fullmatch(r"[0-9]{1,18}", text):
        return Axis(int(text), int(text))
    # `{self.dim}` and the like are filled in when the function is called.
    tree = expression_of(text) if re.fullmatch(r"[\w+\-*/()]{1,80}", text) else None
    if tree is None:
        return Axis()
    return Formula(text, lambda bound: _evaluated(tree, bound))


def _evaluated(node: ast.expr, bound: dict[str, Size]) -> Size | None:
    match node:
        case ast.Name(id=name):
            return bound.get(name)
        case ast.Constant(value=int(number)):
            return sizes.exactly(number)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluated(left, bound), _evaluated(right, bound))
        case _:
            return None
