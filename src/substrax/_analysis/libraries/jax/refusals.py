"""What `jax.lax`, `jax.random` and the rest of jax refuse, whatever the sizes."""

import itertools
from collections.abc import Sequence

from substrax._analysis.domain import dims, promotion, provenance, pytrees, sizes, values
from substrax._analysis.domain.calls import Host
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Constant, Library, Value
from substrax._analysis.libraries.refusing import (
    Check,
    Given,
    Refusals,
    named,
    refusal,
    sequence_kind,
)
from substrax._analysis.libraries.rows import as_array
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

_KINDS = {"a float": promotion.FLOAT, "an integer": promotion.INTEGER}
_WHOLE = promotion.INTEGER | promotion.BOOL
_PADDINGS = "constant edge linear_ramp maximum mean median minimum reflect symmetric wrap empty"


def _dtype_of(value: Value) -> Names:
    """A number that is only annotated may be given as an array of any dtype."""
    is_written = isinstance(value, Constant) or sizes.number_of(value) is not None
    if not (is_written or isinstance(value, Array)) or provenance.annotation_of([value]):
        return dtypes.ALL
    return promotion.held_by(as_array(value).dtype, Library.JAX)


def _shown(names: Names) -> str:
    wide = (kind for kind, group in _KINDS.items() if len(names) > 2 and names <= group)
    return next(wide, dtypes.describe(names - {"float64", "int64"} or names))


def _mixed(given: Given, operands: Sequence[Value]) -> Misuse | None:
    for a, b in itertools.combinations(map(_dtype_of, operands[:8]), 2):
        if a.isdisjoint(b):
            problem = (
                f'"lax.{given.function}" does not promote, and gets {_shown(a)} and {_shown(b)}'
            )
            return refusal(problem, "Convert one with astype, or use the function of jax.numpy")
    return None


def _of_one_dtype(parameters: str) -> Check:
    return lambda given: _mixed(given, [given.get(each) for each in parameters.split()])


def _concatenated(given: Given) -> Misuse | None:
    return _mixed(given, values.fixed_items(given.get("operands")) or ())


def _needs_floats(given: Given) -> Misuse | None:
    if not _dtype_of(given.get("x")) <= _WHOLE:
        return None
    problem = f'"lax.{given.function}" does not promote, and gets an integer'
    return refusal(problem, "Convert it with astype, or use the function of jax.numpy")


def needs_integers(parameters: str) -> Check:
    def check(given: Given) -> Misuse | None:
        for place, name in enumerate(parameters.split()):
            value = given.get(name, None if given.signature else place)
            if any(_dtype_of(e) <= promotion.FLOAT for e in values.fixed_items(value) or [value]):
                problem = f'{given.name} needs integers for "{name}", and gets a float'
                return refusal(problem, "Divide with //, or convert it with astype(int)")
        return None

    return check


def _chooser(given: Given) -> Misuse | None:
    """A longer one is a mismatch of shapes."""
    chooser = given.get("pred", 0)
    if not isinstance(chooser, Array) or set(chooser.dims) != {sizes.ONE}:
        return None
    if provenance.annotation_of([chooser]):
        return None
    problem = f"{given.name} chooses by a scalar, and gets shape {dims.show(chooser.dims)}"
    return refusal(problem, "Drop the axes, with .squeeze()")


def _scan(given: Given) -> Misuse | None:
    if not (given.lacks("xs") and given.lacks("length")):
        return None
    return refusal(f"{given.name} is given neither xs nor length", "Pass length=")


def _callback(given: Given) -> Misuse | None:
    callback = given.get("callback", 0)
    is_data = type(callback) is values.Dict or isinstance(callback, Constant)
    if not is_data and not (isinstance(callback, Array) and callback.trace):
        return None
    problem = f"{given.name} needs a function as its first argument, and gets data"
    return refusal(problem, "Put the function first, and then its arguments")


def _seed(given: Given) -> Misuse | None:
    seed = given.get("seed")
    is_made = isinstance(seed, Array) and seed.identity and seed.identity.key
    if is_made and isinstance(seed, Array) and (is_a_typed_key(seed) or dims.ends(seed.dims)[0]):
        return refusal(f"{given.name} needs an integer, and gets an array", "Use a key as it is")
    if values.text_of(seed) is not None or _dtype_of(seed) <= promotion.FLOAT:
        return refusal(f"{given.name} needs an integer for its seed", "Convert it with int")
    return None


def _folded(given: Given) -> Misuse | None:
    if values.text_of(given.get("data")) is None:
        return None
    return refusal(f"{given.name} needs an integer, and gets a string", "Number the purposes")


def _draws(kind: str) -> Check:
    def check(given: Given) -> Misuse | None:
        asked = promotion.requested(given.get("dtype"), Library.JAX)
        if not asked <= (_WHOLE if kind == "a float" else promotion.FLOAT):
            return None
        problem = f"{given.name} draws {kind}, and is asked for {_shown(asked)}"
        return refusal(problem, "Convert the result with astype")

    return check


def _population(given: Given) -> Misuse | None:
    if sequence_kind(given.get("a" if given.function == "choice" else "x")) != "a list":
        return None
    return refusal(f"{given.name} needs an array, and gets a list", "Convert it with jnp.array")


def _joined(given: Given) -> Misuse | None:
    if not any(
        sequence_kind(each) == "a list" for each in values.fixed_items(given.get("arrays")) or ()
    ):
        return None
    return refusal(
        f"{given.name} joins arrays, and gets a list among them", "Convert it with jnp.array"
    )


