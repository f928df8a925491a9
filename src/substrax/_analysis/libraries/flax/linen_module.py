"""The methods of Linen's module, among them `init` and `apply`, which bind it to variables."""

from dataclasses import replace

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Items,
    Library,
    List,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax.linen_binding import (
    PARAMS,
    Binding,
    Widths,
    binding_of,
    make_key,
    refuse,
    use_collection,
)
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, as_shape, computed, forwarding
from substrax._analysis.libraries.traits import Trait

LINEN = ("flax.linen",)


def _collection(variables: Object, call: Arguments) -> Value:
    if "_collection" in variables.slots or values.text_of(call.get("key")) != PARAMS:
        return Unknown(variables.origin, may_be=(variables,))
    slots: dict[str, Value] = {**variables.slots, "_collection": Constant(PARAMS)}
    return Object(VARIABLES, variables.origin, slots, is_exact=False)


VARIABLES = LibraryClass(
    "variables",
    "",
    lambda _: {},
    {"__getitem__": Method("key", _collection, computes=False)},
    fields=("leaves", "_widths"),  # A map over the leaves may change their shapes and dtypes.
    changing=("_widths", "_collection"),
)


def _streams(given: Value) -> dict[str, Value] | None:
    if given == PYTHON_NONE:
        return {}
    if isinstance(given, Array):
        return {PARAMS: given}
    if not isinstance(given, Dict) or not given.content.is_complete:
        return None
    return {str(getattr(key, "value", "")): each for key, each in given.content.entries.items()}


def _mutable(given: Value) -> frozenset[str] | None:
    items = () if given == FALSE else values.fixed_items(given)
    names = [values.text_of(each) for each in ((given,) if items is None else items)]
    return None if None in names else frozenset(filter(None, names))


def _method(module: Object, call: Arguments) -> Value:
    method = call.get("method")
    if name := "__call__" if method == PYTHON_NONE else values.text_of(method):
        return call.call.host.attribute(module, name)
    return functions.partial(functions.unbound(method), [module])


def _run(module: Object, call: Arguments, binding: Binding, own: str) -> Value:
    """`own` are the keywords that are not for the method."""
    place, options = call.call, (*own.split(), "method", "mutable", "capture_intermediates")
    keywords = {name: each for name, each in place.keywords.items() if name not in options}
    binding = replace(binding, depth=len(place.host.sites) - 1, place=place)
    with place.host.inside(binding):
        return place.given(call.rest, keywords).to(_method(module, call))


def _init(module: Object, call: Arguments) -> Items:
    widths, origin = Widths(), call.call.origin
    output = _run(module, call, Binding(is_initialising=True, widths=widths), "rngs")
    slots: dict[str, Value] = {"leaves": identities.identified(UNKNOWN, origin), "_widths": widths}
    return Items((output, Object(VARIABLES, origin, slots, is_exact=False)))


def _parameters_in(variables: Value, call: Arguments) -> tuple[Value, frozenset[str] | None]:
    """The parameters, and the names of all the collections."""
    if not isinstance(variables, Dict):
        if _level_of(variables) == Constant(PARAMS):
            problem = f"{call.name} is applied to the parameters alone"
            refuse(call.call, problem, "Pass them as {'params': params}")
        return variables, None
    entries = variables.content.entries
    parameters = entries.get(Constant(PARAMS), UNKNOWN)
    if _level_of(parameters) == PYTHON_NONE:
        problem = f"{call.name} is applied to all of init's variables, under the key 'params'"
        refuse(call.call, problem, "Pass the variables as they are, or take ['params'] of them")
    names = frozenset(str(getattr(key, "value", "")) for key in entries)
    return parameters, names if variables.content.is_complete else None


def _level_of(value: Value) -> Value:
    if not isinstance(value, Object) or value.cls is not VARIABLES:
        return UNKNOWN
    found: Value = value.slots.get("_collection", PYTHON_NONE)
    return found


def _apply(module: Object, call: Arguments) -> Value:
    variables, mutable = call.get("variables"), call.get("mutable", FALSE)
    donation.read(call.call, [variables])
    parameters, collections = _parameters_in(variables, call)
    widths = parameters.slots.get("_widths") if isinstance(parameters, Object) else None
    streams = _streams(call.get("rngs"))
    is_captured = values.truth(call.get("capture_intermediates", FALSE))
    changed = _mutable(mutable) if is_captured is False else None
    binding = Binding(
        False if changed is not None and PARAMS not in changed else None,
        streams,
        changed,
        collections,
        widths if isinstance(widths, Widths) else None,
        undrawn=dict((streams or {}).items()),
    )
    output = _run(module, call, binding, "variables rngs")
    if mutable == FALSE and is_captured is False:
        return output
    is_paired = isinstance(mutable, Constant | Items | values.List) and mutable != FALSE
    return Items((output, UNKNOWN)) if is_paired or is_captured else UNKNOWN


