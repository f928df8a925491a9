from collections.abc import Callable, Mapping, Sequence
from contextlib import _GeneratorContextManager
from typing import Any, Concatenate, Literal, Protocol, Self, TypeAlias, overload

import numpy as np
from jax import Array, stages
from jax.typing import ArrayLike
from typing_extensions import TypeVar

class _Checker:
    MYPY: Literal[False]  # mypy takes any condition of this name to be true.

# No object is one of these. Beside the real type of a parameter, they make pyright give a lambda's
# parameters the type `Any`, where it would report them as unknown.
class _Impossible(Protocol):
    _impossible: int

class _Lambda1(_Impossible, Protocol):
    def __call__(self, a: Any, /) -> Any: ...

class _Lambda2(_Impossible, Protocol):
    def __call__(self, a: Any, b: Any, /) -> Any: ...

class _Lambda3(_Impossible, Protocol):
    def __call__(self, a: Any, b: Any, c: Any, /) -> Any: ...

class _Lambda4(_Impossible, Protocol):
    def __call__(self, a: Any, b: Any, c: Any, d: Any, /) -> Any: ...

_Lambda: TypeAlias = _Lambda1 | _Lambda2 | _Lambda3 | _Lambda4

class _Stages(Protocol):
    __name__: str
    __qualname__: str
    # These also take a `ShapeDtypeStruct` for any array.
    def lower(self, *args: Any, **kwargs: Any) -> stages.Lowered: ...
    def trace(self, *args: Any, **kwargs: Any) -> stages.Traced: ...
    def eval_shape(self, *args: Any, **kwargs: Any) -> Any: ...
    def clear_cache(self) -> None: ...
    def _cache_size(self) -> int: ...

class _Jitted[**P, R](_Stages, Protocol):
    @property
    def __wrapped__(self) -> Callable[P, R]: ...
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None, /) -> Self: ...
    @overload
    def __get__[Owner, **Rest, Result](
        self: _Jitted[Concatenate[Owner, Rest], Result],
        instance: Owner,
        owner: type[Any] | None = None,
        /,
    ) -> _Jitted[Rest, Result]: ...
    # Under `staticmethod`, or as the value of a dataclass field, it is not bound.
    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None, /) -> _Jitted[..., R]: ...

class _Jit(Protocol):
    def __call__[**P, R](self, fun: _Lambda | Callable[P, R], /) -> _Jitted[P, R]: ...

# mypy follows `functools.partial` through neither overloads nor a `ParamSpec`. So it gets one
# signature, in which the function is one type variable that defaults to the decorator form.
class _JittedAs[F](_Stages, Protocol):
    @property
    def __wrapped__(self) -> F: ...
    @property
    def __call__(self) -> F: ...
    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None, /) -> Self: ...
    @overload
    def __get__[Owner, **Rest, Result](
        self: _JittedAs[Callable[Concatenate[Owner, Rest], Result]],
        instance: Owner,
        owner: type[Any] | None = None,
        /,
    ) -> _JittedAs[Callable[Rest, Result]]: ...
    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None, /) -> Self: ...

class _JitAs(Protocol):
    def __call__[F: Callable[..., Any]](self, fun: F, /) -> _JittedAs[F]: ...

_Function = TypeVar("_Function", bound=Callable[..., Any], default=_JitAs)

if _Checker.MYPY:
    def jit(fun: _Function = ..., /) -> _JittedAs[_Function]: ...

else:
    @overload
    def jit[**P, R](fun: _Lambda | Callable[P, R], /) -> _Jitted[P, R]: ...
    @overload
    def jit() -> _Jit: ...

def vmap[F: Callable[..., Any]](fun: _Lambda | F) -> F: ...

class _Untyped: ...

class _OfUntyped[**P, R](Protocol):
    """A function whose first parameter has no real type. Overloaded, so that no lambda reads it."""

    @overload
    def __call__(self, first: _Untyped, /, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, first: _Untyped, /, *args: P.args, **kwargs: P.kwargs) -> R: ...

class _OfAny[**P, R](Protocol):
    """Not a `Callable`, which mypy would call untyped when a lambda fits several overloads."""

    def __call__(self, first: Any, /, *args: P.args, **kwargs: P.kwargs) -> R: ...

_Scalar: TypeAlias = ArrayLike
_Host: TypeAlias = complex | np.ndarray[Any, Any]
_HostTree: TypeAlias = _Host | Mapping[Any, _Host] | Sequence[_Host]

# A gradient has the structure of its argument, with JAX arrays for leaves. So there is an overload
# for an argument of no known type, a number, a tree of other leaves, and any other pytree.
@overload
def grad[**P](
    fun: _Lambda | _OfUntyped[P, _Scalar],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> _OfAny[P, Any]: ...
@overload
def grad[**P](
    fun: Callable[Concatenate[float, P], _Scalar],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], Any]: ...
@overload
def grad[A: _HostTree, **P](
    fun: Callable[Concatenate[A, P], _Scalar],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], Any]: ...
