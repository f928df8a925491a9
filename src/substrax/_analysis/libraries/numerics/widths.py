"""Numbers that their dtype is sure not to hold: half-precision floats, and integers that wrap."""

from collections.abc import Sequence
from typing import NamedTuple

from substrax._analysis.domain import computations, promotion, pytrees, values
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.numerics import Bounds, TooNarrow
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Computation, Library, Value
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.numerics import bounds, expressions
from substrax._analysis.libraries.numerics.recording import HALF
from substrax._analysis.libraries.rows import Arguments

# Up to here a dtype holds every integer.
_EXACT_UP_TO = {"bfloat16": 256, "float16": 2048}
_DEFAULT_INTEGER = promotion.held_by(promotion.INT64, Library.JAX)
_CASTS = ("arange", "astype", "asarray", "array", *HALF)
_PROMOTING = ("add", "subtract", "multiply", "divide", "outer", "einsum")
_DOUBLE = ("float64", "double", "f8")
_IN_FLOAT32 = "Convert it with astype(jnp.float32) first, and convert only the result back"
_SUM_IN_FLOAT32 = "Keep the sum in float32, as from jnp.zeros((), jnp.float32)"


def _half(value: Value) -> str | None:
    identity = computations.identity_of(value)
    if not isinstance(value, Array) or len(value.dtype) > 1 or (identity and identity.declared):
        return None
    return next(iter(value.dtype & HALF), None)


def check(call: Call, result: Value) -> None:
    """A row has made this array."""
    made = computations.of(result)
    if made is None or not isinstance(result, Array) or result.library is not Library.JAX:
        return
    if dtype := _half(result):
        _check_positions(call.host, made, dtype)
        _check_squares(call.host, made, dtype)
    elif result.dtype <= promotion.INTEGER and not _is_modular(made, result):
        _check_range(call.host, made, bounds.exact(made), result, f"{made.origin.what} gives")


def _check_positions(host: Host, made: Computation, dtype: str) -> None:
    given = [bounds.exact(made)] if made.function == "arange" else [*map(bounds.of, made.operands)]
    for found in filter(None, given) if made.function in (*_CASTS, *_PROMOTING) else ():
        if 0 < found.step * _EXACT_UP_TO[dtype] < found.high:
            problem = f"{made.origin.what} puts positions up to {found.high} in {dtype}"
            effect = f"which rounds neighbours past {_EXACT_UP_TO[dtype]} to one number"
            fix = "Compute with positions in int32 or float32, and convert only the result"
            host.record(TooNarrow(f"{problem}, {effect}", fix, made.sites))


def _mean_of_squares(value: Value) -> Computation | None:
    """The mean or the sum, which may have been scaled or had a small number added."""
    made = computations.of(value)
    for _ in range(2):
        if made and made.function in ("add", "divide"):
            made = next(filter(None, map(computations.of, made.operands)), None)
    if made is None or made.function not in ("mean", "sum") or not made.operands:
        return None
    return made if _half(made.operands[0]) and expressions.squared(made.operands[0]) else None


def _check_squares(host: Host, made: Computation, dtype: str) -> None:
    """jax adds in float32, so only the squares overflow, and only a difference loses digits."""
    root = expressions.under_a_root(made)
    if root and dtype == "float16" and (mean := _mean_of_squares(root)):
        problem = f"{mean.origin.what} is of squares in float16, which are infinite from 256 on"
        host.record(TooNarrow(problem, _IN_FLOAT32, mean.sites))
    if made.function != "subtract" or len(made.operands) != 2:
        return
    first, base = _mean_of_squares(made.operands[0]), expressions.squared(made.operands[1])
    second = computations.of(base) if base else None
    if first and second and second.function == "mean" and second.operands:
        spread = expressions.squared(first.operands[0]) or values.UNKNOWN
        if computations.are_same(spread, second.operands[0]):
            problem = f"A variance is the difference of two means in {dtype}, whose digits cancel"
            host.record(TooNarrow(problem, _IN_FLOAT32, made.sites))


def _is_modular(made: Computation, result: Array) -> bool:
    """Hashes wrap on purpose: in unsigned words, or by an odd factor, which loses no bits."""
    if not result.dtype.isdisjoint(("uint32", "uint64")):
        return True
    given = [each for each in map(bounds.of, made.operands) if each]
    factors = {"multiply": given[-1:], "power": given[:1]}.get(made.function, ())
    if made.function == "multiply" and isinstance(made.operands[0], Size):
        factors = given[:1]
    return any(each.low == each.high and each.low % 2 for each in factors)


