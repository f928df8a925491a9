from collections.abc import Callable
from typing import Any, TypeAlias, overload

from jaxlib._jax.pytree import PyTreeDef

from substrax._key_classes import PathEntry

_IsLeaf: TypeAlias = Callable[[Any], Any] | Callable[[Any, Any], Any] | None

# One overload for each number of trees gives a lambda's parameters a type. The result is `Any`,
# since `f` may change the type of the leaves.
@overload
def map(f: Callable[[Any], Any], tree) -> Any: ...
@overload
def map(f: Callable[[Any, Any], Any], tree, second: Any, /) -> Any: ...
@overload
def map(f: Callable[[Any, Any, Any], Any], tree, second: Any, third: Any, /) -> Any: ...
@overload
def map(
    f: Callable[[Any, Any, Any, Any], Any], tree, second: Any, third: Any, fourth: Any, /
) -> Any: ...
@overload
def map(
    f: Callable[..., Any], tree, second: Any, third: Any, fourth: Any, fifth: Any, /, *rest
) -> Any: ...

# The second of each pair takes a function that knows which entries its tree has.
@overload
def map_with_path(
    f: Callable[[tuple[PathEntry, ...], Any], Any], tree, *, is_leaf: _IsLeaf = ...
) -> Any: ...
@overload
def map_with_path(
    f: Callable[[tuple[Any, ...], Any], Any], tree, *, is_leaf: _IsLeaf = ...
) -> Any: ...
@overload
def map_with_path(
    f: Callable[[tuple[PathEntry, ...], Any, Any], Any],
    tree,
    second: Any,
    /,
    *,
    is_leaf: _IsLeaf = ...,
) -> Any: ...
@overload
def map_with_path(
    f: Callable[[tuple[Any, ...], Any, Any], Any], tree, second: Any, /, *, is_leaf: _IsLeaf = ...
) -> Any: ...
@overload
def map_with_path(
    f: Callable[[tuple[Any, ...], Any, Any, Any], Any],
    tree,
    second: Any,
    third: Any,
    /,
    *,
    is_leaf: _IsLeaf = ...,
) -> Any: ...
@overload
def map_with_path(
    f: Callable[..., Any], tree, second: Any, third: Any, fourth: Any, /, *rest
) -> Any: ...
def flatten_with_path(
    tree, is_leaf: _IsLeaf = ...
) -> tuple[list[tuple[tuple[PathEntry, ...], Any]], PyTreeDef]: ...
def leaves_with_path(tree, is_leaf: _IsLeaf = ...) -> list[tuple[tuple[PathEntry, ...], Any]]: ...
def reduce(function: Callable[[Any, Any], Any], tree, initializer: Any = ...) -> Any: ...
