"""`assert_resumes`."""

import contextlib
import tempfile
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from substrax.testing import _sharing, _stores
from substrax.testing._compare import Snapshot, first_difference, snapshot
from substrax.typing import Checkpointable


def assert_resumes[C: Checkpointable[Any]](
    make: Callable[[], C],
    step: Callable[[C, int], object],
    *,
    steps: int = 20,
    store: _stores.Name = "pytree",
    saved_at_once: bool = False,
) -> None:
    """Assert that an object carries on exactly, from a checkpoint taken before any step.

    Args:
        make: Builds a fresh object.
        step: Advances an object by the step with this index, and returns what it produced.
        steps: The length of the run.
        store: The Orbax handler that each state goes through. `"standard"` and
            `"pytree-target"` restore into the state of the fresh object, and the others with
            no target.
        saved_at_once: Whether the loop has saved a state before it takes another step. The
            state may then share live data with the object, as `nnx.state(model)` does.

    Raises:
        AssertionError: With the cut point, the first step and path that differ, and the likely
            cause where it is known.
    """
    __tracebackhide__ = True
    if store not in _stores.HANDLERS:
        raise ValueError(f"store must be one of {list(_stores.HANDLERS)}, not {store!r}")
    if steps < 1:
        raise ValueError(f"steps must be at least 1, not {steps}")

    def trial(name: _stores.Name) -> _Trial:
        return _Trial(make, step, steps, stack.enter_context(_opened(name)), saved_at_once)

    with contextlib.ExitStack() as stack:
        first = trial(store)
        try:
            first.run()
        except AssertionError as error:
            others = _stores.WITH_TARGET if first.may_need_target else ()
            if passing := next((each for each in others if trial(each).passes()), None):
                error.args = (f"{error}\n{_NO_TARGET.format(passing)}",)
            raise


@contextlib.contextmanager
def _opened(name: _stores.Name) -> Generator[_stores.Store]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(_stores.Store(name, Path(folder))) as store,
    ):
        yield store


@dataclass
class _Taken:
    """A state, and what it held at the moment when it was taken."""

    cut: int
    state: Any
    then: Snapshot
    saved: Path | None = None


class _Trial:
    def __init__(
        self,
        make: Callable[[], Any],
        step: Callable[[Any, int], object],
        steps: int,
        store: _stores.Store,
        saved_at_once: bool,
    ) -> None:
        self._make, self._step, self._steps = make, step, steps
        self._store, self._saved_at_once = store, saved_at_once
        self.may_need_target = False
        """Whether the run has come as far as a restore that a target could mend."""
        self._expected: list[Snapshot] = []
        self._by_state = False

    def passes(self) -> bool:
        try:
            self.run()
        except AssertionError:
            return False
        return True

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
                taken.append(self._take(target, index))
            with _failing(f"{situation}: step {index} failed", cause):
                found = self._advance(target, index)
            if taken:
                _check_unchanged(taken[-1], target, f"step {index}")
            if difference := first_difference(
                self._expected[index], found, "state" if self._by_state else "output"
            ):
                raise AssertionError(
                    _with_cause(f"{situation}: step {index} differs {difference}", cause)
                )
        for each in taken:
            _check_unchanged(each, target, "a later step")
        return taken

    def _take(self, target: Any, cut: int) -> _Taken:
        with _failing(f"get_state failed at cut point {cut}"):
            state = target.get_state()
            taken = _Taken(cut, state, snapshot(state))
        if self._saved_at_once:
            self._save(taken)
        return taken

    def _save(self, taken: _Taken) -> Path:
        if taken.saved is None:
            situation = f"The state at cut point {taken.cut} cannot be saved"
            with _failing(situation, lambda: self._store.unwritable(taken.state), in_orbax=True):
                taken.saved = self._store.save(taken.state)
        return taken.saved

    def _restored(self, taken: _Taken, fresh: Any) -> Any:
        """The state as the store gives it to a fresh object."""
        saved, like = self._save(taken), None
        if self._store.has_target:
            with _failing("get_state failed on a fresh object"):
                like = fresh.get_state()
        situation = f"The state at cut point {taken.cut} cannot be restored"
        with _failing(situation, lambda: self._store.misfit(taken.then, like), in_orbax=True):
            return self._store.restore(saved, like)

    def _resume(
        self, taken: _Taken, situation: str, take_at: range, original: _Taken | None = None
    ) -> list[_Taken]:
        self.may_need_target = False
        with _failing(f"{situation}: make failed"):
            target = self._make()
        restored = self._restored(taken, target)
        came_back = snapshot(restored)
        self.may_need_target = self._store.name == "pytree"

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
            target.set_state(restored)
        again = self._follow(target, taken.cut, situation, cause, take_at)
        self._store.discard(self._save(taken))
        return again

    def _forgotten(self, taken: _Taken) -> str | None:
        """The attributes in which a restored object differs from the original."""
        original, twin = self._make(), self._make()
        for index in range(taken.cut):
            self._step(original, index)
        twin.set_state(self._restored(taken, twin))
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


_NO_TARGET = (
    "It fails only because this store restores with no target. If your loop restores into the "
    'state of a fresh object, test that with store="{}", with which it passes'
)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _check_unchanged(taken: _Taken, target: object, when: str) -> None:
    if taken.saved is not None:
        return
    if difference := first_difference(taken.then, snapshot(taken.state), "state"):
        raise AssertionError(
            f"The state taken at cut point {taken.cut} changed during {when}, {difference}\n"
            "Likely cause: get_state shares live data with the object. "
            f"{_sharing.fix(taken.state, target, difference.path)}\n"
            "If your loop saves each state before it takes another step, this does no harm: "
            "pass saved_at_once=True"
        )


def _with_cause(message: str, cause: Callable[[], str | None]) -> str:
    # Looking for the cause runs the user's code again, which may fail as it did before.
    with contextlib.suppress(Exception):
        if reason := cause():
            return f"{message}\nLikely cause: {reason}"
    return message


@contextlib.contextmanager
def _failing(
    situation: str, cause: Callable[[], str | None] = lambda: None, *, in_orbax: bool = False
) -> Generator[None]:
    """A traceback through the user's code helps, and one through Orbax's threads does not."""
    try:
        yield
    except Exception as error:
        raise AssertionError(
            _with_cause(f"{situation}: {type(error).__name__}: {str(error)[:300]}", cause)
        ) from (None if in_orbax else error)
