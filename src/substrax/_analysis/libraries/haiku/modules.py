"""The core of Haiku: its transforms, its module, and the parameters that they name."""

import re

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.plans import Stage
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Items,
    Library,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries import layers, planning, precision, scoping
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.jax import keys, tracing
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, Rule, as_array, computed, forwarding
from substrax._analysis.libraries.scoping import Running, Scopes
from substrax._analysis.libraries.traits import Trait

HAIKU = ("haiku",)
_PATH = "module_name"
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")
_FLOAT32 = Name("jax.numpy.float32")


class _Transparent:
    """A context in which the next method to run does not enter the names of modules."""


def _transparent(_: Arguments, method: Value) -> Value:
    def run(call: Call) -> Value:
        with call.host.inside(_Transparent()):
            return call.to(method)

    return functions.wrapper(method, run)


def _running(call: Call) -> list[Running]:
    """The methods that run inside the innermost `init` or `apply`, the innermost first."""
    found: list[Running] = []
    for each in reversed(call.host.contexts):
        if isinstance(each, Scopes):
            break
        if isinstance(each, Running):
            found.append(each)
        elif isinstance(each, _Transparent):
            del found[-1:]
    return found


def _innermost(call: Call, but: Object | None = None) -> Running | None:
    methods = (each for each in _running(call) if each.instance is not but)
    return next((each for each in methods if _PATH in each.instance.slots), None)


def _unique(call: Call, scopes: Scopes, parent: Running | None, name: str) -> str | None:
    """A name that is taken in a method is numbered."""
    counter = parent.instance if parent and parent.method == "__init__" else parent
    if re.search(r"_\d+$", name):
        call.host.state.write(scopes.notes, (counter, name.rpartition("_")[0]), UNKNOWN)
        return name
    number = scopes.next_number(call.host, (counter, name))
    return None if number is None else f"{name}_{number}" if number else name


def new_module(made: Arguments) -> dict[str, Value]:
    call, scopes = made.call, made.call.context(Scopes)
    own = next((each.instance for each in _running(call)[:1] if each.method == "__init__"), None)
    parent = _innermost(call, own if own and _PATH not in own.slots else None)
    given = made.get("name")
    name = (
        _WORD_START.sub("_", made.function).lower()
        if given == PYTHON_NONE
        else values.text_of(given)
    )
    name = _unique(call, scopes, parent, name) if scopes and name else None
    if name and parent:
        above = values.text_of(parent.instance.slots[_PATH])
        step = {"__call__": "/", "__init__": "/~/"}.get(parent.method, f"/~{parent.method}/")
        name = above and above + step + name
    if scopes and not name:
        scopes.lose(call.host)
    return {_PATH: Constant(name) if name else values.STRING, "name": values.STRING}


def _new_subclass(made: Arguments) -> dict[str, Value]:
    """Unless it is known which method runs, a parameter cannot be given its module."""
    scopes = made.call.context(Scopes)
    if scopes and not _running(made.call):
        scopes.lose(made.call.host)
    return new_module(made)


def _parameter(call: Arguments) -> Value:
    dtype = promotion.requested(call.get("dtype", _FLOAT32), Library.JAX)
    array = Array(call.shape("shape"), precision.shown(dtype, call.call), Library.JAX)
    scopes, running = call.call.context(Scopes), _innermost(call.call)
    module = values.text_of(running.instance.slots[_PATH]) if running else "~"
    name = values.text_of(call.get("name"))
    if scopes and (module is None or name is None):
        scopes.lose(call.call.host)
    elif scopes and module and name and scopes.given is None:
        if (module, name) not in scopes.made.slots:
            call.state.write(scopes.made, (module, name), array)
        return computed(array, call.call.given([], {}))
    found = scopes.look_up((module, name)) if scopes and module and name else None
    if isinstance(found, Array):
        scoping.require_shape(call.name, (module or "", name or ""), found.dims, array.dims)
    given = Array(array.dims, as_array(found or UNKNOWN).dtype, Library.JAX)
    return computed(given, call.call.given([], {}))


def _state(call: Arguments) -> Value:
    """It holds whatever was last set, which Haiku does not check."""
    return Array(call.shape("shape"), library=Library.JAX)


def _initialise(function: Value, call: Call) -> Value:
    scopes = Scopes()
    with call.host.inside(scopes):
        output = _without(call, "rng").to(function)
    scopes.watch(call.host, pytrees.flatten(output))
    is_known = not scopes.is_lost and all(e is not UNKNOWN for e in scopes.made.slots.values())
    made = scoping.nested(scopes.made.slots) if is_known else values.Unknown(call.origin)
    planning.note(call, Stage.MADE, None, made)
    return tracing.returned(made, call.given([], {}))


def _without(call: Call, names: str) -> Call:
    """The call of the transformed function itself."""
    own = [name for name in names.split() if name not in call.keywords]
    if dims.variadic_in(call.arguments[: len(own)]) is not None or len(call.arguments) < len(own):
        raise Unsure
    keywords = {name: each for name, each in call.keywords.items() if name not in names.split()}
    return call.given(call.arguments[len(own) :], keywords)


