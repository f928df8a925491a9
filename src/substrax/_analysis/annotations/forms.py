"""The subscripts, calls and unions that annotations are made of."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from substrax._analysis.annotations import jaxtyping
from substrax._analysis.annotations.declared import Declared, Slot
from substrax._analysis.domain import promotion, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.generics import Generic, is_form, union
from substrax._analysis.domain.mismatch import Unsure, malformed
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Abstract,
    Constant,
    Items,
    Library,
    List,
    Name,
    Value,
)
from substrax._spec import dtypes, shapes
from substrax._spec.dtypes import Names


@dataclass(frozen=True, slots=True)
class ShapeSpec(Abstract):
    slots: tuple[Slot, ...]


@dataclass(frozen=True, slots=True)
class Schema(Abstract):
    """An `NDArraySchema`, which declares the class beside it in `Annotated`."""

    declared: Declared


_OURS = "substrax.arrays"
_ARRAY_CLASSES = {
    **dict.fromkeys(
        ("numpy.ndarray", "numpy.typing.NDArray", "dask.array.Array", "zarr.Array"),
        Declared(library=Library.NUMPY),
    ),
    **dict.fromkeys(
        ("jax.Array", "jax.numpy.ndarray", "jaxtyping.Array", f"{_OURS}.JaxArray"),
        Declared(library=Library.JAX),
    ),
    f"{_OURS}.NDArray": Declared(library=Library.NUMPY, refuses_paths=True),
    "jaxtyping.Scalar": Declared((), library=Library.JAX),
}
_ARRAY_LIKES = ("jax.typing.ArrayLike", "jaxtyping.ArrayLike")
# Words that NumPy takes for a dtype whose width depends on the platform.
_OTHER_DTYPE_WORDS = re.compile(r"u?(int[p_]?|long)|unicode|.*\d\D.*|(float|complex)(96|192)")


def as_declared(annotation: Value) -> Declared | None:
    if isinstance(annotation, Name):
        return _ARRAY_CLASSES.get(annotation.name)
    return annotation if isinstance(annotation, Declared) else None


def type_variable(bound: Value | None) -> Value:
    return Generic("TypeVar", (bound,)) if isinstance(bound, values.Type) else UNKNOWN


def at_its_bound(annotation: Value) -> Value:
    """`X` for a type variable that stands for `X` or a subclass."""
    return annotation.arguments[0] if is_form(annotation, "TypeVar") else annotation


def _shape(arguments: Sequence[Value]) -> ShapeSpec:
    items: list[object] = []
    for argument in arguments:
        if is_form(argument, "Literal") and len(argument.arguments) > 1:
            raise malformed("A Literal is a set, which has no order", "Give each axis its own")
        item = (
            argument.arguments[0]
            if is_form(argument, "Literal") and argument.arguments
            else argument
        )
        if not isinstance(item, Size | Constant):
            return ShapeSpec((VARIADIC,))  # It may be a string of several axes.
        items.append(
            item.value if isinstance(item, Constant) else "*" if item.symbols else item.number
        )
    try:
        pattern = shapes.parse(items)
    except shapes.SpecError as error:
        raise malformed(error.problem, error.fix) from None
    axes, gap = pattern
    return ShapeSpec(axes if gap is None else (*axes[:gap], VARIADIC, *axes[gap:]))


def _slots(shape: Value) -> tuple[Slot, ...]:
    if isinstance(shape, ShapeSpec):
        return shape.slots
    if isinstance(shape, Size) or (isinstance(shape, Name) and promotion.class_names(shape)):
        raise malformed(
            "An array's first argument is not a shape", "Write Shape[...] or Any before the dtype"
        )
    if series := values.items_of(shape):
        return _shape(series.items).slots
    return (
        _shape([shape]).slots
        if values.text_of(shape) is not None or is_form(shape, "Literal")
        else (VARIADIC,)
    )


def _dtype(written: Value) -> Names:
    members = written.arguments if is_form(written, "Union") else values.fixed_items(written)
    if members and not isinstance(written, List):
        return frozenset[str]().union(*map(_dtype, members))
    text = values.text_of(written)
    names = promotion.requested(written, Library.NUMPY) if text else promotion.class_names(written)
    is_word = text is not None and re.fullmatch(r"[A-Za-z]{3,}\d*", text)
    misspelled = is_word and names == dtypes.ALL and not _OTHER_DTYPE_WORDS.fullmatch(text or "")
    if misspelled or isinstance(written, Size | ShapeSpec):
        shown = repr(text) if text else "An array's second argument"
        raise malformed(
            f"{shown} is not a dtype", "Write one such as np.float32, or a group such as Float"
        )
    # An array of objects passes for `str` if its items are strings.
    return dtypes.ALL if names is None or not names <= promotion.NUMERIC | {"key"} else names


def _declared(base: Declared, arguments: Sequence[Value]) -> Declared:
    if not 0 < len(arguments) <= 2:
        problem = f"An array annotation has {len(arguments)} arguments"
        raise malformed(problem, "Put the sizes inside Shape[...], and the dtype after it")
    slots = _slots(arguments[0])
    return replace(base, slots=slots, dtype=_dtype(arguments[1]) if arguments[1:] else dtypes.ALL)


def _annotated(arguments: Sequence[Value]) -> Value:
    base = as_declared(arguments[0])
    for extra in arguments[1:]:
        if isinstance(extra, Name) and extra.name.startswith("tyro."):
            return UNKNOWN  # It may rename an option, or read it in another way.
        if isinstance(extra, Schema):
            library = base.library if base else Library.EITHER
            return (
                replace(extra.declared, library=library)
                if base or arguments[0] == _ANY
                else UNKNOWN
            )
    # A validator may make the array of something else.
    plain = all(isinstance(extra, Constant) for extra in arguments[1:])
    if not plain and base is None and isinstance(arguments[0], Name | Generic):
        return replace(arguments[0], is_annotated=True)
    return arguments[0] if plain or base is None else Declared(library=base.library)


_ANY = Name("typing.Any")


def _jaxtyped(name: str, arguments: Sequence[Value]) -> Value:
    text = values.text_of(arguments[-1])
    if len(arguments) != 2 or text is None:
        raise Unsure
    members = arguments[0].arguments if is_form(arguments[0], "Union") else arguments[:1]
    known = [as_declared(each) for each in members]
    loose = all(
        k or (isinstance(m, Name) and m.name in _ARRAY_LIKES)
        for k, m in zip(known, members, strict=True)
    )
    inner = known[0] if len(known) == 1 and known[0] else Declared()
    declared = jaxtyping.parse(text, jaxtyping.DTYPES[name], inner)
    # The tensors of other libraries have methods of the same names that do other things.
    return (
        declared
        if loose and (len(known) == 1 or all(not k or k.slots == (VARIADIC,) for k in known))
        else UNKNOWN
    )


def _first(arguments: Sequence[Value]) -> Value:
    return arguments[0]


def _generic(form: str) -> Callable[[Sequence[Value]], Value]:
    return lambda arguments: Generic(form, tuple(arguments))


_SUBSCRIPTS: dict[str, Callable[[Sequence[Value]], Value]] = {
    f"{_OURS}.Shape": _shape,
    f"{_OURS}.NDArray": lambda given: _declared(_ARRAY_CLASSES[f"{_OURS}.NDArray"], given),
    f"{_OURS}.JaxArray": lambda given: _declared(_ARRAY_CLASSES["jax.Array"], given),
    "numpy.ndarray": lambda _: _ARRAY_CLASSES["numpy.ndarray"],
    "numpy.typing.NDArray": lambda _: _ARRAY_CLASSES["numpy.ndarray"],
    "typing.Annotated": _annotated,
    "typing.Optional": lambda given: union(*given, PYTHON_NONE),
    "typing.Union": lambda given: union(*given),
    "typing.Literal": _generic("Literal"),
    **dict.fromkeys(
        ("typing.ClassVar", "equinox.AbstractVar", "equinox.AbstractClassVar"), _generic("ClassVar")
    ),
    **dict.fromkeys(("builtins.tuple", "typing.Tuple"), _generic("tuple")),
    **dict.fromkeys(("builtins.list", "typing.List", "flax.nnx.List"), _generic("list")),
    **{
        f"{home}.{name}": _generic("list")
        for home in ("typing", "collections.abc")
        for name in ("Sequence", "Iterable", "Iterator")
    },
    **{f"typing.{name}": _first for name in ("Final", "Required", "NotRequired", "ReadOnly")},
    **{f"flax.nnx.{name}": _generic("Variable") for name in ("Param", "BatchStat")},
    "flax.nnx.Data": _first,
}


def subscript(form: Name, index: Value) -> Value:
    arguments = index.items if isinstance(index, Items) else (index,)
    home, _, name = form.name.rpartition(".")
    if VARIADIC in arguments or (not arguments and name != "Shape"):
        return UNKNOWN
    if home == "jaxtyping" and name in jaxtyping.DTYPES:
        return _jaxtyped(name, arguments)
    return _SUBSCRIPTS[form.name](arguments) if form.name in _SUBSCRIPTS else UNKNOWN


def _schema(call: Call) -> Value:
    given = {**dict(zip(("shape", "dtype"), call.arguments, strict=False)), **call.keywords}
    return Schema(_declared(Declared(), [given.get("shape", UNKNOWN), given.get("dtype", UNKNOWN)]))


CALLS: dict[str, Callable[[Call], Value]] = {
    f"{_OURS}.Shape": lambda call: _shape(call.arguments),
    f"{_OURS}.NDArraySchema": _schema,
    "typing.TypeVar": lambda call: type_variable(call.keywords.get("bound")),
}


def knows(name: str) -> bool:
    home, _, last = name.rpartition(".")
    is_jaxtypings = home == "jaxtyping" and last in jaxtyping.DTYPES
    return is_jaxtypings or name in _SUBSCRIPTS or name in _ARRAY_CLASSES or name in CALLS