@overload
def grad[A, **P](
    fun: Callable[Concatenate[A, P], _Scalar],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[A | _Host, P], A]: ...
@overload
def grad[**P, Aux](
    fun: _Lambda | _OfUntyped[P, tuple[_Scalar, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> _OfAny[P, tuple[Any, Aux]]: ...
@overload
def grad[**P, Aux](
    fun: Callable[Concatenate[float, P], tuple[_Scalar, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[Any, Aux]]: ...
@overload
def grad[A: _HostTree, **P, Aux](
    fun: Callable[Concatenate[A, P], tuple[_Scalar, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[Any, Aux]]: ...
@overload
def grad[A, **P, Aux](
    fun: Callable[Concatenate[A, P], tuple[_Scalar, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[A | _Host, P], tuple[A, Aux]]: ...
@overload
def grad[**P](
    fun: _Lambda | Callable[P, _Scalar],
    argnums=...,
    has_aux: Literal[False] = ...,
    *,
    with_logs: Literal[False] = ...,
) -> Callable[P, Any]: ...
@overload
def grad[**P, Aux](
    fun: _Lambda | Callable[P, tuple[_Scalar, Aux]],
    argnums=...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[P, tuple[Any, Aux]]: ...
@overload
def grad[**P](
    fun: _Lambda | Callable[P, Any], argnums=..., *, has_aux: bool
) -> Callable[P, Any]: ...
@overload
def grad[**P](fun: _Lambda | Callable[P, Any], argnums, has_aux: bool) -> Callable[P, Any]: ...
@overload
def grad[**P](
    fun: _Lambda | Callable[P, Any], argnums=..., *, with_logs: bool
) -> Callable[P, Any]: ...
@overload
def value_and_grad[**P, R: _Scalar](
    fun: _Lambda | _OfUntyped[P, R],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> _OfAny[P, tuple[R, Any]]: ...
@overload
def value_and_grad[**P, R: _Scalar](
    fun: Callable[Concatenate[float, P], R],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[R, Any]]: ...
@overload
def value_and_grad[A: _HostTree, **P, R: _Scalar](
    fun: Callable[Concatenate[A, P], R],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[R, Any]]: ...
@overload
def value_and_grad[A, **P, R: _Scalar](
    fun: Callable[Concatenate[A, P], R],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[False] = ...,
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[A | _Host, P], tuple[R, A]]: ...
@overload
def value_and_grad[**P, R: _Scalar, Aux](
    fun: _Lambda | _OfUntyped[P, tuple[R, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> _OfAny[P, tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[**P, R: _Scalar, Aux](
    fun: Callable[Concatenate[float, P], tuple[R, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[A: _HostTree, **P, R: _Scalar, Aux](
    fun: Callable[Concatenate[A, P], tuple[R, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[Any, P], tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[A, **P, R: _Scalar, Aux](
    fun: Callable[Concatenate[A, P], tuple[R, Aux]],
    argnums: Literal[0] = ...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[Concatenate[A | _Host, P], tuple[tuple[R, Aux], A]]: ...
@overload
def value_and_grad[**P, R: _Scalar](
    fun: _Lambda | Callable[P, R],
    argnums=...,
    has_aux: Literal[False] = ...,
    *,
    with_logs: Literal[False] = ...,
) -> Callable[P, tuple[R, Any]]: ...
@overload
def value_and_grad[**P, R: _Scalar, Aux](
    fun: _Lambda | Callable[P, tuple[R, Aux]],
    argnums=...,
    *,
    has_aux: Literal[True],
    with_logs: Literal[False] = ...,
) -> Callable[P, tuple[tuple[R, Aux], Any]]: ...
@overload
def value_and_grad[**P](
    fun: _Lambda | Callable[P, Any], argnums=..., *, has_aux: bool
) -> Callable[P, Any]: ...
@overload
def value_and_grad[**P](
    fun: _Lambda | Callable[P, Any], argnums, has_aux: bool
) -> Callable[P, Any]: ...
@overload
def value_and_grad[**P](
    fun: _Lambda | Callable[P, Any], argnums=..., *, with_logs: bool
) -> Callable[P, Any]: ...
@overload
def device_put(x: ArrayLike) -> Array: ...
@overload
def device_put[T: Mapping[Any, Array] | Sequence[Array]](x: T) -> T: ...
@overload
def device_put(x: object) -> Any: ...
def block_until_ready[T](x: T) -> T: ...

# The result has a `ShapeDtypeStruct` for each array, and the arguments may.
@overload
def eval_shape(fun: Callable[[Any], Any], first: Any, /) -> Any: ...
@overload
def eval_shape(fun: Callable[[Any, Any], Any], first: Any, second: Any, /) -> Any: ...
@overload
def eval_shape(fun: Callable[..., Any], *args) -> Any: ...

# mypy cannot determine the type of upstream's decorated form.
def disable_jit(disable: bool = ...) -> _GeneratorContextManager[None]: ...
