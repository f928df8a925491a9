"""The parameters that the libraries really have, in the notation of `refusing.py`.

`tests/support/real_signatures.py` writes this file.
"""

OLDEST = {"jax": (0, 4, 26), "optax": (0, 2, 2), "flax": (0, 8, 5), "equinox": (0, 11, 4)}
NEWEST = {"jax": (0, 12, 1), "optax": (0, 2, 9), "flax": (0, 12, 12), "equinox": (0, 13, 8)}

TABLE = """
equinox.nn AdaptiveAvgPool1d AdaptiveAvgPool2d AdaptiveAvgPool3d AdaptiveMaxPool1d AdaptiveMaxPool2d
  AdaptiveMaxPool3d: target_shape;
equinox.nn AdaptivePool: target_shape num_spatial_dims operation;
equinox.nn AvgPool1d AvgPool2d AvgPool3d MaxPool1d MaxPool2d MaxPool3d: kernel_size stride= padding=
  use_ceil=;
equinox.nn BatchNorm: input_size axis_name eps= channelwise_affine= momentum= inference= dtype=
  mode=;
equinox.nn Conv1d Conv2d Conv3d: in_channels out_channels kernel_size stride= padding= dilation=
  groups= use_bias= padding_mode= dtype= * key;
equinox.nn Conv: num_spatial_dims in_channels out_channels kernel_size stride= padding= dilation=
  groups= use_bias= padding_mode= dtype= * key;
equinox.nn ConvTranspose1d ConvTranspose2d ConvTranspose3d: in_channels out_channels kernel_size
  stride= output_padding= padding= dilation= groups= use_bias= padding_mode= dtype= * key;
equinox.nn ConvTranspose: num_spatial_dims in_channels out_channels kernel_size stride= padding=
  output_padding= dilation= groups= use_bias= padding_mode= dtype= * key;
equinox.nn Dropout: p= inference= * deterministic=;
equinox.nn Embedding: num_embeddings= embedding_size= weight= dtype= * key=;
equinox.nn GRUCell LSTMCell: input_size hidden_size use_bias= dtype= * key;
equinox.nn GroupNorm: groups channels= eps= channelwise_affine= dtype=;
equinox.nn Lambda: fn;
equinox.nn LayerNorm: shape eps= use_weight= use_bias= dtype= * elementwise_affine=;
equinox.nn Linear: in_features out_features use_bias= dtype= * key;
equinox.nn MLP: in_size out_size width_size depth activation= final_activation= use_bias=
  use_final_bias= dtype= * scan= key;
equinox.nn MultiheadAttention: num_heads query_size key_size= value_size= output_size= qk_size=
  vo_size= use_query_bias= use_key_bias= use_value_bias= use_output_bias= dropout_p= inference=
  dtype= * key;
equinox.nn PReLU: init_alpha=;
equinox.nn Pool: init operation num_spatial_dims kernel_size stride= padding= use_ceil=;
equinox.nn RMSNorm: shape eps= use_weight= use_bias= dtype=;
equinox.nn RotaryPositionalEmbedding: embedding_size theta= dtype=;
equinox.nn Sequential: layers;
equinox.nn Shared: pytree where get;
equinox.nn SpectralNorm: layer weight_name num_power_iterations= eps= inference= * key;
equinox.nn WeightNorm: layer weight_name= axis=;
equinox.nn delete_init_state: model;
equinox.nn inference_mode: pytree value=;
equinox.nn make_with_state: make_model;
flax.linen BatchNorm: use_running_average= axis= momentum= epsilon= dtype= param_dtype= use_bias=
  use_scale= bias_init= scale_init= axis_name= axis_index_groups= use_fast_variance=
  force_float32_reductions= parent= name=;
flax.linen Bidirectional: forward_rnn backward_rnn merge_fn= time_major= return_carry= parent=
  name=;
flax.linen Conv ConvLocal: features kernel_size strides= padding= input_dilation= kernel_dilation=
  feature_group_count= use_bias= mask= dtype= param_dtype= precision= kernel_init= bias_init=
  promote_dtype= conv_general_dilated= conv_general_dilated_cls= parent= name=;
flax.linen ConvTranspose: features kernel_size strides= padding= kernel_dilation= use_bias= mask=
  dtype= param_dtype= precision= kernel_init= bias_init= transpose_kernel= promote_dtype=
  preferred_element_type= parent= name=;
flax.linen Dense: features use_bias= dtype= param_dtype= precision= kernel_init= bias_init=
  promote_dtype= dot_general= dot_general_cls= parent= name=;
flax.linen DenseGeneral: features axis= batch_dims= use_bias= dtype= param_dtype= kernel_init=
  bias_init= precision= promote_dtype= dot_general= dot_general_cls= parent= name=;
flax.linen Dropout: rate broadcast_dims= deterministic= rng_collection= parent= name=;
flax.linen Einsum: shape einsum_str= use_bias= dtype= param_dtype= precision= kernel_init=
  bias_init= promote_dtype= preferred_element_type= parent= name=;
flax.linen Embed: num_embeddings features dtype= param_dtype= embedding_init= promote_dtype= parent=
  name=;
flax.linen GRUCell LSTMCell OptimizedLSTMCell: features gate_fn= activation_fn= kernel_init=
  recurrent_kernel_init= bias_init= dtype= param_dtype= carry_init= parent= name=;
flax.linen GroupNorm: num_groups= group_size= epsilon= dtype= param_dtype= use_bias= use_scale=
  bias_init= scale_init= reduction_axes= axis_name= axis_index_groups= use_fast_variance=
  force_float32_reductions= parent= name=;
flax.linen InstanceNorm: epsilon= dtype= param_dtype= use_bias= use_scale= bias_init= scale_init=
  feature_axes= axis_name= axis_index_groups= use_fast_variance= force_float32_reductions= parent=
  name=;
flax.linen LayerNorm: epsilon= dtype= param_dtype= use_bias= use_scale= bias_init= scale_init=
  reduction_axes= feature_axes= axis_name= axis_index_groups= use_fast_variance=
  force_float32_reductions= parent= name=;
flax.linen MGUCell: features gate_fn= activation_fn= kernel_init= recurrent_kernel_init=
  forget_bias_init= activation_bias_init= dtype= param_dtype= carry_init= reset_gate= parent= name=;
flax.linen MultiHeadAttention MultiHeadDotProductAttention SelfAttention: num_heads dtype=
  param_dtype= qkv_features= out_features= broadcast_dropout= dropout_rate= deterministic=
  precision= kernel_init= out_kernel_init= bias_init= out_bias_init= use_bias= attention_fn= decode=
  normalize_qk= force_fp32_for_softmax= qkv_dot_general= out_dot_general= qkv_dot_general_cls=
  out_dot_general_cls= qk_attn_weights_einsum_cls= attn_weights_value_einsum_cls= parent= name=;
flax.linen PReLU: param_dtype= negative_slope_init= parent= name=;
flax.linen RMSNorm: epsilon= dtype= param_dtype= use_scale= scale_init= reduction_axes=
  feature_axes= axis_name= axis_index_groups= use_fast_variance= force_float32_reductions= parent=
  name=;
flax.linen RNN: cell time_major= return_carry= reverse= keep_order= unroll= variable_axes=
  variable_broadcast= variable_carry= split_rngs= parent= name=;
flax.linen Sequential: layers parent= name=;
flax.linen SimpleCell: features activation_fn= kernel_init= recurrent_kernel_init= bias_init= dtype=
  param_dtype= carry_init= residual= parent= name=;
flax.linen avg_pool: inputs window_shape strides= padding= count_include_pad=;
flax.linen celu elu: x alpha=;
flax.linen checkpoint remat: target variables= rngs= concrete= prevent_cse= static_argnums= policy=
  methods=;
flax.linen compact nowrap: fun;
flax.linen dot_product_attention: query key value bias= mask= broadcast_dropout= dropout_rng=
  dropout_rate= deterministic= dtype= precision= module= force_fp32_for_softmax= einsum_dot_general=
  qk_attn_weights_einsum= attn_weights_value_einsum=;
flax.linen dot_product_attention_weights: query key bias= mask= broadcast_dropout= dropout_rng=
  dropout_rate= deterministic= dtype= precision= module= force_fp32_for_softmax= einsum_dot_general=
  einsum=;
flax.linen gelu: x approximate=;
flax.linen get_partition_spec unbox: tree;
flax.linen get_sharding: tree mesh;
flax.linen glu: x axis=;
flax.linen hard_sigmoid hard_silu hard_swish hard_tanh log_sigmoid relu relu6 selu sigmoid silu
  soft_sign softplus swish tanh: x;
flax.linen jit: target variables= rngs= static_argnums= static_argnames= donate_argnums= device=
  backend= methods=;
flax.linen leaky_relu: x negative_slope=;
flax.linen log_softmax softmax: x axis= where= -initial +;
flax.linen logical_axis_rules set_logical_axis_rules: rules;
flax.linen logsumexp: a axis= b= keepdims= return_sign= where=;
flax.linen make_attention_mask: query_input key_input pairwise_fn= extra_batch_dims= dtype=;
flax.linen make_causal_mask: x extra_batch_dims= dtype=;
flax.linen max_pool: inputs window_shape strides= padding=;
flax.linen merge_param: name a b;
flax.linen one_hot: x num_classes * dtype= axis= out_sharding=;
flax.linen scan: target variable_axes= variable_broadcast= variable_carry= split_rngs= in_axes=
  out_axes= length= reverse= unroll= data_transform= metadata_params= methods= _split_transpose=
  check_constancy_invariants=;
flax.linen standardize: x axis= mean= variance= epsilon= where= * algorithm=;
flax.linen vmap: target variable_axes= split_rngs= in_axes= out_axes= axis_size= axis_name=
  spmd_axis_name= metadata_params= methods=;
flax.linen with_logical_constraint: x logical_axis_resources rules= mesh= fallback=;
flax.linen with_logical_partitioning: fn names mesh= rules=;
flax.linen with_partitioning: fn names mesh=;
flax.nnx BatchNorm: num_features * use_running_average= axis= momentum= epsilon= dtype= param_dtype=
  use_bias= use_scale= bias_init= scale_init= axis_name= axis_index_groups= use_fast_variance=
  promote_dtype= rngs bias_metadata= scale_metadata=;
flax.nnx Bidirectional: ~ forward_rnn backward_rnn * merge_fn= time_major= return_carry= rngs=;
flax.nnx Conv: in_features out_features kernel_size strides= * padding= input_dilation=
  kernel_dilation= feature_group_count= use_bias= mask= dtype= param_dtype= precision= kernel_init=
  bias_init= conv_general_dilated= promote_dtype= preferred_element_type= rngs kernel_metadata=
  bias_metadata=;
flax.nnx ConvTranspose: in_features out_features kernel_size strides= * padding= kernel_dilation=
  use_bias= mask= dtype= param_dtype= precision= kernel_init= bias_init= transpose_kernel=
  promote_dtype= preferred_element_type= rngs kernel_metadata= bias_metadata=;
flax.nnx Dropout: rate * broadcast_dims= deterministic= rng_collection= rngs= +;
flax.nnx Einsum: einsum_str kernel_shape bias_shape= * dtype= param_dtype= precision= kernel_init=
  bias_init= promote_dtype= einsum_op= preferred_element_type= rngs kernel_metadata= bias_metadata=;
flax.nnx Embed: num_embeddings features * dtype= param_dtype= embedding_init= promote_dtype= rngs
  embedding_metadata=;
flax.nnx GRUCell LSTMCell OptimizedLSTMCell: ~ in_features hidden_features * gate_fn= activation_fn=
  kernel_init= recurrent_kernel_init= bias_init= dtype= param_dtype= carry_init= promote_dtype=
  keep_rngs= rngs kernel_metadata= recurrent_kernel_metadata= bias_metadata=;
flax.nnx GroupNorm: ~ num_features num_groups= group_size= * epsilon= dtype= param_dtype= use_bias=
  use_scale= bias_init= scale_init= reduction_axes= axis_name= axis_index_groups= use_fast_variance=
  promote_dtype= rngs bias_metadata= scale_metadata=;
flax.nnx InstanceNorm: ~ num_features * epsilon= dtype= param_dtype= use_bias= use_scale= bias_init=
  scale_init= feature_axes= axis_name= axis_index_groups= use_fast_variance= promote_dtype= rngs
  bias_metadata= scale_metadata=;
flax.nnx LayerNorm: num_features * epsilon= dtype= param_dtype= use_bias= use_scale= bias_init=
  scale_init= reduction_axes= feature_axes= axis_name= axis_index_groups= use_fast_variance=
  promote_dtype= rngs bias_metadata= scale_metadata=;
flax.nnx Linear: in_features out_features * use_bias= dtype= param_dtype= precision= kernel_init=
  bias_init= dot_general= promote_dtype= preferred_element_type= rngs kernel_metadata=
  bias_metadata=;
flax.nnx LinearGeneral: in_features out_features * axis= batch_axis= use_bias= dtype= param_dtype=
  kernel_init= bias_init= precision= promote_dtype= dot_general= dot_general_cls=
  preferred_element_type= rngs kernel_metadata= bias_metadata=;
flax.nnx List: ~ it= -elems;
flax.nnx LoRA: in_features lora_rank out_features * base_module= dtype= param_dtype= a_initializer=
  b_initializer= lora_param_type= promote_dtype= rngs a_metadata= b_metadata= -kernel_init;
flax.nnx MultiHeadAttention: num_heads in_features qkv_features= out_features= num_kv_heads=
  in_kv_features= * dtype= param_dtype= broadcast_dropout= dropout_rate= deterministic= precision=
  kernel_init= out_kernel_init= bias_init= out_bias_init= use_bias= attention_fn= decode=
  normalize_qk= qkv_promote_dtype= out_promote_dtype= ln_promote_dtype= qkv_dot_general=
  out_dot_general= qkv_dot_general_cls= out_dot_general_cls= rngs keep_rngs= kernel_metadata=
  out_kernel_metadata= bias_metadata= out_bias_metadata= query_ln_scale_metadata=
  key_ln_scale_metadata=;
flax.nnx PReLU: ~ negative_slope_init= * dtype= param_dtype= promote_dtype=
  negative_slope_metadata=;
flax.nnx RMSNorm: num_features * epsilon= dtype= param_dtype= use_scale= scale_init= reduction_axes=
  feature_axes= axis_name= axis_index_groups= use_fast_variance= promote_dtype= rngs
  scale_metadata=;
flax.nnx RNN: ~ cell * time_major= return_carry= reverse= keep_order= unroll= state_axes=
  broadcast_rngs= rngs= +;
flax.nnx RoPE: ~ theta= embedding_size= max_seq_len=;
flax.nnx SimpleCell: ~ in_features hidden_features * dtype= param_dtype= carry_init= residual=
  activation_fn= kernel_init= recurrent_kernel_init= bias_init= promote_dtype= keep_rngs= rngs
  kernel_metadata= recurrent_kernel_metadata= bias_metadata=;
flax.nnx SpectralNorm: ~ layer_instance * n_steps= epsilon= dtype= param_dtype= error_on_non_matrix=
  update_stats= rngs;
flax.nnx WeightNorm: ~ layer_instance * feature_axes= use_scale= scale_init= epsilon= dtype=
  param_dtype= variable_filter= promote_dtype= rngs;
flax.nnx avg_pool: inputs window_shape strides= padding= count_include_pad=;
flax.nnx celu elu: x alpha=;
flax.nnx clone: node variables= * arrays= graph=;
flax.nnx dot_product_attention: query key value bias= mask= broadcast_dropout= dropout_rng=
  dropout_rate= deterministic= dtype= precision= module= promote_dtype= is_causal=;
flax.nnx fori_loop: ~ lower upper body_fun init_val * unroll= graph= graph_updates=;
flax.nnx gelu: x approximate=;
flax.nnx glu: x axis=;
flax.nnx grad value_and_grad: f= * argnums= has_aux= holomorphic= allow_int= reduce_axes= graph=
  graph_updates= -wrt +;
flax.nnx graphdef: node * graph=;
flax.nnx hard_sigmoid hard_silu hard_swish hard_tanh log_sigmoid relu relu6 selu sigmoid silu
  soft_sign softplus swish tanh: x;
flax.nnx identity: ~ x;
flax.nnx jit: fun= * in_shardings= out_shardings= static_argnums= static_argnames= donate_argnums=
  donate_argnames= keep_unused= device= backend= inline= graph= graph_updates= -abstracted_axes
  -constrain_state -donate_state;
flax.nnx leaky_relu: x negative_slope=;
flax.nnx log_softmax softmax: x axis= where= -initial +;
flax.nnx logical_axis_rules: ~ rules;
flax.nnx logsumexp: a axis= b= keepdims= return_sign= where=;
flax.nnx make_attention_mask: query_input key_input pairwise_fn= extra_batch_dims= dtype=;
flax.nnx make_causal_mask: x extra_batch_dims= dtype=;
flax.nnx max_pool min_pool: inputs window_shape strides= padding=;
flax.nnx one_hot: x num_classes * dtype= axis= out_sharding=;
flax.nnx pmap: f= * axis_name= in_axes= out_axes= static_broadcasted_argnums= devices= backend=
  axis_size= donate_argnums= transform_metadata= graph= graph_updates= -global_arg_shapes
  -in_axes_kwargs -split_rngs -state_axes +;
flax.nnx remat: f= * prevent_cse= static_argnums= policy= graph= graph_updates=;
flax.nnx scan: f= * length= reverse= unroll= _split_transpose= in_axes= out_axes=
  transform_metadata= graph= graph_updates= -carry_argnum -in_axes_kwargs -scan_output -split_rngs
  -state_axes;
flax.nnx shard_map: ~ f= * mesh in_specs out_specs axis_names= check_vma= graph= graph_updates=;
flax.nnx split_rngs: ~ node= * splits only= squeeze= graph= graph_updates=;
flax.nnx standardize: x axis= mean= variance= epsilon= where= * algorithm=;
flax.nnx use_eager_sharding: ~ value;
flax.nnx vmap: f= * in_axes= out_axes= axis_name= axis_size= spmd_axis_name= transform_metadata=
  graph= graph_updates= -in_axes_kwargs -split_rngs -state_axes;
flax.nnx while_loop: ~ cond_fun body_fun init_val * graph= graph_updates=;
jax.lax abs acos acosh asin asinh atan atanh bessel_i0e bessel_i1e bitwise_not ceil clz cosh digamma
  erf erf_inv floor imag is_finite lgamma neg population_count real reciprocal sign sinh square: !x;
jax.lax acospi asinpi atanpi cospi exp2m1 log2p1 one_minus_square sinpi tanpi: ~ !x;
jax.lax add atan2 bitwise_and bitwise_or bitwise_xor complex div eq ge gt le lt max min ne pow rem
  shift_left shift_right_arithmetic shift_right_logical sub: !x !y;
jax.lax all_gather: x axis_name * axis_index_groups= axis= tiled= to=;
jax.lax all_to_all: x axis_name split_axis concat_axis * axis_index_groups= tiled=;
jax.lax approx_max_k approx_min_k: !operand k reduction_dimension= recall_target=
  reduction_input_size_override= aggregate_to_topk=;
jax.lax argmax argmin: operand axis index_dtype;
jax.lax associative_scan: fn elems reverse= axis=;
jax.lax atan2pi mulhi: ~ !x !y;
jax.lax axis_index: axis_name;
jax.lax axis_size: ~ axis_name;
jax.lax batch_matmul: lhs rhs precision=;
jax.lax betainc: !a !b !x;
jax.lax bitcast_convert_type convert_element_type: operand new_dtype;
jax.lax broadcast: !operand sizes * out_sharding= -sharding +;
jax.lax broadcast_in_dim: !operand shape broadcast_dimensions * out_sharding= -sharding +;
jax.lax broadcast_like: ~ !arr !like_arr;
jax.lax broadcast_to_rank: x rank;
jax.lax broadcasted_iota: dtype shape dimension * out_sharding= -_sharding +;
jax.lax cbrt cos erfc exp exp2 expm1 log log1p logistic rsqrt sin sqrt tan tanh: !x * accuracy=;
jax.lax clamp: !min !x !max;
jax.lax collapse: operand start_dimension stop_dimension=;
jax.lax concatenate: operands dimension;
jax.lax conj stop_gradient: x;
jax.lax conv: lhs rhs window_strides padding precision= preferred_element_type=;
jax.lax conv_general_dilated: lhs rhs window_strides padding lhs_dilation= rhs_dilation=
  dimension_numbers= feature_group_count= batch_group_count= precision= preferred_element_type=
  out_sharding=;
jax.lax conv_general_dilated_local: lhs rhs window_strides padding filter_shape lhs_dilation=
  rhs_dilation= dimension_numbers= precision=;
jax.lax conv_general_dilated_patches: lhs filter_shape window_strides padding lhs_dilation=
  rhs_dilation= dimension_numbers= precision= preferred_element_type=;
jax.lax conv_transpose: lhs rhs strides padding rhs_dilation= dimension_numbers= transpose_kernel=
  precision= preferred_element_type= use_consistent_padding=;
jax.lax conv_with_general_padding: lhs rhs window_strides padding lhs_dilation rhs_dilation
  precision= preferred_element_type=;
jax.lax cumlogsumexp cummax cummin cumprod cumsum: !operand axis= reverse=;
jax.lax dot: lhs rhs * dimension_numbers= precision= preferred_element_type= out_sharding=
  reduction_order= +;
jax.lax dot_general: lhs rhs dimension_numbers precision= preferred_element_type= * out_sharding=
  reduction_order= -out_type +;
jax.lax dtype: x -canonicalize;
jax.lax dynamic_index_in_dim: operand index axis= keepdims= * allow_negative_indices=;
jax.lax dynamic_slice: operand start_indices slice_sizes * allow_negative_indices=;
jax.lax dynamic_slice_in_dim: operand start_index slice_size axis= * allow_negative_indices=;
jax.lax dynamic_update_index_in_dim: operand update index axis * allow_negative_indices=;
jax.lax dynamic_update_slice: operand update start_indices * allow_negative_indices=;
jax.lax dynamic_update_slice_in_dim: operand update start_index axis * allow_negative_indices=;
jax.lax empty: ~ shape dtype * out_sharding=;
jax.lax expand_dims squeeze: array dimensions;
jax.lax fft: x fft_type fft_lengths;
jax.lax fma fmuladd: ~ !a !b !c;
jax.lax fori_loop: lower upper body_fun init_val * unroll=;
jax.lax full: shape fill_value dtype= * sharding=;
jax.lax full_like: x fill_value dtype= shape= sharding=;
jax.lax gather: operand start_indices dimension_numbers slice_sizes * unique_indices=
  indices_are_sorted= mode= fill_value= out_sharding=;
jax.lax igamma igamma_grad_a igammac: !a !x;
jax.lax index_in_dim: operand index axis= keepdims=;
jax.lax index_take: src idxs axes;
jax.lax integer_pow: !x y;
jax.lax iota: dtype size;
jax.lax log2: ~ !x * accuracy=;
jax.lax map: f xs * batch_size=;
jax.lax mul: !x !y * out_dtype=;
jax.lax nextafter: !x1 !x2;
jax.lax optimization_barrier: ~ operand;
jax.lax pad: !operand !padding_value padding_config;
jax.lax pcast: ~ x axis_name * to;
jax.lax pmax pmean pmin psum: x axis_name * axis_index_groups=;
jax.lax polygamma: !m !x;
jax.lax polynomial: ~ !x coeffs * unroll=;
jax.lax ppermute pshuffle: x axis_name perm;
jax.lax psum_scatter: x axis_name * scatter_dimension= axis_index_groups= tiled=;
jax.lax pswapaxes: x axis_name axis * axis_index_groups=;
jax.lax ragged_dot: ~ !lhs !rhs !group_sizes precision= preferred_element_type= group_offset=
  out_sharding= * reduction_order=;
jax.lax reduce_and reduce_or reduce_prod reduce_xor: ~ !operand axes;
jax.lax reduce_max reduce_sum: ~ !operand axes * out_sharding= reduction_order=;
jax.lax reduce_min: ~ !operand axes * out_sharding=;
jax.lax reduce_precision: operand exponent_bits mantissa_bits;
jax.lax reduce_window: operand init_value computation window_dimensions window_strides= padding=
  base_dilation= window_dilation=;
jax.lax reshape: operand new_sizes dimensions= * out_sharding= -sharding +;
jax.lax rev: !operand dimensions;
jax.lax rng_bit_generator: key shape dtype= algorithm= * out_sharding=;
jax.lax rng_uniform: !a !b shape;
jax.lax round: !x rounding_method=;
jax.lax scan: f init xs= length= reverse= unroll= _split_transpose=;
jax.lax scatter: !operand !scatter_indices !updates dimension_numbers * indices_are_sorted=
  unique_indices= mode= out_sharding=;
jax.lax scatter_add scatter_max scatter_min scatter_mul: operand !scatter_indices !updates
  dimension_numbers * indices_are_sorted= unique_indices= mode= out_sharding=;
jax.lax scatter_apply: operand scatter_indices func dimension_numbers * update_shape=
  indices_are_sorted= unique_indices= mode= out_sharding=;
jax.lax scatter_sub: ~ operand !scatter_indices !updates dimension_numbers * indices_are_sorted=
  unique_indices= mode= out_sharding=;
jax.lax select: !pred !on_true !on_false;
jax.lax shape_as_value: ~ shape;
jax.lax slice: !operand start_indices limit_indices strides=;
jax.lax slice_in_dim: operand start_index limit_index stride= axis=;
jax.lax sort: operand dimension= is_stable= num_keys=;
jax.lax sort_key_val: keys !values dimension= is_stable=;
jax.lax split: ~ !operand sizes axis=;
jax.lax stack: ~ operands axis=;
jax.lax tile: ~ !operand reps;
jax.lax top_k: operand k * axis= is_stable=;
jax.lax transpose: operand permutation;
jax.lax unstack: ~ !x axis=;
jax.lax while_loop: cond_fun body_fun init_val;
jax.lax with_sharding_constraint: x shardings;
jax.lax zeta: !x !q;
jax.nn celu elu: !x alpha=;
jax.nn dot_product_attention: ~ query key value bias= mask= * scale= is_causal= query_seq_lengths=
  key_value_seq_lengths= local_window_size= implementation= return_residual=;
jax.nn gelu: !x approximate=;
jax.nn glu: !x axis=;
jax.nn hard_sigmoid: x;
jax.nn hard_silu hard_swish hard_tanh log_sigmoid relu relu6 selu sigmoid silu soft_sign softplus
  sparse_plus swish tanh: !x;
jax.nn identity log1mexp mish: ~ !x;
jax.nn leaky_relu: !x negative_slope=;
jax.nn log_softmax softmax: !x axis= where= -initial +;
jax.nn logmeanexp: ~ !x axis= where= keepdims=;
jax.nn logsumexp: !a axis= b= keepdims= return_sign= where=;
jax.nn one_hot: x num_classes * dtype= axis= out_sharding=;
jax.nn sparse_sigmoid: ~ x;
jax.nn squareplus: !x b=;
jax.nn standardize: !x axis= mean= variance= epsilon= where= * algorithm=;
jax.nn.initializers constant: value dtype=;
jax.nn.initializers delta_orthogonal orthogonal: scale= column_axis= dtype=;
jax.nn.initializers glorot_normal glorot_uniform he_normal he_uniform kaiming_normal kaiming_uniform
  lecun_normal lecun_uniform xavier_normal xavier_uniform: in_axis= out_axis= batch_axis= dtype=;
jax.nn.initializers normal: stddev= dtype=;
jax.nn.initializers ones zeros: key shape dtype= out_sharding=;
jax.nn.initializers truncated_normal: stddev= dtype= lower= upper=;
jax.nn.initializers uniform: scale= dtype=;
jax.nn.initializers variance_scaling: scale mode distribution in_axis= out_axis= batch_axis= dtype=;
jax.numpy abs absolute acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh
  bitwise_count bitwise_invert bitwise_not cbrt ceil conj conjugate cos cosh deg2rad degrees exp
  exp2 expm1 fabs floor frexp i0 invert iscomplex isfinite isinf isnan isreal log log10 log1p log2
  matrix_transpose negative positive rad2deg radians reciprocal rint sign signbit sin sinc sinh sqrt
  square tan tanh trunc: !x;
jax.numpy add bitwise_and bitwise_left_shift bitwise_or bitwise_xor equal float_power greater
  greater_equal left_shift less less_equal maximum minimum multiply nextafter not_equal subtract: !x
  !y -x1 -x2;
jax.numpy all any: !a axis= out= keepdims= * where=;
jax.numpy allclose isclose: !a !b rtol= atol= equal_nan=;
jax.numpy amax amin min nanmax nanmin: !a axis= out= keepdims= initial= where=;
jax.numpy angle: !z deg=;
jax.numpy append: !arr !values axis=;
jax.numpy arange: !start stop= step= dtype= * device= out_sharding=;
jax.numpy arctan2 atan2 bitwise_right_shift copysign divide divmod floor_divide fmax fmin fmod gcd
  heaviside hypot lcm ldexp logaddexp logaddexp2 mod pow power remainder right_shift true_divide:
  !x1 !x2;
jax.numpy argmax argmin nanargmax nanargmin ptp: !a axis= out= keepdims=;
jax.numpy argpartition partition: a kth axis=;
jax.numpy argsort: !a axis= * kind= order= stable= descending= dtype= +;
jax.numpy argwhere: a * size= fill_value=;
jax.numpy around round: !a decimals= out=;
jax.numpy array: object dtype= * copy= order= ndmin= device= out_sharding= +;
jax.numpy array_equal: a1 a2 equal_nan=;
jax.numpy array_equiv: a1 a2;
jax.numpy array_repr: arr max_line_width= precision= suppress_small=;
jax.numpy array_split split: !ary indices_or_sections axis=;
jax.numpy array_str: a max_line_width= precision= suppress_small=;
jax.numpy asarray: a dtype= order= * copy= device= out_sharding=;
jax.numpy astype: x dtype * copy= device=;
jax.numpy average: a axis= weights= returned= keepdims=;
jax.numpy bartlett blackman hamming hanning: M;
jax.numpy bincount: !x weights= minlength= * length= out_sharding=;
jax.numpy block: arrays;
jax.numpy broadcast_to: !array shape * out_sharding=;
jax.numpy can_cast: ~ from_ to casting=;
jax.numpy choose: !a choices out= mode=;
jax.numpy clip: arr= min= max= -a -a_max -a_min -out +;
jax.numpy column_stack: tup;
jax.numpy compress: !condition !a axis= * size= fill_value= out= +;
jax.numpy concat: arrays * axis=;
jax.numpy concatenate: arrays axis= dtype=;
jax.numpy convolve correlate: !a !v mode= * precision= preferred_element_type=;
jax.numpy copy: !a order=;
jax.numpy corrcoef: !x y= rowvar= dtype=;
jax.numpy count_nonzero: !a axis= keepdims=;
jax.numpy cov: !m y= rowvar= bias= ddof= fweights= aweights= dtype=;
jax.numpy cross: !a !b axisa= axisb= axisc= axis=;
jax.numpy cumprod cumsum nancumprod nancumsum: !a axis= dtype= out=;
jax.numpy cumulative_prod cumulative_sum: ~ !x * axis= dtype= include_initial=;
jax.numpy delete: !arr !obj axis= * assume_unique_indices=;
jax.numpy diag diagflat: !v k=;
jax.numpy diag_indices: n ndim=;
jax.numpy diag_indices_from: !arr;
jax.numpy diagonal: !a offset= axis1= axis2=;
jax.numpy diff: !a n= axis= prepend= append=;
jax.numpy digitize: !x !bins right= * method=;
jax.numpy dot matmul: !a !b * precision= preferred_element_type= out_sharding= reduction_order=;
jax.numpy dsplit hsplit vsplit: !ary indices_or_sections;
jax.numpy dstack hstack vstack: tup dtype=;
jax.numpy ediff1d: !ary to_end= to_begin=;
jax.numpy empty ones zeros: shape dtype= * device= out_sharding=;
jax.numpy empty_like: !prototype dtype= shape= * device=;
jax.numpy expand_dims: !a axis;
jax.numpy extract: !condition !arr * size= fill_value=;
jax.numpy eye: N M= k= dtype= * device=;
jax.numpy fill_diagonal: a val wrap= * inplace=;
jax.numpy flatnonzero nonzero: !a * size= fill_value=;
jax.numpy flip: !m axis=;
jax.numpy fliplr flipud: !m;
jax.numpy frombuffer: buffer dtype= count= offset=;
jax.numpy fromstring: string dtype= count= * sep;
jax.numpy full: shape !fill_value dtype= * device= out_sharding=;
jax.numpy full_like: !a !fill_value dtype= shape= * device= out_sharding=;
jax.numpy geomspace: start stop num= endpoint= dtype= axis= * device=;
jax.numpy histogram2d: !x !y bins= range= weights= density=;
jax.numpy histogram: !a bins= range= weights= density= out_sharding=;
jax.numpy histogram_bin_edges: !a bins= range= weights=;
jax.numpy identity: n dtype=;
jax.numpy iinfo: int_type;
jax.numpy imag real: !val;
jax.numpy indices: dimensions dtype= sparse=;
jax.numpy inner: a b * precision= preferred_element_type=;
jax.numpy insert: !arr !obj !values axis=;
jax.numpy interp: !x !xp !fp left= right= period=;
jax.numpy intersect1d: !ar1 !ar2 assume_unique= return_indices= * size= fill_value=;
jax.numpy iscomplexobj isrealobj: x;
jax.numpy isdtype: dtype kind;
jax.numpy isin: !element !test_elements assume_unique= invert= * method=;
jax.numpy isneginf isposinf: x out=;
jax.numpy isscalar: element;
jax.numpy issubdtype: arg1 arg2;
jax.numpy iterable: y;
jax.numpy kaiser: M beta;
jax.numpy kron promote_types: a b;
jax.numpy lexsort: keys axis= * batch_size=;
jax.numpy linspace: !start !stop num= endpoint= retstep= dtype= axis= * device=;
jax.numpy logical_and logical_or logical_xor: ~ !x !y;
jax.numpy logical_not spacing: ~ !x;
jax.numpy logspace: start stop num= endpoint= base= dtype= axis= * device=;
jax.numpy mask_indices: ~ n mask_func k= * size=;
jax.numpy matvec vecmat: ~ !x1 !x2;
jax.numpy max: !a axis= out= keepdims= initial= where= * out_sharding= reduction_order=;
jax.numpy mean: !a axis= dtype= out= keepdims= * where=;
jax.numpy median nanmedian: !a axis= out= overwrite_input= keepdims=;
jax.numpy minmax: ~ !a axis= out= keepdims= initial= where=;
jax.numpy modf: !x out=;
jax.numpy moveaxis: !a source destination;
jax.numpy nan_to_num: !x copy= nan= posinf= neginf=;
jax.numpy nanmean: !a axis= dtype= out= keepdims= where=;
jax.numpy nanpercentile nanquantile percentile quantile: !a !q axis= out= overwrite_input= method=
  keepdims= * weights= out_sharding= -interpolation +;
jax.numpy nanprod nansum: !a axis= dtype= out= keepdims= initial= where=;
jax.numpy nanstd nanvar: !a axis= dtype= out= ddof= keepdims= where= mean= * correction=;
jax.numpy ndim shape: a;
jax.numpy ones_like zeros_like: !a dtype= shape= * device= out_sharding=;
jax.numpy outer: a b out=;
jax.numpy packbits: !a axis= bitorder=;
jax.numpy permute_dims: !a axes;
jax.numpy place: !arr !mask !vals * inplace=;
jax.numpy poly: !seq_of_zeros;
jax.numpy polyadd polysub: !a1 !a2;
jax.numpy polyder: !p m=;
jax.numpy polydiv: !u !v * trim_leading_zeros=;
jax.numpy polyfit: x y deg rcond= full= w= cov=;
jax.numpy polyint: !p m= k=;
jax.numpy polymul: !a1 !a2 * trim_leading_zeros=;
jax.numpy polyval: !p !x * unroll=;
jax.numpy prod: !a axis= dtype= out= keepdims= initial= where= promote_integers=;
jax.numpy put: a ind v mode= * inplace=;
jax.numpy put_along_axis: ~ arr indices values axis inplace= * mode=;
jax.numpy ravel: !a order= * out_sharding=;
jax.numpy ravel_multi_index: multi_index dims mode= order= * dtype=;
jax.numpy repeat: !a !repeats axis= * total_repeat_length= out_sharding=;
jax.numpy reshape: !a shape? order= * copy= out_sharding= -newshape;
jax.numpy resize: a new_shape;
jax.numpy roll: !a shift axis=;
jax.numpy rollaxis: a axis start=;
jax.numpy roots: !p * strip_zeros=;
jax.numpy rot90: !m k= axes=;
jax.numpy searchsorted: !a !v side= sorter= * method=;
jax.numpy select: condlist choicelist default=;
jax.numpy setdiff1d setxor1d: !ar1 !ar2 assume_unique= * size= fill_value=;
jax.numpy size: a axis=;
jax.numpy sort: !a axis= * kind= order= stable= descending= +;
jax.numpy sort_complex: !a;
jax.numpy squeeze: !a axis=;
jax.numpy stack: arrays axis= out= dtype=;
jax.numpy std var: !a axis= dtype= out= ddof= keepdims= * where= mean= correction=;
jax.numpy sum: !a axis= dtype= out= keepdims= initial= where= promote_integers= * out_sharding=
  reduction_order=;
jax.numpy swapaxes: a axis1 axis2;
jax.numpy take: !a !indices axis= out= mode= unique_indices= indices_are_sorted= fill_value= *
  out_sharding=;
jax.numpy take_along_axis: arr indices axis= mode= fill_value= * wrap_negative_indices=
  out_sharding=;
jax.numpy tensordot: !a !b axes= * precision= preferred_element_type= out_sharding=;
jax.numpy tile: !A reps;
jax.numpy top_k: ~ a k * axis= mode= sorted=;
jax.numpy trace: !a offset= axis1= axis2= dtype= out=;
jax.numpy transpose: !a axes=;
jax.numpy trapezoid: !y x= dx= axis=;
jax.numpy tri: N M= k= dtype=;
jax.numpy tril triu: !m k=;
jax.numpy tril_indices triu_indices: n k= m=;
jax.numpy tril_indices_from triu_indices_from: arr k=;
jax.numpy trim_zeros: filt trim= axis=;
jax.numpy union1d: !ar1 !ar2 * size= fill_value=;
jax.numpy unique: !ar return_index= return_inverse= return_counts= axis= * equal_nan= size=
  fill_value= sorted=;
jax.numpy unique_all unique_counts unique_inverse unique_values: !x * size= fill_value=;
jax.numpy unpackbits: !a axis= count= bitorder=;
jax.numpy unravel_index: !indices shape;
jax.numpy unstack: ~ !x * axis=;
jax.numpy unwrap: !p discont= axis= period=;
jax.numpy vander: !x N= increasing=;
jax.numpy vdot: !a !b * precision= preferred_element_type=;
jax.numpy vecdot: !x1 !x2 * axis= precision= preferred_element_type=;
jax.numpy where: !condition? !x= !y= * size= fill_value= -acondition -if_false -if_true;
jax.numpy.linalg cholesky: !a * upper= symmetrize_input=;
jax.numpy.linalg cond: !x p=;
jax.numpy.linalg cross: !x1 !x2 * axis=;
jax.numpy.linalg det eig eigvals inv: !a;
jax.numpy.linalg diagonal: !x * offset=;
jax.numpy.linalg eigh: !a UPLO= symmetrize_input=;
jax.numpy.linalg eigvalsh: !a UPLO= * symmetrize_input=;
jax.numpy.linalg lstsq: !a !b rcond= * numpy_resid=;
jax.numpy.linalg matmul: !x1 !x2 * precision= preferred_element_type=;
jax.numpy.linalg matrix_norm: !x * keepdims= ord=;
jax.numpy.linalg matrix_power: a n;
jax.numpy.linalg matrix_rank: !M rtol= * hermitian= tol=;
jax.numpy.linalg matrix_transpose svdvals: !x;
jax.numpy.linalg multi_dot: arrays * precision=;
jax.numpy.linalg norm: !x ord= axis= keepdims=;
jax.numpy.linalg outer: !x1 !x2;
jax.numpy.linalg pinv: !a rtol= hermitian= * rcond=;
jax.numpy.linalg qr: !a mode=;
jax.numpy.linalg slogdet: !a * method=;
jax.numpy.linalg solve: !a !b;
jax.numpy.linalg svd: !a full_matrices= compute_uv= hermitian= subset_by_index=;
jax.numpy.linalg tensordot: !x1 !x2 * axes= precision= preferred_element_type= out_sharding=;
jax.numpy.linalg tensorinv: !a ind=;
jax.numpy.linalg tensorsolve: !a !b axes=;
jax.numpy.linalg trace: ~ !x * offset= dtype=;
jax.numpy.linalg vecdot: !x1 !x2 * axis= precision= preferred_element_type=;
jax.numpy.linalg vector_norm: !x * axis= keepdims= ord=;
jax.random PRNGKey: seed * impl=;
jax.random ball: key d p= shape= dtype= * out_sharding=;
jax.random bernoulli: key p= shape= mode= * out_sharding=;
jax.random beta: key a b shape= dtype= * method= out_sharding=;
jax.random binomial: key n p shape= dtype=;
jax.random bits: key shape= dtype= * num_streams= out_sharding=;
jax.random categorical: key logits axis= shape= replace= mode= * out_sharding=;
jax.random cauchy exponential laplace logistic maxwell rademacher: key shape= dtype= *
  out_sharding=;
jax.random chisquare: key df shape= dtype= * method= out_sharding=;
jax.random choice: key a shape= replace= p= axis= mode=;
jax.random clone: key;
jax.random dirichlet: key alpha shape= dtype= * out_sharding=;
jax.random double_sided_maxwell: key loc scale shape= dtype=;
jax.random f: key dfnum dfden shape= dtype= * out_sharding=;
jax.random fold_in: key data;
jax.random gamma loggamma: key a shape= dtype= * method= out_sharding=;
jax.random generalized_normal geometric: key p shape= dtype= * out_sharding=;
jax.random gumbel: key shape= dtype= mode= * out_sharding=;
jax.random key: seed * impl= dtype=;
jax.random key_data: keys;
jax.random lognormal: key sigma= shape= dtype= * out_sharding=;
jax.random multinomial: ~ key n p * shape= dtype= unroll=;
jax.random multivariate_normal: key mean cov shape= dtype= method= * out_sharding=;
jax.random normal: key shape= dtype= * mode= out_sharding=;
jax.random orthogonal: key n shape= dtype= m= * out_sharding=;
jax.random pareto: key b shape= dtype= * out_sharding=;
jax.random permutation: key x axis= independent= * out_sharding=;
jax.random poisson: key lam shape= dtype= * method= out_sharding=;
jax.random randint: key shape minval maxval dtype= * out_sharding=;
jax.random rayleigh: key scale shape= dtype= * out_sharding=;
jax.random split: key num=;
jax.random t: key df shape= dtype= * out_sharding=;
jax.random triangular: key left mode right shape= dtype= * out_sharding=;
jax.random truncated_normal: key lower upper shape= dtype= * mode= out_sharding=;
jax.random uniform: key shape= dtype= minval= maxval= * out_sharding=;
jax.random wald: key mean shape= dtype= * out_sharding=;
jax.random weibull_min: key scale concentration shape= dtype=;
jax.random wrap_key_data: key_bits_array * impl= dtype=;
optax MultiSteps: opt every_k_schedule use_grad_mean= should_skip_update_fn= accumulator_dtype=;
optax adabelief: learning_rate b1= b2= eps= eps_root= weight_decay= weight_decay_mask= * nesterov=;
optax adadelta: learning_rate= rho= eps= weight_decay= weight_decay_mask=;
optax adafactor: learning_rate= min_dim_size_to_factor= decay_rate= decay_offset=
  multiply_by_parameter_scale= clipping_threshold= momentum= dtype_momentum= weight_decay_rate= eps=
  factored= weight_decay_mask=;
optax adagrad: learning_rate initial_accumulator_value= eps=;
optax adam nadam: learning_rate b1= b2= eps= eps_root= mu_dtype= * nesterov=;
optax adamax yogi: learning_rate b1= b2= eps=;
optax adamaxw: learning_rate b1= b2= eps= weight_decay= mask=;
optax adamw nadamw: learning_rate b1= b2= eps= eps_root= mu_dtype= weight_decay= mask= * nesterov=;
optax adan: ~ learning_rate b1= b2= b3= eps= eps_root= weight_decay= mask=;
optax adaptive_grad_clip: clipping eps= axis=;
optax add_decayed_weights: weight_decay= mask=;
optax amsgrad: learning_rate b1= b2= eps= eps_root= mu_dtype= bias_correction_mu=
  bias_correction_nu=;
optax apply_every: k=;
optax apply_if_finite: inner max_consecutive_errors;
optax apply_updates: params updates;
optax centralize identity set_to_zero zero_nans: ;
optax clip: max_delta;
optax clip_by_block_rms: threshold;
optax clip_by_global_norm: max_norm;
optax convex_kl_divergence kl_divergence: log_predictions targets axis= where=;
optax cosine_distance cosine_similarity: predictions targets * epsilon= axis= where= +;
optax ctc_loss ctc_loss_with_forward_probs: logits logit_paddings labels label_paddings * blank_id=
  log_epsilon= +;
optax ema: decay debias= accumulator_dtype=;
optax fromage: learning_rate min_norm=;
optax generalized_kl_divergence: ~ log_predictions targets axis= where=;
optax global_norm: updates;
optax hinge_loss: predictor_outputs targets;
optax huber_loss: predictions targets= * delta= +;
optax inject_hyperparams: inner_factory static_args= hyperparam_dtype=;
optax l2_loss log_cosh squared_error: predictions targets=;
optax lamb: learning_rate b1= b2= eps= eps_root= weight_decay= mask=;
optax lars: learning_rate weight_decay= weight_decay_mask= trust_coefficient= eps= trust_ratio_mask=
  momentum= nesterov=;
optax lion: learning_rate b1= b2= mu_dtype= weight_decay= mask=;
optax masked: inner mask * mask_compatible_extra_args=;
optax multi_transform: transforms param_labels * mask_compatible_extra_args=;
optax novograd: learning_rate b1= b2= eps= eps_root= weight_decay=;
optax ntxent: ~ embeddings labels temperature=;
optax partition: ~ transforms param_labels * mask_compatible_extra_args=;
optax radam: learning_rate b1= b2= eps= eps_root= threshold= * nesterov=;
optax rmsprop: learning_rate decay= eps= initial_scale= eps_in_sqrt= centered= momentum= nesterov=
  bias_correction=;
optax safe_softmax_cross_entropy: ~ logits labels;
optax scale: step_size;
optax scale_by_adam: b1= b2= eps= eps_root= mu_dtype= * nesterov=;
optax scale_by_learning_rate: learning_rate= * flip_sign=;
optax scale_by_lion: b1= b2= mu_dtype= * mode= smooth_beta=;
optax scale_by_rms: decay= eps= initial_scale= eps_in_sqrt= bias_correction=;
optax scale_by_schedule: step_size_fn;
optax scale_by_trust_ratio: min_norm= trust_coefficient= eps=;
optax sgd: learning_rate momentum= nesterov= accumulator_dtype=;
optax sigmoid_binary_cross_entropy: logits labels;
optax sigmoid_focal_loss: logits labels * alpha= gamma= +;
optax smooth_labels: labels alpha * axis= where=;
optax softmax_cross_entropy softmax_cross_entropy_with_integer_labels: logits labels axis= where=;
optax trace: decay nesterov= accumulator_dtype=;
"""
