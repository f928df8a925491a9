# pyright: basic, reportInvalidTypeForm=false
from typing import TypeAliasType

import jax
import jax.tree_util as jtu
from jax import tree_util
from jax.tree_util import GetAttrKey as Attribute
from jax.tree_util import KeyPath, SequenceKey

from substrax import nnx_typing
from substrax.nnx_typing import PathEntry

type Qualified = jax.tree_util.DictKey  # finds: jax-key-alias
type Renamed = Attribute  # finds: jax-key-alias
type Both = SequenceKey | jtu.FlattenedIndexKey  # finds: jax-key-alias
type Nested[T] = dict[str, tuple[tree_util.DictKey, T]]  # finds: jax-key-alias
type Quoted = list["SequenceKey"]  # finds: jax-key-alias
type Spread = (  # finds: jax-key-alias
    int
    | SequenceKey
)
Called = TypeAliasType("Called", list[SequenceKey])  # finds: jax-key-alias


class Walker:
    type Step = SequenceKey  # finds: jax-key-alias


class DictKey:
    pass


Assigned = list[SequenceKey]
type Ours = nnx_typing.DictKey | nnx_typing.SequenceKey
type Path = KeyPath[PathEntry]
type Namesake = DictKey


def annotated(entry: SequenceKey) -> None:
    pass
