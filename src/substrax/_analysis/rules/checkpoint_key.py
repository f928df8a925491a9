"""`set_state` needs a key that is never saved, or swaps two keys.

Also reported: two keys that are restored into each other's attributes. Code that loads older
checkpoints is left alone: `.get(key)`, a read behind `key in state` or a test of the version, and
a caught `KeyError`.

```python
from substrax.typing import CheckpointState


class Wrong:
    def get_state(self) -> CheckpointState:
        return {"step": self.step}

    def set_state(self, state: CheckpointState) -> None:
        self.step = state["steps"]  # finds: checkpoint-key


class Right(Wrong):
    def set_state(self, state: CheckpointState) -> None:
        self.step = state["step"]
        self.epoch = state.get("epoch", 0)
```
"""

from collections.abc import Iterator

from substrax._analysis.classes.keys import gaps
from substrax._analysis.classes.layout import Path, shown
from substrax._analysis.classes.stateful import GET, SET, Stateful
from substrax._analysis.finding import Claim
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_KEY


def claims(stateful: Stateful) -> Iterator[Claim]:
    for path, layout, is_saved, nearest in gaps(stateful.layout(GET), stateful.layout(SET)):
        if not is_saved:
            suggestion = f'; did you mean "{nearest}"?' if nearest else ""
            yield Claim(
                CODE,
                path,
                layout.at or stateful.own(GET),
                f'"set_state" of "{stateful.name}" needs {shown(path)}, '
                f'which "get_state" never saves{suggestion}',
                f'Save it in get_state, or read it with .get("{path[-1]}", default) '
                "if it is optional",
            )
    yield from _swapped(stateful)


def _swapped(stateful: Stateful) -> Iterator[Claim]:
    saved, read = dict(stateful.layout(GET).parts()), dict(stateful.layout(SET).parts())
    by_move = {
        (*saved[path].attributes, *target.attributes): path
        for path, target in read.items()
        if path and path in saved and len(saved[path].attributes) == len(target.attributes) == 1
    }
    reported: set[Path] = set()
    for (origin, destination), path in by_move.items():
        other = by_move.get((destination, origin))
        if origin != destination and other is not None and other not in reported:
            reported.add(path)
            yield Claim(
                CODE,
                frozenset({path, other}),
                read[path].at or read[other].at or stateful.own(GET),
                f'"set_state" of "{stateful.name}" restores {shown(path)} into "{destination}" '
                f'and {shown(other)} into "{origin}", but they were saved the other way round',
                "Restore each key into the attribute that it was saved from",
            )
