"""What `vars` gives: a dictionary through which an object is read and changed."""

from collections.abc import Hashable

from substrax._analysis.domain import values
from substrax._analysis.domain.state import State
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    UNKNOWN,
    UNSET,
    Constant,
    Dict,
    Entries,
    Object,
    Value,
)


class AttributeDict(Dict):
    """It holds nothing itself."""

    def __init__(self, owner: Object) -> None:
        super().__init__(Entries({}))
        self.slots, self.owner = {None: owner}, owner

    @property
    def content(self) -> Entries:
        """An attribute that has been forgotten may have been deleted."""
        entries: dict[Hashable, Value] = {
            Constant(name): value
            for name, value in self.owner.slots.items()
            if name != MAY_HAVE_OTHERS
            and value is not UNKNOWN
            and UNSET not in values.options_of(value)
        }
        return Entries(entries, is_complete=len(entries) == len(self.owner.slots))

    def put(self, state: State, content: Entries) -> None:
        owner, before = self.owner, self.content.entries
        for name in list(owner.slots):
            is_removed = Constant(name) in before and Constant(name) not in content.entries
            if is_removed:
                state.write(owner, name, None if content.is_complete else UNKNOWN)
        for key, value in content.entries.items():
            name = values.text_of(key) if isinstance(key, Constant) else None
            if name is None or value is not before.get(key):
                state.write(owner, name or MAY_HAVE_OTHERS, value)
        if not content.is_complete:
            state.write(owner, MAY_HAVE_OTHERS, UNKNOWN)
