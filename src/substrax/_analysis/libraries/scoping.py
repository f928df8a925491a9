"""The variables that one `init` makes, or one `apply` reads, in Linen and in Haiku."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from substrax._analysis.domain import comparing, dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.state import Cell, Join, now
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Identity,
    Unknown,
    Value,
)
from substrax._analysis.libraries.package import Hooks
from substrax._analysis.libraries.rows import Arguments, operands

type Path = tuple[str, ...]
_LOST = "lost"


class Ledger(Cell):
    """What only some branches or turns write in it is not known."""

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        return contents[0] if all(each == contents[0] for each in contents) else UNKNOWN


@dataclass(frozen=True, eq=False)
class Running:
    """A context in which one method of an object runs."""

    instance: values.Object
    method: str


@dataclass(frozen=True, eq=False)
class Scopes:
    """A context for one `init` or `apply` in a launch."""

    given: Value | None = None
    """The variables of an `apply`."""
    made: Ledger = field(default_factory=Ledger)
    """Each variable, by its path."""
    notes: Ledger = field(default_factory=Ledger)
    """The counts from which modules take their names, and the path of each."""
    start: int = field(default_factory=now)
    read: set[Identity | None] = field(default_factory=set[Identity | None])
    """The arrays that operations have been given."""

    @property
    def is_lost(self) -> bool:
        return _LOST in self.notes.slots

    def lose(self, host: Host) -> None:
        """Code that is not followed may have made modules or variables."""
        if not self.is_lost:
            host.state.write(self.notes, _LOST, values.TRUE)

    def watch(self, host: Host, given: Iterable[Value]) -> None:
        """What such code has returned shows when it is used."""
        for each in given:
            if isinstance(each, dims.Variadic):  # A loop of unknown length has filled a list.
                self.lose(host)
            elif isinstance(each, Array | Unknown):
                self.read.add(each.identity)
                is_blank = isinstance(each, Unknown) or each.dims == dims.UNKNOWN
                if is_blank and (each.identity is None or each.identity.born > self.start):
                    self.lose(host)

    def next_number(self, host: Host, key: Hashable) -> int | None:
        number = sizes.number_of(self.notes.slots.get(key, sizes.ZERO))
        host.state.write(self.notes, key, UNKNOWN if number is None else sizes.exactly(number + 1))
        return number

    def look_up(self, path: Path) -> Value | None:
        """None if `apply` is sure not to have been given it."""
        found = self.given or UNKNOWN
        for step in path:
            found = unboxed(found)
            if not isinstance(found, Dict):
                return UNKNOWN
            if Constant(step) not in found.content.entries:
                return None if found.content.is_complete and not self.is_lost else UNKNOWN
            found = found.content.entries[Constant(step)]
        return UNKNOWN if self.is_lost else values.current(unboxed(found))


def unboxed(value: Value) -> Value:
    """What a pytree of one child named `value` holds."""
    node = pytrees.node_of(value) if isinstance(value, values.Object) else None
    return node.children["value"] if node and list(node.children) == ["value"] else value


def nested(flat: Mapping[Path, Value]) -> Dict:
    groups: dict[str, dict[Path, Value]] = {}
    for path, value in flat.items():
        groups.setdefault(path[0], {})[path[1:]] = value
    return Dict(Entries({Constant(k): e.get(()) or nested(e) for k, e in groups.items()}))


def require_shape(user: str, path: Path, found: dims.Dims, needed: dims.Dims) -> None:
    pairs = [(dims.size(found[i]), dims.size(needed[j])) for i, j in dims.paired(found, needed)]
    wrong = next((pair for pair in pairs if comparing.differ(*pair)), ())
    if wrong or dims.ranks_differ(found, needed):
        problem = f"{user} was initialised with {'/'.join(path)} of shape {dims.show(found)}"
        fix = "Call init with inputs of the same features as apply gets"
        raise Mismatch(f"{problem}, and needs {dims.show(needed)}", fix, *wrong)


class ScopeHooks(Hooks):
    def on_row(self, given: Arguments) -> None:
        scopes = given.call.context(Scopes)
        is_of_arrays = given.qualified.startswith(("jax.", "array.", "numpy.", "einops."))
        # An initializer, or a library such as distrax, makes no modules.
        may_make = Quiet.HAZARDS not in given.call.host.contexts
        may_make |= given.call.origin.module.name.startswith(("haiku.", "flax."))
        if scopes and is_of_arrays and may_make:
            scopes.watch(given.call.host, operands(given.call.arguments))
            for each in given.call.arguments:
                if isinstance(each, values.List) and each.born > scopes.start:
                    scopes.watch(given.call.host, each.content.items)

    def on_call(self, name: str, call: Call) -> None:
        """A distribution hides what it is made from."""
        scopes = call.context(Scopes) if name.startswith("distrax.") else None
        if scopes and Quiet.HAZARDS not in call.host.contexts:
            scopes.watch(call.host, operands(call.everything))

    def on_index(self, host: Host, owner: Value, index: Value) -> None:
        for each in host.contexts:
            if isinstance(each, Scopes) and isinstance(owner, Array):
                each.read.add(owner.identity)


def watch_arguments(call: Call) -> None:
    if scopes := call.context(Scopes):
        scopes.watch(call.host, operands(call.arguments))
