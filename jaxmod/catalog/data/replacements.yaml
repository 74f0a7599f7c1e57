# What to use in place of a name that JAX has removed. api_names.yaml says when each was removed.
# Sources: the `_deprecations` tables in the public modules of jax 0.4.4 to 0.11, and CHANGELOG.md in jax-ml/jax.
format: 1

# Names that kept their last part: the old module, the new one, and the names.
moved:
  jax:
    jax.api_util: flatten_fun_nokwargs
    jax.core: ShapedArray
    jax.extend: linear_util
    jax.interpreters: ad partial_eval pxla xla
    jax.tree_util: tree_flatten tree_leaves tree_map tree_structure tree_transpose tree_unflatten treedef_is_leaf
    functools: partial
  jax.abstract_arrays:
    jax.core: ShapedArray raise_to_shaped
  jax.ad_checkpoint:
    jax: checkpoint remat
  jax.core:
    jax: dtypes
    jax.errors: ConcretizationTypeError InconclusiveDimensionOperation JaxprTypeError TracerArrayConversionError
      TracerIntegerConversionError UnexpectedTracerError
    jax.extend: source_info_util
    jax.extend.core: AbstractToken CallPrimitive ClosedJaxpr DebugInfo DropVar Effect Effects Jaxpr JaxprEqn Literal
      Primitive Token TraceTag Var call_impl check_jaxpr concrete_or_error find_top_trace gensym get_opaque_trace_state
      jaxpr_as_fun jaxprs_in_params mapped_aval new_jaxpr_eqn no_effects primal_dtype_to_tangent_dtype
      set_current_trace subjaxprs take_current_trace unmapped_aval valid_jaxtype
    jax.extend.core.primitives: call_p closed_call_p
    jax.ffi: abstract_token
    jax.util: safe_map safe_zip
  jax.experimental:
    jax: export
    jax.example_libraries: optimizers stax
    jax.sharding: PartitionSpec
  jax.experimental.maps:
    jax.sharding: Mesh
  jax.experimental.pjit:
    jax.lax: with_sharding_constraint
    jax.sharding: NamedSharding PartitionSpec
  jax.extend:
    jax: ffi
  jax.interpreters.ad:
    jax: config
    jax.extend: source_info_util
  jax.interpreters.batching:
    jax: Array
    jax.numpy: moveaxis
  jax.interpreters.partial_eval:
    jax: config
    jax.extend.core: Jaxpr
  jax.interpreters.pxla:
    jax: device_put
    jax.sharding: Mesh PartitionSpec
  jax.interpreters.xla:
    jax: Device device_put
    jax.core: ConcreteArray ShapedArray pytype_aval_mappings
  jax.lax:
    jax: dtypes
    math: prod
  jax.lib.xla_bridge:
    jax: default_backend
    jax.extend.backend: get_backend get_compile_options
  jax.lib.xla_client:
    jax: Device
    jax.lax: FftType
    ml_dtypes: bfloat16
  jax.lib.xla_extension:
    jax: Device
  jax.prng:
    jax.extend.random: PRNGImpl rbg_prng_impl seed_with_impl threefry2x32_p threefry_2x32 threefry_prng_impl
      unsafe_rbg_prng_impl
  jax.random:
    jax.extend.random: threefry2x32_p threefry_2x32
  jax.scipy.linalg:
    jax.numpy: tril triu
  jax.util:
    functools: partial