def _bind(module: Object, call: Arguments) -> Value:
    call.call.host.enter(Binding())
    return module


def _made_by(call: Arguments, initialise: Value, *first: Value) -> Value:
    """Flax runs an initializer at most once, in `init`."""
    ours = ("name", "col", "init_fn", "unbox")
    keywords = {name: each for name, each in call.call.keywords.items() if name not in ours}
    with call.call.host.inside(Quiet.HAZARDS):
        return call.call.given((*first, *call.rest), keywords).to(initialise)


def _param(_: Object, call: Arguments) -> Value:
    binding_of(call)
    use_collection(call.call, call.name, PARAMS, changes=False)
    initialise = call.get("init_fn")
    made = _made_by(call, initialise, keys.fresh(call.call))
    shape = next(iter(call.rest), call.call.keywords.get("shape", UNKNOWN))
    if isinstance(made, Unknown) and isinstance(initialise, Unknown) and values.items_of(shape):
        made = Array(as_shape(shape), library=Library.JAX)  # As jax's `Initializer` promises.
    return (
        computed(Array(made.dims, library=Library.JAX), call.call)
        if type(made) is Array
        else UNKNOWN
    )


def _changed(variable: Object, call: Call) -> None:
    use_collection(
        call, "The assignment", values.text_of(variable.slots.get("collection")), changes=True
    )


_VARIABLE = LibraryClass("Variable", "", lambda _: {}, contents="value", on_change=_changed)


def _variable(_: Object, call: Arguments) -> Value:
    """Outside `init` it holds what it is given, which may have another shape."""
    binding, collection = binding_of(call), call.get("col")
    use_collection(call.call, call.name, values.text_of(collection), changes=False)
    value = _made_by(call, call.get("init_fn")) if binding.is_initialising else UNKNOWN
    return Object(_VARIABLE, call.call.origin, {"value": value, "collection": collection})


def _is_initialising(_: Object, call: Arguments) -> Value:
    known = binding_of(call, needs_one=False).is_initialising
    return values.BOOL if known is None else Constant(known)


def _make_rng(module: Object, call: Arguments) -> Value:
    return make_key(call.call, call.name, values.text_of(call.get("name", Constant(PARAMS))))


def _clone(module: Object, call: Arguments) -> Value:
    if call.call.everything:
        raise Unsure
    return module


def _same_variables(call: Arguments) -> Value:
    if _level_of(call.get("x")) == UNKNOWN:
        raise Unsure
    return call.get("x")


def _promoted(call: Arguments) -> Value:
    if call.call.is_open:
        raise Unsure
    return List(values.Items(tuple(_in_any_dtype(each, call) for each in call.rest)))


def _in_any_dtype(value: Value, call: Arguments) -> Value:
    if not isinstance(value, Array):
        return value if value == values.PYTHON_NONE else UNKNOWN
    return computed(Array(value.dims, library=Library.JAX), call.call)


def _merge_param(call: Arguments) -> Value:
    given = [each for each in (call.get("a"), call.get("b")) if each != PYTHON_NONE]
    return given[0] if len(given) == 1 else UNKNOWN


_OPTIONS = "* rngs method mutable capture_intermediates **"
_METHODS = {
    "init": Method(f"rngs {_OPTIONS}", lambda module, call: _init(module, call).items[1]),
    "init_with_output": Method(f"rngs {_OPTIONS}", _init),
    "apply": Method(f"variables {_OPTIONS}", _apply),
    "bind": Method("* **", _bind),
    "clone": Method("* **", _clone),
    "param": Method("name init_fn * **", _param),
    "variable": Method("col name init_fn * **", _variable),
    "make_rng": Method("name", _make_rng),
    "is_initializing": Method("", _is_initialising),
    "perturb": Method("name value * **", lambda _, call: call.get("value")),
    **dict.fromkeys(
        ("sow", "has_variable", "has_rng", "is_mutable_collection"),
        Method("* **", lambda _, __: values.BOOL),
    ),
}


def _set_up(method: Value, module: Object, call: Call) -> None:
    """Linen runs `setup` later, in each `init` and `apply`, with the same result."""
    with call.host.inside(Binding()):
        call.of(method, module)


MODULE = LibraryClass(
    "Module",
    "",
    lambda _: {},
    {name: replace(method, computes=False) for name, method in _METHODS.items()},
    traits=Trait.RECORD | Trait.INHERITED | Trait.FROZEN | Trait.MODEL | Trait.FUNCTIONAL,
    is_abstract=True,
    initialisers={"setup": _set_up},
)

ROWS = (
    *rows_of(LINEN, MODULE),
    *forwarding(
        Row("compact nowrap", "function|fun", functions.UNCHANGED, LINEN),
        Row("freeze unfreeze", "x|xs", _same_variables, ("flax.core",)),
        Row("promote_dtype", "* dtype inexact", _promoted, ("flax.linen.dtypes",)),
        Row("merge_param", "name a b", _merge_param, LINEN),
    ),
)
