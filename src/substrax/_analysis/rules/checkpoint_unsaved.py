"""An attribute changes during the run and is not in the state.

For a class that inherits `Checkpointable` or uses `CheckpointState`: an attribute changes outside
construction and `set_state`, `get_state` does not read it, and `set_state` does not set it. Drawing
from a random generator or an iterator is a change, and so is an `nnx.Optimizer`'s `update`. The
finding is where the attribute is defined, so one `# type: ignore[checkpoint-unsaved]` marks a
cache.

```python
from substrax.typing import CheckpointState


class Wrong:
    waited = 0  # finds: checkpoint-unsaved

    def update(self) -> None:
        self.waited += 1

    def get_state(self) -> CheckpointState:
        return {}

    def set_state(self, state: CheckpointState) -> None:
        pass


class Right(Wrong):
    def get_state(self) -> CheckpointState:
        return {"waited": self.waited}

    def set_state(self, state: CheckpointState) -> None:
        self.waited = state["waited"]
```
"""

from collections.abc import Iterator

from substrax._analysis.classes.stateful import GET, SET, Stateful
from substrax._analysis.finding import Claim
from substrax._analysis.project.effects import ASSIGNED, AUGMENTED
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_UNSAVED

# These change a value of any class.
_CERTAIN = (ASSIGNED, AUGMENTED, "__next__")


def claims(stateful: Stateful) -> Iterator[Claim]:
    cls = stateful.cls
    is_followed = all(stateful.followable(name, cls.definer(name)) for name in (GET, SET))
    if not stateful.opted_in or not is_followed or cls.unknown_bases:
        return
    saving, restoring = stateful.reach(GET), stateful.reach(SET)
    if saving.unknown or restoring.unknown:
        return
    done = saving.uses | restoring.touched
    for attribute, action, method in stateful.during_the_run:
        if attribute in done or not (place := stateful.place_of(attribute)):
            continue
        if action[1] in _CERTAIN or stateful.changes_in_place(stateful.type_of(attribute), action):
            done.add(attribute)
            yield Claim(
                CODE,
                attribute,
                place,
                f'Attribute "{attribute}" of "{cls.name}" changes in "{method}", '
                'but is neither saved nor set by "set_state"',
                "Add it to the state or reset it in set_state; "
                "mark a cache with # type: ignore[checkpoint-unsaved]",
            )
