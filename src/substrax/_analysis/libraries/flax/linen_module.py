"""The methods of Linen's module, among them `init` and `apply`, which bind it to variables."""

from contextlib import ExitStack
from dataclasses import replace

from substrax._analysis.domain import identities, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.plans import Stage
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
from substrax._analysis.libraries import donation, planning, scoping
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import linen_names, linen_variables
from substrax._analysis.libraries.flax.linen_binding import (
    PARAMS,
    Binding,
    Widths,
    binding_of,
    make_key,
    refuse,
    use_collection,
)
from substrax._analysis.libraries.jax import initializers, keys, tracing
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.refusing import refusal
from substrax._analysis.libraries.rows import Arguments, Row, as_shape, computed, forwarding
from substrax._analysis.libraries.scoping import Scopes
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project import surroundings
from substrax._spec import dtypes

LINEN = ("flax.linen",)


def _collection(variables: Object, call: Arguments) -> Value:
    if "_collection" in variables.slots or values.text_of(call.get("key")) != PARAMS:
        return Unknown(variables.origin, may_be=(variables,))
    slots: dict[str, Value] = {**variables.slots, "_collection": Constant(PARAMS)}
    return Object(VARIABLES, variables.origin, slots, is_exact=False)


def _as_if_frozen(variables: Object, call: Arguments) -> Value:
    """A method that a `FrozenDict` has in another form than a dict."""
    method, (module, span, *_) = call.qualified.rpartition(".")[2], call.call.host.sites[-1]
    is_wrong = {
        "unfreeze": True,
        "copy": bool(call.rest),
        "pop": surroundings.is_unpacked(module, span),
    }
    if is_wrong[method] and variables.slots.get("_is_plain") == values.TRUE:
        problem = (
            f'Since Flax 0.7.1 init gives a plain dict, and this is the "{method}" of FrozenDict'
        )
        call.call.host.record(refusal(problem, f"Call flax.core.{method}(variables, ...)"))
    raise Unsure


