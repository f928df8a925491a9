"""`Shape`, `NDArray`, `JaxArray` and `NDArraySchema` at run time."""

import copyreg
import operator
import typing
from functools import lru_cache
from typing import Any, Self, get_args, get_origin

from substrax._spec import shapes
from substrax._spec.shapes import SpecError
from substrax.arrays import _pydantic
from substrax.arrays._dtypes import DtypeSpec, unaliased
from substrax.arrays._field import JAX, Field


class Shape:
    """The shape of an array: `Shape["batch", 784]`, or as a call, `Shape("batch", 784)`.

    Raises:
        ValueError: If it is malformed.
    """

    def __init__(self, *axes: object) -> None:
        self._pattern = shapes.parse([_out_of_literal(each) for each in axes])

    def __class_getitem__(cls, axes: Any) -> Self:
        return cls(*axes) if axes.__class__ is tuple else cls(axes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self._pattern == other._pattern

    def __hash__(self) -> int:
        return hash(self._pattern)

    def __repr__(self) -> str:
        return _shown(self._pattern)

    @staticmethod
    def _pattern_of(written: Any) -> shapes.Pattern:
        written = unaliased(written)
        if written is Any or written is Shape or isinstance(written, typing.TypeVar):
            return shapes.ANY_SHAPE
        if isinstance(written, Shape):
            return written._pattern
        if isinstance(written, str | tuple) or get_origin(written) is typing.Literal:
            return Shape.__class_getitem__(written)._pattern
        raise SpecError(f"{written!r} is not a shape", "Write Shape[...] or Any before the dtype")


def _shown(pattern: shapes.Pattern) -> str:
    return f'Shape["{str(pattern).strip("(,)")}"]'


def _out_of_literal(axis: object) -> object:
    axis = unaliased(axis)
    if get_origin(axis) is not typing.Literal:
        return operator.index(typing.cast("Any", axis)) if _is_numpy_integer(axis) else axis
    if len(get_args(axis)) > 1:
        raise SpecError(f"{axis!r} is a set, which has no order", "Give each axis its own Literal")
    return get_args(axis)[0]


def _is_numpy_integer(axis: object) -> bool:
    return not isinstance(axis, int) and hasattr(axis, "__index__")


class NDArraySchema:
    """Pins the class of an array: `Annotated[np.ndarray, NDArraySchema(Shape[3], np.uint8)]`."""

    def __init__(self, shape: object = Any, dtype: object = Any) -> None:
        self._pattern = Shape._pattern_of(shape)  # pyright: ignore[reportPrivateUsage]
        self._dtype = DtypeSpec(dtype)

    def __repr__(self) -> str:
        return f"NDArraySchema({_shown(self._pattern)}, {self._dtype})"

    def __substrax_field__(self, annotated: Any) -> Field:
        cls: Any = get_origin(unaliased(annotated)) or unaliased(annotated)
        if isinstance(cls, _Annotation):
            cls, name = cls.holder, cls.__name__.partition("[")[0]
        elif cls is Any:
            cls, name = None, "NDArray"
        elif not isinstance(cls, type) or cls.__module__ in ("typing", "types"):
            raise SpecError(f"{annotated} is not one class", "Annotate each array class by itself")
        else:
            name = cls.__name__
        text = f"{name}[{_shown(self._pattern)}, {self._dtype}]"
        return Field(self._pattern, self._dtype, cls, text)

    def __get_pydantic_core_schema__(self, source: Any, _handler: object) -> Any:
        return _pydantic.core_schema(self.__substrax_field__(source))


class _Annotation(type):
    """An annotation is a class, so that `isinstance` and `|` take it."""

    holder: Any
    field: Field
    made_from: "tuple[_Annotation, Any] | None" = None

    def __getitem__(cls, arguments: Any) -> "_Annotation":
        try:
            return _subscripted(cls, arguments)
        except TypeError:  # A structured dtype given as a list cannot be hashed.
            return _subscripted.__wrapped__(cls, arguments)

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.field.holds(instance)

    def __repr__(cls) -> str:
        return cls.__name__

    def __call__(cls, value: object) -> Any:
        return cls.field.validate(value, {}, "", trusted=True)


@lru_cache(maxsize=4096)
def _subscripted(base: _Annotation, arguments: Any) -> _Annotation:
    given = arguments if arguments.__class__ is tuple else (arguments,)
    if base.made_from is not None or len(given) not in (1, 2):
        fix = f"Write {base.__name__.partition('[')[0]}[Shape[...], dtype]"
        raise SpecError(f"{base.__name__} is given {len(given)} more arguments", fix)
    field = NDArraySchema(*given).__substrax_field__(base)
    return _Annotation(field.text, (base,), {"field": field, "made_from": (base, arguments)})


def _reduced(cls: _Annotation) -> Any:
    return cls.__name__ if cls.made_from is None else (operator.getitem, cls.made_from)


copyreg.pickle(_Annotation, _reduced)


class _Hooks(metaclass=_Annotation):
    @classmethod
    def __substrax_field__(cls, _annotated: object) -> Field:
        return cls.field

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        return _pydantic.core_schema(cls.field)


class NDArray(_Hooks):
    """Any backend's array, kept as it is: `NDArray[Shape["batch", 3], np.float32]`."""

    holder = None
    field = Field(shapes.ANY_SHAPE, DtypeSpec(Any), None, "NDArray")


class JaxArray(_Hooks):
    """A `jax.Array`: `JaxArray[Shape["batch", 3], np.float32]`."""

    holder = JAX
    field = Field(shapes.ANY_SHAPE, DtypeSpec(Any), JAX, "JaxArray")
