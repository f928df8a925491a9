# jax declares its key classes as `Any`. These declarations describe the same objects as classes.
# They stand apart from `nnx_typing` so that jax's stubs can use them without loading flax.
from typing import Any, TypeAlias, final

@final
class DictKey:
    __match_args__ = ("key",)
    def __init__(self, key: object) -> None: ...
    @property
    def key(self) -> Any: ...

@final
class SequenceKey:
    __match_args__ = ("idx",)
    def __init__(self, idx: int) -> None: ...
    @property
    def idx(self) -> int: ...

@final
class GetAttrKey:
    __match_args__ = ("name",)
    def __init__(self, name: str) -> None: ...
    @property
    def name(self) -> str: ...

@final
class FlattenedIndexKey:
    __match_args__ = ("key",)
    def __init__(self, key: int) -> None: ...
    @property
    def key(self) -> int: ...

# `isinstance` does not take an alias made by a `type` statement.
PathEntry: TypeAlias = DictKey | SequenceKey | GetAttrKey | FlattenedIndexKey  # noqa: UP040