def _check_range(
    host: Host, made: Computation, found: Bounds | None, result: Array, verb: str
) -> None:
    is_default = result.dtype == _DEFAULT_INTEGER
    # Whoever calls a function may have switched to 64 bits.
    launch = next((each for each in host.contexts if isinstance(each, Launch)), None)
    is_switched = precision.X64 in host.state.options.slots or bool(launch and launch.has_x64)
    has_32_bits = host.is_whole_program and not is_switched
    if found is None or (len(result.dtype) > 1 and not (is_default and has_32_bits)):
        return
    dtype = "int32" if is_default else min(result.dtype)
    given = filter(None, map(bounds.of, made.operands)) if is_default else ()
    if not bounds.fit(found, dtype) and all(bounds.fit(each, dtype) for each in given):
        worst = found.low if found.high in bounds.limits(dtype) else found.high
        problem = f"{verb} {worst:,}, which wraps around in {dtype}"
        fix = "Compute it in Python's int, in a float or in a wider integer"
        may_be_wider = is_default or (launch is not None and dtype == "int32")
        host.record(TooNarrow(problem, fix, made.sites, may_be_wider))


def check_request(given: Arguments, result: Value) -> None:
    """The flag may be set in the environment, which only a launch that the user gives has."""
    call, dtype = given.call, given.given.get("dtype", values.Name(given.qualified))
    written = dtype.name if isinstance(dtype, values.Name) else values.text_of(dtype) or ""
    if (
        written.rpartition(".")[2] not in _DOUBLE
        or getattr(result, "library", None) is not Library.JAX
    ):
        return
    launch = call.context(Launch)
    if launch and launch.is_whole and precision.has_x64(call) is False:
        problem = f"{call.origin.what} asks for float64, and gets float32, as x64 is not enabled"
        fix = "Call jax.config.update('jax_enable_x64', True) at the start, or ask for float32"
        call.host.record(TooNarrow(problem, fix, call.host.sites, rests_on_32_bits=True))


def _is_zero(value: Value) -> bool:
    made = computations.of(value)
    if made and made.function in _CASTS[1:] and made.operands:
        value = made.operands[0]
    return computations.number_in(value) == 0 or bool(made and made.function.startswith("zeros"))


def check_sum(host: Host, total: Value, count: int | None, made: Computation | None = None) -> None:
    """Terms are added one by one. Of an unknown number of arrays, there may be just a few."""
    dtype = _half(total)
    if dtype is None or not isinstance(total, Array):
        return
    if count >= _EXACT_UP_TO[dtype] // 2 if count is not None else not total.dims:
        problem = f"A running sum is kept in {dtype}, and loses its terms as it grows"
        limit = f"it stops at about {_EXACT_UP_TO[dtype]} times their size"
        host.record(
            TooNarrow(f"{problem}: {limit}", _SUM_IN_FLOAT32, made.sites if made else host.sites)
        )


class Carried(NamedTuple):
    """A tree that a loop hands from turn to turn."""

    initial: Value
    before: Value
    """As the first turn has it."""
    after: Value


def check_loop(
    host: Host, carried: Sequence[Carried], count: int | None, changing: Sequence[Value] = ()
) -> None:
    """`changing` are the numbers of Python that the next turn does not have."""

    def check_leaf(initial: Value, before: Value, after: Value) -> Value:
        made = computations.of(after)
        if made is None or made.function != "add" or not isinstance(after, Array):
            return before
        terms = [each for each in made.operands if not computations.are_same(each, before, 0)]
        if len(terms) != 1 or after.library is not Library.JAX:
            return before
        if _is_zero(initial):
            check_sum(host, after, count, made)
        start, step = bounds.of(initial), bounds.of(terms[0])
        is_steady = values.is_whole(terms[0]) and terms[0] not in changing
        if count and start and step and is_steady and not _is_modular(made, after):
            end = Bounds(start.low + count * step.low, start.high + count * step.low)
            _check_range(host, made, end, after, f"In {count:,} turns {made.origin.what} reaches")
        return before

    for each in carried:
        pytrees.mapped(check_leaf, *each)
