"""When two sizes are sure to clash. Each `False` here is a silence, not a proof that they agree."""

from collections.abc import Iterator

from substrax._analysis.domain import sizes
from substrax._analysis.domain.sizes import Kind, Known, Size, Symbol

_MOST_SUBSTITUTIONS = 8


def resolved(size: Size, slot: Known = Known.EQUAL) -> Size:
    """The size with the equalities applied that hold on this path."""
    for _ in range(_MOST_SUBSTITUTIONS):
        if size.number is not None or not any(e.slots or e.operands for e in size.symbols):
            break
        new = sizes.substituted(size, lambda e: e.slots.get(Known.EQUAL) or e.slots.get(slot))
        if new is None or new is size:
            break
        size = new
    return size


def differ(a: Size | None, b: Size | None) -> bool:
    if a is None or b is None or a == b:
        return False
    if a.number is not None and b.number is not None:
        return True
    # A name has the size of the layer that it has met, and still differs from another name.
    learned, named = (
        (resolved(a, slot), resolved(b, slot)) for slot in (Known.NEEDED, Known.EQUAL)
    )
    are_names = learned[0] != learned[1] and all(each.lone_symbol for each in named)
    pairs = {learned, named} if are_names else {learned}
    return any(_differ(x, y) and not _tested_for_equality(x, y) for x, y in pairs)


def _alternatives(*given: Size) -> Iterator[tuple[Symbol, Size | None]]:
    for symbol in {each for size in given for each in sizes.base_symbols(size)}:
        yield from ((symbol, each) for each in symbol.slots.get(Known.MAY_EQUAL, ()))


def _tested_for_equality(a: Size, b: Size) -> bool:
    alternatives = list(_alternatives(a, b))
    # One at a time, and all at once, as after `n == 3 and m == 3` or `a == b == c`.
    for chosen in (*({symbol: size} for symbol, size in alternatives), dict(alternatives)):
        x, y = (sizes.substituted(each, chosen.get) for each in (a, b))
        if None in chosen.values() or x is None or y is None or not _differ(x, y):
            return True
    return False


def _differ(a: Size, b: Size) -> bool:
    difference = sizes.subtract(a, b)
    if difference is None or not difference.symbols:
        return difference is not None and bool(difference.terms)
    if never_equal(a, b):
        return True
    kinds = {symbol.kind for symbol in difference.symbols}
    if not a.symbols or not b.symbols:
        number = b if a.symbols else a
        return kinds <= {Kind.ANY, Kind.RANGE} and (not number.is_setting or _outside(a, b))
    if kinds == {Kind.RANGE}:
        return _outside(a, b)
    is_one_scope = len({symbol.scope for symbol in difference.symbols}) == 1
    return kinds in ({Kind.ANY}, {Kind.NAMED}) and is_one_scope and _comparable(a, b)


def never_equal(a: Size, b: Size) -> bool:
    """Whether they differ whatever their symbols are, short of an axis of next to nothing."""
    if sizes.number_of(sizes.subtract(a, b)) not in (None, 0):
        return True
    if _extends(a, b) or _extends(b, a) or _has_no_whole_root(sizes.subtract(a, b)):
        return True
    x, y = (_leading_term(_undivided(each)) for each in (a, b))
    return x is not None and y is not None and x.terms.keys() == y.terms.keys() and x != y


def _has_no_whole_root(difference: Size | None) -> bool:
    """As `16 * n - 12` has not."""
    if difference is None or len(difference.terms) != 2 or () not in difference.terms:
        return False
    [(product, factor)] = (each for each in difference.terms.items() if each[0])
    return all(each.is_whole for each in product) and bool(difference.terms[()] % factor)


def _undivided(size: Size) -> Size:
    """`heads * (dim // heads)` is meant to be `dim`."""
    for symbol in sorted(size.symbols, key=lambda each: each.born):
        if symbol.operands and symbol.operands[1].symbols:
            rest = sizes.divide(size, sizes.multiply(sizes.of(symbol), symbol.operands[1]))
            size = sizes.multiply(rest, symbol.operands[0]) or size
    return size


def _leading_term(size: Size) -> Size | None:
    """What a size of one term grows like: `n/2` for `(n + 1) // 2`."""
    if len(size.terms) != 1 or not size.symbols:
        return None

    def unrounded(symbol: Symbol) -> Size | None:
        if symbol.operands is None or symbol.operands[1].number is None:
            return None
        dividend, divisor = symbol.operands
        growing = Size({product: factor for product, factor in dividend.terms.items() if product})
        return sizes.divide(growing, divisor)

    return sizes.substituted(size, unrounded)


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


def exceeds(size: Size | None, low: int, high: int | None) -> bool:
    """Whether a size may lie outside a range, by what its own annotation allows."""
    size = size and resolved(size, Known.NEEDED)
    if size is None or was_tested(size):
        return False
    if any(symbol.kind not in (Kind.ANY, Kind.RANGE) for symbol in size.symbols):
        return False
    least, most = bounds(size)
    if any(symbol.kind is Kind.ANY for symbol in size.symbols):
        least = max(least, 1)  # Nobody who names an axis means it to be empty.
    return least < low or (high is not None and most > high)


def was_tested(size: Size) -> bool:
    return next(_alternatives(size), None) is not None


def tested_for_one(size: Size) -> bool:
    """Whether it is 1, or the code has allowed for that."""
    size = resolved(size)
    return size.number == 1 or any(each in (None, sizes.ONE) for _, each in _alternatives(size))


def may_be_one(size: Size) -> bool:
    """Whether an axis may be there only to be broadcast."""
    if size.number is not None:
        return size.number == 1
    symbol = resolved(size).lone_symbol
    return tested_for_one(size) or (symbol is not None and symbol.kind is Kind.MEASURED)
