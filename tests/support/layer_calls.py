"""Each layer, as the arguments that make it and those that call it. `{a}` is the main input."""

CHOICES = {
    "last": ("{a}.shape[-1]", "{a}.shape[-1]", "{size}"),
    "first": ("{a}.shape[0]", "{a}.shape[0]", "{size}"),
    "like": ("{a}", "{a}", "{b}"),
    "flag": ("True", "False"),
    "step": ("1", "2", "3"),
    "pad": ("0", "1", "'SAME'", "'valid'", "'SAME_LOWER'"),
    "mask": (
        *("None", "{b} > 0", "jnp.ones(({a}.shape[-2],) * 2, bool)", "jnp.ones((1, 1), bool)"),
        "jnp.ones((2, 1, 1, {size}), bool)",
    ),
    "carry": ("jnp.ones((*{a}.shape[:-1], 3))", "jnp.ones(3)", "{b}"),
    "start": ("None", "jnp.ones((*{a}.shape[:-2], 3))", "jnp.ones((2, 3))"),
    "rngs": ("rngs=nnx.Rngs(0)",),
    "with": ("key=jax.random.key(0)",),
    "linear": ("nnx.Linear({last}, {size}, {rngs})",),
    "rnn": ("nnx.RNN(nnx.SimpleCell({last}, 3, {rngs}))",),
    "dense": ("eqx.nn.Linear({last}, 3, {with})",),
    "hidden": ("jnp.ones(3)", "jnp.ones(3)", "{b}"),
}

