"""A declared array: the values that it stands for, and the check of a value against it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from substrax._analysis.domain import comparing, dims, provenance, sizes
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, wrong_dtype
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.sizes import Kind, Size, Symbol
from substrax._analysis.domain.values import Abstract, Array, Library
from substrax._spec import dtypes
from substrax._spec.dtypes import Names
from substrax._spec.shapes import Axis


@dataclass(frozen=True, slots=True)
class Formula:
    """A size worked out from the names that are bound so far."""

    text: str
    evaluate: Callable[[dict[str, Size]], Size | None]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Broadcastable:
    """An axis that may also be of size 1."""

    axis: Axis | Formula

    def __str__(self) -> str:
        return f"#{self.axis}"


type Slot = Axis | Formula | Broadcastable | Variadic


@dataclass(frozen=True, slots=True)
class Declared(Abstract):
    slots: tuple[Slot, ...] = (VARIADIC,)
    dtype: Names = dtypes.ALL
    library: Library = Library.EITHER
    run: str | None = None
    """The name of the variadic axes."""
    is_of_jaxtyping: bool = False
    unenforced: Site | None = None
    """Where it is written, if it is jaxtyping's and nothing checks it as the program runs."""
    refuses_paths: bool = False
    """To mypy it takes any value, so a path must be refused here."""


@dataclass(slots=True, eq=False)
class Bindings:
    """What the names in the annotations of one function, call or record stand for."""

    kind: Kind
    sizes: dict[str, Size] = field(default_factory=dict[str, Size])
    runs: dict[str, Dims] = field(default_factory=dict[str, Dims])

    def copy(self, kind: Kind | None = None) -> "Bindings":
        return Bindings(kind or self.kind, dict(self.sizes), dict(self.runs))


def instantiate(declared: Declared, bindings: Bindings, origin: Origin) -> Array:
    shape = (dim for slot in declared.slots for dim in _dims_of(slot, declared, bindings, origin))
    array = Array(dims.chained(shape), declared.dtype, declared.library)
    return provenance.declared_by(array, declared.unenforced) if declared.unenforced else array


def _dims_of(slot: Slot, declared: Declared, bindings: Bindings, origin: Origin) -> Iterator[Dim]:
    if isinstance(slot, Variadic):
        fresh_run = (Variadic(declared.run),)
        yield from (
            bindings.runs.setdefault(declared.run, fresh_run) if declared.run else dims.UNKNOWN
        )
    elif isinstance(slot, Broadcastable):
        yield None
    elif isinstance(slot, Formula):
        size = slot.evaluate(bindings.sizes)
        yield size and size.set_at(origin)
    elif slot.name:
        fresh = sizes.of(Symbol(slot.name, bindings.kind, bindings), origin)
        size = bindings.sizes.setdefault(slot.name, fresh)
        yield size.set_at(origin) if bindings.kind is Kind.ANY else size
    elif slot.low == slot.high:
        yield sizes.exactly(slot.low, origin)
    elif slot == Axis():
        yield sizes.measured("?", origin)
    else:
        yield sizes.of(Symbol(str(slot), Kind.RANGE, None, slot.low, slot.high), origin)


def check(declared: Declared, array: Array, bindings: Bindings, subject: str) -> None:
    """Binds the names that are still free. `subject` is what is declared, for the message."""
    problem = f"{subject} has shape {show(array.dims)}, and is declared {_shown(declared)}"
    fix = "Give it the declared shape, or correct the annotation"
    if dims.ranks_differ(declared.slots, array.dims):
        raise dims.wrong_rank(problem, fix, array.dims)
    for i, j in sorted(dims.paired(declared.slots, array.dims)):
        given = dims.size(array.dims[j])
        if culprits := given and _disagreeing(declared.slots[i], given, bindings):
            name = str(declared.slots[i])
            bound = [f" with {name} = {e}" for e in culprits[1:] if str(e).replace(" ", "") != name]
            raise Mismatch("".join([problem, *bound]), fix, *culprits)
    _check_run(declared, array.dims, bindings, problem, fix)
    if array.dtype.isdisjoint(declared.dtype):
        found, wanted = dtypes.describe(array.dtype), dtypes.describe(declared.dtype)
        problem = f"{subject} has dtype {found}, and is declared {wanted}"
        raise wrong_dtype(problem, "Convert it with astype, or correct the annotation")


def _shown(declared: Declared) -> str:
    text = show(declared.slots)
    return text.replace("...", f"*{declared.run}") if declared.run else text


def _disagreeing(slot: Slot, given: Size, bindings: Bindings) -> list[Size]:
    """The sizes that disagree, if any do."""
    if isinstance(slot, Broadcastable):
        return [] if (given.number or 1) == 1 else _disagreeing(slot.axis, given, bindings)
    if isinstance(slot, Variadic):
        return []
    if isinstance(slot, Formula):
        expected = slot.evaluate(bindings.sizes)
    elif slot.name:
        expected = bindings.sizes.setdefault(slot.name, given)
        if bindings.kind is Kind.MEASURED and given.number is not None and expected.symbols:
            bindings.sizes[slot.name] = dims.size(dims.better(expected, given)) or given
    elif slot.low == slot.high:
        return [given] if comparing.differ(given, sizes.exactly(slot.low)) else []
    else:
        return [given] if comparing.exceeds(given, slot.low, slot.high) else []
    return [given, expected] if expected and comparing.differ(given, expected) else []


def _check_run(declared: Declared, shape: Dims, bindings: Bindings, problem: str, fix: str) -> None:
    if declared.run is None:
        return
    run = dims.under_variadic(declared.slots, shape)
    bound = bindings.runs.setdefault(declared.run, run)
    try:
        dims.same(run, bound, "", "")
    except Mismatch as mismatch:
        raise Mismatch(
            f"{problem} with {declared.run} = {show(bound)}", fix, *mismatch.sizes
        ) from None
