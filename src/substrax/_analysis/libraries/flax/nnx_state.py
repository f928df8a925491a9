"""Flax NNX's variables, containers and streams of keys."""

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Items,
    Library,
    List,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.python import sequences
from substrax._analysis.libraries.rows import Arguments, Row, always, computed, forwarding

NNX = ("flax.nnx",)


def _held(made: Arguments) -> dict[str, Value]:
    value = values.present(made.get("value"))
    is_array = isinstance(value, Array)
    return {"value": identities.as_setting(value, made.call.origin) if is_array else UNKNOWN}


def _set_value(variable: Object, call: Arguments) -> Value:
    call.state.write(variable, "value", _held(call)["value"])
    return PYTHON_NONE


VARIABLE = LibraryClass(
    "Param BatchStat Variable Cache Intermediate LoRAParam",
    "value **",
    _held,
    {
        "get_value": Method("", lambda variable, _: layers.slot(variable, "value"), computes=False),
        "set_value": Method("value", _set_value, computes=False),
    },
    contents="value",
)


def parameter(made: Arguments, value: Value) -> Object:
    return Object(VARIABLE, made.call.origin, {"value": value})


def _draw(name: str) -> Method:
    function = Name(f"jax.random.{name}")
    return Method("* **", lambda _, call: call.call.after(UNKNOWN).to(function))


_DRAWS = ("normal", "uniform", "randint", "bernoulli", "truncated_normal", "categorical")
RNGS = LibraryClass("Rngs", "* **", lambda _: {}, {name: _draw(name) for name in _DRAWS})


def _initialise(call: Call) -> Value:
    given = Arguments("initializer", "key shape dtype", call, Library.JAX)
    return computed(Array(given.shape("shape"), library=Library.JAX), call)


def _list(call: Arguments) -> Value:
    row = sequences.iterated(call.get("it", Items(())))
    return List(Items(row.items, row.each))


ROWS = (
    *rows_of(NNX, VARIABLE, RNGS),
    *forwarding(
        Row("List", "it", _list, NNX),
        Row("data", "value", lambda call: call.get("value", UNKNOWN), NNX),
        Row(
            "normal uniform lecun_normal he_normal glorot_uniform xavier_uniform",
            "* **",
            always(Operation(_initialise)),
            ("jax.nn.initializers",),
        ),
        Row(
            "zeros_init ones_init",
            "",
            always(Operation(_initialise)),
            ("jax.nn.initializers",),
        ),
    ),
)
