"""What Flax's layers and pools refuse, whatever the sizes."""

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Name
from substrax._analysis.libraries.jax import initializers
from substrax._analysis.libraries.jax.refusals import key_to_numpy
from substrax._analysis.libraries.refusing import Given, Refusals, named, refusal, taking

_BOTH = "flax.linen flax.nnx"
_OF_POOLS = ("SAME", "SAME_LOWER", "VALID")
_OF_CONVOLUTIONS = (*_OF_POOLS, "CIRCULAR", "REFLECT", "CAUSAL")


def _mode(given: Given, allowed: tuple[str, ...]) -> Misuse | None:
    mode = values.text_of(given.get("padding"))
    if mode is None or mode.upper() in allowed:
        return None
    return refusal(f"{given.name} has no padding {mode!r}", f"Use one of {', '.join(allowed)}")


def _pool(given: Given) -> Misuse | None:
    for name in ("window_shape", "strides"):
        value = given.get(name)
        is_a_list = isinstance(value, values.List) and values.fixed_items(value)
        if is_a_list or sizes.number_of(value):
            kind = "a list" if is_a_list else "an integer"
            problem = f"{given.name} needs a tuple for {name}, and gets {kind}"
            return refusal(problem, "Give one entry for each axis of the window, as in (2, 2)")
    padding = given.get("padding")
    if any(sizes.number_of(each) is not None for each in values.fixed_items(padding) or [padding]):
        problem = f"{given.name} needs a pair for each axis of its padding, and gets a number"
        return refusal(problem, 'Write ((1, 1), (1, 1)), or "SAME"')
    return _mode(given, _OF_POOLS)


def _vector(given: Given) -> Misuse | None:
    for name, switch in (("bias_init", "use_bias"), ("scale_init", "use_scale")):
        is_used = given.lacks(switch) or values.truth(given.get(switch))
        if is_used and given.lacks("feature_axes") and initializers.needs_a_matrix(given.get(name)):
            problem = f"The {name} of {given.name} needs two axes, and the weight has one"
            return refusal(problem, "Use zeros, ones or normal for a vector")
    return None


def _uncalled(given: Given) -> Misuse | None:
    for name in ("kernel_init", "embedding_init"):
        value = given.get(name)
        if isinstance(value, Name) and value.name in initializers.FACTORIES:
            factory = value.name.rpartition(".")[2]
            problem = f'The {name} of {given.name} is "{factory}", which only makes an initializer'
            return refusal(problem, f"Call it: {factory}()")
    return None


def _features(given: Given) -> Misuse | None:
    for name in ("features", "in_features", "out_features"):
        value = given.get(name)
        if value == values.FLOAT or isinstance(getattr(value, "value", None), float):
            problem = f"{given.name} needs an integer for {name}, and gets a float"
            return refusal(problem, "Divide with //, or convert it with int")
    return None


def _streams(given: Given) -> Misuse | None:
    streams = given.get("rngs")
    is_a_key = isinstance(streams, Array) and streams.identity and streams.identity.maker
    if not is_a_key and sizes.number_of(streams) is None:
        return None
    problem = f"{given.name} needs nnx.Rngs, and gets {'a key' if is_a_key else 'an integer'}"
    return refusal(problem, "Wrap it: rngs=nnx.Rngs(...)")


_WITH_VECTORS = "Dense DenseGeneral Linear Conv ConvTranspose LayerNorm RMSNorm BatchNorm GroupNorm"

REFUSALS: Refusals = (
    (named(_BOTH, "avg_pool max_pool min_pool"), _pool),
    (named(_BOTH, "Conv ConvTranspose"), lambda given: _mode(given, _OF_CONVOLUTIONS)),
    (named(_BOTH, _WITH_VECTORS), _vector),
    (taking(_BOTH, "kernel_init", "embedding_init"), _uncalled),
    (named(_BOTH, "Dense Linear Conv ConvTranspose Embed"), _features),
    (named("flax.nnx", "Linear Conv ConvTranspose Embed MultiHeadAttention"), _streams),
    (named("flax.serialization", "to_bytes msgpack_serialize"), key_to_numpy),
)
