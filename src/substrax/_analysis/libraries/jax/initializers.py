"""`jax.nn.initializers`, which Flax offers under its own names too."""

from dataclasses import dataclass, replace

from substrax._analysis.domain import promotion, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import Array, Library, Value
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.jax import keys, layouts
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.refusing import named, refusal, sequence_kind
from substrax._analysis.libraries.rows import Arguments, Row, computed, forwarding

_PARAMETERS = "key shape dtype out_sharding"
_PARTITIONING, _FOR_MATRICES = "_partitioning", "_for_matrices"


@dataclass(frozen=True, slots=True, eq=False)
class Partitioning(values.Abstract):
    """What `with_partitioning` says of the arrays of an initializer."""

    axes: Value
    mesh: Value


def _filled(call: Arguments, default: Value = values.UNKNOWN) -> Value:
    """`default` is the dtype that the initializer was made with."""
    dtype = call.get("dtype") if call.has("dtype") else default
    names = promotion.requested(_FLOAT if dtype == values.PYTHON_NONE else dtype, Library.JAX)
    return Array(call.shape("shape"), precision.firm(names, call.call), Library.JAX)


def _initializer(made: Arguments) -> Value:
    is_random = made.function not in _CONSTANT.split()
    place = _DTYPE_AT.get(made.function, 3)
    is_plain = not made.call.is_open and len(made.call.arguments) <= place
    default = made.call.keywords.get("dtype", values.PYTHON_NONE if is_plain else values.UNKNOWN)

    def run(call: Call) -> Value:
        given = Arguments("initializer", _PARAMETERS, call, Library.JAX)
        given.name = call.origin.what
        if is_random:
            keys.draw(given)
        check_axes(call, initializer, given.get("shape"))
        shaped = call.given(call.arguments[:2], {**call.keywords, **given.given})
        return layouts.of_result("zeros", shaped, computed(_filled(given, default), call))

    initializer = Operation(run, attributes={_FOR_MATRICES: values.Constant(_is_scaled(made))})
    return initializer


def _is_scaled(made: Arguments) -> bool:
    """Whether it counts inputs and outputs. Given axes of its own, it may take a vector."""
    count = 3 if made.function == "variance_scaling" else int(made.function == "orthogonal")
    has_axes = len(made.call.arguments) > count or any("axis" in e for e in made.call.keywords)
    return made.function in _SCALED.split() and not has_axes and not made.call.is_open


def needs_a_matrix(initialise: Value) -> bool:
    if isinstance(initialise, Operation) and partitioning_of(initialise):
        return needs_a_matrix(initialise.holds[0])
    return (
        isinstance(initialise, Operation)
        and initialise.attributes.get(_FOR_MATRICES) == values.TRUE
    )


def check_axes(call: Call, initialise: Value, shape: Value) -> None:
    axes = values.fixed_items(shape)
    if needs_a_matrix(initialise) and axes is not None and len(axes) < 2 and sequence_kind(shape):
        problem = f"The initializer needs two axes, and the weight has {'one' if axes else 'none'}"
        call.host.record(refusal(problem, "Use zeros, ones or normal for a vector"))


def _partitioned(made: Arguments) -> Value:
    initialise, mesh = made.get("fn"), made.get("mesh")
    is_plain = made.function == "with_partitioning" and not made.call.keywords.keys() - _PLAIN
    axes = made.get("names") if is_plain else values.UNKNOWN
    wrapper = functions.partial(initialise, ())
    return replace(wrapper, attributes={_PARTITIONING: Partitioning(axes, mesh)})


def partitioning_of(initialise: Value) -> Partitioning | None:
    found = initialise.attributes.get(_PARTITIONING) if isinstance(initialise, Operation) else None
    return found if isinstance(found, Partitioning) else None


_FLOAT = values.Name("builtins.float")
_CONSTANT = "zeros_init ones_init constant"
_DTYPE_AT: dict[str, int] = dict.fromkeys(
    ("normal", "uniform", "truncated_normal", "constant", "orthogonal"), 1
)
_PLAIN = {"fn", "initializer", "names", "sharding", "mesh"}
_BOXED = "fn|initializer names|sharding mesh * **"
_HOME = ("jax.nn.initializers",)
_SCALED = "variance_scaling orthogonal " + " ".join(
    f"{a}_{b}"
    for a in ("lecun", "he", "kaiming", "glorot", "xavier")
    for b in ("normal", "uniform")
)
_RANDOM = "normal uniform truncated_normal delta_orthogonal"
FACTORIES = frozenset(named(_HOME[0], f"{_SCALED} {_RANDOM}"))

ROWS = (
    Row("zeros ones", "key shape dtype", lambda call: _filled(call, values.PYTHON_NONE), _HOME),
    *forwarding(
        Row(f"{_RANDOM} {_SCALED}", "* **", _initializer, _HOME),
        Row(_CONSTANT, "* **", _initializer, _HOME),
        Row("with_partitioning with_logical_partitioning", _BOXED, _partitioned, ("flax.linen",)),
        Row("with_partitioning", _BOXED, _partitioned, ("flax.nnx",)),
        Row("with_metadata", "fn|initializer * **", _partitioned, ("flax.nnx",)),
    ),
)
