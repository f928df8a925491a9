"""Mistakes beside things that cannot matter to them, and guards that do matter.

The defaults are there so that the tests can run each function.
"""

import functools

import jax.numpy as jnp
from flax import nnx
from flax.nnx.nn.linear import Linear
from jaxtyping import Array, Float

TALL, SQUARE = jnp.ones((5, 2)), jnp.ones((2, 2))
TWO, FIVE = jnp.ones(2), jnp.ones(5)


# A callee's name says nothing of what it does.


def check_in(frames):
    print(len(frames))


def expected_cost(frames):
    return frames.size * 4


def validation_split(frames):
    return frames[:1]


def wrong_after_a_check(frames: Float[Array, "time mel"] = TALL):  # finds: array-annotation
    check_in(frames)
    return frames / frames.max(axis=-1)


def wrong_after_an_expectation(frames: Float[Array, "time mel"] = TALL):  # finds: array-annotation
    expected_cost(frames)
    return frames @ frames


def wrong_after_a_validation(frames: Float[Array, "time mel"] = TALL):  # finds: array-annotation
    validation_split(frames)
    return frames + frames.T


# Nor do the words of a comment or a docstring.


def to_logits(features):
    """Yields nothing: it returns the scores of seven classes."""
    # A dense layer yields one score for each class.
    return features @ jnp.zeros((9, 7))


def right_with_words_of_a_generator():
    return to_logits(jnp.zeros((2, 9)))


def wrong_with_words_of_a_generator():
    return to_logits(jnp.zeros((2, 8)))  # finds: array-shape


def wrong_with_another_library_named(images=jnp.ones((1, 3, 4, 4))):
    # Ported from pytorch, where torch.Tensor has its channels first.
    count, channels, height, width = images.shape
    return images.transpose(0, 2, 1)  # finds: array-shape


def wrong_with_a_walrus_in_a_comment():
    gain = jnp.ones(7)
    # In the paper, gain := 1 at the start.
    return gain * jnp.ones(2)  # finds: array-shape


def longest(words):
    return state if (state := max(map(len, words))) else None


def wrong_with_a_walrus_elsewhere():
    state = jnp.zeros((2, 3))
    return jnp.stack([state, state.T])  # finds: array-shape


# A helper is followed however long it is, and however deep it lies.


def documented_window():
    """A window of eight samples.

    Each line of this text
    makes the function longer,
    and none of them
    changes what it gives.

    Args:
        None.

    Returns:
        An array
        with one axis.

    Raises:
        Nothing.
    """
    # The same
    # holds for
    # the lines
    # of a comment,
    # of which
    # real code
    # often has
    # more than
    # it has
    # statements.
    return jnp.ones(8)


def wrong_after_a_documented_helper():
    return documented_window() * jnp.ones(9)  # finds: array-shape


def many_steps(signal):
    signal = signal + 1
    signal = signal * 2
    signal = jnp.tanh(signal)
    signal = signal - 3
    signal = signal / 4
    signal = jnp.abs(signal)
    signal = jnp.sqrt(signal)
    signal = signal.T
    signal = signal + 5
    signal = signal * 6
    signal = jnp.sin(signal)
    signal = signal - 7
    signal = signal / 8
    signal = jnp.exp(signal)
    signal = jnp.log(signal)
    signal = signal.T
    signal = signal + 9
    signal = signal * 10
    signal = jnp.cos(signal)
    signal = signal - 11
    signal = signal / 12
    signal = jnp.square(signal)
    signal = -signal
    signal = signal[None]
    signal = signal[0]
    signal = signal + 13
    signal = signal * 14
    return signal.T


def right_after_a_long_helper():
    return many_steps(jnp.ones((2, 7))) + jnp.ones(2)


def wrong_after_a_long_helper():
    return many_steps(jnp.ones((2, 7))) + jnp.ones(7)  # finds: array-shape


def depth_1(x):
    return depth_2(x)


def depth_2(x):
    return depth_3(x)


def depth_3(x):
    return depth_4(x)


def depth_4(x):
    return depth_5(x)


def depth_5(x):
    return depth_6(x)


def depth_6(x):
    return depth_7(x)


def depth_7(x):
    return depth_8(x)


def depth_8(x):
    return depth_9(x)


def depth_9(x):
    return depth_10(x)


def depth_10(x):
    return depth_11(x)


def depth_11(x):
    return depth_12(x)


def depth_12(x):
    return depth_13(x)


def depth_13(x):
    return x @ jnp.ones((3, 2))


def right_a_dozen_calls_deep():
    return depth_1(jnp.ones(3)) + jnp.ones(2)


def wrong_argument_a_dozen_calls_deep():
    return depth_1(jnp.ones(4))  # finds: array-shape


def wrong_result_from_a_dozen_calls_deep():
    return depth_1(jnp.ones(3)) + jnp.ones(3)  # finds: array-shape


# A decorator is what its wrapper does.


