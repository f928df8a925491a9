"""A function's variables. A branch is undone, not copied, so its cost is that of its own lines."""

from collections.abc import Iterable, Sequence

from substrax.mypy.shapes import values
from substrax.mypy.shapes.values import Value

type Changed = dict[str, Value]


class Variables:
    def __init__(self) -> None:
        self.current: dict[str, Value] = {}
        self._trail: list[tuple[str, bool, Value]] = []
        self._history: list[tuple[str, Value]] = []

    def set(self, name: str, value: Value) -> None:
        self._trail.append((name, name in self.current, self.current.get(name)))
        self._history.append((name, value))
        self.current[name] = value

    def update(self, changed: Changed) -> None:
        for name, value in changed.items():
            self.set(name, value)

    def forget(self, names: Iterable[str]) -> None:
        self.update(dict.fromkeys(names))

    def mark(self) -> tuple[int, int]:
        return len(self._trail), len(self._history)

    def take_back(self, mark: tuple[int, int]) -> Changed:
        """Undo what was set since the mark, and return where it had got to."""
        undone, self._trail[mark[0] :] = self._trail[mark[0] :], []
        changed = {name: self.current[name] for name, _, _ in undone}
        for name, was_bound, old in reversed(undone):
            if was_bound:
                self.current[name] = old
            else:
                del self.current[name]
        return changed

    def ever_since(self, mark: tuple[int, int]) -> Changed:
        """What is sure of each variable that was set since the mark, wherever the code stopped."""
        seen: Changed = {}
        for name, value in self._history[mark[1] :]:
            seen[name] = values.join(seen.get(name, value), value)
        return seen

    def joined(self, outcomes: Sequence[Changed]) -> Changed:
        """What is sure after any one of these. A variable that is still unbound cannot be read."""
        names = dict.fromkeys(name for outcome in outcomes for name in outcome)
        return {
            name: values.join_all(
                [
                    outcome.get(name, self.current.get(name))
                    for outcome in outcomes
                    if name in outcome or name in self.current
                ]
            )
            for name in names
        }