def _transformed(call: Call, function: Value, *, has_state: bool, takes_key: bool = True) -> Value:
    def init(given: Call) -> Value:
        parameters = _initialise(function, given)
        return Items((parameters, UNKNOWN)) if has_state else parameters

    def apply(given: Call) -> Value:
        own = f"params {'state' if has_state else ''} {'rng' if takes_key else ''}"
        parameters = given.keywords.get("params") or next(iter(given.arguments), UNKNOWN)
        with given.host.inside(Scopes(parameters)):
            output = _without(given, own).to(function)
        return Items((output, UNKNOWN)) if has_state else output

    slots = {name: Operation(run, (function,)) for name, run in (("init", init), ("apply", apply))}
    known = {"_function": function, "_has_state": Constant(has_state)}
    return Object(_TRANSFORMED, call.origin, {**slots, **known})


_TRANSFORMED = LibraryClass("Transformed", "", lambda _: {})


def _transform(call: Arguments) -> Value:
    return _transformed(call.call, call.get("f"), has_state=call.function != "transform")


def _without_key(call: Arguments) -> Value:
    pair = call.get("f")
    if not isinstance(pair, Object) or pair.cls is not _TRANSFORMED:
        raise Unsure
    has_state = layers.slot(pair, "_has_state") == values.TRUE
    return _transformed(call.call, pair.slots["_function"], has_state=has_state, takes_key=False)


def _unroll(call: Arguments) -> Value:
    axis = sizes.ZERO if call.flag("time_major", default=True) else sizes.ONE
    keeps_states, place = call.flag("return_all_states"), call.call

    def swapped(leaf: Value) -> Value:
        return place.of(Name("jax.numpy.swapaxes"), leaf, sizes.ZERO, axis)

    def moved(tree: Value) -> Value:
        return tree if axis is sizes.ZERO else pytrees.mapped(swapped, tree)

    def step(given: Call) -> Value:
        pair = values.fixed_items(given.of(call.get("core"), *given.arguments[::-1])) or ()
        output, state = pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)
        return Items((state, Items((output, state if keeps_states else PYTHON_NONE))))

    inputs = moved(call.get("input_sequence"))
    result = place.of(Name("jax.lax.scan"), Operation(step), call.get("initial_state"), inputs)
    last, stacks = values.fixed_items(result) or (UNKNOWN, UNKNOWN)
    outputs, states = values.fixed_items(stacks) or (UNKNOWN, UNKNOWN)
    return Items((moved(outputs), moved(states) if keeps_states else last))


def _as_in_jax(home: str) -> Rule:
    def rule(call: Arguments) -> Value:
        keywords = {name: each for name, each in call.call.keywords.items() if name != "split_rng"}
        return call.call.given(call.rest, keywords).to(Name(f"{home}.{call.function}"))

    return rule


def _dropout(call: Arguments) -> Value:
    x = call.array("x")
    return Array(x.dims, x.dtype | promotion.divided(x.dtype, Library.JAX), Library.JAX)


def _fill(call: Call) -> Value:
    given = Arguments("initializer", "shape dtype", call, Library.JAX)
    return computed(Array(given.shape("shape"), library=Library.JAX), call)


def _key(call: Arguments) -> Value:
    return keys.fresh(call.call)


MODULE = LibraryClass("Module", "name", _new_subclass, traits=Trait.MODEL)
_KEYS = LibraryClass(
    "PRNGSequence",
    "key_or_seed",
    lambda _: {},
    dict.fromkeys(("__next__", "next"), Method("", lambda _, call: _key(call), computes=False))
    | {"reserve": Method("num", lambda _, __: PYTHON_NONE)},
)
_INITIALIZERS = (
    "Constant Identity Orthogonal RandomNormal RandomUniform TruncatedNormal UniformScaling "
    "VarianceScaling"
)

ROWS = (
    *rows_of(HAIKU, MODULE, _KEYS),
    Row("dropout", "rng rate x broadcast_dims", _dropout, HAIKU),
    Row("get_state", "name shape dtype init", _state, HAIKU, reads_state=True),
    *forwarding(
        Row("transform transform_with_state", "f", _transform, HAIKU),
        Row("without_apply_rng", "f", _without_key, HAIKU),
        Row("get_parameter", "name shape dtype init", _parameter, HAIKU),
        Row("set_state", "name value", lambda _: PYTHON_NONE, HAIKU),
        Row("next_rng_key", "", _key, HAIKU),
        Row(
            "dynamic_unroll static_unroll",
            "core input_sequence initial_state time_major reverse return_all_states unroll",
            _unroll,
            HAIKU,
        ),
        Row("scan fori_loop cond switch", "* **", _as_in_jax("jax.lax"), HAIKU),
        Row("vmap", "* **", _as_in_jax("jax"), HAIKU),
        Row("transparent", "function|method", functions.decorator(_transparent), HAIKU),
        Row("remat", "function|fun * **", functions.UNCHANGED, HAIKU),
        Row(_INITIALIZERS, "* **", lambda _: Operation(_fill), ("haiku.initializers",)),
    ),
)
