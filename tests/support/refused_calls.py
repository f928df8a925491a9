"""Calls in which `<wrong|right>` stands for what a library refuses, and for what it takes."""

import re

OPERANDS = """
import json
import equinox as eqx, jax, jax.numpy as jnp, numpy as np, optax
from flax import linen as nn, nnx, serialization
from flax.core import freeze
from jax import lax
from jax.nn import initializers as inits
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec as P
x, k, image = jnp.ones((2, 3)), jax.random.key(0), jnp.ones((1, 4, 4, 2))
whole, half, tree = x.astype(jnp.int32), x.astype(jnp.bfloat16), {"w": x}
mesh = Mesh(np.array(jax.devices()[:1]), ("d",))
mlp = eqx.nn.MLP(2, 2, 2, 1, key=jax.random.key(1))
"""

CALLS = """
jnp.zeros((<x.shape|*x.shape>, 2))
jnp.zeros((2, <x.shape[1:]|x.shape[1]>))
np.zeros((<None|1>, 2))
x.reshape(<(2,)|2>, 3)
x.reshape(6 </|//> 2, 2)
jax.random.normal(k, (<(2,)|2>, 3))
jnp.dtype("<bf16|bfloat16>")
np.dtype("<fp32|f4>")
np.zeros(2, "<Float32|single>")
x.astype("<torch.float16|float8_e4m3fn>")
jnp.zeros(2, dtype="<fp16|half>")
jax.random.split(k, <4.0|4>)
jnp.eye(<2.0|2>)
np.identity(<2.0|2>)
jnp.linspace(0.0, 1.0, <1e1|10>)
jnp.tile(x, <2.0|2>)
lax.top_k(x, <2.0|2>)
eqx.nn.Linear(2, <1e1|10>, key=k)
eqx.nn.MLP(2, 2, <1e1|10>, 1, key=k)
eqx.nn.Conv1d(2, <4.0|4>, 1, key=k)
eqx.nn.GRUCell(2, <4.0|4>, key=k)
jnp.ones(<2, 3|(2, 3)>)
jnp.concatenate(<x, x|[x, x]>)
jnp.stack([<[1.0, 2.0, 3.0]|x[0]>, x[1]])
jnp.prod(<x.shape|jnp.array(x.shape)>)
x[<[0, 1]|[0, 1], :>]
x.sum(<dim|axis>=0)
jax.nn.softmax(x, <dim|axis>=0)
jnp.sum(x, 0, <axis=0|keepdims=True>)
jax.random.randint(k, (2,), <2|0, 2>)
jax.<tree_map|tree.map>(jnp.sin, x)
lax.select(True, <jnp.sin, jnp.cos, x|x, x>)
lax.add(x, <1|1.0>)
lax.select(x > 0, x, <half|x>)
lax.dynamic_update_slice(half, <x|half>, (0, 0))
lax.concatenate([x, <whole|x>], 0)
lax.pad(x, <0|0.0>, [(0, 0, 0)] * 2)
lax.conv(image, image<.astype(jnp.float16)|>, (1, 1), "SAME")
lax.rsqrt(<2|2.0>)
lax.dynamic_slice(x, (<0.0|0>, 0), (1, 1))
lax.cond(jnp.array(<[True]|True>), lambda: 1, lambda: 2)
lax.switch(<0.0|0>, [lambda: 1, lambda: 2])
lax.while_loop(lambda c: c.sum()<| == 0>, lambda c: c, x)
lax.fori_loop(0, <3.0|3>, lambda i, c: c, 0)
lax.scan(lambda c, _: (c, c), 0, None<|, length=2>)
jax.debug.callback(<tree, print|print, tree>)
jax.random.key(<k|0>)
jax.random.fold_in(k, <"noise"|1>)
jax.random.uniform(k, (2,), <jnp.int32|jnp.float16>)
jax.random.choice(k, <[1, 2]|2>)
jnp.pad(x, 1, mode="<zeros|constant>")
inits.variance_scaling(1.0, "<fanin|fan_in>", "normal")(k, (2, 2))
inits.he_normal(<|in_axis=0, out_axis=0>)(k, (3,))
jax.make_mesh((1,), ("d",), axis_types=(<"explicit"|AxisType.Explicit>,))
jax.device_put(x, NamedSharding(mesh, P("d", None<, None|>)))
jax.jit(lambda a, b: a, in_shardings=<NamedSharding(mesh, P())|None>)(x, b=x)
jax.jit(lambda a: 1)(optax.adam(0.1)<|.init(x)>)
jax.jit(lambda a: 1)(<|eqx.filter>([optax.adam(0.1)]<|, eqx.is_array>))
<jax.jit|eqx.filter_jit>(lambda model: 1)(mlp)
<jax.grad|eqx.filter_grad>(lambda model: 1.0)(mlp)
jax.jit(lambda model: 1)(<mlp|eqx.partition(mlp, eqx.is_array)[0]>)
eqx.tree_at(lambda m: <mlp|m>.layers[0].weight, mlp, x)
eqx.tree_at(lambda m: m.layers[0].weight, mlp<|, x>)
eqx.nn.Linear(2, 2<|, key=k>)
nn.max_pool(image, (2, 2), padding=<(1, 1)|((1, 1), (1, 1))>)
nn.avg_pool(image, (2, 2), padding="<CIRCULAR|same>")
nnx.max_pool(image, (2, 2), <2|(2, 2)>)
nn.max_pool(image, <[2, 2]|(2, 2)>)
nn.Conv(2, (2, 2), padding="<zeros|CIRCULAR>").init(k, image)
nn.Dense(4 </|//> 2).init(k, x)
nn.Dense(2, bias_init=inits.lecun_normal()<|, use_bias=False>).init(k, x)
nn.LayerNorm(scale_init=inits.<orthogonal|normal>()).init(k, x)
nn.Dense(2, kernel_init=inits.lecun_normal<|()>).init(k, x)
nn.Dense(2).init(<0|k>, x)
<|freeze>(nn.Dense(2).init(k, x)).unfreeze()
nnx.Linear(2, 2, bias_init=inits.<he_normal()|zeros>, rngs=nnx.Rngs(0))
nnx.Linear(2, 2, rngs=<k|nnx.Rngs(k)>)
optax.adam(<lr|learning_rate>=0.1)
optax.chain(<|*>[optax.adam(0.1)]).init(x)
(tx := optax.inject_hyperparams(optax.<lion|adam>)(0.1)).update(x, tx.init(x))
optax.adam(0.1).update(tree, <tree|optax.adam(0.1).init(tree)>)
optax.warmup_cosine_decay_schedule(0.0, 1.0, 10, <10|20>)
np.asarray(<k|jax.random.key_data(k)>)
np.savez("state", key=<k|jax.random.PRNGKey(0)>)
eqx.tree_serialise_leaves("state", {"key": <k|x>})
json.dumps({"loss": <x.sum()|float(x.sum())>})
""".strip().splitlines()


def both(template):
    """The wrong call and the right one."""
    return [re.sub(r"<([^<|]*)\|([^>]*)>", side, template) for side in (r"\1", r"\2")]
