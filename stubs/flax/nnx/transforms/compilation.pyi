from collections.abc import Callable
from typing import Any, Concatenate, Protocol, Self, overload

from jax._src.api import _Checker, _Lambda
from typing_extensions import TypeVar

class JitWrapped:
    @overload
    def __get__(self, obj: None) -> Self: ...
    @overload
    def __get__[Owner, **Rest, Result](
        self: JitWrapped[Concatenate[Owner, Rest], Result], obj: Owner
    ) -> Callable[Rest, Result]: ...
    @overload
    def __get__(self, obj: object) -> Any: ...

class _Jit(Protocol):
    def __call__[**P, R](self, fun: _Lambda | Callable[P, R], /) -> JitWrapped[P, R]: ...

# As for `jax.jit`, mypy needs a single signature to follow `functools.partial`.
class _JittedAs[F](JitWrapped[..., Any]):
    @property
    def __call__(self) -> F: ...
    @overload
    def __get__(self, obj: None, objtype: Any = None) -> Self: ...
    @overload
    def __get__[Owner, **Rest, Result](
        self: _JittedAs[Callable[Concatenate[Owner, Rest], Result]], obj: Owner, objtype: Any = None
    ) -> Callable[Rest, Result]: ...
    @overload
    def __get__(self, obj: object, objtype: Any = None) -> Any: ...

class _JitAs(Protocol):
    def __call__[F: Callable[..., Any]](self, fun: F, /) -> _JittedAs[F]: ...

_Function = TypeVar("_Function", bound=Callable[..., Any], default=_JitAs)

if _Checker.MYPY:
    def jit(fun: _Function = ...) -> _JittedAs[_Function]: ...

else:
    @overload
    def jit[**P, R](fun: _Lambda | Callable[P, R]) -> JitWrapped[P, R]: ...
    @overload
    def jit(*, graph=...) -> _Jit: ...