def announced(function):
    @functools.wraps(function)
    def wrapper(*arguments, **options):
        print("starting")
        result = function(*arguments, **options)
        print("done")
        return result

    return wrapper


def transposing(function):
    @functools.wraps(function)
    def wrapper(matrix):
        return function(matrix.T)

    return wrapper


@announced
def mix(tracks):
    return jnp.ones(4) @ tracks


@transposing
def mix_columns(tracks):
    return jnp.ones(4) @ tracks


def right_through_a_decorator():
    return mix(jnp.ones((4, 9))) + mix_columns(jnp.ones((9, 4)))


def wrong_through_a_decorator():
    return mix(jnp.ones((9, 4)))  # finds: array-shape


@announced
def wrong_under_a_decorator():
    return jnp.ones(4) @ jnp.ones((9, 4))  # finds: array-shape


# Equal arguments to one class say nothing of another's.


class Bottleneck(nnx.Module):
    def __init__(self, wide: int, narrow: int, rngs: nnx.Rngs):
        self.squeeze = nnx.Linear(wide, narrow, rngs=rngs)
        self.norm = nnx.LayerNorm(wide, rngs=rngs)

    def __call__(self, x):
        return self.norm(self.squeeze(x))


class Road:
    def __init__(self, wide: int, narrow: int):
        self.lanes = wide + narrow


ROAD = Road(3, 3)


def wrong_beside_another_class():
    return Bottleneck(6, 2, nnx.Rngs(0))(jnp.ones(6))  # finds: array-shape


# Each method is judged the same wherever it stands in its class.


class MistakeFirst(nnx.Module):
    def reconstruct(self, x):
        return self.decoder(self.decoder(self.encoder(x)))

    def __call__(self, x):
        return self.decoder(self.encoder(x))

    def __init__(self, pixels: int, latent: int, rngs: nnx.Rngs):
        self.encoder = nnx.Linear(pixels, latent, rngs=rngs)
        self.decoder = nnx.Linear(latent, pixels, rngs=rngs)


class MistakeLast(nnx.Module):
    def __init__(self, pixels: int, latent: int, rngs: nnx.Rngs):
        self.encoder = nnx.Linear(pixels, latent, rngs=rngs)
        self.decoder = nnx.Linear(latent, pixels, rngs=rngs)

    def __call__(self, x):
        return self.decoder(self.encoder(x))

    def reconstruct(self, x):
        return self.decoder(self.decoder(self.encoder(x)))


def wrong_in_the_first_method():
    return MistakeFirst(6, 2, nnx.Rngs(0)).reconstruct(jnp.ones(6))  # finds: array-shape


def wrong_in_the_last_method():
    return MistakeLast(6, 2, nnx.Rngs(0)).reconstruct(jnp.ones(6))  # finds: array-shape


# A class is the same by any path.


def right_by_the_defining_path():
    return Linear(3, 7, rngs=nnx.Rngs(0))(jnp.ones((2, 3)))


def wrong_by_the_defining_path():
    return Linear(3, 7, rngs=nnx.Rngs(0))(jnp.ones((2, 7)))  # finds: array-shape


# An `assert` or a guard that raises teaches an equality, in a callee too.


def same_length(first, second):
    assert first.shape[0] == second.shape[0]


def three_columns(points):
    if points.shape[-1] != 3:
        raise ValueError("points have three coordinates")


def right_after_an_assert(a: Float[Array, "n"] = TWO, b: Float[Array, "m"] = TWO):
    assert a.shape == b.shape
    return a * b


def right_after_a_guard(matrix: Float[Array, "rows columns"] = SQUARE):
    rows, columns = matrix.shape
    if rows != columns:
        raise ValueError("not square")
    return matrix @ matrix


def right_after_a_callees_assert(a: Float[Array, "n"] = TWO, b: Float[Array, "m"] = TWO):
    same_length(a, b)
    return a * b


def right_after_a_callees_guard(points: Float[Array, "n d"] = jnp.ones((2, 3))):
    three_columns(points)
    return points @ jnp.ones(3)


def wrong_after_an_assert_on_other_sizes(a: Float[Array, "n d"] = TALL, b: Float[Array, "m"] = FIVE):  # finds: array-annotation
    same_length(a, b)
    return a @ b


def wrong_after_an_assert(points=jnp.ones((2, 3))):
    count, width = points.shape
    assert width == 3
    return points @ jnp.ones(4)  # finds: array-shape


def wrong_after_a_guard(points=jnp.ones((2, 3))):
    count, width = points.shape
    if width != 3:
        raise ValueError("points have three coordinates")
    return points @ jnp.ones(4)  # finds: array-shape


def wrong_after_a_callees_assert(points=jnp.ones((2, 3))):
    count, width = points.shape
    same_length(points, jnp.ones(2))
    return jnp.ones(4) @ points  # finds: array-shape


def wrong_after_a_callees_guard(points=jnp.ones((2, 3))):
    count, width = points.shape
    three_columns(points)
    return points @ jnp.ones(4)  # finds: array-shape
