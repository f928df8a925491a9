"""A shape as far as it is known: sizes, unknown sizes and at most one run of unknown length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from substrax._spec.shapes import MOST_AXES
from substrax.mypy.shapes import comparing
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.sizes import Size


@dataclass(frozen=True, slots=True)
class Gap:
    """Any number of axes, or of the items of a tuple."""

    def __str__(self) -> str:
        return "..."


GAP = Gap()
type Dim = Size | Gap | None
type Dims = tuple[Dim, ...]
UNKNOWN: Dims = (GAP,)


def show(dims: Sequence[object]) -> str:
    parts = ["?" if dim is None else str(dim) for dim in dims]
    return f"({', '.join(parts)}{',' * (len(parts) == 1 and dims[0] is not GAP)})"


def gap_in(items: Sequence[object]) -> int | None:
    for index, item in enumerate(items):
        if item is GAP:
            return index
    return None


def rank(dims: Sequence[object]) -> int | None:
    return len(dims) if gap_in(dims) is None else None


def known_rank(dims: Dims) -> int:
    if gap_in(dims) is not None:
        raise Unsure
    return len(dims)


def size(dim: object) -> Size | None:
    return dim if isinstance(dim, Size) else None


def chained[T](items: Iterable[T | Gap]) -> tuple[T | Gap, ...]:
    """Items in a row, of which those between two gaps have no known place."""
    row = tuple(items)
    gaps = [index for index, item in enumerate(row) if item is GAP]
    if len(row) > MOST_AXES:
        return (GAP,)
    return row if len(gaps) < 2 else (*row[: gaps[0]], *row[gaps[-1] :])


def ends(dims: Dims) -> tuple[Dims, Dims]:
    """The axes whose place is known from the front, and those known from the back."""
    gap = gap_in(dims)
    return (dims, dims) if gap is None else (dims[:gap], dims[gap + 1 :])


def exposed(dims: Dims, front: int, back: int) -> Dims:
    """The shape with that many axes spelled out at each end, given that it has that many."""
    if gap_in(dims) is None:
        return dims
    first, last = ends(dims)
    if len(first) >= front and len(last) >= back:
        return dims
    if front + back > MOST_AXES:
        raise Unsure
    # An axis that is known from one end may be the very one that is asked for at the other.
    return (*(*first, *[None] * front)[:front], GAP, *(*[None] * back, *last)[len(last) :])


def under_gap(pattern: Sequence[object], dims: Dims) -> Dims:
    """The axes for which the gap in a pattern stands."""
    front = gap_in(pattern)
    if front is None:
        return ()
    back = len(pattern) - front - 1
    dims = exposed(dims, front, back)
    return dims[front : len(dims) - back]


def located(dims: Dims, axes: Sequence[int], user: str) -> tuple[Dims, list[int]]:
    """The shape with those axes spelled out, and their places in it."""
    if gap_in(dims) is None:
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


def wrong_rank(problem: str, fix: str, *shapes: Dims) -> Clash:
    clash = Clash(problem, fix)
    for shape in shapes:
        origins = [dim.origin for dim in shape if isinstance(dim, Size) and dim.origin]
        clash.origins += [(show(shape), origin) for origin in origins[-1:]]
    return clash


def ranks_differ(a: Sequence[object], b: Sequence[object]) -> bool:
    least = [len(each) - (rank(each) is None) for each in (a, b)]
    return any(rank(each) is not None and len(each) < max(least) for each in (a, b))


def paired(a: Sequence[object], b: Sequence[object]) -> Iterator[tuple[int, int]]:
    """The places that are one axis, if the two have one rank."""
    gaps = [gap_in(each) for each in (a, b)]
    front = min(len(each) if gap is None else gap for each, gap in zip((a, b), gaps, strict=True))
    yield from ((index, index) for index in range(front))
    if gaps != [None, None]:
        back = min(
            len(each) - (0 if gap is None else gap + 1)
            for each, gap in zip((a, b), gaps, strict=True)
        )
        yield from ((len(a) - step, len(b) - step) for step in range(1, back + 1))


def better(a: Dim, b: Dim) -> Dim:
    """Of two descriptions of one axis, the one that says more."""
    if isinstance(a, Size) and isinstance(b, Size):
        vague = comparing.may_be_one(a) or (a.number is None and b.number is not None)
        return b if vague else a
    return a or b


def merged(a: Dims, b: Dims) -> Dims:
    """What is known of a shape that both describe."""
    if ranks_differ(a, b):
        return a
    swap = rank(a) is None and (rank(b) is not None or len(b) > len(a))
    result = list(b if swap else a)
    for i, j in paired(a, b):
        result[j if swap else i] = better(a[i], b[j])
    return tuple(result)


def same(a: Dims, b: Dims, user: str, fix: str) -> Dims:
    """The shape of two arrays that must have one shape."""
    problem = f"{user} needs equal shapes, and gets {show(a)} and {show(b)}"
    if ranks_differ(a, b):
        raise wrong_rank(problem, fix, a, b)
    for i, j in paired(a, b):
        if comparing.differ(size(a[i]), size(b[j])):
            raise Clash(problem, fix, size(a[i]), size(b[j]))
    return merged(a, b)


def joined(a: Dims, b: Dims) -> Dims:
    """What is sure of a shape that is either of the two."""
    if rank(a) is not None and rank(a) == rank(b):
        return tuple(x if x == y else None for x, y in zip(a, b, strict=True))
    last = zip(reversed(ends(a)[1]), reversed(ends(b)[1]), strict=False)
    return (GAP, *reversed([x if x == y else None for x, y in last]))


def broadcast(a: Dims, b: Dims, user: str, shown: tuple[Dims, Dims] | None = None) -> Dims:
    if not a or not b or (a == b and rank(a) is not None):
        return a or b
    (_, last_a), (_, last_b) = ends(a), ends(b)
    result: list[Dim] = []
    for step, (x, y) in enumerate(zip_longest(reversed(last_a), reversed(last_b), fillvalue=GAP)):
        if x is GAP or y is GAP:
            other, short = (y, a) if x is GAP else (x, b)
            result.append(other if step >= len(short) == rank(short) else _stretched(other, None))
        elif _unbroadcastable(size(x), size(y)):
            first, second = shown or (a, b)
            raise Clash(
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
        gap = gap_in(long)
        if gap is not None and rank(short) is not None and len(short) < len(long) - gap:
            return long[: gap + 1]
    return () if rank(a) is not None and rank(b) is not None else (GAP,)


def _unbroadcastable(x: Size | None, y: Size | None) -> bool:
    if x is None or y is None or x.number == 1 or y.number == 1:
        return False
    return comparing.differ(x, y) and not (comparing.is_pinned(x) or comparing.is_pinned(y))


def _stretched(x: Dim, y: Dim) -> Dim:
    if x == y:
        return x
    sides = [size(x), size(y)]
    for side, other in (sides, sides[::-1]):
        if side is not None and side.number == 1:
            return other
    firm = [side for side in sides if side is not None and not comparing.may_be_one(side)]
    numbers = [side for side in firm if side.number is not None]
    return numbers[0] if numbers else firm[0] if len(firm) == 1 else None


def fit_into(given: Dims, target: Dims, user: str) -> None:
    """`given` must broadcast to `target` and leave it as it is."""
    last = zip(reversed(ends(given)[1]), reversed(ends(target)[1]), strict=False)
    problem = f"{user} cannot broadcast {show(given)} to {show(target)}"
    fix = "Axes are matched from the last, and only one of size 1 is stretched"
    if rank(target) is not None and len(given) - (rank(given) is None) > len(target):
        raise wrong_rank(problem, fix, given, target)
    for x, y in ((size(x), size(y)) for x, y in last):
        if x and x.number != 1 and not comparing.is_pinned(x) and comparing.differ(x, y):
            raise Clash(problem, fix, x, y)
