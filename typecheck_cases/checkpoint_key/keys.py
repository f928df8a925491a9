from typing import Any

from checkpoint_key.base import Counter

type State = dict[str, Any]


def migrate(state: State) -> None:
    state.setdefault("added", 0)


class Typo:
    def get_state(self) -> State:
        return dict(best_loss=self.best, inner={"count": 0})

    def set_state(self, state: State) -> None:
        self.best: float = state["best_los"]  # finds: checkpoint-key
        inner = state["inner"]
        self.count = inner["count"] + inner.pop("total")  # finds: checkpoint-key


class Swapped:
    mean, var = 0.0, 1.0

    def get_state(self) -> State:
        return {"mean": float(self.mean), "var": self.var}

    def set_state(self, state: State) -> None:
        self.mean, self.var = state["var"], float(state["mean"])  # finds: checkpoint-key


class ForgetsSuper(Counter):
    def get_state(self) -> State:  # finds: checkpoint-key
        return {}


class Extends(Counter):
    def get_state(self) -> State:
        state = super().get_state() | {"a": 1}
        state["b"] = 2
        state.update({"c": 3}, d=4)
        state |= {"e": 5}
        if self.step:
            return {**state, "f": 6}
        return state

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.total = state["a"] + state["b"] + state["c"] + state["d"] + state["e"] + state["f"]
        self.never = state["never"]  # finds: checkpoint-key


class OlderCheckpoints(Counter):
    def set_state(self, state: State) -> None:
        self.step = state["step"] if "step" in state else state["iteration"]
        self.epoch = state.get("epoch", 0) + state.pop("seen", 0)
        if "rate" in state:
            self.rate = state["rate"] * state["scale"]
        if state.get("version", 1) < 2:
            self.rate = state["lr"]
        try:
            self.best = state["best"]
        except KeyError:
            self.best = None
        if "patience" not in state:
            return
        self.patience = state["patience"]


class ComputedKeys(Counter):
    def get_state(self) -> State:
        return {name: getattr(self, name) for name in ("step",)}


class FilledElsewhere(Counter):
    def get_state(self) -> State:
        state: State = {}
        migrate(state)
        return state


class Migrated(Counter):
    def set_state(self, state: State) -> None:
        migrate(state)
        self.added = state["added"]


class WithDefaults(Counter):
    def set_state(self, state: State) -> None:
        state = {"added": 0, **state}
        self.added = state["added"]


class Renames:
    current = previous = 0

    def get_state(self) -> State:
        return {"last": self.current}

    def set_state(self, state: State) -> None:
        self.previous = state["last"]
