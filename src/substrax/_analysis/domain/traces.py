"""One run of a function under one of jax's transforms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Cell, now


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    origin: Origin
    depth: int
    """How many calls lead to its function."""
    is_abstract: bool = True
    """Its values are not there yet, as under `jit`. Under `grad` they are."""
    stages: bool = False
    """Even an operation on constants is traced, as under `jit` and not under `vmap`."""
    repeats: bool = False
    """The one run stands for each turn of a loop, or each example of a batch."""
    is_compiled: bool = False
    """The one run stands for all later calls."""
    chooses: bool = False
    """Only one of its functions is run, as by `cond`."""
    is_dry: bool = False
    """Nothing is computed, as under `eval_shape`."""
    keeps_modules: bool = False
    """What it changes in the modules that it is given is copied back, as by NNX's transforms."""
    axes: Mapping[str, Size | None] | None = field(default_factory=dict[str, Size | None])
    """The names that it binds for collectives. None if they are not known."""
    born: int = field(default_factory=now)
    given: list[object] = field(default_factory=list[object])
    """The arguments, as opposed to what the function closes over."""
    draws: list[tuple[Cell, object]] = field(default_factory=list[tuple[Cell, object]])
    """The streams that its function draws from, each with the draw."""
    reads: dict[tuple[Cell, str], None] = field(default_factory=dict[tuple[Cell, str], None])
    """The attributes of objects that its function reads, in order."""
    pending: list[tuple[Cell, Callable[[], None]]] = field(
        default_factory=list[tuple[Cell, Callable[[], None]]]
    )
    """The modules that were changed, each with what records the loss if it is not returned."""
