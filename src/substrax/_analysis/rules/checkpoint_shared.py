"""The state hands over a container that the object goes on changing.

Orbax may write a state after training has gone on. A list, dictionary or NumPy array that the
object changes in place would then be saved with later data. JAX arrays never change.

```python
from substrax.typing import CheckpointState


class Wrong:
    losses: list[float]

    def update(self, loss: float) -> None:
        self.losses.append(loss)

    def get_state(self) -> CheckpointState:
        return {"losses": self.losses}  # finds: checkpoint-shared

    def set_state(self, state: CheckpointState) -> None:
        self.losses = list(state["losses"])


class Right(Wrong):
    def get_state(self) -> CheckpointState:
        return {"losses": list(self.losses)}
```
"""

from collections.abc import Iterator

from substrax._analysis.classes.layout import shown
from substrax._analysis.classes.methods import Action
from substrax._analysis.classes.stateful import GET, Stateful
from substrax._analysis.finding import Claim
from substrax._analysis.project.effects import ASSIGNED, AUGMENTED
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_SHARED

_COPY_WITH = {
    "builtins.list": "list(self.{})",
    "builtins.dict": "dict(self.{})",
    "typing.TypedDict": "self.{}.copy()",
    "numpy.ndarray": "self.{}.copy()",
}


def claims(stateful: Stateful) -> Iterator[Claim]:
    parts = stateful.layout(GET).parts()
    for path, layout, attribute in [(p, e, name) for p, e in parts for name in e.handed]:
        value = stateful.type_of(attribute)
        copy = next((each for name, each in _COPY_WITH.items() if value.is_a(name)), None)
        if copy is None or not stateful.place_of(attribute):
            continue
        changes = [each[1:] for each in stateful.during_the_run if each[0] == attribute]
        if (((), ASSIGNED), GET) in changes:
            continue
        changing = [each for each in changes if stateful.changes_in_place(value, each[0])]
        # Copying an array copies all of it, but copying a list or a dictionary leaves the items.
        deep = [e for e in changing if _is_on_an_item(e[0]) and not value.is_a("numpy.ndarray")]
        if found := deep if layout.handed[attribute] else changing:
            what = "the items of " if layout.handed[attribute] else ""
            where, method = f" as {shown(path)}" if path else "", found[0][1]
            yield Claim(
                CODE,
                attribute,
                layout.at or stateful.cls.function(GET) or stateful.own(method),
                f'"get_state" of "{stateful.name}" hands over {what}"{attribute}"{where}, which '
                f'"{method}" changes in place, so an asynchronous save would write later data',
                f"Store a copy: {('copy.deepcopy(self.{})' if deep else copy).format(attribute)}",
            )


def _is_on_an_item(action: Action) -> bool:
    """To set an item is to act on its container."""
    steps, verb = action
    return len(steps) > (1 if verb in (ASSIGNED, AUGMENTED) else 0)