# The rest. Of several, the first that the JAX in question has is given.
replaced:
  jax.ArrayRef: [jax.Ref]
  jax.api: [the same names in jax]
  jax.array_ref: [jax.new_ref]
  jax.clear_backends: [jax.clear_caches]
  jax.config: ["`from jax import config`"]
  jax.config.config: ["`from jax import config`"]
  jax.core.definitely_equal: ["=="]
  jax.core.dimension_as_value: [jax.numpy.array]
  jax.core.get_aval: [jax.typeof]
  jax.core.has_opaque_dtype: ["jax.numpy.issubdtype(x.dtype, jax.dtypes.extended)"]
  jax.core.is_opaque_dtype: ["jax.numpy.issubdtype(dtype, jax.dtypes.extended)"]
  jax.core.non_negative_dim: ["jax.core.max_dim(d, 0)"]
  jax.core.symbolic_equal_dim: ["=="]
  jax.curry: ["`lambda f: partial(partial, f)`"]
  jax.custom_derivatives.custom_jvp_call_jaxpr_p: [jax.extend.core.primitives.custom_jvp_call_p]
  jax.custom_transforms: [jax.custom_jvp or jax.custom_vjp]
  jax.device_put_replicated: [jax.device_put with a sharding]
  jax.device_put_sharded: [jax.device_put with a sharding]
  jax.dlpack.SUPPORTED_DTYPES: [jax.dlpack.is_supported_dtype]
  jax.dlpack.to_dlpack: ["the array itself, which the other framework's from_dlpack takes"]
  jax.experimental.MutableArray: [jax.Ref]
  jax.experimental.array_api: [jax.numpy]
  jax.experimental.compilation_cache.compilation_cache.initialize_cache:
    - jax.experimental.compilation_cache.compilation_cache.set_cache_dir
  jax.experimental.disable_x64: [jax.enable_x64(False)]
  jax.experimental.enable_x64: [jax.enable_x64(True)]
  jax.experimental.gda_serialization: [jax.experimental.array_serialization]
  jax.experimental.host_callback: &callbacks ["jax.debug.callback, jax.pure_callback or jax.experimental.io_callback"]
  jax.experimental.host_callback.call: *callbacks
  jax.experimental.host_callback.id_print: [jax.debug.print]
  jax.experimental.host_callback.id_tap: *callbacks
  jax.experimental.maps: &xmap [jax.shard_map or jax.vmap, jax.experimental.shard_map or jax.vmap]
  jax.experimental.maps.xmap: *xmap
  jax.experimental.mutable_array: [jax.new_ref]
  jax.experimental.pjit.pjit_p: [jax.extend.core.primitives.jit_p]
  jax.experimental.sharded_jit: [jax.experimental.pjit.pjit, jax.jit]
  jax.experimental.x64_context.disable_x64: [jax.enable_x64(False)]
  jax.experimental.x64_context.enable_x64: [jax.enable_x64(True)]
  jax.extend.core.primitives.pjit_p: [jax.extend.core.primitives.jit_p]
  jax.interpreters.batching.Zeros: [jax.interpreters.ad.Zero]
  jax.interpreters.mlir.custom_call: [jax.ffi]
  jax.interpreters.pxla.ShardedDeviceArray: [jax.Array]
  jax.interpreters.pxla.make_sharded_device_array: [jax.make_array_from_single_device_arrays]
  jax.interpreters.xla.Buffer: [jax.Array]
  jax.interpreters.xla.DeviceArray: [jax.Array]
  jax.interpreters.xla.xb: [jax.lib.xla_bridge]
  jax.interpreters.xla.xc: [jax.lib.xla_client]
  jax.interpreters.xla.xe: [jax.lib.xla_extension]
  jax.lax.pvary: ["jax.lax.pcast(..., to='varying')"]
  jax.lax.zeros_like_array: [jax.numpy.zeros_like]
  jax.lib.xla_client.ArrayImpl: [jax.Array]
  jax.lib.xla_client.XlaRuntimeError: [jax.errors.JaxRuntimeError]
  jax.lib.xla_client.register_custom_call_target: [jax.ffi]
  jax.lib.xla_extension.ArrayImpl: [jax.Array]
  jax.lib.xla_extension.XlaRuntimeError: [jax.errors.JaxRuntimeError]
  jax.nn.normalize: [jax.nn.standardize]
  jax.numpy.DeviceArray: [jax.Array]
  jax.numpy.NINF: [-jax.numpy.inf]
  jax.numpy.NZERO: ["-0.0"]
  jax.numpy.PZERO: ["0.0"]
  jax.numpy.alltrue: [jax.numpy.all]
  jax.numpy.cumproduct: [jax.numpy.cumprod]
  jax.numpy.fix: [jax.numpy.trunc]
  jax.numpy.in1d: [jax.numpy.isin]
  jax.numpy.issubsctype: ["jax.numpy.issubdtype(x.dtype, t)"]
  jax.numpy.msort: ["jax.numpy.sort(a, axis=0)"]
  jax.numpy.product: [jax.numpy.prod]
  jax.numpy.round_: [jax.numpy.round]
  jax.numpy.row_stack: [jax.numpy.vstack]
  jax.numpy.sometrue: [jax.numpy.any]
  jax.numpy.trapz: [jax.numpy.trapezoid, jax.scipy.integrate.trapezoid]
  jax.ops.index: ["x.at[index]"]
  jax.ops.index_add: ["x.at[index].add(y)"]
  jax.ops.index_max: ["x.at[index].max(y)"]
  jax.ops.index_min: ["x.at[index].min(y)"]
  jax.ops.index_mul: ["x.at[index].multiply(y)"]
  jax.ops.index_update: ["x.at[index].set(y)"]
  jax.profiler.StepTraceContext: [jax.profiler.StepTraceAnnotation]
  jax.profiler.TraceContext: [jax.profiler.TraceAnnotation]
  jax.profiler.trace_function: [jax.profiler.annotate_function]
  jax.random.KeyArray: [jax.Array]
  jax.random.PRNGKeyArray: [jax.Array]
  jax.random.default_prng_impl: [jax.random.key_impl(key)]
  jax.random.rbg_key: ["jax.random.PRNGKey(seed, impl='rbg')"]
  jax.random.shuffle: ["jax.random.permutation(key, x, independent=True)"]
  jax.random.threefry2x32_key: ["jax.random.PRNGKey(seed, impl='threefry2x32')"]
  jax.random.unsafe_rbg_key: ["jax.random.PRNGKey(seed, impl='unsafe_rbg')"]
  jax.scipy.linalg.polar_unitary: [jax.scipy.linalg.polar]
  jax.scipy.special.sph_harm: [jax.scipy.special.sph_harm_y]
  jax.sharding.GSPMDSharding: [jax.sharding.NamedSharding]
  jax.sharding.MeshPspecSharding: [jax.sharding.NamedSharding]
  jax.sharding.OpShardingSharding: [jax.sharding.GSPMDSharding, jax.sharding.NamedSharding]
  jax.sharding.PmapSharding: [jax.sharding.NamedSharding]
  jax.sharding.PositionalSharding: [jax.sharding.NamedSharding]
  jax.sharding.XLACompatibleSharding: [jax.sharding.Sharding]
  jax.sharding.use_mesh: [jax.set_mesh]
  jax.test_util.JaxTestCase: [absl.testing.parameterized.TestCase]
  jax.tree_multimap: [jax.tree_util.tree_map]
  jax.tree_util.AttributeKeyPathEntry: [jax.tree_util.GetAttrKey]
  jax.tree_util.GetitemKeyPathEntry: [jax.tree_util.SequenceKey or DictKey]
  jax.tree_util.build_tree: [jax.tree.unflatten]
  jax.tree_util.register_keypaths: [jax.tree_util.register_pytree_with_keys]
  jax.tree_util.tree_multimap: [jax.tree_util.tree_map]
  jax.xla_computation: ["jax.jit(f).lower(*args).compiler_ir('hlo')"]
  jaxlib.hlo_helpers: [jax.ffi]
