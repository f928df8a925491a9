"""For each function in the table, how to call it. `expressions` fills in the braces."""

_PAIR, _AXIS, _KEEP = "{a}, {b}", "{a}, axis={axis}", "{a}, axis={axes}{keep}"
_STARTS = "(0,) * {a}.ndim"
_IMAGE = "jnp.ones((2, {size}, 5, {size}))"
_CONV = f"{_IMAGE}, jnp.ones(({{size}}, {{size}}, 2, 3)), ({{size}}, 2)"
_SCATTER = "jax.lax.ScatterDimensionNumbers((), (0,), (0,))"
_SPOTS = "jnp.ones((2, 1), int)"

# A name with a dot is that of one home. Whatever is not listed takes its parameters as arrays.
_TEMPLATES = {
    "zeros ones empty": ("{shape}", "{shape}, {dtype}"),
    "lax.empty": ("{shape}, 'float32'",),
    "full": ("{shape}, {scalar}",),
    "full_like": ("{a}, 1", "{a}, 1, dtype={dtype}"),
    "arange": ("{n}, {size}", "0, {a}.shape[0], {size}", "0, 12, {a}.shape[0]"),
    "linspace logspace geomspace": ("1, 2, {size}", "{a}, {b}, {size}", "{a}, 2, 3, axis={axis}"),
    "eye tri": ("{size}", "{size}, {size}"),
    "numpy.identity bartlett blackman hamming hanning fftfreq rfftfreq diag_indices tril_indices "
    "triu_indices dft hilbert invhilbert pascal invpascal special.bernoulli": ("{size}",),
    "helmert": ("{size}", "{size}, True"),
    "hadamard": ("4",),
    "kaiser": ("{size}, 2.0",),
    "one_hot": ("{a}, {size}", "{a}, {size}, axis={axis}"),
    "where lax.select betainc hyp1f1 fma fmuladd clamp clip": ("{a}, {b}, {c}", "{a}, {a}, {a}"),
    "lax.select select_n": ("{a} > 0, {b}, {c}", "{a} > 0, {a}, {a}", "True, {a}, {b}"),
    "add subtract multiply maximum minimum logaddexp logaddexp2 logical_and logical_or logical_xor "
    "bitwise_and bitwise_or bitwise_xor random_gamma_grad zeta": (_PAIR, "{a}, {a}"),
    "lax.real lax.imag": ("{a}.astype('complex64')",),
    "hyp2f1": ("{a}, {b}, {c}, {a}",),
    "astype convert_element_type view": ("{a}, {dtype}",),
    "bitcast_convert_type": ("{a}, 'int8'",),
    "softmax log_softmax standardize": (_AXIS, "{a}, where={b} > 0", "{a}"),
    "segment_sum segment_max segment_min segment_prod": (
        "{a}, jnp.zeros({a}.shape[0], int), {size}",
        "{a}, jnp.zeros({size}, int), num_segments=2",
    ),
    "logsumexp": (_KEEP, "{a}, {axis}, {b}", "{a}, axis={axis}, where={b} > 0"),
    "glu flip diff sort argsort cumsum cumprod nancumsum nancumprod cumulative_sum cumulative_prod "
    "cummax cummin cumlogsumexp unstack packbits trapezoid rankdata unwrap size": (_AXIS, "{a}"),
    "unpackbits": ("{a}.astype('uint8'), {axes}",),
    "lax.sort": ("{a}",),
    "roll": ("{a}, 1, {axis}",),
    "sum prod mean std var max min amax amin all any argmax argmin count_nonzero median norm ptp "
    "nansum nanprod nanmean nanmax nanmin nanstd nanvar nanargmax nanargmin nanmedian minmax "
    "average vector_norm logmeanexp": (_KEEP,),
    "lax.max lax.min": (_PAIR, "{a}, {a}"),
    "lax.argmax lax.argmin": ("{a}, {n}, 'int32'",),
    "reduce_sum reduce_prod reduce_max reduce_min reduce_and reduce_or reduce_xor rev lax.squeeze "
    "lax.expand_dims": ("{a}, ({n},)", "{a}[None].astype(int), (0,)"),
    "quantile percentile nanquantile nanpercentile": (
        "{a}, 0.5, {axes}{keep}",
        "{a}, xp.ones(2), {axis}",
    ),
    "top_k approx_max_k approx_min_k partition argpartition integer_pow multigammaln "
    "broadcast_to_rank collapse": ("{a}, {size}", "{a}, 1"),
    "reshape broadcast_to tile numpy.resize broadcast": ("{a}, {shape}", "{a}, {a}.shape"),
    "numpy.reshape array.reshape": ("{a}, ({target})", "{a}, (*{a}.shape[:-1], {size}, -1)"),
    # Under `jax.eval_shape`, lax does not count the elements.
    "lax.reshape": ("{a}, ({a}.size,)", "{a}, (1, *{a}.shape)"),
    "transpose permute_dims": ("{a}, ({order})",),
    "swapaxes": ("{a}, {axis}, {axis}",),
    "moveaxis": ("{a}, {axis}, {axis}", "{a}, (0, {axis}), ({axis}, -1)", "{a}, (0, 1), (1, 0)"),
    "expand_dims squeeze": ("{a}, {axes}", "{a}[None], 0"),
    "repeat": ("{a}, {n}, {axis}", "{a}, 2, axis={axis}, total_repeat_length={size}"),
    "pad": ("{a}, {n}", "{a}, (({n}, 0), (1, {n}))"),
    "lax.pad": ("{a}, {a}.sum(dtype={a}.dtype), [({n}, -1, {n})] * {a}.ndim",),
    "concatenate concat stack": ("[{a}, {b}], {axis}", "[{a}, {a}], {n}"),
    "numpy.concat": ("[{a}, {b}], axis={axis}",),
    "hstack vstack dstack column_stack block multi_dot": ("[{a}, {b}]", "[{m}, {m}]"),
    "append": (_PAIR, "{a}, {b}, {axis}"),
    "split array_split": ("{a}, {size}, {axis}", "{a}, [{a}.shape[0] // 2], 0", "{a}, [1, 2]"),
    "hsplit vsplit dsplit": ("{a}, {size}", "{a}, [1]"),
    "lax.split": ("{a}, (1, {a}.shape[0] - 1)",),
    "meshgrid": ("{v}, {v}", "{v}, {v}, {v}, indexing='ij'", "{v}"),
    "broadcast_arrays block_diag": (_PAIR, "{m}, {m}"),
    "broadcast_shapes": ("{a}.shape, {b}.shape",),
    "take take_along_axis": ("{a}, xp.zeros({shape}, int), {axis}", "{a}, {b}.astype(int), {axis}"),
    "tensordot": ("{a}, {b}, axes={n}", "{a}, {b}, axes=([{axis}], [{axis}])"),
    "einsum": ("'{formula}', {a}, {b}",),
    "dot_general": (
        "{a}, {b}, ((({n},), ({n},)), ((), ()))",
        "{a}, {b}, (((1,), (1,)), ((0,), (0,)))",
    ),
    "finfo": ("xp.float32",),
    "iinfo": ("xp.int32",),
    "issubdtype isdtype can_cast result_type promote_types": ("{a}.dtype, {b}.dtype",),
    "item": ("{a}", "{a}.sum()"),
    "nonzero flatnonzero argwhere unique unique_values unique_counts unique_inverse unique_all": (
        "{a}",
        "{a}, size={size}",
    ),
    "union1d intersect1d setdiff1d setxor1d extract": (_PAIR, "{a}, {a}, size={size}"),
    "searchsorted": ("{v}, {a}",),
    "digitize": ("{a}, {v}",),
    "interp": ("{a}, xp.ones(3), xp.ones(3)",),
    "bincount": ("{v}.astype(int), length={size}",),
    "histogram2d polyadd polysub polymul polydiv leslie": ("{v}, {v}",),
    "toeplitz hankel": ("{v}", "{v}, {v}", _PAIR),
    "put": ("{a}, 0, 1, inplace=False",),
    "place": ("{a}, {a} > 0, 1, inplace=False",),
    "put_along_axis": ("{a}, {a}.astype(int), 1, 0, inplace=False",),
    "fill_diagonal": ("{m}, 1, inplace=False",),
    "delete": ("{a}, 0, {axis}", "{a}, 0"),
    "insert": ("{a}, 0, 1, {axis}",),
    "compress": ("np.ones(1, bool), {a}, {axis}",),
    "rollaxis": ("{a}, {axis}",),
    "trim_zeros roots": ("np.ones({size})",),
    "numpy.diagonal numpy.trace array.diagonal array.trace": ("{a}, {n}, {axis}, {axis}", "{a}"),
    "diag diagflat": ("{a}", "{a}, {n}"),
    "mask_indices": ("3, xp.triu",),
    "indices shape_as_value": ("{shape}",),
    "unravel_index": ("{a}.astype(int), (9, 9)",),
    "ravel_multi_index": ("({a}.astype(int),), (9,), mode='clip'",),
    "numpy.select": ("[{a} > 0], [{b}]",),
    "choose": ("{a}.astype(int), [{b}], mode='clip'",),
    "piecewise": ("{a}, [{a} > 0], [1, 0]",),
    "fromfunction": ("lambda *i: sum(i), {shape}",),
    "frombuffer": ("b'12345678'",),
    "fromstring": ("'1 2', sep=' '",),
    "ix_ eigh_tridiagonal": ("xp.ones(3, int), xp.ones(2, int)", "{v}, {v}, eigvals_only=True"),
    "cross": (_PAIR, "{a}[..., None] * xp.ones(3), xp.ones(3)"),
    "vander": ("{a}", "{v}, {size}"),
    "polyval": ("{v}, {a}",),
    "polyfit": ("xp.ones(len({a})), {a}, {n}",),
    "polynomial": ("{a}, [1.0, 2.0]",),
    "svd": ("{a}", "{a}, full_matrices=False", "{m}, compute_uv=False"),
    "qr": ("{a}", "{a}, mode='complete'", "{a}, mode='economic'", "{a}, full_matrices=False"),
    "matrix_power": ("{a}, 2", "{s}, 2"),
    "matrix_norm": ("{a}{keep}",),
    "tensorinv": ("{s}, 1",),
    "solve solve_triangular tensorsolve lstsq cholesky_update expm_frechet rsf2csf "
    "triangular_solve symmetric_product": (_PAIR, "{s}, {v}", "{s}, {s}", "{s}, {m}"),
    "cg bicgstab gmres": ("{s}, xp.ones(3)",),
    "cho_solve": ("({s}, True), {a}", "({s}, True), {v}"),
    "lu_solve": ("({s}, xp.arange(3)), {a}", "({s}, xp.arange(3)), {v}"),
    "solve_sylvester": ("{s}, {s}, {s}",),
    "funm": ("{s}, xp.exp",),
    "scipy.linalg.eigh": ("{a}", "{s}", "{s}, eigvals_only=True"),
    "convolution_matrix": ("{v}, {size}",),
    "householder_product": ("{m}, {v}",),
    "ormqr": ("{s}, xp.ones(3), {m}",),
    "lu_pivots_to_permutation": ("{a}.astype('int32'), 7",),
    "tridiagonal_solve": ("xp.ones(3), xp.ones(3), xp.ones(3), {m}",),
    "fft ifft rfft irfft hfft ihfft dct idct": (_AXIS, "{a}, n={size}"),
    "fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn dctn idctn": (
        "{a}",
        "{a}, s=({size}, {size}), axes=({axis}, {axis})",
    ),
    "lax.fft": ("{v}, 'RFFT', (3,)",),
    "convolve correlate fftconvolve convolve2d correlate2d": (
        "{v}, {v}, {mode}",
        "{m}, {m}, {mode}",
        _PAIR,
    ),
    "welch stft": ("xp.ones(16), nperseg=4", "xp.ones((2, 16)), nperseg=4"),
    "csd": ("xp.ones(16), xp.ones(16), nperseg=4",),
    "istft": ("xp.ones((3, 5), 'complex64')",),
    "image.resize": ("{a}, {shape}, 'linear'", "{a}, {a}.shape, 'nearest'"),
    "scale_and_translate": ("{m}, {shape}, (0, 1), xp.ones(2), xp.ones(2), 'linear'",),
    "map_coordinates": ("{v}, {a}[None], 1",),
    "sph_harm_y": ("xp.ones(2, int), xp.ones(2, int), xp.ones(2), xp.ones(2), n_max=2",),
    "iv jn kn yn": ("1, {a}",),
    "polygamma expn": ("{a}.astype(int), {b}", _PAIR),
    "ldexp": ("{a}, {b}.astype(int)",),
    "dirichlet.pdf dirichlet.logpdf": ("{a}, {v}",),
    "multinomial.pmf multinomial.logpmf": ("xp.ones(3, int), 3, xp.ones(3)",),
    "multivariate_normal.pdf multivariate_normal.logpdf": ("{a}, {v}, {s}", "{m}, xp.ones(3), {s}"),
    "reduce_precision": ("{a}, 5, 10",),
    "random.normal random.exponential random.laplace random.logistic cauchy maxwell rademacher "
    "gumbel bits uniform": ("{key}, {shape}", "{key}"),
    "random.gamma random.loggamma chisquare pareto rayleigh wald poisson geometric "
    "random.bernoulli lognormal t generalized_normal dirichlet": (
        "{key}, {a}",
        "{key}, {a}, {shape}",
    ),
    "random.beta f binomial truncated_normal weibull_min double_sided_maxwell multinomial": (
        "{key}, {a}, {b}",
        "{key}, {a}, 2.0, {shape}",
    ),
    "triangular": ("{key}, {a}, {b}, 3.0",),
    "randint": ("{key}, {shape}, 0, 3",),
    "categorical permutation": ("{key}, {a}, {axis}",),
    "multivariate_normal": ("{key}, {a}, {s}", "{key}, {v}, {s}, {shape}"),
    "ball orthogonal": ("{key}, {size}, shape={shape}",),
    "choice": ("{key}, {a}, {shape}, axis={axis}", "{key}, 5, {shape}"),
    "dynamic_slice": (f"{{a}}, {_STARTS}, {{shape}}", "{a}, (0, 0), (1, {size})"),
    "dynamic_slice_in_dim": ("{a}, 0, {size}, {axis}",),
    "dynamic_index_in_dim index_in_dim": ("{a}, 0, {axis}", "{a}, 0, {axis}, keepdims=False"),
    "dynamic_update_slice": (f"{{a}}, {{b}}.astype({{a}}.dtype), {_STARTS}", "{m}, {m}, (0, 0)"),
    "dynamic_update_slice_in_dim dynamic_update_index_in_dim": ("{a}, {b}, 0, {axis}",),
    "slice": ("{a}, (0, {n}), (1, {size})", "{m}, (0, 0), (2, {size}), (1, 2)"),
    "slice_in_dim": ("{a}, {n}, None, axis={axis}", "{a}, 0, -1, 2"),
    "broadcast_in_dim": ("{v}, {shape}, (0,)",),
    "scatter scatter_add scatter_sub scatter_mul scatter_min scatter_max": (
        f"{{v}}, {_SPOTS}, jnp.ones(2), {_SCATTER}",
    ),
    "scatter_apply": (f"{{v}}, {_SPOTS}, jnp.sin, {_SCATTER}, update_shape=(2,)",),
    "gather": (f"{{v}}, {_SPOTS}, jax.lax.GatherDimensionNumbers((), (0,), (0,)), (1,)",),
    "index_take": ("{a}, (jnp.zeros(2, int),), (0,)",),
    "iota": ("{dtype}, {size}",),
    "broadcasted_iota": ("'int32', {shape}, 0",),
    "rng_uniform": ("0.0, 1.0, {shape}",),
    "rng_bit_generator": ("jnp.ones(4, 'uint32'), {shape}",),
    "ragged_dot": ("{m}, jnp.ones((2, 3, {size})), jnp.ones(2, 'int32')",),
    "conv": (f"{_CONV}, {{padding}}",),
    "conv_with_general_padding": (f"{_CONV}, [(1, 2), (0, 1)], None, (2, 1)",),
    "conv_general_dilated": (
        f"{_CONV}, {{padding}}",
        f"{_CONV}, {{padding}}, dimension_numbers=('NHWC', 'HWIO', 'NCHW')",
        f"{_CONV}, {{padding}}, feature_group_count=2",
    ),
    "conv_transpose": (f"{_CONV}, 'SAME'", f"{_CONV}, 'VALID', transpose_kernel=True"),
    "conv_general_dilated_patches": (f"{_IMAGE}, (2, 2), (1, 1), 'SAME'",),
    "conv_general_dilated_local": ("jnp.ones((1, 2, 3)), jnp.ones((4, 2, 3)), (1,), 'SAME', (1,)",),
    "reduce_window": ("{a}, 0.0, jax.lax.add, {window}, {window}, {padding}",),
    "softmax_cross_entropy_with_integer_labels multiclass_hinge_loss multiclass_perceptron_loss "
    "multiclass_sparsemax_loss ntxent": ("{a}, {b}.astype(int)", "{a}, {a}[..., 0].astype(int)"),
    "smooth_labels": ("{a}, 0.1",),
    "ctc_loss ctc_loss_with_forward_probs": (
        "jnp.ones((2, 3, 4)), jnp.ones((2, 3)), jnp.ones((2, 2), int), jnp.ones((2, {size}))",
    ),
}
TEMPLATES = {name: each for names, each in _TEMPLATES.items() for name in names.split()}

_BY_COUNT = {
    1: ("{a}", "{a}", "{s}", "{v}"),
    2: (_PAIR, _PAIR, "{a}, {a}", "{m}, {m}", "{v}, {v}"),
}


def templates(qualified, count):
    """`count` is the number of arguments that the function cannot do without."""
    parts = qualified.split(".")
    for start in range(len(parts)):
        if found := TEMPLATES.get(".".join(parts[start:])):
            return found
    return _BY_COUNT.get(count) or (", ".join(["{a}", "{b}", *["{a}"] * (count - 2)]),)
