"""When two sizes are sure to clash. Each `False` here is a silence, not a proof that they agree."""

from collections.abc import Iterable

from substrax.mypy.shapes import sizes
from substrax.mypy.shapes.sizes import Compared, Kind, Size, Symbol


def differ(a: Size | None, b: Size | None, *, at_boundary: bool = False) -> bool:
    """`at_boundary` is for a layer's input and for an annotation, where sizes are deliberate."""
    if a is None or b is None or a == b:
        return False
    if _differ(a, b, at_boundary):
        return True
    known = _learned(a), _learned(b)
    return known != (a, b) and known[0] != known[1] and _differ(*known, at_boundary)


def _learned(size: Size) -> Size:
    symbol = size.lone_symbol
    return (symbol and symbol.learned) or size


def _differ(a: Size, b: Size, at_boundary: bool) -> bool:
    gap = sizes.subtract(a, b)
    if gap is None or not gap.symbols:
        return gap is not None
    if _were_compared(a, b):
        return False
    if _proportional(a, b) or _extends(a, b) or _extends(b, a):
        return True
    kinds = {symbol.kind for symbol in gap.symbols}
    if not a.symbols or not b.symbols:
        number = b if a.symbols else a
        return kinds <= {Kind.ANY, Kind.RANGE} and (not number.configured or _outside(a, b))
    if kinds == {Kind.RANGE}:
        return _outside(a, b)
    if kinds in ({Kind.ANY}, {Kind.NAMED}):
        return len({symbol.scope for symbol in gap.symbols}) == 1 and _comparable(a, b)
    first, second = a.lone_symbol, b.lone_symbol
    return at_boundary and first is not None and second in first.apart


def _proportional(a: Size, b: Size) -> bool:
    return a.terms.keys() == b.terms.keys() and len(a.terms) == 1


def _extends(a: Size, b: Size) -> bool:
    """Whether `a` is `b` and more, as after a concatenation."""
    return bool(b.symbols) and b.terms.items() < a.terms.items() and min(a.terms.values()) > 0


def _comparable(a: Size, b: Size) -> bool:
    """`dim` may well be `heads * head_dim` or `2 * half`, which no annotation can say."""
    same_degree = {len(each) for each in a.terms} == {len(each) for each in b.terms}
    return (same_degree and sorted(a.terms.values()) == sorted(b.terms.values())) or (
        a.symbols <= b.symbols or b.symbols <= a.symbols
    )


def bounds(size: Size) -> tuple[float, float]:
    low = high = 0.0
    for product, factor in size.terms.items():
        least = most = float(factor)
        for symbol in product:
            least *= symbol.low
            most *= float("inf") if symbol.high is None else symbol.high
        low, high = low + min(least, most), high + max(least, most)
    return low, high


def _outside(a: Size, b: Size) -> bool:
    (low, high), (other_low, other_high) = bounds(a), bounds(b)
    return high < other_low or other_high < low


def escapes(size: Size | None, low: int, high: int | None) -> bool:
    """Whether a size may lie outside a range, by what its own annotation allows."""
    if size is None or is_pinned(size):
        return False
    size = _learned(size)
    if any(symbol.kind not in (Kind.ANY, Kind.RANGE) for symbol in size.symbols):
        return False
    least, most = bounds(size)
    if any(symbol.kind is Kind.ANY for symbol in size.symbols):
        least = max(least, 1)  # Nobody who names an axis means it to be empty.
    return least < low or (high is not None and most > high)


def may_be_one(size: Size) -> bool:
    """Whether an axis may be there only to be broadcast."""
    symbol = size.lone_symbol
    return is_pinned(size) or (symbol is not None and symbol.kind is Kind.MEASURED)


def is_pinned(size: Size) -> bool:
    return any(symbol.group and symbol.group.pinned for symbol in size.symbols)


def _were_compared(a: Size, b: Size) -> bool:
    if all(is_pinned(size) or not size.symbols for size in (a, b)):
        return True
    groups = [{symbol.group for symbol in size.symbols} - {None} for size in (a, b)]
    return bool(groups[0] & groups[1])


def note_comparison(compared: Iterable[Size | None]) -> None:
    """The code tests these against each other, so what follows may rely on the outcome."""
    group = Compared([])
    for size in compared:
        if size is None or not size.symbols:
            group.pinned = True
        for symbol in size.symbols if size else ():
            group = _merged(group, symbol)


def _merged(group: Compared, symbol: Symbol) -> Compared:
    other = symbol.group = symbol.group or Compared([symbol])
    if other is group:
        return group
    small, large = sorted((group, other), key=lambda each: len(each.members))
    for member in small.members:
        member.group = large
    large.members += small.members
    large.pinned |= small.pinned
    return large


def note_layer(inputs: Size | None, outputs: Size | None) -> None:
    """A layer from one setting to another shows that their author takes them to differ."""
    first, second = inputs and inputs.lone_symbol, outputs and outputs.lone_symbol
    # `config.dim` and `self.config.dim` are one setting that was reached in two ways.
    if first and second and first.name.rpartition(".")[2] != second.name.rpartition(".")[2]:
        first.apart, second.apart = (*first.apart[-7:], second), (*second.apart[-7:], first)
