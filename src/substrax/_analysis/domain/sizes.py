"""The size of an axis, as a sum of products of symbols. `None` is a size that is not known."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any

from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.state import Cell, Join

type Product = tuple[Symbol, ...]
type Terms = dict[Product, int | Fraction]

# Past these a size is unknown, so that a long function cannot grow an enormous formula.
_MOST_TERMS, _MOST_FACTORS, _LONGEST_NAME, LARGEST = 8, 8, 60, 2**62


class Kind(Enum):
    ANY = auto()
    """A name in a parameter's annotation. The function must work whatever it is."""
    RANGE = auto()
    """A range in an annotation. The code must work for all of it."""
    NAMED = auto()
    """A name in the annotation of a field or a variable: one size, but we do not know which."""
    SETTING = auto()
    """An `int` parameter or a config's attribute. Two may be equal by convention."""
    MEASURED = auto()
    """The length of an axis of which nothing was declared."""
    QUOTIENT = auto()
    """One size divided by another, rounded down."""


class Known(Enum):
    """The slots of a symbol."""

    EQUAL = auto()
    """A size that it is, on this path."""
    NEEDED = auto()
    """The size that a layer has needed it to be."""
    MAY_EQUAL = auto()
    """Sizes that the code has tested it against, and so may rely on. `None` is any size."""


class Symbol(Cell):
    __slots__ = ("high", "is_whole", "kind", "low", "name", "operands", "quotients", "scope")

    def __init__(
        self, name: str, kind: Kind, scope: object = None, low: int = 0, high: int | None = None
    ) -> None:
        super().__init__()
        self.name, self.kind, self.low, self.high = name, kind, low, high
        self.scope = scope
        """The annotations, function or class that it belongs to."""
        self.is_whole = True
        """It is sure to be a count. A setting may be a ratio, as in `int(width * ratio)`."""
        self.operands: tuple[Size, Size] | None = None
        self.quotients: dict[tuple[Size, Size], Symbol] | None = None

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        if key in (Known.EQUAL, Known.NEEDED):
            return contents[0] if all(each == contents[0] for each in contents) else None
        return tuple(dict.fromkeys(item for each in contents for item in each or ()))


@dataclass(frozen=True, slots=True)
class Size:
    terms: Terms
    number: int | None = field(default=None, compare=False)
    origin: Origin | None = field(default=None, compare=False)
    is_setting: bool = field(default=False, compare=False)
    """It is from a layer, an attribute or a constant, for which an annotation's name may stand."""
    is_added: bool = field(default=False, compare=False)
    """It is an axis of size 1 that the code has put there to broadcast."""
    declared: Site | None = field(default=None, compare=False)
    """The annotation that it rests on, if nothing enforces that one. Else it was computed."""

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()) if self.number is None else self.number)

    @property
    def symbols(self) -> set[Symbol]:
        return {symbol for product in self.terms for symbol in product}

    @property
    def lone_symbol(self) -> Symbol | None:
        if len(self.terms) != 1:
            return None
        [(product, factor)] = self.terms.items()
        return product[0] if len(product) == 1 == factor else None

    def set_at(self, origin: Origin | None, *, as_setting: bool = False) -> "Size":
        is_setting = self.is_setting or as_setting
        return Size(self.terms, self.number, origin, is_setting, self.is_added, self.declared)

    def resting_on(self, annotation: Site | None) -> "Size":
        return replace(self, declared=annotation) if annotation else self

    def __str__(self) -> str:
        terms = sorted(self.terms.items(), key=lambda term: not term[0])
        return " + ".join(_spelled(*term) for term in terms).replace("+ -", "- ") or "0"


def _spelled(product: Product, factor: int | Fraction) -> str:
    count = [] if factor.numerator == 1 and product else [str(factor.numerator)]
    is_alone = len(count) + len(product) == 1
    names = (f"({e.name})" if e.operands and not is_alone else e.name for e in product)
    text = "*".join([*count, *names]).replace("-1*", "-")
    return text if factor.denominator == 1 else f"{text}/{factor.denominator}"


def exactly(number: int, origin: Origin | None = None) -> Size:
    return Size({(): number} if number else {}, number, origin)


def of(symbol: Symbol, origin: Origin | None = None) -> Size:
    return Size({(symbol,): 1}, None, origin)


def measured(name: str = "?", origin: Origin | None = None) -> Size:
    return of(Symbol(name, Kind.MEASURED), origin)


def number_of(size: object) -> int | None:
    return size.number if isinstance(size, Size) else None


ZERO, ONE = exactly(0), exactly(1)
ADDED = Size({(): 1}, 1, is_added=True)


def _computed(terms: Terms, a: Size, b: Size) -> Size | None:
    if len(terms) > _MOST_TERMS or any(
        len(p) > _MOST_FACTORS or max(abs(f.numerator), f.denominator) >= LARGEST
        for p, f in terms.items()
    ):
        return None
    constant = terms.get(()) if len(terms) == 1 else None if terms else 0
    number = constant if isinstance(constant, int) else None
    return _made_of(a, b, terms, number)


def _made_of(a: Size, b: Size, terms: Terms, number: int | None) -> Size:
    return Size(terms, number, None, a.is_setting or b.is_setting, False, a.declared or b.declared)


def _from_number(number: int, a: Size, b: Size) -> Size | None:
    if abs(number) >= LARGEST:
        return None
    return _made_of(a, b, {(): number} if number else {}, number)


