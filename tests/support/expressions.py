"""Seeded calls of every operation, right and wrong. `{a}`, `{b}` and `{c}` are arrays."""

import random
import string

from substrax._analysis.libraries.arrays import elementwise


def _named(parameters):
    rows = [row for row in elementwise.ROWS if row.parameters.startswith(parameters)]
    return [name for row in rows if "numpy" in row.homes for name in row.names.split()]


_INDICES = (
    *("{n}", "-1", ":", ":", "None", "...", "1:", ":-1", "::2", "{n}:", ":{n}", "-{n}:", "::-1"),
    *("1:-1", "{b}", "xp.arange({n})", "xp.zeros({shape}, int)", "xp.zeros({shape}, bool)"),
)
_CHOICES = {
    "n": ("0", "1", "2", "2", "3", "4"),
    "size": ("1", "2", "3", "4", "6"),
    "axis": ("0", "1", "2", "-1", "-1", "-2", "-3"),
    "axes": ("{axis}", "{axis}", "({axis}, {axis})", "None"),
    "keep": ("", "", ", keepdims=True"),
    "shape": (
        "()",
        "({size},)",
        "({size}, {size})",
        "({size}, {size})",
        "({size}, {size}, {size})",
    ),
    "target": ("-1", "{size}, -1", "-1, {size}", "{size}, {size}", "{a}.shape[0], -1", "{a}.shape"),
    "order": ("1, 0", "0, 2, 1", "2, 0, 1", "0, 0", "-1, 0", "0, 2, 1, 3"),
    "dtype": ("xp.float32", "xp.float16", "'int32'", "np.uint8", "float", "int", "bool", "'f8'"),
    "scalar": ("2", "0.5", "True", "1j"),
    "operand": ("{b}", "{b}", "{a}", "{scalar}"),
    "operator": ("+", "-", "*", "/", "//", "%", "**", "<", "==", "&", "|", "<<", "@", "@"),
    "index": ("{i}", "{i}, {i}", "{i}, {i}", "{i}, {i}, {i}"),
    "i": _INDICES,
    "unary": _named("x|a|val"),
    "binary": _named("x|x1") + _named("x y"),
    "reduce": "sum prod mean std var max min all any argmax argmin".split(),  # noqa: SIM905
    "formula": (
        *("ij,jk->ik", "ij,kj->ik", "...i,...i->...", "bij,bjk->bik", "i,j", "ij,ij", "...j,jk"),
        *("ii,i->i", "i...,j->...ji", "ij,jk->il", "ij->j"),
    ),
    "activation": ("relu", "gelu", "sigmoid", "softmax", "log_softmax", "silu", "elu", "tanh"),
    "window": ("({size},)", "({size}, {size})"),
    "padding": ("'SAME'", "'VALID'", "'CIRCULAR'", "1", "[(1, 2)]", "[(0, 1), (2, 0)]"),
    "loss": (
        *("l2_loss", "squared_error", "huber_loss", "log_cosh", "sigmoid_binary_cross_entropy"),
        *("softmax_cross_entropy", "softmax_cross_entropy_with_integer_labels", "kl_divergence"),
        *("safe_softmax_cross_entropy", "cosine_similarity", "sigmoid_focal_loss"),
    ),
    "key": ("jax.random.key(0)",),
    "v": ("xp.ones({side})",),
    "m": ("xp.ones(({side}, {side}))",),
    "s": ("xp.eye(3)",),
    "side": ("3", "3", "2", "4"),
    "mode": ("'full'", "'same'", "'valid'"),
}
SHARED = (
    *(
        "xp.linalg.cholesky({a} + 9 * xp.eye({size}))",
        "xp.float32({a})",
        "xp.ones({a}.shape[{axis}])",
    ),
    *("{a} {operator} {operand}", "{a} {operator} {operand}", "{scalar} {operator} {a}", "-{a}"),
    *(
        "~{a}",
        "xp.{unary}({a})",
        "xp.{binary}({a}, {operand})",
        "xp.where({c} > 0, {a}, {operand})",
    ),
    *("xp.clip({a}, {operand}, None)", "{a}.round()", "{a}.astype({dtype})", "abs({a})"),
    *(
        "xp.zeros({shape})",
        "xp.ones({shape}, {dtype})",
        "xp.full({shape}, {scalar})",
        "xp.eye({n})",
    ),
    *("xp.zeros_like({a})", "xp.full_like({a}, 1, dtype={dtype})", "xp.arange({n}, {size}, 2)"),
    *("xp.arange({n})", "xp.arange({n}, {size})", "xp.linspace(0, 1, {size})", "xp.asarray({a})"),
    *("xp.array([[1, {scalar}], [3, 4]])", "xp.array([{a}, {a}])", "xp.dot({a}, {b})"),
    *("xp.inner({a}, {b})", "xp.outer({a}, {b})", "xp.vdot({a}, {b})", "xp.matmul({a}, {b}.T)"),
    *("xp.tensordot({a}, {b}, {n})", "xp.einsum('{formula}', {a}, {b})", "{a}.dot({operand})"),
    *("{a}.{reduce}(axis={axes}{keep})", "xp.{reduce}({a}, {axis}{keep})", "{a}.cumsum({axis})"),
    *("xp.cumprod({a})", "xp.linalg.norm({a}, axis={axis}{keep})", "xp.median({a}, {axis})"),
    *(
        "xp.sort({a})",
        "xp.argsort({a}, axis={axis})",
        "xp.diff({a}, axis={axis})",
        "{a}.T",
        "{a}.mT",
    ),
    *("xp.count_nonzero({a}, axis={axis})", "xp.nansum({a}, axis={axis})", "xp.flip({a}, {axis})"),
    *("{a}.reshape({target})", "xp.reshape({a}, {shape})", "{a}.ravel()", "{a}.transpose({order})"),
    *("xp.transpose({a}, ({order}))", "{a}.swapaxes({axis}, {axis})", "xp.roll({a}, 1, {axis})"),
    *("xp.moveaxis({a}, {axis}, {axis})", "xp.expand_dims({a}, {axes})", "{a}.squeeze({axes})"),
    *(
        "xp.broadcast_to({a}, {shape})",
        "xp.atleast_2d({a})",
        "xp.tril({a})",
        "xp.tile({a}, {shape})",
    ),
    *("{a}.repeat({n}, axis={axis})", "xp.repeat({a}, {n})", "xp.pad({a}, {n})"),
    *("xp.pad({a}, ({n}, 1))", "xp.pad({a}, (({n}, 0), (1, {n})))", "xp.hstack([{a}, {b}])"),
    *("xp.concatenate([{a}, {operand}], axis={axis})", "xp.stack([{a}, {operand}], {axis})"),
    *("xp.vstack(({a}, {b}))", "xp.split({a}, {size}, axis={axis})[-1]", "xp.unstack({a})[0]"),
    *("xp.split({a}, [1, {size}], {axis})[1]", "{a}[{index}]", "{a}[{index}]", "{a}[{index}]"),
    *("xp.take({a}, xp.zeros({shape}, int), axis={axis})", "xp.zeros({a}.shape[1:] + (2,))"),
    *(
        "xp.take_along_axis({a}, xp.zeros({shape}, int), {axis})",
        "xp.ones((*{a}.shape[:-1], {a}.ndim))",
    ),
)
_KEY = "jax.random.key(0)"
JAX_ONLY = (
    "jax.lax.scan(lambda c, x: (c + x, c.sum({axes})), {b}, {a})[1]",
    "jax.lax.fori_loop(0, 2, lambda i, c: c * {b}, {a})",
    "jax.lax.cond(True, lambda x: x.T, lambda x: x, {a})",
    *("{a}.at[{index}].set({operand})", "{a}.at[{index}].get()", "jax.nn.{activation}({a})"),
    *("jax.nn.one_hot({a}, {size}, axis={axis})", "jax.nn.logsumexp({a}, {axis}{keep})"),
    *(
        "optax.{loss}({a}, {b})",
        "optax.{loss}({a}, {a})",
        "optax.{loss}({a}, {a}[..., 0].astype(int))",
    ),
    *(
        "jax.lax.top_k({a}, 1)[1]",
        "jax.image.resize({a}, {shape}, 'linear')",
        "np.ones({shape}) + {a}",
    ),
    *("jax.vmap(lambda x, y: x * y)({a}, {b})", "jax.grad(lambda x: x.sum({axes}))({a})"),
    *("jax.vmap(jnp.dot, (None, {axis}))({a}, {b})", "jax.jit(lambda x: x / 2)(np.ones({shape}))"),
    f"jax.random.normal({_KEY}, {{shape}})",
    f"jax.random.randint({_KEY}, {{shape}}, 0, 3)",
    f"jax.random.bernoulli({_KEY}, {{a}})",
    f"jax.random.categorical({_KEY}, {{a}})",
    f"jax.random.split({_KEY}, {{size}})",
)


def expression(rng: random.Random, template, more=None):
    """The template, filled in until only the arrays `a`, `b` and `c` are left."""
    parts, choices = [], _CHOICES | (more or {})
    for text, name, _, _ in string.Formatter().parse(template):
        filled = expression(rng, rng.choice(choices[name]), more) if name in choices else name
        parts += [text, filled or ""]
    return "".join(parts)
