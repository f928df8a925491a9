"""A shape as far as it is known: sizes, unknown sizes and at most one run of unknown length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from substrax._analysis.domain import comparing
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._spec.shapes import MOST_AXES


@dataclass(frozen=True, slots=True, eq=False)
class Variadic:
    """Any number of axes, or of the items of a tuple. A named one is the same wherever it is."""

    name: str | None = None
    count: int | None = None
    """How many items it stands for, in a list of like layers."""

    def __str__(self) -> str:
        return f"*{self.name}" if self.name else "..."


VARIADIC = Variadic()
type Dim = Size | Variadic | None
type Dims = tuple[Dim, ...]
UNKNOWN: Dims = (VARIADIC,)


def show(dims: Sequence[object]) -> str:
    parts = [_shown(dim) for dim in dims]
    return f"({', '.join(parts)}{',' * (rank(dims) == 1)})"


def _shown(dim: object) -> str:
    if isinstance(dim, Size) and "?" in str(dim):
        dim = comparing.resolved(dim)
    return "?" if dim is None or "?" in str(dim) else str(dim)


def is_spelled_out(dims: Dims) -> bool:
    """Whether each axis has a number or a name."""
    known = (comparing.resolved(dim) for dim in dims if isinstance(dim, Size))
    return len(dims) == sum(all(e.name != "?" for e in dim.symbols) for dim in known)


def variadic_in(items: Sequence[object]) -> int | None:
    for index, item in enumerate(items):
        if item.__class__ is Variadic:
            return index
    return None


def rank(dims: Sequence[object]) -> int | None:
    return len(dims) if variadic_in(dims) is None else None


def known_rank(dims: Dims) -> int:
    if variadic_in(dims) is not None:
        raise Unsure
    return len(dims)


def size(dim: object) -> Size | None:
    return dim if isinstance(dim, Size) else None


def chained[T](items: Iterable[T | Variadic], most: int = MOST_AXES) -> tuple[T | Variadic, ...]:
    """Items in a row, of which those between two variadics have no known place."""
    series = tuple(items)
    runs = [index for index, item in enumerate(series) if item.__class__ is Variadic]
    if len(series) > most:
        return (VARIADIC,)
    return series if len(runs) < 2 else (*series[: runs[0]], VARIADIC, *series[runs[-1] + 1 :])


def unnamed(dims: Iterable[Dim]) -> Dims:
    """For a shape whose variadic axes are no longer the ones that had the name."""
    return tuple(VARIADIC if isinstance(dim, Variadic) else dim for dim in dims)


def ends(dims: Dims) -> tuple[Dims, Dims]:
    """The axes whose place is known from the front, and those known from the back."""
    run = variadic_in(dims)
    return (dims, dims) if run is None else (dims[:run], dims[run + 1 :])


def exposed(dims: Dims, front: int, back: int) -> Dims:
    """The shape with that many axes spelled out at each end, given that it has that many."""
    if variadic_in(dims) is None:
        return dims
    first, last = ends(dims)
    if len(first) >= front and len(last) >= back:
        return dims
    if front + back > MOST_AXES:
        raise Unsure
    # An axis that is known from one end may be the very one that is asked for at the other. Only
    # those for which the least rank leaves room are sure not to be.
    least = len(first) + len(last)
    front = max(front, min(len(first), least - back))
    back = max(back, min(len(last), least - front))
    return (*(*first, *[None] * front)[:front], VARIADIC, *(*[None] * back, *last)[len(last) :])


def under_variadic(pattern: Sequence[object], dims: Dims) -> Dims:
    """The axes for which the variadic in a pattern stands."""
    front = variadic_in(pattern)
    if front is None:
        return ()
    back = len(pattern) - front - 1
    dims = exposed(dims, front, back)
    return dims[front : len(dims) - back]


def located(dims: Dims, axes: Sequence[int], user: str) -> tuple[Dims, list[int]]:
    """The shape with those axes spelled out, and their places in it."""
    if variadic_in(dims) is None:
        for axis in axes:
            if not -len(dims) <= axis < len(dims):
                fix = "Count axes from 0, or from -1 at the end"
                raise wrong_rank(f"{user} is given axis {axis} of shape {show(dims)}", fix, dims)
        return dims, [axis % len(dims) for axis in axes]
    front, back = max([0, *(axis + 1 for axis in axes)]), max([0, *(-axis for axis in axes)])
    wider = exposed(dims, front, back)
    if front and back and wider is not dims:
        raise Unsure
    return wider, [axis % len(wider) for axis in axes]


def wrong_rank(problem: str, fix: str, *shapes: Dims) -> Mismatch:
    origins: list[tuple[str, Origin]] = []
    for shape in shapes:
        found = [dim.origin for dim in shape if isinstance(dim, Size) and dim.origin]
        origins += [(show(shape), origin) for origin in found[-1:]]
    declared = (dim.declared for shape in shapes for dim in shape if isinstance(dim, Size))
    return Mismatch(problem, fix, origins=origins, rests_on=next(filter(None, declared), None))


def _shared_name(a: Sequence[object], b: Sequence[object]) -> bool:
    first, second = variadic_in(a), variadic_in(b)
    return first is not None and second is not None and VARIADIC is not a[first] is b[second]


def ranks_differ(a: Sequence[object], b: Sequence[object]) -> bool:
    if _shared_name(a, b):
        return len(a) != len(b)
    least = [len(each) - (rank(each) is None) for each in (a, b)]
    return any(rank(each) is not None and len(each) < max(least) for each in (a, b))


def paired(a: Sequence[object], b: Sequence[object]) -> Iterator[tuple[int, int]]:
    """The places that are one axis, if the two have one rank."""
    runs = [variadic_in(each) for each in (a, b)]
    front = min(len(each) if run is None else run for each, run in zip((a, b), runs, strict=True))
    yield from ((index, index) for index in range(front))
    if runs != [None, None]:
        back = min(
            len(each) - (0 if run is None else run + 1)
            for each, run in zip((a, b), runs, strict=True)
        )
        yield from ((len(a) - step, len(b) - step) for step in range(1, back + 1))


def better(a: Dim, b: Dim) -> Dim:
    """Of two descriptions of one axis, the one that says more."""
    if isinstance(a, Size) and isinstance(b, Size) and a.number is None:
        return b if b.number is not None or comparing.may_be_one(a) > comparing.may_be_one(b) else a
    if isinstance(a, Size) and isinstance(b, Size) and a.declared and a == b:
        return b
    return a or b


def merged(a: Dims, b: Dims) -> Dims:
    """What is known of a shape that both describe."""
    if a is b or ranks_differ(a, b):
        return a
    swap = rank(a) is None and (rank(b) is not None or len(b) > len(a) or a == UNKNOWN)
    result = list(b if swap else a)
    for i, j in paired(a, b):
        result[j if swap else i] = better(a[i], b[j])
    return tuple(result)


def same(a: Dims, b: Dims, user: str, fix: str) -> Dims:
    """The shape of two arrays that must have one shape."""

    def problem() -> str:
        return f"{user} needs equal shapes, and gets {show(a)} and {show(b)}"

    if ranks_differ(a, b):
        raise wrong_rank(problem(), fix, a, b)
    for i, j in paired(a, b):
        if comparing.differ(size(a[i]), size(b[j])):
            raise Mismatch(problem(), fix, size(a[i]), size(b[j]))
    return merged(a, b)


def resolved(dims: Dims) -> Dims:
    """The shape with the equalities applied that hold on this path."""
    return tuple(comparing.resolved(dim) if isinstance(dim, Size) else dim for dim in dims)


def joined(a: Dims, b: Dims) -> Dims:
    """What is sure of a shape that is either of the two."""
    if len(a) == len(b) and variadic_in(a) == variadic_in(b):
        pairs = zip(a, b, strict=True)
        return tuple(
            x if x == y else VARIADIC if isinstance(x, Variadic) else None for x, y in pairs
        )
    last = zip(reversed(ends(a)[1]), reversed(ends(b)[1]), strict=False)
    return (VARIADIC, *reversed([x if x == y else None for x, y in last]))


def broadcast(a: Dims, b: Dims, user: str, shown: tuple[Dims, Dims] | None = None) -> Dims:
    if not a or not b or (a == b and rank(a) is not None):
        return a or b
    (_, last_a), (_, last_b) = ends(a), ends(b)
    result: list[Dim] = []
    pairs = zip_longest(reversed(last_a), reversed(last_b), fillvalue=VARIADIC)
    for step, (x, y) in enumerate(pairs):
        if x is VARIADIC or y is VARIADIC:
            other, short = (y, a) if x is VARIADIC else (x, b)
            result.append(other if step >= len(short) == rank(short) else _stretched(other, None))
        elif unbroadcastable(size(x), size(y)):
            first, second = shown or (a, b)
            raise Mismatch(
                f"{user} cannot broadcast {show(first)} with {show(second)}",
                "Axes are matched from the last. Add one with [..., None] or keepdims=True, "
                "or make the sizes agree",
                size(x),
                size(y),
            )
        else:
            result.append(_stretched(x, y))
    return (*_beyond(a, b), *reversed(result))


def _beyond(a: Dims, b: Dims) -> Dims:
    """The axes of a broadcast that lie before those known from the back."""
    for long, short in ((a, b), (b, a)):
        run = variadic_in(long)
        if run is None:
            continue
        is_covered = rank(short) is not None and len(short) < len(long) - run
        is_shared = _shared_name(a, b) and len(a) == len(b) and a[: run + 1] == b[: run + 1]
        if is_covered or is_shared:
            return long[: run + 1]
    return () if rank(a) is not None and rank(b) is not None else UNKNOWN


def unbroadcastable(x: Size | None, y: Size | None) -> bool:
    if x is None or y is None or x.number == 1 or y.number == 1:
        return False
    return comparing.differ(x, y) and not any(map(comparing.tested_for_one, (x, y)))


def _stretched(x: Dim, y: Dim) -> Dim:
    if x == y:
        return x
    sides = [size(each) for each in resolved((x, y))]
    for side, other in (sides, sides[::-1]):
        if side is not None and (side.number == 1 or side == other):
            return other
    firm = [side for side in sides if side is not None and not comparing.may_be_one(side)]
    numbers = [side for side in firm if side.number is not None]
    return numbers[0] if numbers else firm[0] if len(firm) == 1 else None


def fit_into(given: Dims, target: Dims, user: str) -> None:
    """`given` must broadcast to `target` and leave it as it is."""

    def problem() -> str:
        return f"{user} cannot broadcast {show(given)} to {show(target)}"

    last = zip(reversed(ends(given)[1]), reversed(ends(target)[1]), strict=False)
    fix = "Axes are matched from the last, and only one of size 1 is stretched"
    if rank(target) is not None and len(given) - (rank(given) is None) > len(target):
        raise wrong_rank(problem(), fix, given, target)
    for x, y in ((size(x), size(y)) for x, y in last):
        if x and not comparing.tested_for_one(x) and comparing.differ(x, y):
            raise Mismatch(problem(), fix, x, y)
