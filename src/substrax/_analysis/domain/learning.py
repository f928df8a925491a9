"""What code teaches about sizes: by testing them, and by running only if they agree."""

from substrax._analysis.domain import comparing, sizes
from substrax._analysis.domain.sizes import Kind, Known, Size, Symbol
from substrax._analysis.domain.state import Mark, State

# A symbol keeps this many alternatives, and after that may be anything.
_MOST_ALTERNATIVES = 8
# Of two symbols that are equal, the vaguer gives way.
_VAGUENESS = {Kind.MEASURED: 3, Kind.QUOTIENT: 0, Kind.SETTING: 1}


def _solved(a: Size, b: Size) -> tuple[Symbol, Size] | None:
    """A symbol, and what it is if `a == b`."""
    difference = sizes.subtract(a, b)
    if difference is None:
        return None
    alone = [product[0] for product in difference.terms if len(product) == 1]
    for symbol in sorted(alone, key=lambda e: (_VAGUENESS.get(e.kind, 2), e.born), reverse=True):
        factor = difference.terms[symbol,]
        rest = Size({p: -f for p, f in difference.terms.items() if p != (symbol,)})
        value = sizes.divide(rest, Size({(): factor}))
        is_whole = value and (
            value.symbols or ((value.number or 0) >= 0 and value.number is not None)
        )
        if value and is_whole and symbol not in sizes.base_symbols(value):
            other = b if symbol in a.symbols else a
            return symbol, value.set_at(other.origin, as_setting=other.is_setting)
    return None


def assume_equal(state: State, a: Size, b: Size) -> None:
    """As after `assert a == b`."""
    if solution := _solved(comparing.resolved(a), comparing.resolved(b)):
        state.write(solution[0], Known.EQUAL, solution[1])


def require_equal(state: State, given: Size | None, needed: Size | None) -> None:
    """As after an operation that takes no other size. No name of an annotation is given up."""
    if given is None or needed is None or given == needed:
        return
    solution = _solved(comparing.resolved(given), comparing.resolved(needed))
    if solution and solution[0].kind is Kind.MEASURED:
        state.write(solution[0], Known.EQUAL, solution[1])


def require_features(state: State, given: Size | None, needed: Size | None) -> None:
    """As after a layer, whose size a name in an annotation may stand for."""
    symbol = given and comparing.resolved(given).lone_symbol
    if symbol and needed and symbol.kind in (Kind.ANY, Kind.NAMED):
        if Known.NEEDED not in symbol.slots and symbol not in sizes.base_symbols(needed):
            state.write(symbol, Known.NEEDED, needed)
    else:
        require_equal(state, given, needed)


def _add(state: State, symbol: Symbol, slot: Known, item: object) -> None:
    known = symbol.slots.get(slot, ())
    if item not in known and None not in known:
        state.write(symbol, slot, (*known, item) if len(known) < _MOST_ALTERNATIVES else (None,))


def note_test(state: State, a: Size | None, b: Size | None) -> None:
    """The code compares these, so what follows may rely on the outcome. None is any size."""
    a, b = a and comparing.resolved(a), b and comparing.resolved(b)
    if a and b and (solution := _solved(a, b)) and solution[0].operands is None:
        _add(state, solution[0], Known.MAY_EQUAL, solution[1])
        return
    alternative = sizes.ZERO if sizes.ZERO in (a, b) else None
    for symbol in {each for size in (a, b) if size for each in sizes.base_symbols(size)}:
        _add(state, symbol, Known.MAY_EQUAL, alternative)


def rule_out_zero(state: State, since: Mark) -> None:
    """A guard that compares a size with 0 is there to refuse it."""
    for symbol, key in list(state.written(since)):
        if key is Known.MAY_EQUAL and (known := symbol.slots.get(key, ()))[-1:] == (sizes.ZERO,):
            state.write(symbol, key, known[:-1] or None)