def _removed(given: Given) -> Misuse | None:
    """A condition may choose the call by the version."""
    if not given.versions.at_least("jax", 0, 6) or given.call.host.path.guards:
        return None
    problem = f'"{given.qualified}" was removed in jax 0.6'
    return refusal(problem, f"Call jax.tree.{given.function.removeprefix('tree_')}")


def one_of(parameter: str, allowed: str, place: int | None = None) -> Check:
    def check(given: Given) -> Misuse | None:
        text = values.text_of(given.get(parameter, place))
        if text is None or text in allowed.split():
            return None
        problem = f"{given.name} has no {parameter} {text!r}"
        return refusal(problem, f"Use one of {', '.join(allowed.split())}")

    return check


def _axis_types(given: Given) -> Misuse | None:
    types = given.get("axis_types")
    if all(values.text_of(each) is None for each in values.fixed_items(types) or [types]):
        return None
    problem = f"{given.name} is given strings for axis_types"
    return refusal(problem, "Use the members of jax.sharding.AxisType, such as AxisType.Explicit")


def is_a_typed_key(value: Value) -> bool:
    return isinstance(value, Array) and value.dtype == promotion.only("key")


def key_to_numpy(given: Given) -> Misuse | None:
    """Older versions make an array of objects."""
    leaves = (leaf for each in given.call.everything for leaf in pytrees.flatten(each))
    if not any(map(is_a_typed_key, leaves)) or not given.versions.at_least("jax", 0, 4, 38):
        return None
    problem = f"{given.name} is given a typed PRNG key, which NumPy cannot hold"
    return refusal(problem, "Save jax.random.key_data(key), and restore it with wrap_key_data")


def _converted(given: Given) -> Misuse | None:
    return key_to_numpy(given) if len(given.call.everything) == 1 else None


def _as_json(given: Given) -> Misuse | None:
    is_custom = given.call.is_open or {"default", "cls"} & given.call.keywords.keys()
    leaves = pytrees.flatten(given.get("obj", 0))
    if is_custom or not any(isinstance(e, Array) and pytrees.is_data(e) for e in leaves):
        return None
    problem = f'"json.{given.function}" is given a JAX array, which JSON cannot hold'
    return refusal(problem, "Convert it with float() or .tolist()")


def check_index(host: Host, owner: Value, index: Value) -> None:
    if sequence_kind(index) == "a list" and isinstance(owner, Array) and pytrees.is_data(owner):
        problem = "A JAX array is indexed by a list"
        host.record(refusal(problem, "Convert it with jnp.array, or to a tuple for several axes"))


_LAX, _RANDOM = "jax.lax", "jax.random"
_BINARY = "add sub mul div rem max min eq ne lt le gt ge atan2"
_UPDATES = "dynamic_update_slice dynamic_update_slice_in_dim dynamic_update_index_in_dim"
_SCALING = named("jax.nn.initializers", "variance_scaling")

REFUSALS: Refusals = (
    (named(_LAX, _BINARY), _of_one_dtype("x y")),
    (named(_LAX, "select"), _of_one_dtype("on_true on_false")),
    (named(_LAX, "clamp"), _of_one_dtype("min x max")),
    (named(_LAX, "pad"), _of_one_dtype("operand padding_value")),
    (named(_LAX, _UPDATES), _of_one_dtype("operand update")),
    (named(_LAX, "conv conv_general_dilated conv_transpose"), _of_one_dtype("lhs rhs")),
    (named(_LAX, "concatenate"), _concatenated),
    (named(_LAX, "exp log log1p sqrt rsqrt sin cos tanh erf logistic"), _needs_floats),
    (named(_LAX, "dynamic_slice dynamic_update_slice"), needs_integers("start_indices")),
    (named(_LAX, "fori_loop"), needs_integers("upper")),
    (named(_LAX, "switch"), needs_integers("index")),
    (named(_LAX, "top_k"), needs_integers("k")),
    (named(_RANDOM, "split"), needs_integers("num")),
    (named("numpy jax.numpy", "eye"), needs_integers("N M")),
    (named("numpy jax.numpy", "identity"), needs_integers("n")),
    (named("jax.numpy", "linspace"), needs_integers("num")),
    (named("jax.numpy", "tile"), needs_integers("reps")),
    (named(_LAX, "cond switch"), _chooser),
    (named(_LAX, "scan"), _scan),
    (["jax.debug.callback"], _callback),
    (named(_RANDOM, "key PRNGKey"), _seed),
    (named(_RANDOM, "fold_in"), _folded),
    (named(_RANDOM, "normal uniform truncated_normal gumbel exponential"), _draws("a float")),
    (named(_RANDOM, "randint"), _draws("an integer")),
    (named(_RANDOM, "choice permutation"), _population),
    (named("jax.numpy", "pad"), one_of("mode", _PADDINGS, place=2)),
    (_SCALING, one_of("mode", "fan_in fan_out fan_avg fan_geo_avg")),
    (_SCALING, one_of("distribution", "truncated_normal normal uniform")),
    (["jax.make_mesh", "jax.sharding.Mesh"], _axis_types),
    (named("jax.numpy", "concatenate stack"), _joined),
    (named("jax", "tree_map tree_leaves tree_flatten tree_unflatten tree_structure"), _removed),
    (named("numpy", "array asarray"), _converted),
    (named("numpy", "save savez savez_compressed"), key_to_numpy),
    (named("json", "dump dumps"), _as_json),
)