# The rank that the input should have, the constructor's arguments, and the call's.
_NNX = {
    "Linear": [(1, "{last}, {size}, use_bias={flag}", "{a}")],
    "LoRALinear": [(1, "{last}, {size}, lora_rank=2", "{a}")],
    "LoRA": [(1, "{last}, 2, {size}", "{a}"), (1, "{last}, 2, 3, base_module={linear}", "{a}")],
    "LinearGeneral": [
        (1, "{last}, {shape}", "{a}"),
        (3, "({a}.shape[1], {last}), {size}, axis=(-1, {axis})", "{a}"),
        (2, "{first}, (2, 3), axis=0, use_bias={flag}", "{a}"),
    ],
    "Einsum": [
        (2, "'...i, ijk -> ...kj', ({last}, 2, 3), (3, 2)", "{a}"),
        (2, "'ab,bc->ac', ({last}, {size})", "{a}"),
    ],
    "Conv": [
        (3, "{last}, {size}, {window}, {size}, padding={padding}", "{a}"),
        (2, "{last}, 2, {size}, kernel_dilation=2, padding={padding}", "{a}"),
        (2, "{last}, {size}, 2, feature_group_count=2", "{a}"),
    ],
    "ConvTranspose": [
        (3, "{last}, 2, (2, 3), ({step}, 3), padding={padding}", "{a}"),
        (2, "{last}, 5, {size}, {step}, padding={padding}, transpose_kernel={flag}", "{a}"),
    ],
    "Embed": [(1, "{size}, {size}", "{a}.astype({dtype})")],
    "LayerNorm": [
        (1, "{last}, use_bias={flag}, use_scale={flag}", "{a}"),
        (2, "{first}, feature_axes={axes}", "{a}"),
    ],
    "RMSNorm InstanceNorm": [(2, "{last}, use_scale={flag}", "{a}")],
    "BatchNorm": [(2, "{last}, axis={axis}, use_bias={flag}", "{a}, {flag}")],
    "GroupNorm": [
        (2, "{last}, {step}, use_scale={flag}, use_bias=False", "{a}"),
        (2, "{last}, None, {step}", "{a}"),
    ],
    "WeightNorm SpectralNorm": [(1, "{linear}", "{a}")],
    "Dropout": [(1, "0.5", "{a}")],
    "SimpleCell GRUCell": [(2, "{last}, 3", "{carry}, {a}")],
    "LSTMCell OptimizedLSTMCell": [(2, "{last}, 3", "({carry}, {carry}), {a}")],
    "RNN": [
        (3, "nnx.GRUCell({last}, 3, {rngs}), time_major={flag}", "{a}, return_carry={flag}"),
        (3, "nnx.SimpleCell({last}, 3, {rngs})", "{a}, initial_carry={start}"),
        (2, "nnx.OptimizedLSTMCell({last}, 2, {rngs}), return_carry=True", "{a}"),
    ],
    "Bidirectional": [(3, "{rnn}, {rnn}, return_carry={flag}", "{a}, time_major={flag}")],
    "MultiHeadAttention": [
        (2, "{size}, {last}, decode=False", "{a}"),
        (3, "2, {last}, 4, 5, {step}, decode=False", "{a}, {like}, {like}"),
        (3, "1, {last}, decode=False", "{a}, mask={mask}"),
        (3, "2, {last}, 2, dropout_rate=0.1", "{a}, mask={mask}, decode=False, deterministic=True"),
    ],
}
_NNX_WITHOUT_RNGS = {
    "PReLU": [(1, "", "{a}")],
    "RoPE": [(2, "", "{a}"), (2, "10.0, {last}, 9", "{a}")],
    "Sequential": [(1, "{linear}, nnx.relu, nnx.Linear({size}, 2, {rngs})", "{a}")],
}
_WINDOW = "{size}, {step}, padding={pad}, dilation={step}"
_TRANSPOSED = f"{_WINDOW}, output_padding={{n}} // 2"
_EQUINOX = {
    "Linear": [
        (1, "{last}, {size}, {flag}", "{a}"),
        (2, "{first}, {size}, {flag}", "{a}"),
        (0, "'scalar', {size}", "{a}"),
        (1, "{last}, 'scalar', dtype=jnp.float16", "{a}"),
    ],
    "MLP": [
        (1, "{last}, {size}, 3, {n}, scan={flag}", "{a}"),
        (0, "'scalar', 'scalar', 2, 1", "{a}"),
    ],
    "Embedding": [(0, "5, {size}", "{a}.astype({dtype})"), (0, "weight={m}", "{a}.astype(int)")],
    "GRUCell": [(1, "{last}, 3, {flag}", "{a}, {hidden}")],
    "LSTMCell": [(1, "{last}, 3, {flag}", "{a}, ({hidden}, {hidden})")],
    "MultiheadAttention": [
        (2, "{step}, {last}", "{a}, {like}, {like}"),
        (2, "2, {last}, output_size=5, qk_size=3, vo_size=2", "{a}, {a}, {a}, {mask}"),
    ],
    "Conv": [(3, "2, {first}, 2, {window}, (1, 2), [(0, 1), (2, 0)]", "{a}")],
    "ConvTranspose": [
        (3, "2, {first}, 2, 3, 2, (1, 0), (0, 1)", "{a}"),
        (2, "1, {first}, 2, {size}, {step}, 'SAME', padding_mode='CIRCULAR'", "{a}"),
    ],
    "Conv1d": [(2, f"{{first}}, {{size}}, {_WINDOW}, groups={{step}}", "{a}")],
    "Conv2d": [(3, f"{{first}}, 2, {_WINDOW}, padding_mode='REPLICATE'", "{a}")],
    "Conv3d": [(4, f"{{first}}, 2, {_WINDOW}, use_bias={{flag}}", "{a}")],
    "ConvTranspose1d": [(2, f"{{first}}, 2, {_TRANSPOSED}", "{a}")],
    "ConvTranspose2d": [(3, "{first}, 2, {size}, 2, 1, {pad}", "{a}")],
    "ConvTranspose3d": [(4, f"{{first}}, 2, {_TRANSPOSED}", "{a}")],
}
_EQUINOX_WITHOUT_A_KEY = {
    "LayerNorm RMSNorm": [(1, "{last}, use_bias={flag}", "{a}"), (2, "{like}.shape", "{a}, None")],
    "GroupNorm": [(2, "{step}, {first}", "{a}"), (3, "2, channelwise_affine=False", "{a}")],
    "Dropout": [(1, "0.1", "{a}, {with}")],
    "PReLU": [(1, "{b}", "{a}")],
    "Identity": [(1, "3", "{a}")],
    "Lambda": [(1, "jnp.transpose", "{a}")],
    "WeightNorm": [(1, "{dense}", "{a}")],
    "RotaryPositionalEmbedding": [(2, "{last}", "{a}")],
    "Sequential": [(1, "[{dense}, eqx.nn.Lambda(jnp.tanh), eqx.nn.LayerNorm({side})]", "{a}")],
    "Pool": [(3, "0.0, jax.lax.add, 2, {window}, {step}", "{a}")],
    "AdaptivePool": [(3, "{step}, 2, jnp.sum", "{a}")],
    **{
        f"AvgPool{n}d MaxPool{n}d": [(n + 1, "{step}, {step}, {n} // 2, {flag}", "{a}")]
        for n in (1, 2, 3)
    },
    **{f"AdaptiveAvgPool{n}d AdaptiveMaxPool{n}d": [(n + 1, "{step}", "{a}")] for n in (1, 2, 3)},
}


