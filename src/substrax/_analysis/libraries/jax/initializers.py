"""`jax.nn.initializers`, which Flax offers under its own names too."""

from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import Array, Library, Value
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.rows import Arguments, Row, always, computed, forwarding


def _filled(call: Arguments) -> Value:
    return Array(call.shape("shape"), library=Library.JAX)


def _constant(call: Call) -> Value:
    return computed(_filled(Arguments("initializer", "key shape dtype", call, Library.JAX)), call)


def _random(call: Call) -> Value:
    given = Arguments("initializer", "key shape dtype", call, Library.JAX)
    given.name = call.origin.what
    keys.draw(given)
    return _constant(call)


def _unboxed(call: Arguments) -> Value:
    return call.get("fn")


_BOXED = "fn|initializer * **"
_HOME = ("jax.nn.initializers",)
_SCALED = (
    f"{a}_{b}"
    for a in ("lecun", "he", "kaiming", "glorot", "xavier")
    for b in ("normal", "uniform")
)
_RANDOM = "normal uniform truncated_normal variance_scaling orthogonal delta_orthogonal"

ROWS = (
    Row("zeros ones", "key shape dtype", _filled, _HOME),
    *forwarding(
        Row(f"{_RANDOM} {' '.join(_SCALED)}", "* **", always(Operation(_random)), _HOME),
        Row("zeros_init ones_init constant", "* **", always(Operation(_constant)), _HOME),
        Row("with_partitioning with_logical_partitioning", _BOXED, _unboxed, ("flax.linen",)),
        Row("with_partitioning with_metadata", _BOXED, _unboxed, ("flax.nnx",)),
    ),
)
