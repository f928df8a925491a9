from collections.abc import Callable, Sequence
from typing import Any, overload

from jax._src.lax.control_flow.loops import _Converted
from jax.typing import ArrayLike

# For each number of operands, the first overload is for a branch that returns a Python number,
# which comes back as an array.
@overload
def cond(
    pred: ArrayLike, true_fun: Callable[[], complex], false_fun: Callable[[], object]
) -> Any: ...
@overload
def cond[T](pred: ArrayLike, true_fun: Callable[[], T], false_fun: Callable[[], object]) -> T: ...
@overload
def cond(
    pred: ArrayLike,
    true_fun: Callable[[Any], complex],
    false_fun: Callable[[Any], object],
    first: _Converted,
    /,
) -> Any: ...
@overload
def cond[T](
    pred: ArrayLike,
    true_fun: Callable[[Any], T],
    false_fun: Callable[[Any], object],
    first: _Converted,
    /,
) -> T: ...
@overload
def cond[A](
    pred: ArrayLike, true_fun: Callable[[A], complex], false_fun: Callable[[A], object], first: A, /
) -> Any: ...
@overload
def cond[A, T](
    pred: ArrayLike, true_fun: Callable[[A], T], false_fun: Callable[[A], object], first: A, /
) -> T: ...
@overload
def cond(
    pred: ArrayLike,
    true_fun: Callable[[Any, Any], complex],
    false_fun: Callable[[Any, Any], object],
    first: Any,
    second: Any,
    /,
) -> Any: ...
@overload
def cond[T](
    pred: ArrayLike,
    true_fun: Callable[[Any, Any], T],
    false_fun: Callable[[Any, Any], object],
    first: Any,
    second: Any,
    /,
) -> T: ...
@overload
def cond(
    pred: ArrayLike,
    true_fun: Callable[[Any, Any, Any], complex],
    false_fun: Callable[[Any, Any, Any], object],
    first: Any,
    second: Any,
    third: Any,
    /,
) -> Any: ...
@overload
def cond[T](
    pred: ArrayLike,
    true_fun: Callable[[Any, Any, Any], T],
    false_fun: Callable[[Any, Any, Any], object],
    first: Any,
    second: Any,
    third: Any,
    /,
) -> T: ...
@overload
def cond(
    pred: ArrayLike,
    true_fun: Callable[[Any], Any],
    false_fun: Callable[[Any], object],
    *,
    operand: Any,
) -> Any: ...
@overload
def cond(
    pred: ArrayLike,
    true_fun: Callable[..., Any],
    false_fun: Callable[..., object],
    first: Any,
    second: Any,
    third: Any,
    fourth: Any,
    /,
    *operands,
) -> Any: ...
@overload
def switch(
    index: ArrayLike, branches: Sequence[Callable[[Any], complex]], first: Any, /
) -> Any: ...
@overload
def switch[T](index: ArrayLike, branches: Sequence[Callable[[Any], T]], first: Any, /) -> T: ...
@overload
def switch(
    index: ArrayLike, branches: Sequence[Callable[[Any, Any], Any]], first: Any, second: Any, /
) -> Any: ...
@overload
def switch(index: ArrayLike, branches: Sequence[Callable[..., Any]], *operands) -> Any: ...