VARIABLES = LibraryClass(
    "variables",
    "",
    lambda _: {},
    {
        "__getitem__": Method("key", _collection, computes=False),
        **dict.fromkeys(("unfreeze", "copy", "pop"), Method("*", _as_if_frozen, computes=False)),
    },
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


def _run(module: Object, call: Arguments, binding: Binding, own: str, scopes: Scopes) -> Value:
    """`own` are the keywords that are not for the method."""
    place, options = call.call, (*own.split(), "method", "mutable", "capture_intermediates")
    keywords = {name: each for name, each in place.keywords.items() if name not in options}
    binding = replace(binding, depth=len(place.host.sites) - 1, place=place)
    weights = recording.weights_for(place, module, call.get("variables", UNKNOWN))
    with place.host.inside(weights), place.host.inside(binding), ExitStack() as stack:
        if planning.is_launched(place):
            stack.enter_context(place.host.inside(scopes))
            linen_names.adopt(place, scopes, module, ())
            linen_variables.enter(place, module)
        return place.given(call.rest, keywords).to(_method(module, call))


def _check_keys(call: Arguments) -> None:
    given = call.get("rngs")
    for each in given.content.entries.values() if isinstance(given, Dict) else [given]:
        if sizes.number_of(each) is not None:
            keys.consume(call.call, each, call.name)


def _init(module: Object, call: Arguments) -> Items:
    widths, origin, scopes = Widths(), call.call.origin, Scopes()
    _check_keys(call)
    output = _run(module, call, Binding(is_initialising=True, widths=widths), "rngs", scopes)
    if planning.is_launched(call.call):
        is_plain = not call.has("mutable") and not call.has("capture_intermediates")
        made = linen_variables.made(call.call, scopes, output) if is_plain else None
        parameters = (
            made.content.entries.get(Constant(PARAMS), PYTHON_NONE) if made else Unknown(origin)
        )
        planning.note(call.call, Stage.MADE, None, parameters)
        if made:
            return Items((output, made))
    slots: dict[str, Value] = {"leaves": identities.identified(UNKNOWN, origin), "_widths": widths}
    if call.call.host.versions.at_least("flax", 0, 7, 1):
        slots["_is_plain"] = values.TRUE
    return Items((output, Object(VARIABLES, origin, slots, is_exact=False)))


def _parameters_in(variables: Value, call: Arguments) -> tuple[Value, frozenset[str] | None]:
    """The parameters, and the names of all the collections."""
    variables = scoping.unboxed(variables)
    if not isinstance(variables, Dict):
        if _level_of(variables) == Constant(PARAMS):
            problem = f"{call.name} is applied to the parameters alone"
            refuse(call.call, problem, "Pass them as {'params': params}")
        return variables, None
    entries = variables.content.entries
    parameters = entries.get(Constant(PARAMS), UNKNOWN)
    inner = (
        parameters.content.entries.get(Constant(PARAMS)) if isinstance(parameters, Dict) else None
    )
    if _level_of(parameters) == PYTHON_NONE or isinstance(inner, Dict):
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
    _check_keys(call)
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
    output = _run(
        module,
        call,
        binding,
        "variables rngs",
        Scopes(variables if binding.is_initialising is False else UNKNOWN),
    )
    if mutable == FALSE and is_captured is False:
        return output
    is_paired = isinstance(mutable, Constant | Items | values.List) and mutable != FALSE
    collections_after = linen_variables.changed(call.call, variables, changed)
    return Items((output, collections_after)) if is_paired or is_captured else UNKNOWN


def _bind(module: Object, call: Arguments) -> Value:
    call.call.host.enter(recording.weights_for(call.call, module, UNKNOWN))
    call.call.host.enter(Binding())
    return module


def _made_by(call: Arguments, initialise: Value, *first: Value) -> Value:
    """Flax runs an initializer at most once, in `init`."""
    ours = ("name", "col", "init_fn", "unbox")
    keywords = {name: each for name, each in call.call.keywords.items() if name not in ours}
    with call.call.host.inside(Quiet.HAZARDS):
        return call.call.given((*first, *call.rest), keywords).to(initialise)


def _param(module: Object, call: Arguments) -> Value:
    binding_of(call)
    use_collection(call.call, call.name, PARAMS, changes=False)
    initialise = call.get("init_fn")
    made = _made_by(call, initialise, keys.fresh(call.call))
    shape = next(iter(call.rest), call.call.keywords.get("shape", UNKNOWN))
    initializers.check_axes(call.call, initialise, shape)
    if isinstance(made, Unknown) and isinstance(initialise, Unknown) and values.items_of(shape):
        made = Array(as_shape(shape), library=Library.JAX)  # As jax's `Initializer` promises.
    if planning.is_launched(call.call):
        made = tracing.returned(made, call.call.given([], {}), converts=False)
        found = linen_variables.use(call, module, _named(call, Constant(PARAMS)), made, initialise)
        if linen_names.setting_up(call.call) and type(made) is Array:
            return replace(made, dtype=dtypes.ALL)
        if isinstance(found, Array):
            return computed(found, call.call)
    return tracing.returned(pytrees.mapped(_as_given, made), call.call, converts=False)


def _weight(module: Object, call: Arguments) -> Value:
    made = _param(module, call)
    return recording.by_a_layer(PYTHON_NONE, call.call.given([], {}), made, is_functional=True)


def _as_given(leaf: Value) -> Value:
    """`apply` takes parameters of any dtype."""
    return Array(leaf.dims, library=Library.JAX) if type(leaf) is Array else UNKNOWN


def _named(call: Arguments, collection: Value) -> scoping.Path | None:
    first, second = values.text_of(collection), values.text_of(call.get("name"))
    return (first, second) if first and second else None


def _changed(variable: Object, call: Call) -> None:
    use_collection(
        call, "The assignment", values.text_of(variable.slots.get("collection")), changes=True
    )


_VARIABLE = LibraryClass("Variable", "", lambda _: {}, contents="value", on_change=_changed)


def _variable(module: Object, call: Arguments) -> Value:
    """Outside `init` it holds what it is given, which may have another shape."""
    binding, collection = binding_of(call), call.get("col")
    use_collection(call.call, call.name, values.text_of(collection), changes=False)
    value = _made_by(call, call.get("init_fn")) if binding.is_initialising else UNKNOWN
    if planning.is_launched(call.call):
        is_statistic = collection == Constant("batch_stats") and isinstance(value, Array)
        kept = value if is_statistic else Unknown(call.call.origin)
        linen_variables.use(call, module, _named(call, collection), kept)
    return Object(_VARIABLE, call.call.origin, {"value": value, "collection": collection})


def _is_initialising(_: Object, call: Arguments) -> Value:
    known = binding_of(call, needs_one=False).is_initialising
    return values.BOOL if known is None else Constant(known)


def _make_rng(module: Object, call: Arguments) -> Value:
    return make_key(call.call, call.name, values.text_of(call.get("name", Constant(PARAMS))))


def _sow(_: Object, call: Arguments) -> Value:
    if call.get("col") != Constant("intermediates"):
        linen_variables.add_collection(call.call, values.text_of(call.get("col")))
    return values.BOOL


def _share_scope(call: Arguments) -> Value:
    linen_variables.lose(call.call)
    return PYTHON_NONE


def _perturb(_: Object, call: Arguments) -> Value:
    linen_variables.add_collection(call.call, "perturbations")
    return call.get("value")


def _clone(module: Object, call: Arguments) -> Value:
    if call.call.everything:
        raise Unsure
    return module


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
    "tabulate": Method("* **", lambda _, __: values.STRING),
    "clone": Method("* **", _clone),
    "param": Method("name init_fn * **", _weight),
    "variable": Method("col name init_fn * **", _variable),
    "make_rng": Method("name", _make_rng),
    "is_initializing": Method("", _is_initialising),
    "perturb": Method("name value * **", _perturb),
    "put_variable": Method("col * **", _sow),
    "sow": Method("col * **", _sow),
    **dict.fromkeys(
        ("has_variable", "has_rng", "is_mutable_collection"),
        Method("* **", lambda _, __: values.BOOL),
    ),
}


