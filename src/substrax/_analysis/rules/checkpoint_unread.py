"""A saved key is never restored.

```python
from substrax.typing import CheckpointState


class Wrong:
    step, best = 0, 0.0

    def get_state(self) -> CheckpointState:
        return {"step": self.step, "best": self.best}  # finds: checkpoint-unread

    def set_state(self, state: CheckpointState) -> None:
        self.step = state["step"]


class Right(Wrong):
    def set_state(self, state: CheckpointState) -> None:
        self.step, self.best = state["step"], state["best"]
```
"""

from collections.abc import Iterator

from substrax._analysis.classes.keys import gaps
from substrax._analysis.classes.layout import shown
from substrax._analysis.classes.stateful import GET, SET, Stateful
from substrax._analysis.finding import Claim
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_UNREAD


def claims(stateful: Stateful) -> Iterator[Claim]:
    for path, layout, is_saved, _ in gaps(stateful.layout(GET), stateful.layout(SET)):
        if is_saved:
            yield Claim(
                CODE,
                path,
                layout.at or stateful.own(SET),
                f'"get_state" of "{stateful.name}" saves {shown(path)}, '
                'which "set_state" never restores',
                "Restore it in set_state, or stop saving it",
            )