def _layers(home, table, last=""):
    return [
        (rank, f"{home}.{name}({', '.join(filter(None, (made, last)))})", called)
        for names, cases in table.items()
        for name in names.split()
        for rank, made, called in cases
    ]


LAYERS = [
    *_layers("nnx", _NNX, "{rngs}"),
    *_layers("nnx", _NNX_WITHOUT_RNGS),
    *_layers("eqx.nn", _EQUINOX, "{with}"),
    *_layers("eqx.nn", _EQUINOX_WITHOUT_A_KEY),
]

# A Linen layer's constructor, and the arguments of its `init`.
_LINEN = {
    "Dense": [(1, "{size}, {flag}", "{a}")],
    "DenseGeneral": [(2, "{shape}, axis={axes}", "{a}"), (3, "{size}, (-2, -1)", "{a}")],
    "Conv ConvLocal": [(3, "{size}, {window}, {step}, {padding}", "{a}")],
    "Conv": [(2, "{size}, 2, kernel_dilation=2, feature_group_count={step}", "{a}")],
    "ConvTranspose": [(3, "2, (2, 3), ({step}, 3), {padding}", "{a}")],
    "Embed": [(1, "{size}, {size}", "{a}.astype({dtype})")],
    "Einsum": [(2, "({last}, 2, 3), '...i,ijk->...kj'", "{a}")],
    "LayerNorm RMSNorm InstanceNorm PReLU": [(3, "", "{a}")],
    "GroupNorm": [(2, "{step}", "{a}"), (2, "None, {step}", "{a}")],
    "BatchNorm": [(2, "{flag}", "{a}")],
    "Dropout": [(1, "0.5, deterministic={flag}", "{a}")],
    "MultiHeadDotProductAttention MultiHeadAttention": [
        (3, "{step}, out_features={size}", "{a}, {like}, mask={mask}")
    ],
    "SelfAttention": [(2, "{step}, qkv_features={size}", "{a}, {mask}")],
    "SimpleCell GRUCell MGUCell": [(2, "3", "{carry}, {a}")],
    "LSTMCell OptimizedLSTMCell": [(2, "3", "({carry}, {carry}), {a}")],
    "RNN": [(3, "nn.GRUCell(3), return_carry={flag}", "{a}, initial_carry={start}")],
    "Bidirectional": [(3, "nn.RNN(nn.SimpleCell(2)), nn.RNN(nn.LSTMCell({size}))", "{a}")],
    "Sequential": [(1, "[nn.Dense({size}), nn.relu, nn.Dense({size})]", "{a}")],
}
_LIFTED = "variable_axes=dict(params=0), split_rngs=dict(params=True)"
_SCANNED = "variable_broadcast='params', split_rngs=dict(params=False)"
LINEN = [
    *_layers("nn", _LINEN),
    (2, f"nn.vmap(nn.Dense, in_axes={{axis}}, out_axes={{axis}}, {_LIFTED})({{size}})", "{a}"),
    (3, f"nn.scan(nn.GRUCell, in_axes={{axis}}, {_SCANNED})(3)", "jnp.ones(({first}, 3)), {a}"),
    (1, "nn.remat(nn.Dense)({size})", "{a}"),
]

