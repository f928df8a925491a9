"""Flax NNX's module, variables, containers and streams of keys."""

from collections.abc import Callable

from substrax._analysis.domain import identities, joins, pytrees, reaching, sizes, values
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Dict,
    Identity,
    Items,
    List,
    Name,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries import effects, layers, planning
from substrax._analysis.libraries.classes import ANY_METHOD, LibraryClass, Method, rows_of
from substrax._analysis.libraries.jax import initializers, keys, layouts, sharding
from substrax._analysis.libraries.python import dictionaries, sequences
from substrax._analysis.libraries.rows import Arguments, Row, forwarding, words
from substrax._analysis.libraries.traits import Trait
from substrax._spec.codes import Code

NNX = ("flax.nnx",)
KIND = "_kind"
# These options make a variable a ref, and hooks such as `on_get_value` change what it gives.
_SPECIAL = ("ref", "hijax", "mutable", "use_ref")


_SHARDINGS = ("out_sharding", "sharding", "sharding_names")
_HAS_RULES = "axis_rules"


def _switch(*, is_evaluating: bool) -> Method:
    def rule(module: Object, call: Arguments) -> Value:
        flags = dict.fromkeys(
            ("deterministic", "use_running_average"), values.Constant(is_evaluating)
        )
        for each in reaching.reachable([module]):
            if isinstance(each, Object) and each.cls.is_module:
                for name in each.slots.keys() & {*flags, *call.call.keywords}:
                    call.state.write(each, name, call.call.keywords.get(name, flags.get(name)))
        return PYTHON_NONE

    return Method("**", rule, computes=False)


def _is_plain(value: Value) -> bool:
    return isinstance(value, Items) or (isinstance(value, values.Container) and not value.is_data)


def check_placement(
    module: Object, name: str, value: Value, host: Host
) -> Callable[[], None] | None:
    """NNX refuses arrays in a plain container. What it holds is known when `__init__` ends."""
    if not _is_plain(value) or not host.versions.at_least("flax", 0, 12):
        return None
    kind = "dict" if isinstance(value, Dict) else "tuple" if isinstance(value, Items) else "list"
    problem = f'NNX takes the plain {kind} "{name}" as static, and refuses the arrays in it'
    fix = f"Wrap it in nnx.{'Dict' if kind == 'dict' else 'List'}(...)"
    refuse = host.deferred(Misuse(Code.MODULE_STATE, problem, fix))

    def check() -> None:
        held = module.slots.get(name, UNKNOWN)
        if _is_plain(held) and any(map(pytrees.is_data, pytrees.flatten(held))):
            refuse()

    return check


MODULE = LibraryClass(
    "Module Pytree",
    "",
    lambda _: {},
    {"train": _switch(is_evaluating=False), "eval": _switch(is_evaluating=True)},
    traits=Trait.MODEL | Trait.STATEFUL,
    is_abstract=True,
    on_store=check_placement,
)
# It is no pytree, and so may hold arrays anywhere.
PLAIN_OBJECT = LibraryClass(
    "Object",
    "",
    lambda _: {},
    base=MODULE,
    is_abstract=True,
    on_store=lambda _module, _name, _value, _host: None,
)


def _held(made: Arguments) -> dict[str, Value]:
    value = joins.present(made.get("value"))
    is_array = isinstance(value, Array)
    return {"value": identities.as_setting(value, made.call.origin) if is_array else UNKNOWN}


def _new_variable(made: Arguments) -> dict[str, Value]:
    if any(name in _SPECIAL or name.startswith("on_") for name in made.call.keywords):
        raise Unsure
    value, keywords = _held(made)["value"], made.call.keywords
    axes = next((keywords[name] for name in _SHARDINGS if name in keywords), None)
    if axes and isinstance(value, Array):
        is_plain = not keywords.keys() - {"value", "out_sharding"}
        value = _partitioned(made, value, axes if is_plain else UNKNOWN, PYTHON_NONE)
    is_ours = made.qualified.startswith("flax.")
    return {"value": value, KIND: values.Constant(made.function) if is_ours else UNKNOWN}


def _partitioned(made: Arguments, array: Array, axes: Value, mesh: Value) -> Array:
    """Since Flax 0.12 a variable is laid out as it is made, unless its axes are only aliases."""
    call, names = made.call, values.fixed_items(axes)
    is_eager = (
        call.host.versions.at_least("flax", 0, 12) and _HAS_RULES not in made.state.options.slots
    )
    if names is None or not is_eager or not planning.is_launched(call):
        return array.laid_out(None)
    partition = call.of(Name("jax.P"), *names)
    if mesh != PYTHON_NONE:
        partition = call.of(Name("jax.sharding.NamedSharding"), mesh, partition)
    is_even = not call.host.traces or sharding.is_explicit(sharding.parts_of(call, partition)[1])
    return array.laid_out(sharding.layout(call, partition, array, is_even=is_even))


def _change_the_rules(call: Arguments) -> Value:
    call.state.write(call.state.options, _HAS_RULES, values.TRUE)
    return UNKNOWN


def _changed(variable: Object, call: Call) -> None:
    effects.note_change(call, variable, "A variable")


def _set_value(variable: Object, call: Arguments) -> Value:
    _changed(variable, call.call)
    call.state.write(variable, "value", _held(call)["value"])
    return PYTHON_NONE