def _set_up(method: Value, module: Object, call: Call) -> None:
    """Linen runs `setup` later, in each `init` and `apply`, with the same result."""
    with call.host.inside(Binding()), call.host.inside(linen_names.Inside(module, False)):
        call.of(method, module)
    if scopes := call.context(Scopes):
        linen_names.adopt(call, scopes, module, linen_names.path_of(scopes, module))


def _place(_: Value, module: Object, call: Call) -> None:
    for name, value in linen_names.new(call, module.cls.name).items():
        call.host.state.write(module, name, value)


MODULE = LibraryClass(
    "Module",
    "",
    lambda _: {},
    {name: replace(method, computes=False) for name, method in _METHODS.items()},
    traits=Trait.RECORD | Trait.INHERITED | Trait.FROZEN | Trait.MODEL | Trait.FUNCTIONAL,
    is_abstract=True,
    initialisers={"__init__": _place, "setup": _set_up},
)

ROWS = (
    *rows_of(LINEN, MODULE),
    *forwarding(
        Row("compact", "function|fun", functions.decorator(linen_variables.compact), LINEN),
        Row("share_scope", "* **", _share_scope, LINEN),
        Row("nowrap", "function|fun", functions.UNCHANGED, LINEN),
        Row("promote_dtype", "* dtype inexact", _promoted, ("flax.linen.dtypes",)),
        Row("merge_param", "name a b", _merge_param, LINEN),
    ),
)