def _collected(terms: Iterable[tuple[Product, int | Fraction]], a: Size, b: Size) -> Size | None:
    sums: Terms = {}
    for product, factor in terms:
        sums[product] = sums.get(product, 0) + factor
    kept: Terms = {p: f.numerator if f.denominator == 1 else f for p, f in sums.items() if f}
    return _computed(kept, a, b)


def add(a: Size | None, b: Size | None) -> Size | None:
    if a is None or b is None:
        return None
    if a.number is not None and b.number is not None:
        return _from_number(a.number + b.number, a, b)
    return _collected([*a.terms.items(), *b.terms.items()], a, b)


def subtract(a: Size | None, b: Size | None) -> Size | None:
    if a is None or b is None:
        return None
    if a.number is not None and b.number is not None:
        return _from_number(a.number - b.number, a, b)
    return _collected([*a.terms.items(), *((p, -f) for p, f in b.terms.items())], a, b)


def multiply(a: Size | None, b: Size | None) -> Size | None:
    if a is None or b is None:
        return None
    if a.number is not None and b.number is not None:
        return _from_number(a.number * b.number, a, b)
    terms = (
        (tuple(sorted(p + q, key=lambda symbol: symbol.born)), f * g)
        for p, f in a.terms.items()
        for q, g in b.terms.items()
    )
    return _collected(terms, a, b)


def product_of(factors: Iterable[object]) -> Size | None:
    result: Size | None = ONE
    for factor in factors:
        size = factor if isinstance(factor, Size) else None
        result = size if result is ONE else multiply(result, size)
    return result


def divide(a: Size | None, b: Size | None) -> Size | None:
    """`a / b` where the code needs it to come out whole."""
    if a is None or b is None or len(b.terms) != 1:
        return ONE if a and a == b and a.terms else None
    [(divisor, by)] = b.terms.items()
    terms: list[tuple[Product, int | Fraction]] = []
    for product, factor in a.terms.items():
        left = list(product)
        for symbol in divisor:
            if symbol not in left:
                return None
            left.remove(symbol)
        terms.append((tuple(left), Fraction(factor, by)))
    return _collected(terms, a, b)


def floor_divide(a: Size | None, b: Size | None) -> Size | None:
    if a is None or b is None or not b.terms:
        return None
    if a.number is not None and b.number:
        return _from_number(a.number // b.number, a, b)
    exact = divide(a, b)
    if exact and all(isinstance(factor, int) for factor in exact.terms.values()):
        return exact
    if (b.number or 0) > 1 and all(isinstance(factor, int) for factor in a.terms.values()):
        return _floor_divided_by_a_number(a, b, b.number or 1)
    return _quotient(a, b)


def _floor_divided_by_a_number(a: Size, b: Size, by: int) -> Size | None:
    """In one normal form, so that `(n + 2) // 2` is `n // 2 + 1`, and `n // 2 // 2` is `n // 4`."""
    whole = [(p, f // by if not p or not f % by else 0) for p, f in a.terms.items()]
    outside = _collected(whole, a, b)
    left = subtract(a, multiply(outside, b))
    if left is None or left.number is not None:
        return left and outside
    inner = subtract(left, exactly(int(left.terms.get((), 0))))
    nested = inner and inner.lone_symbol
    if nested and nested.operands and (nested.operands[1].number or 0) > 0:
        dividend, divisor = nested.operands
        shifted = add(dividend, multiply(subtract(left, inner), divisor))
        return add(outside, floor_divide(shifted, multiply(divisor, b)))
    return add(outside, _quotient(left, b))


def _quotient(a: Size, b: Size) -> Size | None:
    """A symbol for `a // b`, and the same one each time that it is written."""
    keeper = max(a.symbols | b.symbols, key=lambda symbol: symbol.born, default=None)
    name = "//".join(f"({each})" if len(each.terms) > 1 else str(each) for each in (a, b))
    if keeper is None or len(name) > _LONGEST_NAME:
        return None
    known = keeper.quotients = keeper.quotients or {}
    if (a, b) not in known:
        known[a, b] = Symbol(name, Kind.QUOTIENT)
        known[a, b].operands = (a, b)
    return _made_of(a, b, {(known[a, b],): 1}, None)


def substituted(size: Size, value_of: Callable[[Symbol], Size | None]) -> Size | None:
    """`value_of` gives None for a symbol that stays."""
    found = {each: _replacement(each, value_of) for each in size.symbols}
    if not any(found.values()):
        return size
    total: Size | None = ZERO
    for product, factor in size.terms.items():
        coefficient = _collected([((), factor)], size, size)
        total = add(total, product_of([coefficient, *(found[e] or of(e) for e in product)]))
    origin = next((each.origin for each in found.values() if each and each.origin), size.origin)
    return total and total.set_at(origin, as_setting=size.is_setting)


def _replacement(symbol: Symbol, value_of: Callable[[Symbol], Size | None]) -> Size | None:
    direct = value_of(symbol)
    if direct is not None or symbol.operands is None:
        return direct
    operands = tuple(substituted(each, value_of) for each in symbol.operands)
    return None if operands == symbol.operands else floor_divide(*operands)


def base_symbols(size: Size) -> set[Symbol]:
    """Its symbols, with those of which each quotient is made in that one's place."""
    found: set[Symbol] = set()
    for symbol in size.symbols:
        found |= (
            {e for o in symbol.operands for e in base_symbols(o)} if symbol.operands else {symbol}
        )
    return found
