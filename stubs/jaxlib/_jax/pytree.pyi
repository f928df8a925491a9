from collections.abc import Iterable
from typing import Any

from substrax import _key_classes as keys

DictKey = keys.DictKey
SequenceKey = keys.SequenceKey
GetAttrKey = keys.GetAttrKey
FlattenedIndexKey = keys.FlattenedIndexKey

class PyTreeDef:
    @property
    def num_leaves(self) -> int: ...
    @property
    def num_nodes(self) -> int: ...
    def children(self) -> list[PyTreeDef]: ...
    def compose(self, inner: PyTreeDef, /) -> PyTreeDef: ...
    def flatten_up_to(self, tree: Any) -> list[Any]: ...
    def node_data(self) -> tuple[type[Any], Any] | None: ...
    def unflatten(self, leaves: Iterable[Any], /) -> Any: ...
    deserialize_using_proto: Any
    from_iterable_tree: Any
    from_node_data_and_children: Any
    serialize_using_proto: Any
    walk: Any
