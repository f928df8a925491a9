"""The several ways in which code writes a square or a root."""

from substrax._analysis.domain import computations
from substrax._analysis.domain.values import Computation, Value


def exponent(made: Computation) -> float | None:
    """The power to which it raises its first argument."""
    if made.function == "power" and len(made.operands) == 2:
        return computations.number_in(made.operands[1])
    powers = {"sqrt": 0.5, "rsqrt": -0.5, "cbrt": 1 / 3, "square": 2, "reciprocal": -1}
    return powers.get(made.function) if made.operands else None


def squared(value: Value) -> Value | None:
    """What it is the square of."""
    made = computations.of(value)
    if made is None:
        return None
    is_product = made.function == "multiply" and len(made.operands) == 2
    is_square = is_product and computations.are_same(made.operands[0], made.operands[1])
    return made.operands[0] if is_square or exponent(made) == 2 else None


def under_a_root(made: Computation) -> Value | None:
    return made.operands[0] if exponent(made) in (0.5, -0.5) else None