VARIABLE = LibraryClass(
    "Param BatchStat Variable Cache Intermediate LoRAParam",
    "value **",
    _new_variable,
    {
        "get_value": Method("", lambda variable, _: layers.slot(variable, "value"), computes=False),
        "set_value": Method("value", _set_value, computes=False),
    },
    contents="value",
    traits=Trait.STATEFUL,
    on_change=_changed,
)


def parameter(made: Arguments, array: Array, name: str = "", kind: str = "Param") -> Object:
    """A layer's variable, laid out as the initializer of that name says."""
    initialise = made.get(f"{name}_init")
    partitioning = initializers.partitioning_of(initialise)
    if partitioning and made.function in _WITH_ONE_KERNEL:
        array = _partitioned(made, array, partitioning.axes, partitioning.mesh)
    elif planning.HAS_MESH in made.state.options.slots and not made.has(f"{name}_metadata"):
        is_plain = initialise == PYTHON_NONE and made.function in _WITH_ONE_KERNEL
        array = array.laid_out(layouts.of_new(made.call) if is_plain else None)
    return Object(VARIABLE, made.call.origin, {"value": array, KIND: values.Constant(kind)})


_WITH_ONE_KERNEL = words(
    "Linear LinearGeneral Conv ConvTranspose Embed LayerNorm RMSNorm BatchNorm"
)


def _new_streams(made: Arguments) -> dict[str, Value]:
    """Of one seed or key, the first key that they give is `fold_in(key, 0)`."""
    if len(made.call.everything) != 1:
        return {}
    [source] = made.call.everything
    seed = sizes.number_of(source)
    if seed is not None:
        first = keys.holding(Unknown(identity=Identity()), keys.seeded(made.call, seed, made.name))
    else:
        first = keys.folded(made.call, source, sizes.ZERO, made.name, Unknown(identity=Identity()))
    return {"_first": first}


def next_key(streams: Object, call: Arguments) -> Value:
    first = streams.slots.get("_first", UNKNOWN)
    if first is not UNKNOWN:
        call.state.write(streams, "_first", UNKNOWN)
    effects.note_change(call.call, streams, "The count of a stream of keys")
    return keys.holding(keys.fresh(call.call), keys.key_in(first))


def draw_weights(made: Arguments) -> None:
    """A layer is made, whose first weights are drawn with the next key of its `rngs`."""
    streams = made.call.keywords.get("rngs")
    if isinstance(streams, Object) and (first := streams.slots.get("_first")):
        made.state.write(streams, "_first", UNKNOWN)
        # Layers from a constant seed are made anew on purpose, as to load weights into them.
        if (key := keys.key_in(first)) and key.made_by is not key.seed:
            keys.consume(made.call, first, made.call.origin.what, operation=made.function)


def _any_stream(streams: Object, call: Arguments) -> Value:
    """It may also be a sampler, or `fork`, which take a key too."""
    next_key(streams, call)
    return UNKNOWN


def split_streams(value: Value, count: Value) -> Value:
    """Streams with a key for each of several layers. Anything else is left as it is."""
    if not isinstance(value, Object) or value.cls is not RNGS or not values.is_whole(count):
        return value
    return values.Stacked(Object(RNGS, value.origin, {}), values.as_size(count))


def _fork(streams: Object, call: Arguments) -> Value:
    next_key(streams, call)
    forked = split_streams(streams, call.get("split"))
    return (
        Object(RNGS, call.call.origin, {})
        if not call.has("split")
        else UNKNOWN
        if forked is streams
        else forked
    )


def _draw(name: str) -> Method:
    function = Name(f"jax.random.{name}")
    return Method("* **", lambda own, call: call.call.after(next_key(own, call)).to(function))


_DRAWS = ("normal", "uniform", "randint", "bernoulli", "truncated_normal", "categorical")
RNGS: LibraryClass = LibraryClass(
    "Rngs",
    "* **",
    _new_streams,
    {name: _draw(name) for name in _DRAWS}
    | dict.fromkeys(("__call__", "params", "dropout", "default"), Method("", next_key))
    | dict.fromkeys(("fork", "split"), Method("split|k", _fork, computes=False))
    | {ANY_METHOD: Method("", _any_stream)},
    traits=Trait.STATEFUL,
)


def _as_data[T: values.Container](container: T) -> T:
    container.is_data = True
    return container


def _list(call: Arguments) -> Value:
    series = sequences.iterated(call.get("value", Items(())))
    return _as_data(List(Items(series.items, series.each)))


def _dict(call: Arguments) -> Value:
    return _as_data(Dict(dictionaries.given_by(call.call)))


def _data(call: Arguments) -> Value:
    value = call.get("value", UNKNOWN)
    if isinstance(value, values.Container):
        return _as_data(value)
    return _list(call) if isinstance(value, Items) else value


ROWS = (
    *rows_of(NNX, MODULE, PLAIN_OBJECT, VARIABLE, RNGS),
    *forwarding(
        Row("List", "value|it", _list, NNX),
        Row("Dict", "* **", _dict, NNX),
        Row("data", "value", _data, NNX),
        Row("logical_axis_rules use_eager_sharding", "* **", _change_the_rules, NNX),
        Row(
            "logical_axis_rules set_logical_axis_rules",
            "* **",
            _change_the_rules,
            ("flax.linen", "flax.core.spmd"),
        ),
        Row("update", "* **", _change_the_rules, ("flax.config",)),
    ),
)
