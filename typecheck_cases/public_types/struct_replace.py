"""The plugin gives mypy `replace`. Nothing can give it to pyright."""

# pyright: reportAttributeAccessIssue=false, reportUnknownMemberType=false
# pyright: reportAssertTypeFailure=false, reportUnknownArgumentType=false

from typing import assert_type

from flax import struct


@struct.dataclass
class State[T]:
    step: int
    params: T


@struct.dataclass
class Tracked(State[float]):
    best: float = 0.0


def advance(state: State[str], tracked: Tracked) -> None:
    assert_type(state.replace(step=1, params="a"), State[str])
    assert_type(tracked.replace(params=1.0, best=2.0), Tracked)
    print(state.replace(stpe=1))  # finds: call-arg
    print(tracked.replace(params="a"))  # finds: arg-type