_THREE = "{a}, {like}, {like}"
_SCORED = "jnp.ones(({side}, {a}.shape[-3]), bool)"
_STATEFUL = "(lambda layer, state: layer({a}, state)[0])(*eqx.nn.make_with_state"
_BATCH_NORM = "{first}, 'batch', inference=True, mode='batch'"
OTHERS = [
    (1, "nnx.Embed({size}, {last}, {rngs}).attend({a})"),
    (2, "nnx.GRUCell(2, {size}, {rngs}).initialize_carry({a}.shape, nnx.Rngs(0))"),
    (1, "nnx.LSTMCell(2, {size}, {rngs}).initialize_carry({a}.shape, nnx.Rngs(0))"),
    (3, "nnx.avg_pool({a}, {window}, padding={padding})"),
    (3, "nn.max_pool({a}, (2, 2), strides=({size}, 2), padding={padding})"),
    (3, f"jax.nn.dot_product_attention({_THREE}, return_residual={{flag}})"),
    (4, f"jax.nn.dot_product_attention({{a}}, {{a}}, {{a}}, mask={_SCORED})"),
    (4, "jax.nn.dot_product_attention({a}, {a}[:, :, :{step}], {a}[:, :, :{step}])"),
    (3, f"nnx.dot_product_attention({_THREE})"),
    (4, "nnx.dot_product_attention({a}, {a}, {a}, mask={mask})"),
    (3, f"nnx.dot_product_attention({_THREE}, {_SCORED}, dropout_rate=0.1, deterministic=True)"),
    (3, f"nnx.dot_product_attention_with_rope({_THREE}, rope=nnx.RoPE())"),
    (4, f"nn.dot_product_attention({_THREE}, mask={{mask}})"),
    (3, f"nn.dot_product_attention_weights({{a}}, {{like}}, {_SCORED})"),
    (2, "nnx.make_attention_mask({a}, {b}, extra_batch_dims={n})"),
    (1, "nn.make_causal_mask({a}, dtype=bool)"),
    (2, "nnx.combine_masks({a}, None, {like})"),
    (2, f"{_STATEFUL}(eqx.nn.BatchNorm)({_BATCH_NORM}))"),
    (1, f"{_STATEFUL}(eqx.nn.SpectralNorm)({{dense}}, 'weight', {{with}}))"),
    (1, f"{_STATEFUL}(eqx.nn.Sequential)([eqx.nn.BatchNorm({_BATCH_NORM}), {{dense}}]))"),
    (1, "eqx.nn.Sequential([{dense}, {dense}, eqx.nn.LayerNorm(3)]).__getitem__(-2)({a})"),
    (1, "eqx.nn.inference_mode(eqx.nn.Sequential([eqx.nn.Dropout(), {dense}]))({a})"),
    (1, "eqx.nn.delete_init_state({dense})({a})"),
    (1, "eqx.nn.Shared([{dense}, {dense}], lambda e: e[0].bias, lambda e: e[1].bias)()[0]({a})"),
    (2, "jax.vmap(eqx.nn.Linear({last}, 3, {flag}, {with}))({a})"),
    (2, "eqx.filter_vmap(eqx.filter_jit(eqx.nn.Linear({last}, 3, {with})), in_axes={axis})({a})"),
    (1, "eqx.filter_grad(lambda m, x: m(x).sum())({dense}, {a}).weight"),
    (1, "nnx.merge(*nnx.split({linear}))({a})"),
    (1, "nn.dtypes.promote_dtype({a}, None, {b})[2]"),
    (1, "eqx.Partial({dense})({a})"),
    (1, "nnx.clone({linear})({a})"),
    (2, "nnx.scan(lambda c, x: (c + x, x), in_axes=(nnx.Carry, {axis}))({b}, {a})[1]"),
    (1, "(lambda m: m.apply(m.init(jax.random.key(0), {a}), {like}))(nn.Dense(3))"),
]
