"""A record's field that jaxtyping annotates, such as `Float[Array, "n d"]`."""

import re
from collections.abc import Iterator
from typing import Any

from substrax._spec import dtypes
from substrax._spec.array_field import ArrayError, Sizes
from substrax._spec.shapes import Axis, Pattern
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._field import Field

# Among the sizes, this starts the key of a formula such as "n+1", which may wait for its names.
_FORMULA = "="


class JaxtypedField(Field):
    """Its names are those of `Shape`, so the two kinds of field are checked against each other."""

    def __init__(self, annotation: Any, name: str) -> None:
        self._dims: tuple[Any, ...] = annotation.dims
        self._written: str = annotation.dim_str
        gap: int | None = annotation.index_variadic
        axes = tuple(_axis(dim) for index, dim in enumerate(self._dims) if index != gap)
        dtype = _dtype_spec(annotation.dtypes)
        text = f'{name}["{self._written}", {annotation.dtype.__name__}]'
        super().__init__(Pattern(axes, gap), dtype, annotation.array_type, text)
        self.has_names = True

    def bind(self, shape: tuple[int, ...], sizes: Sizes, field: str) -> None:
        found = dict(sizes)
        for name, size in self._claims(shape, found):
            known, origin = found.setdefault(name, (size, field))
            if known != size:
                raise self._mismatch(shape, name.lstrip(_FORMULA), str(known), origin)
        for formula, (size, origin) in found.items():
            value = _evaluated(formula[1:], found) if formula.startswith(_FORMULA) else None
            if value not in (None, size):
                raise self._mismatch(shape, formula[1:], f"{value}, and not {size}", origin)
        sizes |= found

    def _mismatch(self, shape: tuple[int, ...], name: str, size: str, origin: str) -> ArrayError:
        where = f' in "{origin}"' if origin else ""
        message = f'Expected shape "{self._written}", got {shape}: "{name}" is {size}{where}'
        return ArrayError("array_shape", message)

    def _claims(self, shape: tuple[int, ...], known: Sizes) -> Iterator[tuple[str, int]]:
        """Each name or formula, with the size that the shape gives it."""
        gap, rest = self.shape.gap, list(shape)
        dims = list(self._dims)
        if gap is not None:
            run = slice(gap, gap + len(shape) - len(self.shape.axes))
            yield from _run_claims(dims.pop(gap), rest[run], known)
            del rest[run]
        for dim, size in zip(dims, rest, strict=True):
            if size == 1 and getattr(dim, "broadcastable", False):
                continue
            if hasattr(dim, "name"):
                yield dim.name, size
            elif hasattr(dim, "elem") or hasattr(dim, "size"):
                yield from _formula_claims(dim, size)


def _formula_claims(dim: Any, size: int) -> Iterator[tuple[str, int]]:
    # A plain size has been checked already, and "{self.n}" is filled in only for a function.
    if hasattr(dim, "elem") and "{" not in dim.elem:
        yield f"{_FORMULA}{dim.elem}", size
    elif hasattr(dim, "size") and dim.broadcastable:
        yield f"{_FORMULA}{dim.size}", size


def _run_claims(dim: Any, run: list[int], known: Sizes) -> Iterator[tuple[str, int]]:
    """A named run of axes, such as "*batch", is its length and its sizes from the last."""
    if not hasattr(dim, "name"):
        return
    length = f"len(*{dim.name})"
    if not dim.broadcastable or len(run) > known.get(length, (len(run), ""))[0]:
        yield length, len(run)
    for index, size in enumerate(reversed(run), 1):
        if size != 1 or not dim.broadcastable:
            yield f"*{dim.name}[-{index}]", size


def _evaluated(formula: str, sizes: Sizes) -> object:
    """As jaxtyping does it. The text is the annotation's, and never a document's."""
    try:
        return eval(formula, {name: size for name, (size, _) in sizes.items()})
    except (NameError, TypeError, ZeroDivisionError):
        return None


def _axis(dim: Any) -> Axis:
    if getattr(dim, "broadcastable", True):
        return Axis()
    return (
        Axis(dim.size, dim.size) if hasattr(dim, "size") else Axis(name=getattr(dim, "name", None))
    )


def _dtype_spec(allowed: Any) -> DtypeSpec:
    """jaxtyping lists the names of scalar classes, or patterns for them."""
    if allowed.__class__ is not tuple:
        return DtypeSpec(Any)
    single = [name for name, members in dtypes.BY_CLASS.items() if len(members) == 1]
    names = [
        name
        for each in allowed
        for name in single
        if (each.match(name) if each.__class__ is re.Pattern else each == name)
    ]
    return DtypeSpec(tuple(names) or "void")
