"""Methods of an array of unknown library, which may be a tensor of PyTorch or its like."""

from collections.abc import Callable

from substrax._analysis.domain import sizes
from substrax._analysis.domain.calls import Call, Operation

# The calls that PyTorch takes as well, and gives another meaning.
_AMBIGUOUS: dict[str, Callable[[Call], bool]] = {
    "transpose": lambda call: (
        [sizes.number_of(e) is not None for e in call.arguments] == [True] * 2
    ),
    **dict.fromkeys(("repeat", "take"), lambda call: "axis" not in call.keywords),
    **dict.fromkeys(
        ("max", "min", "squeeze", "flatten", "sort", "std", "var", "diagonal", "view"),
        lambda call: bool(call.arguments),
    ),
    "nonzero": lambda _: True,
}


def method(name: str, of_an_array: Operation) -> Operation:
    is_ambiguous = _AMBIGUOUS.get(name)
    if is_ambiguous is None:
        return of_an_array
    return Operation(
        lambda call: None if is_ambiguous(call) else of_an_array.run(call), of_an_array.holds
    )
