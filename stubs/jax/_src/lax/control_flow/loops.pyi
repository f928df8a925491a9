from collections.abc import Callable
from typing import Any, TypeAlias, overload

import numpy as np
from jax.typing import ArrayLike

# jax turns the numbers in these into arrays, so the function does not get the type that is passed.
_Converted: TypeAlias = (
    complex
    | np.generic
    | np.ndarray[Any, Any]
    | tuple[Any, ...]
    | list[Any]
    | dict[Any, Any]
    | None
)

@overload
def scan[C, Y](
    f: Callable[[Any, Any], tuple[C, Y]], init: _Converted, xs: Any = ...
) -> tuple[C, Y]: ...
@overload
def scan[C, Y](f: Callable[[C, Any], tuple[C, Y]], init: C, xs: Any = ...) -> tuple[C, Y]: ...
@overload
def fori_loop[T](
    lower: ArrayLike, upper: ArrayLike, body_fun: Callable[[Any, Any], T], init_val: _Converted
) -> T: ...
@overload
def fori_loop[T](
    lower: ArrayLike, upper: ArrayLike, body_fun: Callable[[Any, T], T], init_val: T
) -> T: ...
@overload
def while_loop[T](
    cond_fun: Callable[[Any], ArrayLike], body_fun: Callable[[Any], T], init_val: _Converted
) -> T: ...
@overload
def while_loop[T](
    cond_fun: Callable[[T], ArrayLike], body_fun: Callable[[T], T], init_val: T
) -> T: ...
def map[T](f: Callable[[Any], T], xs) -> T: ...
