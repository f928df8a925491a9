"""The places that need a Python value, and so cannot take a traced one."""

from collections.abc import Iterable, Sequence

from substrax._analysis.domain import joins, promotion, values
from substrax._analysis.domain.calls import Call, Host, Operation
from substrax._analysis.domain.hazards import Concretised, Need
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Array, Items, Library, Slice, Unknown, Value
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.rows import METHOD, Arguments, computed, operands, words
from substrax._spec import dtypes

# NumPy hands these on to the array's own method, or reads only its attributes.
_NUMPY_TAKES = words(
    "sum mean prod max min amax amin std var any all argmax argmin cumsum cumprod squeeze "
    "transpose permute_dims matrix_transpose reshape round around shape ndim size real imag "
    "argsort flip swapaxes moveaxis repeat split array_split hsplit vsplit dsplit iscomplexobj "
    "isrealobj isscalar iterable result_type promote_types issubdtype isdtype can_cast dtype "
    "finfo iinfo clip take choose compress nonzero searchsorted argpartition array_equal "
    "array_equiv array_repr array_str rollaxis unstack trace diagonal isreal iscomplex "
    "triu_indices_from tril_indices_from diag_indices_from"
)
# Those that work under `grad` alone, as they lose no gradient, are told from those that do not.
_BUILTINS = {
    "builtins.int": (Need.NUMBER, True),
    "builtins.bool": (Need.CONDITION, True),
    "builtins.range": (Need.COUNT, True),
    "builtins.float": (Need.NUMBER, False),
    "builtins.complex": (Need.NUMBER, False),
}
_METHODS = words("item tolist sum mean max min any all argmax argmin astype squeeze ravel prod")
_COMPARING = ("builtins.min", "builtins.max", "builtins.any", "builtins.all", "builtins.sorted")
_SIZES = ("shape", "axis", "axes", "N", "M", "num", "reps", "num_classes", "size", "pad_width")
_SIZES_OF = {
    "arange": ("start", "stop", "step"),
    "top_k": ("k",),
    "scan": ("length",),
    "round": ("decimals",),
    "tril": ("k",),
    "triu": ("k",),
    "split": ("indices_or_sections",),
    "dynamic_slice": ("slice_sizes",),
    "dynamic_slice_in_dim": ("slice_size",),
}
# The option that fixes the size of a result that depends on the elements.
_SIZED_BY = {
    **dict.fromkeys(("nonzero", "flatnonzero", "argwhere", "unique", "where"), "size"),
    "bincount": "length",
}


def _trace_in(host: Host, given: Iterable[Value], *, only_abstract: bool) -> Trace | None:
    traces = (each.trace for each in operands(list(given)) if each.trace in host.traces)
    return next((e for e in traces if e and (e.is_abstract or not only_abstract)), None)


def require(host: Host, value: Value, need: Need, user: str, *, only_abstract: bool = True) -> bool:
    """Returns whether it is refused."""
    trace = _trace_in(host, [value], only_abstract=only_abstract) if host.traces else None
    if trace:
        host.record(Concretised(need, user, trace))
    return trace is not None


def require_truth(host: Host, value: Value) -> None:
    """What is not known to be an array may be `None`, or a container that is tested for items."""
    if isinstance(value, Array):
        require(host, value, Need.CONDITION, "The condition")


def check_python_call(name: str, call: Call, *, is_numpy_row: bool) -> bool:
    """A function outside jax is called by the code itself. Returns whether that is refused."""
    home, _, function = name.rpartition(".")
    first, user = next(iter(call.arguments), values.UNKNOWN), f'"{function}"'
    if name in _BUILTINS:
        need, only_abstract = _BUILTINS[name]
        scalars = [each for each in call.arguments if not values.items_of(each)]
        given = [each for each in scalars if name != "builtins.bool" or isinstance(each, Array)]
        return require(call.host, Items(tuple(given)), need, user, only_abstract=only_abstract)
    if name in _COMPARING and not call.keywords:
        return require(call.host, Items(tuple(_compared(call.arguments))), Need.CONDITION, user)
    if home == "math" and function != "prod":
        is_rounding = function in ("floor", "ceil", "trunc")
        user = f'"math.{function}"'
        return require(call.host, first, Need.NUMBER, user, only_abstract=is_rounding)
    return (is_numpy_row or home.startswith("scipy.")) and _check_numpy_call(name, call)


