"""`assert_resumes`."""

import contextlib
import tempfile
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from substrax.testing import _stores
from substrax.testing._compare import Snapshot, first_difference, snapshot
from substrax.typing import Checkpointable


def assert_resumes[C: Checkpointable[Any]](
    make: Callable[[], C],
    step: Callable[[C, int], object],
    *,
    steps: int = 20,
    store: Literal["pytree", "json"] = "pytree",
) -> None:
    """Assert that an object carries on exactly, from a checkpoint taken before any step.

    Args:
        make: Builds a fresh object.
        step: Advances an object by the step with this index, and returns what it produced.
        steps: The length of the run.
        store: The Orbax handler that each state goes through.

    Raises:
        AssertionError: With the cut point, the first step and path that differ, and the likely
            cause where it is known.
    """
    __tracebackhide__ = True
    if store not in _stores.HANDLERS:
        raise ValueError(f'store must be "pytree" or "json", not {store!r}')
    if steps < 1:
        raise ValueError(f"steps must be at least 1, not {steps}")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(_stores.Store(store, Path(folder))) as opened,
    ):
        _Trial(make, step, steps, opened).run()


@dataclass
class _Taken:
    """A state, and what it held at the moment when it was taken."""

    cut: int
    state: Any
    then: Snapshot


class _Trial:
    def __init__(
        self,
        make: Callable[[], Any],
        step: Callable[[Any, int], object],
        steps: int,
        store: _stores.Store,
    ) -> None:
        self._make, self._step, self._steps, self._store = make, step, steps, store
        self._expected: list[Snapshot] = []
        self._by_state = False

    def run(self) -> None:
        with _failing("The uninterrupted run failed"):
            first, second = self._make(), self._make()
            _require(first is not second, "make() must build a new object each time")
            _require(
                isinstance(first, Checkpointable),
                "make() must build an object with get_state and set_state",
            )
            self._expected = [self._advance(first, index) for index in range(self._steps)]
            # With nothing produced, the states are all that there is to compare.
            self._by_state = all(each.kind == "NoneType" for each in self._expected)
            if self._by_state:
                first = self._make()
                self._expected = [self._advance(first, index) for index in range(self._steps)]
        self._follow(
            second,
            0,
            "Two uninterrupted runs differ, so resuming cannot be judged",
            lambda: _UNSEEDED,
        )
        cuts = range(self._steps)
        states = self._follow(
            self._make(), 0, "Calling get_state changes the run", lambda: None, take_at=cuts
        )
        for taken in states:
            # A second checkpoint comes at once, or after a step or two, in turn.
            again = taken.cut + taken.cut % 3
            for second_state in self._resume(
                taken, f"Resumed at cut point {taken.cut}", take_at=cuts[again : again + 1]
            ):
                situation = (
                    f"Resumed at cut point {taken.cut} and a second time at cut point {again}"
                )
                self._resume(second_state, situation, take_at=range(0), original=states[again])

    def _advance(self, target: Any, index: int) -> Snapshot:
        produced = self._step(target, index)
        return snapshot(target.get_state() if self._by_state else produced)

    def _follow(
        self,
        target: Any,
        start: int,
        situation: str,
        cause: Callable[[], str | None],
        take_at: range = range(0),
    ) -> list[_Taken]:
        """Run to the end, comparing each step, and take states on the way."""
        taken: list[_Taken] = []
        for index in range(start, self._steps):
            if index in take_at:
                with _failing(f"get_state failed at cut point {index}"):
                    state = target.get_state()
                    taken.append(_Taken(index, state, snapshot(state)))
            with _failing(f"{situation}: step {index} failed", cause):
                found = self._advance(target, index)
            if taken:
                _check_unchanged(taken[-1], f"step {index}")
            if difference := first_difference(
                self._expected[index], found, "state" if self._by_state else "output"
            ):
                raise AssertionError(
                    _with_cause(f"{situation}: step {index} differs {difference}", cause)
                )
        for each in taken:
            _check_unchanged(each, "a later step")
        return taken

    def _resume(
        self, taken: _Taken, situation: str, take_at: range, original: _Taken | None = None
    ) -> list[_Taken]:
        with _failing(
            f"The state at cut point {taken.cut} cannot be saved",
            lambda: self._store.unwritable(taken.state),
        ):
            restored = self._store.round_trip(taken.state)
        came_back = snapshot(restored)

        def cause() -> str | None:
            lost = first_difference(original.then, taken.then, "state") if original else None
            reasons = [
                _stores.changes(taken.then, came_back),
                f"the resumed object saves another state than the original, {lost}"
                if lost
                else None,
            ]
            return "; ".join(filter(None, reasons)) or self._forgotten(taken)

        with _failing(f"{situation}: set_state failed", cause):
            target = self._make()
            target.set_state(restored)
        return self._follow(target, taken.cut, situation, cause, take_at)

    def _forgotten(self, taken: _Taken) -> str | None:
        """The attributes in which a restored object differs from the original."""
        original, twin = self._make(), self._make()
        for index in range(taken.cut):
            self._step(original, index)
        twin.set_state(self._store.round_trip(taken.state))
        differing: list[str] = []
        for name, value in getattr(original, "__dict__", {}).items():
            # An attribute may be anything, such as a lock, that cannot be copied or compared.
            with contextlib.suppress(Exception):
                if not callable(value) and first_difference(
                    snapshot(value), snapshot(getattr(twin, name, None)), name
                ):
                    differing.append(f'"{name}"')
        return f"set_state does not bring back {', '.join(differing)}" if differing else None


_UNSEEDED = "the object or the step draws on something outside it, such as an unseeded generator"


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _check_unchanged(taken: _Taken, when: str) -> None:
    if difference := first_difference(taken.then, snapshot(taken.state), "state"):
        raise AssertionError(
            f"The state taken at cut point {taken.cut} changed during {when}, {difference}\n"
            "Likely cause: get_state shares live data with the object. Return a copy"
        )


def _with_cause(message: str, cause: Callable[[], str | None]) -> str:
    # Looking for the cause runs the user's code again, which may fail as it did before.
    with contextlib.suppress(Exception):
        if reason := cause():
            return f"{message}\nLikely cause: {reason}"
    return message


@contextlib.contextmanager
def _failing(situation: str, cause: Callable[[], str | None] = lambda: None) -> Generator[None]:
    try:
        yield
    except Exception as error:
        raise AssertionError(
            _with_cause(f"{situation}: {type(error).__name__}: {str(error)[:300]}", cause)
        ) from error
