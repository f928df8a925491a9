from collections.abc import Callable, Sequence
from typing import Any, overload

# Batching stacks the leaves into arrays, and a transform object does not declare its result.
class MapDataset:
    @overload
    def batch[B](self, batch_size, *, batch_fn: Callable[[Sequence[T]], B]) -> MapDataset[B]: ...
    @overload
    def batch(self, batch_size, *, batch_fn: None = ...) -> MapDataset[Any]: ...

class IterDataset:
    @overload
    def batch[B](self, batch_size, *, batch_fn: Callable[[Sequence[T]], B]) -> IterDataset[B]: ...
    @overload
    def batch(self, batch_size, *, batch_fn: None = ...) -> IterDataset[Any]: ...
