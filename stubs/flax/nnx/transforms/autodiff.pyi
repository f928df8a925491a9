from collections.abc import Callable
from typing import Any, Concatenate, Literal, Protocol, overload

from flax.nnx.module import Module
from jax._src.api import _Lambda, _OfAny, _OfUntyped, _Scalar

from substrax.nnx_typing import NnxState

class _KeepsParameters(Protocol):
    def __call__[**P](self, f: _Lambda | Callable[P, Any], /) -> Callable[P, Any]: ...

class _Grad(Protocol):
    def __call__[**P](self, f: _Lambda | Callable[P, _Scalar], /) -> Callable[P, Any]: ...

class _ValueAndGrad(Protocol):
    def __call__[**P, R: _Scalar](
        self, f: _Lambda | Callable[P, R], /
    ) -> Callable[P, tuple[R, Any]]: ...

# In graph mode, which is the default, the gradient of a module is a state.
@overload
def grad[**P](
    f: _Lambda | _OfUntyped[P, _Scalar],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[False] = ...,
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> _OfAny[P, Any]: ...
@overload
def grad[M: Module, **P](
    f: Callable[Concatenate[M, P], _Scalar],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[False] = ...,
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> Callable[Concatenate[M, P], NnxState]: ...
@overload
def grad[**P, Aux](
    f: _Lambda | _OfUntyped[P, tuple[_Scalar, Aux]],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[True],
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> _OfAny[P, tuple[Any, Aux]]: ...
@overload
def grad[M: Module, **P, Aux](
    f: Callable[Concatenate[M, P], tuple[_Scalar, Aux]],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[True],
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> Callable[Concatenate[M, P], tuple[NnxState, Aux]]: ...
@overload
def grad[**P](
    f: _Lambda | Callable[P, _Scalar], *, has_aux: Literal[False] = ...
) -> Callable[P, Any]: ...
@overload
def grad[**P, Aux](
    f: _Lambda | Callable[P, tuple[_Scalar, Aux]], *, has_aux: Literal[True]
) -> Callable[P, tuple[Any, Aux]]: ...
@overload
def grad[**P](f: _Lambda | Callable[P, Any], *, has_aux: bool) -> Callable[P, Any]: ...
@overload
def grad(*, has_aux: Literal[False] = ...) -> _Grad: ...
@overload
def grad(*, has_aux: bool) -> _KeepsParameters: ...
@overload
def value_and_grad[**P, R: _Scalar](
    f: _Lambda | _OfUntyped[P, R],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[False] = ...,
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> _OfAny[P, tuple[R, Any]]: ...
@overload
def value_and_grad[M: Module, **P, R: _Scalar](
    f: Callable[Concatenate[M, P], R],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[False] = ...,
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> Callable[Concatenate[M, P], tuple[R, NnxState]]: ...
@overload
def value_and_grad[**P, R: _Scalar, Aux](
    f: _Lambda | _OfUntyped[P, tuple[R, Aux]],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[True],
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> _OfAny[P, tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[M: Module, **P, R: _Scalar, Aux](
    f: Callable[Concatenate[M, P], tuple[R, Aux]],
    *,
    argnums: Literal[0] = ...,
    has_aux: Literal[True],
    graph: Literal[True] | None = ...,
    graph_updates: Literal[True] | None = ...,
) -> Callable[Concatenate[M, P], tuple[tuple[R, Aux], NnxState]]: ...
@overload
def value_and_grad[**P, R: _Scalar](
    f: _Lambda | Callable[P, R], *, has_aux: Literal[False] = ...
) -> Callable[P, tuple[R, Any]]: ...
@overload
def value_and_grad[**P, R: _Scalar, Aux](
    f: _Lambda | Callable[P, tuple[R, Aux]], *, has_aux: Literal[True]
) -> Callable[P, tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[**P](f: _Lambda | Callable[P, Any], *, has_aux: bool) -> Callable[P, Any]: ...
@overload
def value_and_grad(*, has_aux: Literal[False] = ...) -> _ValueAndGrad: ...
@overload
def value_and_grad(*, has_aux: bool) -> _KeepsParameters: ...
