"""The size of an axis, as a sum of products of symbols. `None` is a size that is not known."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

type Product = tuple[Symbol, ...]
type Terms = dict[Product, int | Fraction]

# Past these a size is unknown, so that a long function cannot grow an enormous formula.
_MOST_TERMS, _MOST_FACTORS, LARGEST = 8, 8, 2**62


class Origin(NamedTuple):
    what: str
    module: str
    line: int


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


@dataclass(eq=False, slots=True)
class Compared:
    """Symbols that the code compares with each other, and so may know to be equal."""

    members: list["Symbol"]
    pinned: bool = False
    """One was compared with a number, or with something unknown."""


@dataclass(eq=False, slots=True)
class Symbol:
    name: str
    kind: Kind
    scope: object = None
    low: int = 0
    high: int | None = None
    serial: int = field(default_factory=itertools.count().__next__)
    group: Compared | None = None
    apart: tuple["Symbol", ...] = ()
    """The settings that one layer turns this one into, or makes it from."""
    learned: "Size | None" = None
    """What a layer that was given this axis needs it to be."""
    quotients: "list[tuple[Size, Size, Size]] | None" = None


@dataclass(slots=True)
class Size:
    terms: Terms
    origin: Origin | None = field(default=None, compare=False)
    configured: bool = field(default=False, compare=False)
    """It is from a layer, an attribute or a constant, for which an annotation's name may stand."""

    @property
    def number(self) -> int | None:
        if len(self.terms) > 1:
            return None
        value = self.terms.get(()) if self.terms else 0
        return value if isinstance(value, int) else None

    @property
    def symbols(self) -> set[Symbol]:
        return {symbol for product in self.terms for symbol in product}

    @property
    def lone_symbol(self) -> Symbol | None:
        match list(self.terms.items()):
            case [((symbol,), 1)]:
                return symbol
            case _:
                return None

    def __str__(self) -> str:
        terms = sorted(self.terms.items(), key=lambda term: not term[0])
        return " + ".join(_spelled(*term) for term in terms).replace("+ -", "- ") or "0"


def _spelled(product: Product, factor: int | Fraction) -> str:
    count = [] if factor.numerator == 1 and product else [str(factor.numerator)]
    text = "*".join([*count, *(symbol.name for symbol in product)]).replace("-1*", "-")
    return text if factor.denominator == 1 else f"{text}/{factor.denominator}"


def exactly(number: int, origin: Origin | None = None) -> Size:
    return Size({(): number} if number else {}, origin)


def of(symbol: Symbol, origin: Origin | None = None) -> Size:
    return Size({(symbol,): 1}, origin)


def measured(name: str = "?", origin: Origin | None = None) -> Size:
    return of(Symbol(name, Kind.MEASURED), origin)


def number_of(size: object) -> int | None:
    return size.number if isinstance(size, Size) else None


ZERO, ONE = exactly(0), exactly(1)


def _collected(terms: Iterable[tuple[Product, int | Fraction]], a: Size, b: Size) -> Size | None:
    sums: Terms = {}
    for product, factor in terms:
        sums[product] = sums.get(product, 0) + factor
    kept: Terms = {p: f.numerator if f.denominator == 1 else f for p, f in sums.items() if f}
    if len(kept) > _MOST_TERMS or any(
        len(p) > _MOST_FACTORS or max(abs(f.numerator), f.denominator) >= LARGEST
        for p, f in kept.items()
    ):
        return None
    return Size(kept, configured=a.configured or b.configured)


def add(a: Size | None, b: Size | None) -> Size | None:
    return a and b and _collected([*a.terms.items(), *b.terms.items()], a, b)


def subtract(a: Size | None, b: Size | None) -> Size | None:
    return a and b and _collected([*a.terms.items(), *((p, -f) for p, f in b.terms.items())], a, b)


def multiply(a: Size | None, b: Size | None) -> Size | None:
    if a is None or b is None:
        return None
    terms = (
        (tuple(sorted(p + q, key=lambda symbol: symbol.serial)), f * g)
        for p, f in a.terms.items()
        for q, g in b.terms.items()
    )
    return _collected(terms, a, b)


def product_of(factors: Iterable[object]) -> Size | None:
    result: Size | None = ONE
    for factor in factors:
        result = multiply(result, factor if isinstance(factor, Size) else None)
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
        return Size(exactly(a.number // b.number).terms, configured=a.configured or b.configured)
    whole = divide(a, b)
    if whole and all(isinstance(factor, int) for factor in whole.terms.values()):
        return whole
    return _quotient(a, b)


def _quotient(a: Size, b: Size) -> Size | None:
    """A symbol for `a // b`, and the same one each time that it is written."""
    keeper = min(a.symbols | b.symbols, key=lambda symbol: symbol.serial, default=None)
    name = f"({a})//{b}" if len(a.terms) > 1 else f"{a}//{b}"
    if keeper is None or len(name) > 60:
        return None
    known = keeper.quotients = (keeper.quotients or [])[-_MOST_TERMS:]
    for dividend, divisor, quotient in known:
        if (dividend, divisor) == (a, b):
            return quotient
    is_setting = all(symbol.kind is Kind.SETTING for symbol in a.symbols | b.symbols)
    known.append((a, b, of(Symbol(name, Kind.SETTING if is_setting else Kind.MEASURED))))
    return known[-1][2]