def _compared(given: Sequence[Value]) -> Sequence[Value]:
    if len(given) != 1 or isinstance(given[0], Array):
        return given
    items = values.fixed_items(given[0]) or ()
    return [each for each in items[:1] if isinstance(each, Array) and len(items) > 1]


def _check_numpy_call(name: str, call: Call) -> bool:
    function, user = name.rpartition(".")[2], f'"{name.replace("numpy.", "np.")}"'
    if name.startswith("numpy.") and function in _NUMPY_TAKES:
        return False
    arrays = call.arguments[: 2 if name.startswith("numpy.") else 1]
    only_abstract = function.endswith("_like")
    return require(call.host, Items(tuple(arrays)), Need.NUMPY, user, only_abstract=only_abstract)


def check_row(call: Arguments) -> None:
    """A row of jax, or a method of an array, is called."""
    host, function = call.call.host, call.function
    if function == "ShapeDtypeStruct" and not host.versions.at_least("jax", 0, 12):
        return  # Older versions keep whatever they are given.
    for name in (*_SIZES, *_SIZES_OF.get(function, ())):
        if name in call.given:
            require(host, call.given[name], Need.SHAPE, call.name)
    if call.qualified == f"{METHOD}.reshape":
        require(host, Items(tuple(call.rest)), Need.SHAPE, call.name)
    elif call.qualified in (f"{METHOD}.item", f"{METHOD}.tolist"):
        require(host, call.get("a"), Need.NUMBER, call.name, only_abstract=function == "item")


def check_result_size(name: str, call: Call) -> None:
    home, _, function = name.rpartition(".")
    if home not in ("jax.numpy", METHOD) or call.is_open or not call.arguments:
        return
    is_free = len(call.arguments) == 1 and not {"x", "y"} & call.keywords.keys()
    if function in _SIZED_BY and is_free and _SIZED_BY[function] not in call.keywords:
        require(call.host, call.arguments[0], Need.RESULT_SHAPE, f'"{function}"')
    elif function == "repeat" and "total_repeat_length" not in call.keywords:
        counts = call.keywords.get("repeats") or (*call.arguments, values.UNKNOWN)[1]
        require(call.host, counts, Need.RESULT_SHAPE, '"repeat"')


def check_index(host: Host, owner: Value, index: Value) -> None:
    if not host.traces:
        return
    is_of_numpy = isinstance(owner, Array) and owner.library is Library.NUMPY
    for part in index.items if isinstance(index, Items) else (index,):
        part = joins.present(part)
        if isinstance(part, Slice):
            if values.items_of(owner) or isinstance(owner, Array) or getattr(owner, "trace", None):
                require(host, Items((part.start, part.stop, part.step)), Need.SLICE, "The slice")
        elif is_of_numpy:
            require(host, part, Need.INDEX, "A NumPy array's index")
        elif isinstance(owner, values.Dict) and isinstance(part, Array):
            require(host, part, Need.INDEX, "The key of a dict")
        elif values.fixed_items(owner) is not None and isinstance(part, Array | Unknown):
            require(host, part, Need.INDEX, "The index of a Python sequence")
        elif isinstance(owner, Array) and isinstance(part, Array) and _is_mask(part):
            require(host, part, Need.MASK, "The mask")


def check_format(host: Host, value: Value) -> None:
    """The value has a format such as `:.3f`."""
    if isinstance(value, Array):
        require(host, value, Need.TEXT, "The format", only_abstract=False)


def check_membership(host: Host, value: Value, container: Value) -> None:
    items = values.fixed_items(container)
    if isinstance(value, Array) and items and isinstance(items[0], Size):
        require(host, value, Need.CONDITION, '"in"')


def _is_mask(index: Array) -> bool:
    return index.dtype == promotion.BOOL


def method_of_a_tracer(owner: Value, name: str) -> Operation | None:
    """A traced value of which nothing else is known, and a method that arrays have."""
    if not isinstance(owner, Unknown) or owner.trace is None or name not in _METHODS:
        return None

    def run(call: Call) -> Value:
        if name in ("item", "tolist"):
            require(call.host, owner, Need.NUMBER, f'"{name}"', only_abstract=name == "item")
            return values.UNKNOWN
        dtype = promotion.BOOL if name in ("any", "all") else dtypes.ALL
        result = computed(Array(dtype=dtype, library=Library.JAX), call.after(owner))
        return recording.by_an_array_method(name, call.after(owner), result)

    return Operation(run)
