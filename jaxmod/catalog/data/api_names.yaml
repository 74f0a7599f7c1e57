# Written by `python -m jaxmod.catalog.api_survey`, from the wheels of jax and jaxlib, and jax's sdists before 0.4.16.
# Under each module: a range of jax's releases, and the names that only those have.
format: 1
newest: 0.12.1
modules:
  jax:
    <0.2.4: third_party
    <0.2.7: lax_linalg pprint_util
    <0.2.11: lazy
    <0.2.13: lax_reference
    <0.2.14: ad_util
    <0.2.21: api
    <0.4.17: abstract_arrays
    <0.4.24: linear_util
    <0.4.29: config
    <0.8.0: util
    '>=0.1.71,<0.2.7': source_info_util
    '>=0.1.73': image
    '>=0.1.76,<0.2.6': traceback_util
    '>=0.1.76,<0.4.15': jaxpr_util
    '>=0.2.10': errors
    '>=0.2.11,<0.11.0': cloud_tpu_init
    '>=0.2.20,<0.4.24': prng
    '>=0.2.23': ad_checkpoint
    '>=0.2.25': example_libraries
    '>=0.2.26': distributed
    '>=0.2.27': custom_batching
    '>=0.2.27,<0.10.0': custom_transpose
    '>=0.3.3': stages
    '>=0.3.14': collect_profile
    '>=0.3.16': debug
    '>=0.3.19': sharding
    '>=0.4.0': monitoring
    '>=0.4.4': typing
    '>=0.4.11': extend
    '>=0.4.25': tree
    '>=0.4.30': export
    '>=0.5.0': ffi
    '>=0.7.1': ref
    '>=0.7.1,<0.10.0': memory
    '>=0.12.1': avals pallas
  jax.experimental:
    <0.2.6: vectorize
    <0.2.7: optix
    <0.3.16: loops optimizers stax
    <0.4.2: callback
    <0.8.0: host_callback
    '>=0.1.69,<0.1.71': jax_to_tf
    '>=0.1.71': jax2tf
    '>=0.1.71,<0.2.13': doubledouble
    '>=0.1.76,<0.2.7': general_map
    '>=0.2.7,<0.4.31': maps
    '>=0.2.9,<0.10.0': x64_context
    '>=0.2.10': pjit
    '>=0.2.10,<0.3.6': djax
    '>=0.2.13,<0.2.15': sparse_ops
    '>=0.2.15': sparse
    '>=0.2.18': compilation_cache
    '>=0.2.25,<0.3.2': ann
    '>=0.2.26': checkify
    '>=0.2.26,<0.4.7': global_device_array
    '>=0.2.26,<0.4.11': gda_serialization
    '>=0.2.27': mesh_utils
    '>=0.3.1': multihost_utils
    '>=0.3.14,<0.3.19': array sharding
    '>=0.3.24': custom_partitioning
    '>=0.4.0': rnn serialize_executable
    '>=0.4.3': shard_map
    '>=0.4.9': array_serialization topologies
    '>=0.4.14': mosaic profiler
    '>=0.4.15': pallas
    '>=0.4.16,<0.4.36': export
    '>=0.4.21': layout
    '>=0.4.21,<0.5.0': array_api
    '>=0.4.22': key_reuse
    '>=0.4.24,<0.7.0': attrs
    '>=0.4.24,<0.11.2': shard_alike
    '>=0.4.29': compute_on
    '>=0.4.32': xla_metadata
    '>=0.4.36': colocated_python roofline
    '>=0.5.1': source_mapper transfer
    '>=0.5.1,<0.7.0': shard
    '>=0.5.1,<0.10.0': custom_dce
    '>=0.6.1': buffer_callback
    '>=0.7.1': scheduling_groups
    '>=0.7.2': fused
    '>=0.8.1': hijax
    '>=0.9.0': random
    '>=0.10.2,<0.11.1': control_deps
    '>=0.11.1': overlap
    '>=0.12.0': thunky
  jax.experimental.array_api:
    '>=0.4.21,<0.4.32': fft linalg
  jax.experimental.array_serialization:
    '>=0.6.1': tensorstore_impl
    '>=0.6.2': pytree_serialization pytree_serialization_utils
  jax.experimental.checkify:
    '>=0.3.1,<0.3.7': checkify_impl
  jax.experimental.colocated_python:
    '>=0.5.1': obj obj_backend
  jax.experimental.compilation_cache:
    '>=0.2.18,<0.3.14': file_system_cache
    '>=0.2.19,<0.4.9': cache_interface
    '>=0.3.14,<0.4.9': gfile_cache
  jax.experimental.export:
    '>=0.4.16,<0.4.24': export shape_poly
    '>=0.4.22,<0.4.24': serialization
    '>=0.4.22,<0.4.29': serialization_generated
  jax.experimental.jax2tf:
    '>=0.2.10': call_tf
    '>=0.2.13,<0.4.22': shape_poly
    '>=0.2.23,<0.7.2': impl_no_xla
    '>=0.2.26,<0.2.27': shape_poly_tf
    '>=0.4.7,<0.4.22': jax_export
  jax.experimental.mosaic:
    '>=0.4.27': gpu
  jax.experimental.mosaic.gpu:
    '>=0.4.27,<0.4.34': dsl
    '>=0.4.34': core
    '>=0.4.36': dialect_lowering
    '>=0.4.38': layout_inference
    '>=0.5.0': launch_context layouts
    '>=0.5.1': tcgen05
    '>=0.5.3': inference_utils mma_utils
    '>=0.5.3,<0.8.1': transform_inference
    '>=0.7.0,<0.7.2': layout_inference2
    '>=0.7.0,<0.8.2': equations
    '>=0.7.2': mma
    '>=0.8.2': constraints
  jax.experimental.pallas:
    '>=0.4.15,<0.6.1': gpu
    '>=0.4.35': mosaic_gpu triton
    '>=0.5.3,<0.6.0': fuser
    '>=0.7.1': fuser
    '>=0.7.2': tpu_sc
  jax.experimental.pallas.ops:
    '>=0.4.15,<0.4.29': attention layer_norm rms_norm softmax
    '>=0.4.29': gpu
  jax.experimental.pallas.ops.gpu:
    '>=0.4.29,<0.12.1': attention decode_attention layer_norm rms_norm softmax
    '>=0.4.36': attention_mgpu
    '>=0.5.1,<0.12.1': paged_attention
    '>=0.6.2': blackwell_matmul_mgpu collective_matmul_mgpu ragged_dot_mgpu
    '>=0.7.1': hopper_matmul_mgpu
    '>=0.7.2': blackwell_ragged_dot_mgpu
    '>=0.8.0': all_gather_mgpu hopper_mixed_type_matmul_mgpu reduce_scatter_mgpu
    '>=0.8.1': transposed_ragged_dot_mgpu
  jax.experimental.pallas.ops.tpu:
    '>=0.4.22': all_gather
    '>=0.4.24': example_kernel splash_attention
    '>=0.4.26': megablox paged_attention
    '>=0.4.32': matmul
    '>=0.5.3': ragged_paged_attention
    '>=0.6.1': random
  jax.experimental.pallas.ops.tpu.paged_attention:
    '>=0.4.29': quantization_utils
    '>=0.6.0': util
  jax.experimental.pallas.ops.tpu.ragged_paged_attention:
    '>=0.6.1': kernel tuned_block_sizes
  jax.experimental.sparse:
    '>=0.2.15,<0.2.26': ops
    '>=0.2.17': transform
    '>=0.2.22': bcoo
    '>=0.2.26': api coo csr random util
    '>=0.3.15': linalg
    '>=0.3.19': bcsr
    '>=0.4.0': test_util
    '>=0.4.27,<0.10.0': nm
  jax.extend:
    '>=0.4.15': random
    '>=0.4.16': linear_util
    '>=0.4.17': core
    '>=0.4.19': source_info_util
    '>=0.4.22': mlir
    '>=0.4.26': backend
    '>=0.4.29,<0.8.0': ffi
    '>=0.4.34': ifrt_programs
    '>=0.7.0': sharding
    '>=0.10.0': lowering pallas
    '>=0.10.2': xla
  jax.extend.core:
    '>=0.4.27': primitives
  jax.extend.mlir.dialects:
    '>=0.4.22,<0.4.32': mhlo
    '>=0.4.31': sdy
    '>=0.8.1': mpmd
  jax.image:
    '>=0.1.73,<0.2.4': scale
  jax.interpreters:
    <0.1.76: parallel
    <0.3.16: masking sharded_jit
    '>=0.1.71,<0.3.6': invertible_ad
    '>=0.2.26': mlir
  jax.lax:
    <0.2.4: lax_fft
    <0.2.6: lax lax_control_flow lax_parallel
    '>=0.2.6': linalg
  jax.lib:
    <0.9.0: xla_bridge
    '>=0.4.32,<0.9.0': xla_client xla_extension
  jax.nn:
    <0.2.6: functions
  jax.numpy:
    <0.2.4: lax_numpy polynomial vectorize
  jax.ops:
    <0.2.4: scatter
  jax.scipy:
    '>=0.1.74': optimize
    '>=0.2.20': fft
    '>=0.2.28': interpolate
    '>=0.3.8': cluster
    '>=0.4.12': spatial
    '>=0.4.15': integrate
  jax.scipy.stats:
    '>=0.1.69': geom
    '>=0.2.10': betabinom chi2
    '>=0.2.21': nbinom
    '>=0.3.14': gennorm
    '>=0.3.18': multinomial
    '>=0.3.24': truncnorm
    '>=0.4.2': vonmises
    '>=0.4.14': binom
    '>=0.4.19': wrapcauchy
    '>=0.7.0': gumbel_l gumbel_r
  jax.tools:
    <0.2.27: jax_to_hlo
    '>=0.2.8,<0.9.2': colab_tpu
    '>=0.2.27': jax_to_ir
    '>=0.4.16,<0.5.1': build_utils
    '>=0.4.26': pgo_nsys_converter
  jaxlib:
    <0.4.29: ducc_fft
    <0.6.1: xla_extension
    <0.8.0: hlo_helpers
    '>=0.4.18': gpu_common_utils mosaic
    '>=0.4.18,<0.4.24': tpu_mosaic
    '>=0.4.24': triton
    '>=0.5.3': plugin_support
    '>=0.6.0': libjax_common weakref_lru_cache
    '>=0.6.1': _jax cpu_sparse
    '>=0.12.0': thunky
  jaxlib.mlir:
    <0.4.18: jax
    '>=0.4.24': extras
  jaxlib.mlir.dialects:
    <0.4.21: ml_program
    '>=0.4.18': arith math memref scf vector
    '>=0.4.29': gpu llvm nvgpu nvvm
    '>=0.4.31': sdy
    '>=0.6.1': cf
    '>=0.8.0': mpmd
  jaxlib.mlir.extras:
    '>=0.8.1': types
  jaxlib.mosaic.python:
    '>=0.4.18,<0.4.24': apply_vector_layout infer_memref_layout
    '>=0.4.21': layout_defs
    '>=0.5.0': mosaic_gpu
  jaxlib.triton:
    '>=0.4.24,<0.4.25': compat
attributes:
  jax:
    ? ''
    : config
    <0.2.12: custom_transforms defjvp defjvp_all defvjp defvjp_all
    <0.2.13: argnums_partial
    <0.2.21: api partial
    <0.3.16: mask shapecheck tree_multimap
    <0.3.18: soft_pmap
    <0.4.14: ShapedArray ad curry flatten_fun_nokwargs pxla xla
    <0.4.17: abstract_arrays
    <0.4.24: linear_util
    <0.4.34: xla_computation
    <0.6.0: tree_flatten tree_leaves tree_map tree_structure tree_transpose tree_unflatten treedef_is_leaf
    <0.8.0: util
    '>=0.1.71,<0.3.6': custom_ivjp invertible
    '>=0.1.73': image
    '>=0.2.0': linear_transpose
    '>=0.2.1': float0
    '>=0.2.6': named_call
    '>=0.2.7,<0.10.0': device_put_replicated device_put_sharded
    '>=0.2.9': closure_convert
    '>=0.2.10': default_backend errors
    '>=0.2.11': check_tracer_leaks checking_leaks debug_infs debug_nans enable_checks log_compiles
    '>=0.2.12': default_matmul_precision numpy_rank_promotion
    '>=0.2.13': process_count process_index
    '>=0.2.20': checkpoint_policies enable_custom_prng
    '>=0.2.22': default_prng_impl
    '>=0.2.26': distributed
    '>=0.2.26,<0.3.3': Compiled Lowered
    '>=0.2.27': block_until_ready custom_batching ensure_compile_time_eval jax2tf_associative_scan_reductions
    '>=0.2.27,<0.10.0': custom_transpose
    '>=0.3.1': transfer_guard transfer_guard_device_to_device transfer_guard_device_to_host transfer_guard_host_to_device
    '>=0.3.3': stages
    '>=0.3.5,<0.10.0': enable_custom_vjp_by_custom_transpose
    '>=0.3.14': default_device effects_barrier named_scope numpy_dtype_promotion
    '>=0.3.15,<0.4.36': clear_backends
    '>=0.3.16': debug
    '>=0.3.17': pure_callback
    '>=0.3.18': Array print_environment_info
    '>=0.3.19': make_array_from_callback make_array_from_single_device_arrays sharding
    '>=0.3.24': live_arrays
    '>=0.3.24,<0.6.1': spmd_mode
    '>=0.4.0': monitoring
    '>=0.4.3': Device
    '>=0.4.4': typing
    '>=0.4.5': Shard
    '>=0.4.8,<0.4.14': partial_eval
    '>=0.4.9': clear_caches softmax_custom_jvp
    '>=0.4.15': legacy_prng_key
    '>=0.4.20': threefry_partitionable
    '>=0.4.22,<0.4.26': enable_key_reuse_checks
    '>=0.4.25': tree
    '>=0.4.26': debug_key_reuse
    '>=0.4.27': NamedSharding
    '>=0.4.29': make_array_from_process_local_data
    '>=0.4.30': export
    '>=0.4.31': explain_cache_misses
    '>=0.4.32': make_mesh no_tracing process_indices
    '>=0.5.0': ffi
    '>=0.5.1,<0.5.3': get_ty
    '>=0.5.3': copy_to_host_async typeof
    '>=0.6.1': fwd_and_bwd shard_map
    '>=0.7.0': P smap
    '>=0.7.1': memory set_mesh
    '>=0.7.1,<0.9.0': ArrayRef array_ref
    '>=0.7.2': Ref make_user_context new_ref no_execution remove_size_one_mesh_axis_from_type
    '>=0.8.0': enable_x64 freeze
    '>=0.8.2': reshard
    '>=0.9.0': thread_guard
    '>=0.9.1': allow_f16_reductions array_garbage_collection_guard ds empty_ref free_ref
    '>=0.10.0': ad
    '>=0.10.1': auto_pcast
    '>=0.11.0': Inline
    '>=0.11.0,<0.12.0': custom_remat
    '>=0.11.1': CompilerEffortLevel get_abstract_mesh get_mesh use_abstract_mesh
    '>=0.12.1': avals
  jax.abstract_arrays:
    <0.2.14: AbstractToken ConcreteArray UnshapedArray abstract_token ad_util canonicalize_shape core dtypes make_shaped_array
      zeros_like_array zeros_like_shaped_array
    <0.4.16: ShapedArray raise_to_shaped
    '>=0.2.5,<0.2.14': traceback_util
  jax.ad_checkpoint:
    '>=0.2.23,<0.10.0': checkpoint remat
    '>=0.4.16': Offloadable Recompute Saveable
    '>=0.11.2': checkpoint_name_fwd
    '>=0.12.0': name_p
  jax.ad_util:
    <0.1.70: zero
    '>=0.1.70,<0.2.14': get_aval raise_to_shaped
    '>=0.1.75,<0.2.14': core
    '>=0.2.5,<0.2.14': traceback_util
    '>=0.2.8,<0.2.14': add_any_p
  jax.api:
    <0.1.70: Mon Poly eval_polymorphic_shape
    <0.1.76: parallel
    <0.2.10: soft_pmap
    <0.2.12: CustomTransformsFunction custom_transforms defjvp defjvp_all defvjp defvjp_all
    <0.2.13: ConcreteArray ad ad_util apply_flat_fun argnums_partial batching bool_env checkpoint config core curry
      custom_gradient custom_vjp disable_jit dtypes eval_jaxpr extend_name_stack flags flatten_axes flatten_fun
      flatten_fun_nokwargs2 hessian host_count host_id host_ids linearize local_devices lu map mask masking partial
      pe prod pxla remat safe_map safe_zip shapecheck split_list tree_leaves tree_structure tree_transpose tree_unflatten
      treedef_is_leaf unzip2 value_and_grad wrap_name xb xc xla zip
    '>=0.1.69,<0.2.13': donation_vector rebase_donate_argnums
    '>=0.1.71,<0.2.13': custom_ivjp iad invertible
    '>=0.1.73,<0.2.13': Partial
    '>=0.1.75,<0.2.13': cache
    '>=0.1.76,<0.2.8': T
    '>=0.1.76,<0.2.13': api_boundary lib
    '>=0.2.0,<0.2.13': jax_jit
    '>=0.2.0,<0.2.21': device_put_sharded linear_transpose
    '>=0.2.1,<0.2.13': float0
    '>=0.2.2,<0.2.3': version
    '>=0.2.4,<0.2.13': version
    '>=0.2.5,<0.2.13': argnums_partial_except traceback_util
    '>=0.2.6,<0.2.13': named_call
    '>=0.2.7,<0.2.13': HashableFunction
    '>=0.2.7,<0.2.21': device_put_replicated
    '>=0.2.8,<0.2.13': F closure_convert
    '>=0.2.9,<0.2.11': checking_leaks
    '>=0.2.9,<0.2.13': T U treedef_children
    '>=0.2.10,<0.2.13': default_backend linear_call shaped_abstractify
    '>=0.2.12,<0.2.13': config_debug_infs config_debug_nans config_thread_local_state
  jax.api_util:
    <0.1.70: build_tree partial treedef_is_leaf unzip2
    <0.2.5: curry get_doc get_module get_name wraps
    <0.2.21: Hashable WrapHashably apply_flat_fun apply_flat_fun_nokwargs flatten_fun_nokwargs2 lu map tree_flatten
      tree_multimap tree_unflatten unit wrap_hashably
    '>=0.1.69': donation_vector rebase_donate_argnums
    '>=0.1.69,<0.2.21': tree_structure
    '>=0.2.5,<0.2.21': argnums_partial_except traceback_util
    '>=0.2.9,<0.2.21': treedef_children treedef_is_leaf
    '>=0.2.10': shaped_abstractify
    '>=0.2.10,<0.2.21': core dtypes
    '>=0.2.12,<0.2.21': api_hook
    '>=0.2.13,<0.2.21': WrapKwArgs argnames_partial argnames_partial_except
    '>=0.2.14,<0.2.21': PyTreeDef flattened_fun_in_tree
    '>=0.5.1': debug_info
  jax.cloud_tpu_init:
    '>=0.2.11,<0.10.0': cloud_tpu_init
  jax.collect_profile:
    '>=0.3.22': jax_profiler
    '>=0.7.0': DEFAULT_NUM_TRACING_ATTEMPTS
  jax.config:
    <0.2.13: Config FLAGS NameSpace already_configured_with_absl bool_env flags
    <0.4.25: config
    '>=0.2.9,<0.2.13': int_env
    '>=0.2.10,<0.2.13': lib
    '>=0.2.11,<0.2.12': Unset
    '>=0.2.11,<0.2.13': check_tracer_leaks checking_leaks debug_infs debug_nans enable_checks enable_x64 log_compiles
      unset
    '>=0.2.12,<0.2.13': default_matmul_precision disable_jit numpy_rank_promotion
  jax.core:
    <0.1.70: hcat
    <0.1.71: map_bind
    <0.1.74: trace_state
    <0.1.75: identity_p
    <0.1.76: MasterTrace new_master
    <0.2.0: TypedJaxpr initial_style_staging
    <0.2.9: check_leaks
    <0.2.10: raise_concretization_error
    <0.2.11: skip_checks skipping_checks
    <0.2.21: partial
    <0.2.22: PrettyPrint partialmethod vcat
    <0.2.27: extract_call_jaxpr process_env_traces
    <0.3.0: pp_eqn_compact
    <0.3.10: AbstractUnit Unit UnitVar abstract_unit unit unitvar
    <0.3.24: call_bind
    <0.4.4: Bot aval_method aval_property bot
    <0.4.5: FLAGS curry prod
    <0.4.24: UnexpectedTracerError dtypes lu map pp safe_map safe_zip zip
    <0.4.31: canonicalize_shape
    <0.4.34: pp_eqn pp_jaxpr pp_kv_pairs pp_vars
    <0.4.36: ConcreteArray Sublevel TraceStack TraceState apply_todos cur_sublevel new_sublevel
    <0.6.0: Jaxpr JaxprEqn Literal Primitive Var concrete_aval escaped_tracer_error full_lower jaxpr_as_fun lattice_join
      raise_to_shaped reset_trace_state
    <0.7.0: ConcretizationTypeError call_p
    <0.8.2: UnshapedArray
    <0.10.0: AbstractToken call_impl get_aval subjaxprs
    <0.11.0: abstract_token call check_jaxpr concrete_or_error concretization_function_error find_top_trace gensym
      literalable_types new_jaxpr_eqn valid_jaxtype
    '>=0.1.69': Atom
    '>=0.1.69,<0.3.14': check_call check_map
    '>=0.1.69,<0.4.38': check_eqn check_valid_jaxtype
    '>=0.1.69,<0.6.0': typecompat
    '>=0.1.69,<0.7.0': typecheck typematch
    '>=0.1.69,<0.10.0': mapped_aval unmapped_aval
    '>=0.1.70,<0.4.34': pp_jaxprs pp_kv_pair
    '>=0.1.70,<0.11.0': jaxprs_in_params
    '>=0.1.71,<0.2.23': dropvar
    '>=0.1.71,<0.4.24': source_info_util
    '>=0.1.71,<0.6.0': MapPrimitive
    '>=0.1.71,<0.11.0': CallPrimitive DropVar
    '>=0.1.72,<0.2.27': typecheck_assert
    '>=0.1.72,<0.4.34': pp_eqns pp_jaxpr_eqn_range
    '>=0.1.72,<0.11.0': JaxprTypeError custom_typechecks
    '>=0.1.74,<0.4.36': ThreadLocalState thread_local_state
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.4.5': AxisEnvFrame config
    '>=0.1.75,<0.6.0': EvalTrace
    '>=0.1.76': eval_context
    '>=0.1.76,<0.4.36': MainTrace extend_axis_env new_main
    '>=0.1.76,<0.6.0': raise_to_shaped_mappings
    '>=0.1.76,<0.7.0': axis_frame
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.0,<0.2.14': maybe_new_sublevel
    '>=0.2.0,<0.4.36': new_base_main
    '>=0.2.0,<0.6.0': ClosedJaxpr
    '>=0.2.1,<0.2.20': zeros_like_float0
    '>=0.2.1,<0.11.0': primal_dtype_to_tangent_dtype
    '>=0.2.2,<0.7.0': trace_state_clean
    '>=0.2.5,<0.4.24': traceback_util
    '>=0.2.6,<0.3.25': named_call_p
    '>=0.2.6,<0.4.24': tuple_delete tuple_insert
    '>=0.2.7,<0.4.5': AxisName HashableFunction
    '>=0.2.7,<0.4.24': as_hashable_function
    '>=0.2.7,<0.6.0': extend_axis_env_nd
    '>=0.2.7,<0.10.0': traverse_jaxpr_params
    '>=0.2.9,<0.2.11': DebugState checking_leaks debug_state
    '>=0.2.10': ParamDict
    '>=0.2.10,<0.2.13': canonicalize_named_shape unzip2
    '>=0.2.10,<0.4.4': axis_substitution_rules
    '>=0.2.10,<0.4.5': AvalMapHandlerPair AxisSubst
    '>=0.2.10,<0.4.24': TracerArrayConversionError TracerIntegerConversionError
    '>=0.2.10,<0.4.31': NamedShape as_named_shape join_named_shapes
    '>=0.2.10,<0.4.36': subst_axis_names used_axis_names
    '>=0.2.10,<0.11.0': aval_mapping_handlers
    '>=0.2.11,<0.2.13': extra_jit_context jax_jit lib
    '>=0.2.11,<0.2.26': convert_element_type_p
    '>=0.2.11,<0.4.36': subst_axis_names_jaxpr
    '>=0.2.13,<0.2.27': initial_to_final_param_rules
    '>=0.2.13,<0.4.5': AxisPrimitive DimensionHandler DuplicateAxisNameError jax_config
    '>=0.2.13,<0.4.14': diff_dim diff_shape dilate_dim dilate_shape divide_shape_sizes greater_equal_dim greater_equal_shape
      is_empty_shape same_shape_sizes stride_dim stride_shape sum_dim sum_shapes symbolic_equal_one_of_dim symbolic_equal_shape
    '>=0.2.13,<0.4.29': DimSize Shape
    '>=0.2.13,<0.4.31': symbolic_equal_dim
    '>=0.2.13,<0.4.36': subst_axis_names_eqn subst_axis_names_var
    '>=0.2.13,<0.11.0': InconclusiveDimensionOperation is_constant_dim
    '>=0.2.19,<0.2.27': eval_jaxpr_eqn
    '>=0.2.19,<0.4.14': canonicalize_dim
    '>=0.2.19,<0.4.31': dimension_as_value
    '>=0.2.19,<0.6.0': maybe_find_leaked_tracers
    '>=0.2.21,<0.3.5': cache
    '>=0.2.21,<0.4.36': NameGatheringSubst do_subst_axis_names_jaxpr
    '>=0.2.21,<0.6.0': used_axis_names_jaxpr
    '>=0.2.21,<0.11.0': no_axis_name
    '>=0.2.22,<0.4.34': pp_jaxpr_skeleton pp_var
    '>=0.2.22,<0.11.0': JaxprPpContext
    '>=0.2.26,<0.4.5': CustomPpEqnRule unsafe_map unsafe_zip
    '>=0.2.26,<0.4.14': is_special_dim_size
    '>=0.2.26,<0.4.27': token
    '>=0.2.26,<0.4.34': pp_eqn_rules
    '>=0.2.26,<0.6.0': TRACER_LEAK_DEBUGGER_WARNING Token
    '>=0.2.27': ensure_compile_time_eval
    '>=0.2.27,<0.4.34': pp_aval
    '>=0.2.27,<0.4.36': jaxpr_uses_outfeed map_bind outfeed_primitives primitive_uses_outfeed process_env_traces_call
      process_env_traces_map
    '>=0.2.27,<0.8.2': DShapedArray
    '>=0.2.28,<0.6.0': leaked_tracer_error
    '>=0.3.0,<0.6.0': str_eqn_compact
    '>=0.3.2,<0.11.0': JaxprPpSettings
    '>=0.3.5,<0.4.5': weakref_lru_cache
    '>=0.3.6,<0.3.22': AbstractBInt
    '>=0.3.6,<0.6.0': join_effects
    '>=0.3.6,<0.11.0': Effect Effects no_effects
    '>=0.3.8,<0.4.5': ordered_effects
    '>=0.3.8,<0.4.36': raise_as_much_as_possible
    '>=0.3.11,<0.4.5': ClosedCallPrimitive
    '>=0.3.11,<0.7.0': closed_call_p
    '>=0.3.14,<0.4.2': lib
    '>=0.3.14,<0.4.5': DBIdx jax_jit
    '>=0.3.14,<0.4.38': check_type
    '>=0.3.14,<0.6.0': InDBIdx InputType OutDBIdx substitute_vars_in_output_ty
    '>=0.3.14,<0.11.0': OutputType
    '>=0.3.15,<0.3.22': BInt BIntDimensionHandler PaddedArray
    '>=0.3.15,<0.4.5': DConcreteArray HashableWrapper
    '>=0.3.15,<0.4.14': same_referent
    '>=0.3.15,<0.4.36': stash_axis_env
    '>=0.3.15,<0.6.0': AxisSize dedup_referents get_referent
    '>=0.3.16,<0.3.18': custom_eltypes
    '>=0.3.17,<0.3.18': aval_eltype aval_has_custom_eltype eltype has_custom_eltype is_custom_eltype
    '>=0.3.18,<0.4.5': typing
    '>=0.3.18,<0.4.11': opaque_dtypes
    '>=0.3.18,<0.4.15': has_opaque_dtype is_opaque_dtype
    '>=0.3.22,<0.4.4': bint
    '>=0.3.22,<0.4.5': DArray DArrayDimHandler
    '>=0.3.24,<0.4.11': OpaqueDType
    '>=0.3.24,<0.4.36': call_bind_with_continuation map_bind_with_continuation
    '>=0.4.0,<0.11.0': is_constant_shape
    '>=0.4.2,<0.4.5': annotations attrgetter contextmanager dataclass functools gc inspect it np operator partialmethod
      threading types warnings
    '>=0.4.2,<0.4.14': is_dim
    '>=0.4.2,<0.4.24': collections namedtuple partial ref total_ordering
    '>=0.4.9,<0.5.1': JaxprDebugInfo
    '>=0.4.14,<0.4.31': definitely_equal
    '>=0.4.22': max_dim min_dim
    '>=0.4.22,<0.4.38': non_negative_dim
    '>=0.4.34,<0.6.0': OpaqueTraceState
    '>=0.4.34,<0.7.0': get_type
    '>=0.4.34,<0.11.0': get_opaque_trace_state nonempty_axis_env_DO_NOT_USE unsafe_am_i_under_a_jit_DO_NOT_USE unsafe_am_i_under_a_vmap_DO_NOT_USE
      unsafe_get_axis_names_DO_NOT_USE
    '>=0.4.36,<0.4.38': unsafe_get_current_trace_DO_NOT_USE
    '>=0.4.36,<0.7.0': AxisName
    '>=0.4.36,<0.10.0': TraceTag set_current_trace take_current_trace
    '>=0.4.36,<0.11.0': is_concrete trace_ctx
    '>=0.5.1,<0.11.0': DebugInfo
  jax.custom_batching:
    '>=0.2.28': sequential_vmap
  jax.custom_derivatives:
    <0.1.70: curry zero
    <0.1.75: batch_jaxpr stop_gradient sum_tangents zeros_like_pytree
    <0.2.0: unzip2
    <0.2.4: custom_jvp_call custom_jvp_call_jaxpr custom_vjp_call custom_vjp_call_jaxpr
    <0.2.13: ad argnums_partial batching core flatten_fun_nokwargs lu map not_mapped pe raise_to_shaped safe_map
      safe_zip split_list stop_gradient_p tree_flatten tree_map tree_multimap tree_unflatten wrap_hashably xla zip
    <0.6.1: custom_vjp_call_jaxpr_p
    <0.8.0: custom_jvp_call_jaxpr_p
    '>=0.1.70,<0.2.13': Zero
    '>=0.1.71,<0.2.13': CustomJVPCallPrimitive CustomVJPCallPrimitive
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.2.13': config
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.4,<0.2.13': zeros_like_aval
    '>=0.2.5': custom_gradient
    '>=0.2.5,<0.2.13': Residuals register_pytree_node_class traceback_util
    '>=0.2.8': closure_convert
    '>=0.2.8,<0.2.13': abstractify cache dtypes partition_list
    '>=0.2.9,<0.2.13': treedef_is_leaf
    '>=0.2.10': linear_call
    '>=0.2.10,<0.2.13': linear_call_p treedef_tuple
    '>=0.4.5': SymbolicZero
    '>=0.4.9': CustomVJPPrimal custom_vjp_primal_tree_values
    '>=0.4.32': remat_opt_p
    '>=0.4.34': zero_from_primal
  jax.debug:
    '>=0.3.18': inspect_array_sharding visualize_array_sharding visualize_sharding
    '>=0.8.1': log
    '>=0.9.2': OrderedDebugEffect
  jax.distributed:
    '>=0.3.14': shutdown
    '>=0.5.1': is_initialized
  jax.dlpack:
    <0.2.5: core lazy xla xla_bridge xla_client
    <0.7.0: to_dlpack
    '>=0.2.10,<0.8.0': SUPPORTED_DTYPES
    '>=0.7.0': is_supported_dtype
  jax.dtypes:
    <0.2.13: FLAGS bool_ can_cast coerce_to_array complex_ dtype flags float_ int_ is_python_scalar issubsctype
      promote_types python_scalar_dtypes util xla_client
    '>=0.2.1': float0
    '>=0.2.5,<0.2.13': traceback_util
    '>=0.2.6,<0.2.13': is_weakly_typed
    '>=0.2.8,<0.2.13': dtype_real
    '>=0.2.10,<0.2.11': lib
    '>=0.2.10,<0.2.13': config
    '>=0.4.14': extended prng_key
    '>=0.8.1': itemsize_bits
    '>=0.10.1': TypePromotionError
  jax.errors:
    '>=0.2.11': JAXIndexError NonConcreteBooleanIndexError
    '>=0.2.19': UnexpectedTracerError
    '>=0.4.14': TracerBoolConversionError
    '>=0.4.15,<0.8.0': SimplifiedTraceback
    '>=0.4.26': KeyReuseError
    '>=0.4.34': JaxRuntimeError
    '>=0.10.1': InconclusiveDimensionOperation JaxprTypeError
  jax.example_libraries.optimizers:
    '>=0.2.25,<0.4.32': register_pytree_node tree_flatten tree_map tree_unflatten tree_util
  jax.example_libraries.stax:
    '>=0.2.25,<0.3.5': normalize
    '>=0.3.5': standardize
  jax.experimental:
    '>=0.2.8,<0.3.16': sharded_jit with_sharding_constraint
    '>=0.2.8,<0.4.11': PartitionSpec
    '>=0.2.9,<0.9.0': disable_x64 enable_x64
    '>=0.4.2': io_callback
    '>=0.4.27': EArray
    '>=0.4.34': primal_tangent_dtype
    '>=0.6.0,<0.8.2': saved_input_vjp si_vjp
    '>=0.6.1,<0.9.0': MutableArray mutable_array
    '>=0.8.1,<0.11.1': cur_qdd
  jax.experimental.ann:
    '>=0.2.25,<0.2.26': xb
    '>=0.3.0,<0.3.2': ann_recall
  jax.experimental.array:
    '>=0.3.16,<0.3.19': api_util safe_zip
    '>=0.3.17,<0.3.18': ndarray
    '>=0.3.17,<0.3.19': PmapSharding abstract_arrays ad_util device_replica_id_map dtypes lax_internal mlir
    '>=0.3.18,<0.3.19': basearray
  jax.experimental.array_api:
    '>=0.4.21,<0.4.32': abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2
      atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor bool broadcast_arrays
      broadcast_to can_cast ceil complex128 complex64 concat conj cos cosh divide e empty empty_like equal exp expand_dims
      expm1 eye fft finfo flip float32 float64 floor floor_divide from_dlpack full full_like greater greater_equal
      iinfo imag inf int16 int32 int64 int8 isdtype isfinite isinf isnan less less_equal linalg linspace log log10
      log1p log2 logaddexp logical_and logical_not logical_or logical_xor matmul matrix_transpose max mean meshgrid
      min multiply nan negative newaxis nonzero not_equal ones ones_like permute_dims pi positive pow prod real
      remainder reshape result_type roll round sign sin sinh sort sqrt square squeeze stack std subtract sum take
      tan tanh tensordot tril triu trunc uint16 uint32 uint64 uint8 unique_all unique_counts unique_inverse unique_values
      var vecdot where zeros zeros_like
    '>=0.4.27,<0.4.32': clip copysign cumulative_sum hypot maximum minimum moveaxis repeat searchsorted signbit
      tile unstack
  jax.experimental.array_api.linalg:
    '>=0.4.21,<0.4.24': jax
  jax.experimental.array_serialization.pytree_serialization:
    '>=0.7.1': Format
  jax.experimental.array_serialization.pytree_serialization_utils:
    '>=0.6.2,<0.11.2': T
  jax.experimental.array_serialization.serialization:
    '>=0.4.9,<0.4.35': sharding_impls
    '>=0.4.9,<0.6.1': estimate_read_memory_footprint jnp
    '>=0.4.20,<0.6.1': BarrierTimeoutException xe
    '>=0.4.24': util
    '>=0.4.26': is_remote_storage
    '>=0.4.27,<0.4.35': DLL
    '>=0.4.27,<0.6.2': Layout
    '>=0.4.31,<0.4.35': config
    '>=0.6.1': BarrierTimeoutError async_deserialize async_serialize ts_impl
    '>=0.6.2': Format
  jax.experimental.array_serialization.tensorstore_impl:
    '>=0.6.1,<0.6.2': Layout
    '>=0.6.2': Format is_tensorstore_spec_leaf merge_nested_ts_specs verify_tensorstore_spec
    '>=0.10.0': make_single_device_sharding
  jax.experimental.attrs:
    '>=0.4.24,<0.4.29': getattr_p setattr_p
    '>=0.4.24,<0.6.1': JaxVal core pe
    '>=0.4.25,<0.4.29': GetAttrPrimitive SetAttrPrimitive
    '>=0.4.25,<0.6.1': ad api_util flatten_fun_nokwargs jvp jvp_subtrace2 jvpfun2 linearize lu map register safe_map
      safe_zip split_list tree_flatten tree_structure tree_unflatten treedef_tuple unsafe_map unsafe_zip unzip2
      vjp zip
    '>=0.4.29,<0.4.36': top_trace
    '>=0.4.29,<0.6.1': Pytree
    '>=0.4.36,<0.6.1': Zero dtype float0 source_info_util
    '>=0.6.0,<0.6.1': Append Array ReadWrite dne_sentinel jax_extendattr
    '>=0.6.0,<0.7.0': jax_appendattr
    '>=0.6.1,<0.7.0': Box List
  jax.experimental.callback:
    <0.1.70: pe wrap_name xla
    <0.1.75: new_master
    <0.2.21: partial
    '>=0.2.11,<0.2.12': tree_leaves
    '>=0.2.11,<0.4.2': custom_callback_rules jaxpr_as_fun lax lcf split_list tree_map tree_structure
    '>=0.2.12,<0.4.2': callback_jaxpr cd pe
  jax.experimental.checkify:
    '>=0.2.26,<0.2.27': ErrorTrace ErrorTracer check_errors_flat check_errors_subtrace check_errors_toplevel check_errors_traceable
      control_flow slicing
    '>=0.2.26,<0.3.0': assert2_ assert_
    '>=0.2.26,<0.3.1': Bool ErrorCheckRule Int as_hashable_function assert_abstract_eval assert_discharge_rule assert_func
      assert_impl assert_p checkify_jaxpr cond_error_check core error_checks flatten_fun gather_error_check init_error
      jnp lax lu nan_error_check next_code pe popattr register_pytree_node scan_error_check setnewattr source_info_util
      split_list summary traceback_util tree_flatten tree_unflatten unzip2
    '>=0.2.27': ErrorCategory
    '>=0.2.27,<0.3.0': automatic_errors float_errors index_errors user_asserts
    '>=0.2.27,<0.3.1': CheckifyTrace CheckifyTracer Out add_nan_check checkify_flat checkify_fun_to_jaxpr checkify_subtrace
      checkify_traceable checkify_while_body_jaxpr div_error_check ignore_errors_jaxpr is_scalar_pred scatter_error_check
      scatter_in_bounds while_loop_error_check
    '>=0.2.28,<0.3.1': map safe_map safe_zip unsafe_map unsafe_zip zip
    '>=0.3.0': all_checks automatic_checks check check_error div_checks float_checks index_checks nan_checks user_checks
    '>=0.3.0,<0.3.1': checkify_custom_jvp_subtrace checkify_custom_vjp_subtrace
    '>=0.3.2': init_error
    '>=0.4.0': JaxRuntimeError
    '>=0.4.2': debug_check
  jax.experimental.checkify.checkify_impl:
    '>=0.3.5,<0.3.7': Payload init_payload
  jax.experimental.colocated_python:
    '>=0.5.1': colocated_python_class
  jax.experimental.colocated_python.api:
    '>=0.4.36,<0.4.38': xla_extension_version
    '>=0.5.1': colocated_python_class wrap_class
    '>=0.6.2': util
  jax.experimental.colocated_python.func:
    '>=0.4.38': util
    '>=0.8.2': jax_register_backend_cache
    '>=0.10.1': dtypes is_prng_key_dtype physical_sharding
  jax.experimental.colocated_python.obj:
    '>=0.5.1,<0.9.2': wraps
    '>=0.8.2,<0.10.0': config
    '>=0.9.2': util
    '>=0.10.2': register_cache
  jax.experimental.colocated_python.serialization:
    '>=0.9.2': util
    '>=0.12.1': sharding_impls
  jax.experimental.compilation_cache.compilation_cache:
    '>=0.2.18,<0.3.14': FileSystemCache
    '>=0.2.18,<0.4.2': xla_client
    '>=0.2.18,<0.4.9': get_cache_key get_executable put_executable
    '>=0.2.18,<0.8.0': initialize_cache is_initialized
    '>=0.2.26,<0.4.9': extra_flag_prefixes_to_include_in_cache_key
    '>=0.3.14,<0.4.9': GFileCache
    '>=0.3.17,<0.4.9': jaxlib_version_str
    '>=0.3.22,<0.4.5': xla
    '>=0.3.24,<0.4.9': logger pathlib
    '>=0.4.3': reset_cache
    '>=0.4.3,<0.4.5': xla_extension_version
    '>=0.4.5,<0.4.9': xla_client
    '>=0.4.24': set_cache_dir
  jax.experimental.compilation_cache.file_system_cache:
    '>=0.2.19,<0.3.14': CacheInterface
  jax.experimental.compilation_cache.gfile_cache:
    '>=0.3.24,<0.4.9': pathlib
  jax.experimental.compute_on:
    '>=0.10.1,<0.11.1': compute_on2
  jax.experimental.custom_partitioning:
    '>=0.3.24,<0.4.2': mhlo xla
    '>=0.3.24,<0.4.8': pxla
    '>=0.3.24,<0.4.9': pjit
    '>=0.3.24,<0.4.31': core custom_api_util flatten_fun_nokwargs ir lu mlir pe tree_util xc
    '>=0.4.2,<0.4.31': hlo
    '>=0.4.3,<0.4.31': UnexpectedTracerError argnums_partial
    '>=0.4.8,<0.4.31': mesh_lib
    '>=0.4.9,<0.4.12': xla_extension_version
    '>=0.4.9,<0.4.31': sharding_impls
    '>=0.4.22,<0.4.31': dispatch
    '>=0.4.24,<0.4.28': xla_extension_version
    '>=0.4.26,<0.4.31': xb
    '>=0.5.0': ArrayMapping BATCHING CompoundFactor SdyShardingRule
  jax.experimental.djax:
    '>=0.2.10,<0.2.22': PrettyPrint vcat
    '>=0.2.10,<0.2.26': dtypes
    '>=0.2.13,<0.3.6': Dims dot dot_general dot_general_p lt lt_p traceable_to_padded_translation
    '>=0.2.23,<0.3.6': aval_to_num_buffers
    '>=0.2.26,<0.3.6': dispatch source_info_util util
    '>=0.3.2,<0.3.6': new_name_stack
  jax.experimental.doubledouble:
    '>=0.1.75,<0.2.12': lax_internal
  jax.experimental.export:
    '>=0.4.16,<0.4.36': export
    '>=0.4.24,<0.4.29': args_specs
    '>=0.4.24,<0.4.36': DisabledSafetyCheck Exported SymbolicScope call call_exported default_lowering_platform
      deserialize is_symbolic_dim maximum_supported_serialization_version minimum_supported_serialization_version
      serialize symbolic_args_specs symbolic_shape
    '>=0.4.29,<0.4.30': shape_poly_decision
  jax.experimental.export.export:
    '>=0.4.16,<0.4.21': poly_spec poly_specs
    '>=0.4.19,<0.4.24': Sharding canonical_shardings expand_in_shardings wrap_with_sharding
    '>=0.4.20,<0.4.24': effects
    '>=0.4.21,<0.4.24': LoweringSharding Shape args_specs symbolic_shape
  jax.experimental.export.shape_poly:
    '>=0.4.16,<0.4.21': arg_aval jaxlib_version
    '>=0.4.21,<0.4.24': symbolic_shape
    '>=0.4.22,<0.4.24': definitely_geq_0
  jax.experimental.fused:
    '>=0.7.2,<0.11.1': flatten_fun_nokwargs lu
    '>=0.11.1': ft
  jax.experimental.gda_serialization.serialization:
    '>=0.2.26,<0.4.7': gda
    '>=0.2.26,<0.4.9': Mesh jnp
    '>=0.2.28,<0.4.11': run_deserialization run_serialization
    '>=0.3.2,<0.3.16': prod
    '>=0.3.9,<0.3.14': no_lockfiles_exists
    '>=0.3.9,<0.4.11': GlobalAsyncCheckpointManager TS_CONTEXT
    '>=0.3.14,<0.4.9': distributed
    '>=0.3.14,<0.4.11': GlobalAsyncCheckpointManagerBase
    '>=0.3.15,<0.4.9': estimate_read_memory_footprint
    '>=0.3.15,<0.4.11': AsyncManager
    '>=0.3.17,<0.4.9': array config sharding
    '>=0.3.22,<0.4.9': typing
    '>=0.3.24,<0.4.9': logger
    '>=0.4.7,<0.4.9': sharding_impls
    '>=0.4.9,<0.4.11': async_deserialize async_serialize
  jax.experimental.general_map:
    '>=0.2.6,<0.2.7': A AxisName AxisNamePos ResourceAxisName ResourceEnv batching curry hide_mapped_axes jnp lookup_exactly_one_of
      map resources safe_map safe_zip thread_resource_env tile_axis untile_axis vtile xmap zip
  jax.experimental.global_device_array:
    '>=0.2.26,<0.2.28': maps
    '>=0.2.26,<0.4.2': device_put
    '>=0.2.26,<0.4.5': ArrayLike DeviceArray Index core prod pxla safe_zip xb xc xla
    '>=0.2.27,<0.2.28': tree_flatten
    '>=0.2.27,<0.4.5': get_shard_indices_replica_ids
    '>=0.2.28,<0.3.15': cache
    '>=0.3.5,<0.4.5': config
    '>=0.3.16,<0.4.5': api_util
    '>=0.3.18,<0.4.5': mlir
    '>=0.3.24,<0.4.2': xla_extension_version
    '>=0.4.0,<0.4.5': dispatch
  jax.experimental.hijax:
    '>=0.8.1,<0.11.1': AvalQDD MutableHiType
    '>=0.8.1,<0.11.2': HiPrimitive VJPHiPrimitive
    '>=0.8.2': AbstractRef TransformedRef
    '>=0.9.0': instantiate_zeros is_undefined_primal
    '>=0.9.0,<0.11.1': AvalMutableQDD
    '>=0.9.1,<0.9.2': HipSpec
    '>=0.9.2': HiPspec
    '>=0.11.0': GradAccum MappingSpec NullAccum RefAccum ValAccum jvp_from_lin linearize_from_jvp
    '>=0.11.0,<0.11.1': apply_derived_linearization transpose_jvp transpose_linearized vjp_fwd_from_jvp vjp_fwd_from_lin
    '>=0.11.1': vjp_from_jvp vjp_from_lin
    '>=0.11.2': HiPrim
    '>=0.12.0': bdims_at_front unmap_avals vmap_rule
  jax.experimental.host_callback:
    <0.1.70: xla_extension
    <0.1.73: dtypes jaxlib_version
    <0.2.8: outfeed_receiver
    <0.2.9: id_tap_p
    <0.2.22: ppu
    <0.2.23: XlaComputationBuilder
    <0.3.16: masking
    <0.4.14: pytree
    <0.4.35: TapFunctionException XlaDevice XlaOp XlaShape ad api batching core id_print lax pe util xla xla_client
      xops
    '>=0.1.71,<0.4.35': source_info_util
    '>=0.1.73,<0.4.35': XlaLocalClient barrier_wait stop_outfeed_receiver xla_extension
    '>=0.1.76,<0.4.35': custom_derivatives
    '>=0.1.77,<0.2.26': T U
    '>=0.2.8,<0.2.11': bool_env inline_host_callback
    '>=0.2.8,<0.4.14': FLAGS
    '>=0.2.8,<0.4.15': id_tap_dep_p
    '>=0.2.8,<0.4.35': CallbackException config dtypes id_p outside_call_p pxla
    '>=0.2.8,<0.8.0': call
    '>=0.2.13,<0.4.35': pjit xb
    '>=0.2.17,<0.4.35': DType
    '>=0.2.22,<0.4.35': pp
    '>=0.2.23,<0.4.35': XlaBuilder
    '>=0.2.26,<0.4.35': dispatch
    '>=0.3.8,<0.4.2': mhlo
    '>=0.3.8,<0.4.9': jaxlib
    '>=0.3.8,<0.4.35': mlir
    '>=0.3.16,<0.4.35': ad_checkpoint
    '>=0.3.24,<0.4.35': logger
    '>=0.4.2,<0.4.35': hlo
    '>=0.4.9,<0.4.35': sharding_impls
    '>=0.4.14,<0.4.35': tree_util
    '>=0.4.15,<0.4.35': compiler
    '>=0.4.26,<0.4.29': register
    '>=0.4.27,<0.4.35': CallbackFlavor io_callback
    '>=0.4.34,<0.4.35': ir xla_extension_version
  jax.experimental.jax2tf:
    '>=0.1.71,<0.1.73': enable_jit
    '>=0.2.6,<0.2.19': shape_as_value
    '>=0.2.9': split_to_logical_devices
    '>=0.2.10': call_tf
    '>=0.2.13': PolyShape
    '>=0.2.13,<0.4.22': shape_poly
    '>=0.2.14': dtype_of_val
    '>=0.4.7,<0.4.22': jax_export
    '>=0.4.9': eval_polymorphic_shape
    '>=0.4.13': DisabledSafetyCheck
  jax.experimental.jax2tf.call_tf:
    '>=0.2.10,<0.2.15': xla_bridge
    '>=0.2.10,<0.2.21': jnp
    '>=0.2.10,<0.3.8': xops
    '>=0.2.10,<0.4.24': xla
    '>=0.2.10,<0.6.1': xla_client
    '>=0.2.15': TfVal jax2tf_internal map zip
    '>=0.2.17': TfConcreteFunction ad_util
    '>=0.3.8': func_dialect ir mlir
    '>=0.3.8,<0.4.2': mhlo
    '>=0.4.2': CallTfEffect hlo
    '>=0.4.2,<0.4.24': ad_checkpoint custom_derivatives lax_control_flow
    '>=0.4.4': jnp
    '>=0.4.5': call_tf_effect effects
    '>=0.4.6': check_tf_result
    '>=0.4.7': emit_tf_embedded_graph_custom_call
    '>=0.4.9,<0.4.13': stablehlo
    '>=0.4.11': CallTfOrderedEffect add_to_call_tf_concrete_function_list call_tf_ordered_effect
    '>=0.4.14': UnspecifiedOutputShapeDtype
    '>=0.4.26,<0.4.29': xla_bridge
    '>=0.6.0,<0.6.1': jaxlib_extension_version
    '>=0.7.2': roofline
    '>=0.9.2': literals
    '>=0.11.0': logger
  jax.experimental.jax2tf.impl_no_xla:
    '>=0.2.25,<0.7.2': pads_to_padtype
    '>=0.2.26,<0.7.2': GatherArgs gather_precondition lax_slicing
    '>=0.3.14,<0.7.2': convert_scatter_jax_to_tf shift_axes_forward
  jax.experimental.jax2tf.jax2tf:
    '>=0.1.71,<0.1.73': disable_gradient enable_jit
    '>=0.1.71,<0.1.76': uadd
    '>=0.1.71,<0.2.3': TfValOrUnit abstract_arrays abstractify
    '>=0.1.71,<0.2.4': promote_types wrap_binary_op
    '>=0.1.71,<0.2.6': pe
    '>=0.1.71,<0.2.14': jnp
    '>=0.1.71,<0.2.19': flatten_fun
    '>=0.1.71,<0.2.26': lax_fft
    '>=0.1.71,<0.3.1': bool_to_int8
    '>=0.1.71,<0.4.9': pxla
    '>=0.1.71,<0.4.38': xla
    '>=0.1.71,<0.7.2': TensorFlowTrace TensorFlowTracer ad ad_util axes_to_axis custom_derivatives lax lax_control_flow
      lax_linalg lu random tf_impl tf_not_yet_impl
    '>=0.1.73,<0.2.14': to_jax_dtype to_tf_dtype
    '>=0.1.75,<0.1.76': tie_in_p
    '>=0.1.76': dtypes xla_client
    '>=0.2.2,<0.2.6': ENABLE_TF_CONVOLUTION
    '>=0.2.2,<0.12.1': config
    '>=0.2.3': DType api_util
    '>=0.2.3,<0.2.13': masking
    '>=0.2.3,<0.7.2': tf_impl_with_avals
    '>=0.2.4,<0.2.5': lax_internal
    '>=0.2.5,<0.2.10': lax_parallel
    '>=0.2.6,<0.2.13': PolyDim ShapeEnv ShapeEqn batching shape_as_value_p xb
    '>=0.2.6,<0.2.19': shape_as_value
    '>=0.2.8,<0.3.5': sharded_jit
    '>=0.2.9': split_to_logical_devices
    '>=0.2.13': PolyShape
    '>=0.2.13,<0.4.24': shape_poly
    '>=0.2.14': PrecisionType dtype_of_val map source_info_util zip
    '>=0.2.14,<0.4.31': maps
    '>=0.2.14,<0.7.2': pjit
    '>=0.2.15': inside_call_tf
    '>=0.2.19,<0.7.2': jnp
    '>=0.2.23,<0.3.24': partial_eval
    '>=0.2.23,<0.7.2': impl_no_xla tf_impl_no_xla
    '>=0.2.26,<0.2.27': shape_poly_tf
    '>=0.2.26,<0.7.2': dispatch lax_internal lax_slicing
    '>=0.2.27,<0.7.2': ad_checkpoint
    '>=0.3.1,<0.7.2': boolean_greater boolean_greater_or_equal boolean_less boolean_less_or_equal handle_boolean_args
    '>=0.3.2,<0.7.2': lax_windowed_reductions
    '>=0.3.7': NameStack
    '>=0.3.15,<0.3.24': jaxlib
    '>=0.3.15,<0.4.9': mlir
    '>=0.3.15,<0.7.2': sharding
    '>=0.3.17,<0.4.7': GlobalDeviceArray
    '>=0.3.17,<0.7.2': prng random_internal
    '>=0.3.18': preprocess_arg_tf
    '>=0.3.18,<0.4.7': make_custom_gradient_fn_tf
    '>=0.3.18,<0.9.1': flatten_fun_jax
    '>=0.3.24,<0.7.2': logaddexp
    '>=0.4.5,<0.4.6': LoweringOnlyClient LoweringOnlyDevice cross_platform_lowering
    '>=0.4.5,<0.4.7': LoweringParameters default_jax_backend non_native_lowering_params xb
    '>=0.4.6,<0.4.7': check_module
    '>=0.4.7,<0.4.9': run_exported_as_tf
    '>=0.4.7,<0.4.16': jax_export
    '>=0.4.9': NativeSerializationImpl PartitionsOrReplicated eval_polymorphic_shape op_shardings
    '>=0.4.9,<0.4.11': add_to_call_tf_concrete_function_set
    '>=0.4.9,<0.7.2': GraphSerializationImpl SerializationImpl sharding_impls
    '>=0.4.11': get_thread_local_state_call_tf_concrete_function_list
    '>=0.4.13': DEFAULT_NATIVE_SERIALIZATION DisabledSafetyCheck
    '>=0.4.15,<0.7.2': mlir
    '>=0.4.16': export
    '>=0.4.22,<0.4.25': unconsumed_copy_p
    '>=0.4.24,<0.7.2': shard_alike
    '>=0.4.26,<0.7.2': mesh
    '>=0.4.29': shape_poly
    '>=0.4.31,<0.7.2': allow_enable_xla_false
    '>=0.4.36,<0.7.2': allow_native_serialization_false
    '>=0.11.0': logger
    '>=0.11.1': sharding_impls
  jax.experimental.jax2tf.jax_export:
    '>=0.4.7,<0.4.8': config
    '>=0.4.7,<0.4.9': check_module default_jax_backend serialize_native
    '>=0.4.7,<0.4.13': stablehlo
    '>=0.4.7,<0.4.16': Exported core map mlir pxla sharding util xb xla_client zip
    '>=0.4.8,<0.4.9': DimArgBuilder compute_dim_vars get_dim_arg_builders
    '>=0.4.8,<0.4.16': func_dialect hlo ir
    '>=0.4.9,<0.4.16': DType call_exported call_exported_p dispatch export pjit poly_spec poly_specs shape_and_dtype_jax_array
      shape_poly sharding_impls source_info_util tree_util
    '>=0.4.9,<0.4.22': default_lowering_platform
    '>=0.4.12,<0.4.13': xc xla_extension
    '>=0.4.13,<0.4.16': DisabledSafetyCheck
    '>=0.4.14,<0.4.16': config maximum_supported_serialization_version minimum_supported_serialization_version
  jax.experimental.jax2tf.shape_poly:
    '>=0.2.13,<0.2.14': DimVar DimensionHandlerVar
    '>=0.2.13,<0.2.26': parse_spec
    '>=0.2.13,<0.4.16': DimSize Shape core
    '>=0.2.14,<0.2.27': eval_shape
    '>=0.2.14,<0.4.14': DimensionHandlerPoly
    '>=0.2.14,<0.4.16': config lax_numpy
    '>=0.2.14,<0.4.22': is_poly_dim
    '>=0.2.15,<0.4.22': InconclusiveDimensionOperation
    '>=0.2.19,<0.2.26': jax2tf_internal solve_dim_equations
    '>=0.2.19,<0.4.9': ShapeEnv
    '>=0.2.19,<0.4.11': DimEquation
    '>=0.2.19,<0.4.16': TfVal dim_as_value_p
    '>=0.2.26,<0.2.27': DimExpr args_avals_and_env
    '>=0.2.26,<0.4.16': DType dtypes
    '>=0.2.27,<0.3.18': args_avals
    '>=0.2.27,<0.4.9': get_shape_evaluator lax prepare_dim_var_env
    '>=0.2.27,<0.4.16': dimension_size_p
    '>=0.3.18,<0.4.16': arg_aval
    '>=0.3.22,<0.4.16': xla
    '>=0.4.0,<0.4.16': mlir
    '>=0.4.2,<0.4.9': dim_as_value_abstract dim_as_value_dtype dim_constant
    '>=0.4.2,<0.4.16': dim_as_value_impl
    '>=0.4.9,<0.4.11': unify_avals_with_args
    '>=0.4.9,<0.4.16': DimVarEnv all_dim_vars args_kwargs_path_to_str tree_util
    '>=0.4.11,<0.4.16': ShapeConstraint ShapeConstraints compute_dim_vars_from_arg_shapes pretty_print_dimension_descriptor
      solve_dim_vars util
    '>=0.4.13,<0.4.14': compute_shape_check_from_arg_shapes
    '>=0.4.13,<0.4.16': lax
    '>=0.4.14,<0.4.16': CachingShapeEvaluator ShapeAssertionEffect effects shape_assertion shape_assertion_effect
      shape_assertion_p thread_local_state
    '>=0.4.15,<0.4.16': jaxlib_version
  jax.experimental.jax_to_tf.jax_to_tf:
    '>=0.1.70,<0.1.71': lax_control_flow
  jax.experimental.jet:
    <0.1.70: tree_map
    <0.2.26: lax_fft
    <0.4.7: xla
    '>=0.1.68': def_comp def_deriv deriv_prop
    '>=0.1.71': jnp
    '>=0.1.73,<0.3.17': custom_jvp_call_jaxpr_p
    '>=0.1.75': call_param_updaters
    '>=0.2.4,<0.2.26': lax_control_flow
    '>=0.2.26': dispatch
    '>=0.3.2': lax_internal
    '>=0.4.2': pe pjit weakref_lru_cache
    '>=0.4.2,<0.4.7': pxla
    '>=0.4.2,<0.5.0': shaped_abstractify
    '>=0.4.9': sharding_impls
    '>=0.4.38': safe_zip
    '>=0.5.1': api_util
    '>=0.7.0': jet2
  jax.experimental.key_reuse:
    '>=0.4.22,<0.4.25': unconsumed_copy
    '>=0.4.22,<0.4.26': KeyReuseError
    '>=0.4.25,<0.4.26': reuse_key
  jax.experimental.layout:
    '>=0.4.21,<0.4.26': SpecifiedLayout
    '>=0.4.21,<0.4.27': AUTO
    '>=0.4.26,<0.7.0': DeviceLocalLayout
    '>=0.4.27': Layout
    '>=0.6.0,<0.6.1': with_dll_constraint
    '>=0.6.1': with_layout_constraint
    '>=0.6.2': Format
    '>=0.12.0': explicit_layout
  jax.experimental.loops:
    <0.2.0: unzip2
    <0.2.7: abstract_arrays
    <0.2.27: jnp
    '>=0.1.75,<0.2.12': config
    '>=0.2.19,<0.3.16': UnexpectedTracerError
    '>=0.3.2,<0.3.16': source_info_util
  jax.experimental.maps:
    '>=0.2.7,<0.2.8': A UniqueResourceName tree_leaves
    '>=0.2.7,<0.2.10': subst_axis_names
    '>=0.2.7,<0.2.11': subst_eqn_axis_names
    '>=0.2.7,<0.2.18': EXPERIMENTAL_SPMD_LOWERING
    '>=0.2.7,<0.3.8': mesh xops
    '>=0.2.7,<0.4.2': xb xc
    '>=0.2.7,<0.4.4': AxisNamePos EvaluationPlan HashableFunction ResourceAxisName XMapPrimitive core flatten_axes
      flatten_fun_nokwargs fresh_resource_name hide_mapped_axes jnp lookup_exactly_one_of lu map pe pxla safe_map
      safe_zip tree_flatten tree_unflatten unsafe_map xla xmap_impl zip
    '>=0.2.7,<0.4.7': FrozenDict
    '>=0.2.7,<0.4.11': Mesh
    '>=0.2.8,<0.4.4': all_leaves
    '>=0.2.9,<0.4.4': as_hashable_function batching unzip2
    '>=0.2.10,<0.2.11': subst_jaxpr_axis_names
    '>=0.2.10,<0.3.18': soft_pmap
    '>=0.2.10,<0.4.2': tree_leaves
    '>=0.2.10,<0.4.4': AxisNamePosWithRank DotDotDotRepr donation_vector tree_map
    '>=0.2.11,<0.4.4': ResourceCount
    '>=0.2.13,<0.3.1': show_axes
    '>=0.2.13,<0.4.4': JAXTypeError ad config distributed_debug_log source_info_util tuple_insert
    '>=0.2.14,<0.2.15': Loop loop
    '>=0.2.14,<0.4.4': lax moveaxis
    '>=0.2.14,<0.4.31': EMPTY_ENV
    '>=0.2.15,<0.4.4': Resource
    '>=0.2.15,<0.4.31': ResourceSet SerialLoop serial_loop
    '>=0.2.18,<0.3.9': filter_units hide_units restore_units
    '>=0.2.18,<0.4.4': out_local_named_shapes split_list wrap_name
    '>=0.2.21,<0.4.4': NoQuotesStr
    '>=0.2.22,<0.4.4': shaped_abstractify
    '>=0.2.26,<0.3.3': Lowered
    '>=0.2.26,<0.4.4': dispatch mlir
    '>=0.3.1,<0.4.4': GlobalDeviceArray
    '>=0.3.2,<0.4.4': treedef_tuple
    '>=0.3.3,<0.4.4': stages
    '>=0.3.4,<0.4.4': traceback_util
    '>=0.3.8,<0.4.4': merge_lists partition_list
    '>=0.3.14,<0.3.19': Array
    '>=0.3.15,<0.3.25': MeshPspecSharding
    '>=0.3.15,<0.4.4': unzip3
    '>=0.3.19,<0.4.4': ArrayImpl
    '>=0.3.25,<0.4.4': NamedSharding
    '>=0.4.2,<0.4.4': check_callable
  jax.experimental.mesh_utils:
    '>=0.3.8': create_hybrid_device_mesh
    '>=0.3.24,<0.4.32': logger
    '>=0.4.15': device_kind_handler_dict
    '>=0.4.15,<0.4.32': xb
  jax.experimental.mosaic:
    '>=0.4.31': lower_module_to_custom_call
    '>=0.9.1': Tiling
    '>=0.10.2': TpuMemorySpace TpuSideEffectType lowered_as_tpu_kernel
    '>=0.11.0': OptLevel
  jax.experimental.mosaic.dialects:
    '>=0.4.14,<0.4.24': tpu_mosaic
  jax.experimental.mosaic.gpu:
    '>=0.4.27,<0.4.29': ExecutionEngine dump_low_level mosaic_gpu_dump_ptx mosaic_gpu_dump_ptxas mosaic_gpu_dump_sass
      mosaic_gpu_print_after_all
    '>=0.4.27,<0.4.31': mgpu nvgpu
    '>=0.4.27,<0.4.34': CUDA_ROOT NVDISASM_PATH OnDeviceProfiler PTXAS_PATH PassManager TMA_DESCRIPTOR_ALIGNMENT
      TMA_DESCRIPTOR_BYTES arith builtin config func gpu ir jax_core llvm memref mlir mosaic_gpu_lib mosaic_gpu_p
      nvvm xla_client
    '>=0.4.29': Union
    '>=0.4.29,<0.4.32': kernel_idx
    '>=0.4.29,<0.4.34': RUNTIME_PATH RefTree ShapeTree T
    '>=0.4.31': Barrier ClusterBarrier
    '>=0.4.31,<0.4.34': MBARRIER_BYTES
    '>=0.4.31,<0.12.0': TMABarrier
    '>=0.4.32,<0.4.34': KNOWN_KERNELS
    '>=0.4.34': BarrierRef CollectiveBarrierRef DynamicSlice FragmentedArray FragmentedLayout Partition Partition1D
      ShapeDtypeStruct WGMMAAccumulator WGMMA_LAYOUT WGMMA_ROW_LAYOUT WGSplatFragLayout WGStridedFragLayout bytewidth
      commit_shared debug_print ds fori memref_fold memref_slice memref_transpose memref_unfold memref_unsqueeze
      single_thread single_thread_predicate thread_idx tile_shape warp_idx warpgroup_barrier warpgroup_idx when
    '>=0.4.34,<0.5.1': WGMMALayout
    '>=0.4.35': memref_reshape
    '>=0.4.36': dialect lower_mgpu_dialect optimization_barrier
    '>=0.4.36,<0.5.0': gpu_address_space_to_nvptx
    '>=0.4.38': infer_layout
    '>=0.4.38,<0.5.0': splat_fragmented_layout strided_fragmented_layout
    '>=0.4.38,<0.6.0': ThreadSemantics
    '>=0.5.0,<0.5.1': from_strided_fragmented_layout_attr is_strided_fragmented_layout to_splat_fragmented_layout_attr
      to_strided_fragmented_layout_attr
    '>=0.5.0,<0.5.3': WGMMAFragLayout
    '>=0.5.0,<0.6.0': WGMMARowFragLayout
    '>=0.5.1': Rounding TMEM bitwidth tcgen05
    '>=0.5.1,<0.5.3': TILED_LAYOUT_WGMMA
    '>=0.5.3,<0.8.1': infer_transforms
    '>=0.6.0': LoweringSemantics ThreadSubset TiledLayout WGMMA_COL_LAYOUT WGMMA_TRANSPOSED_LAYOUT to_layout_attr
    '>=0.6.0,<0.8.0': ReductionOp
    '>=0.6.1': DialectBarrierRef TCGEN05_LAYOUT
    '>=0.6.1,<0.10.2': supports_cross_device_collectives
    '>=0.6.2': SemaphoreRef TCGEN05_COL_LAYOUT TCGEN05_ROW_LAYOUT is_known_divisible
    '>=0.7.0': TCGEN05_TRANSPOSED_LAYOUT
    '>=0.7.0,<0.7.2': infer_layout2
    '>=0.7.0,<0.8.1': system_memory_barrier
    '>=0.7.1': AsyncCopyImplementation TMEM_NATIVE_LAYOUT as_torch_gpu_kernel copy_tiled tmem_native_layout
    '>=0.7.1,<0.10.2': TMA_GATHER_INDICES_LAYOUT
    '>=0.7.2': MMALayouts mma
    '>=0.8.0': GLOBAL_BROADCAST MultimemReductionOp TMAReductionOp WGMMA_LAYOUT_UPCAST_2X WGMMA_LAYOUT_UPCAST_4X
      query_cluster_cancel try_cluster_cancel
    '>=0.8.1': WGMMA_LAYOUT_8BIT nanosleep
    '>=0.9.1': get_cluster_ref
    '>=0.9.1,<0.9.2': SwizzleTransform
    '>=0.9.2': CopyPartition
    '>=0.10.0': OOBFillMode
    '>=0.10.2': TMA_INDICES_4_LAYOUT TMA_INDICES_LAYOUT is_nvshmem_available
    '>=0.11.0': concatenate
    '>=0.12.0': CtaBarrier CtaBarrierRef
  jax.experimental.mosaic.gpu.constraints:
    '>=0.8.2,<0.9.2': BroadcastInDim reduce_broadcast_expression
    '>=0.8.2,<0.10.2': SMEMTiling
    '>=0.8.2,<0.11.0': inference_utils
    '>=0.9.1,<0.11.2': IsValidMmaTiling
    '>=0.9.2': IsSupportedBroadcast reduce_reduce_expression utils
    '>=0.10.0': IsTransferableSmemRegisters IsTransferableTmemRegisters
    '>=0.10.1': CollapseShape MemorySpace MinorDimDivisibleBy is_valid_assignment lowering reduce_collapse_shape_expression
    '>=0.10.1,<0.12.0': OptimizedTransferKind
    '>=0.10.2': AlwaysTrue SMEMTransforms
    '>=0.11.0': Swizzle canonicalize_strict_non_splat_relayouts_to_equals
    '>=0.11.1': OneOf builtin func ir
    '>=0.11.2': saturate_one_of_constraints_for_equal_vars
  jax.experimental.mosaic.gpu.core:
    '>=0.4.34,<0.5.0': LaunchContext MBARRIER_BYTES MemRefTransform OnDeviceProfiler TMA_DESCRIPTOR_ALIGNMENT TMA_DESCRIPTOR_BYTES
      TileTransform TransposeTransform arith
    '>=0.4.34,<0.6.2': CUDA_ROOT
    '>=0.4.34,<0.7.0': NVDISASM_PATH PTXAS_PATH
    '>=0.4.34,<0.11.0': T
    '>=0.4.34,<0.11.2': nvvm
    '>=0.4.34,<0.12.0': TMABarrier
    '>=0.4.36,<0.5.0': CollapseLeadingIndicesTransform
    '>=0.4.38': dialect dialect_lowering layout_inference
    '>=0.4.38,<0.6.0': ThreadSemantics
    '>=0.5.0': FWD_COMPAT_IR_VERSION launch_context passmanager
    '>=0.5.1': TMEM arith tcgen05
    '>=0.5.3,<0.8.1': transform_inference
    '>=0.6.0': LoweringSemantics
    '>=0.6.1,<0.10.2': supports_cross_device_collectives
    '>=0.6.2': PYTHON_RUNFILES cuda_root lib sharding_impls
    '>=0.7.1': dtypes jax_util
    '>=0.7.2': layouts
    '>=0.8.0': jax_core
    '>=0.8.1': mesh_lib
    '>=0.9.0,<0.11.2': jex_backend
    '>=0.9.1': artificial_shared_memory_limit is_nvshmem_available is_single_process_multi_device_topology
    '>=0.10.0': BAZEL_TEST
    '>=0.11.0': error
    '>=0.11.1': lower_mgpu_module
    '>=0.12.0': CtaBarrier
  jax.experimental.mosaic.gpu.dialect_lowering:
    '>=0.4.36,<0.5.0': c gpu_address_space_to_nvptx ptr_as_memref single_thread_predicate
    '>=0.4.36,<0.5.1': InitializeBarrierOp
    '>=0.4.36,<0.8.1': llvm
    '>=0.4.36,<0.11.2': nvvm
    '>=0.4.38': arith builtin vector
    '>=0.4.38,<0.5.0': FragmentedArray WGStridedFragLayout has_any_layout_set should_have_layout strided_fragmented_layout
    '>=0.5.0': fa utils
    '>=0.5.0,<0.9.1': launch_context layouts
    '>=0.5.1': CMPF_IMPLS CMPI_IMPLS LoweringContext wgmma
    '>=0.5.1,<0.5.3': ArriveExpectTxOp WaitOp memref_layout_to_swizzle_and_transforms
    '>=0.5.1,<0.6.0': transform_memref
    '>=0.5.1,<0.7.1': single_thread_predicates
    '>=0.5.3': MlirLoweringRuleResult RECURSED Recursed func inference_utils memref mlir_math scf
    '>=0.5.3,<0.6.0': SliceSMEMOp
    '>=0.5.3,<0.10.2': swizzle_and_transforms_from_transforms_attr
    '>=0.6.0': layouts_lib
    '>=0.6.0,<0.6.1': jaxlib
    '>=0.6.0,<0.7.0': OptimizationBarrierOp
    '>=0.6.0,<0.9.1': reinterpret_smem_ref safe_zip
    '>=0.6.1,<0.9.1': mgpu_utils
    '>=0.6.2': unwrap_transformed_memref wrap_transformed_memref
    '>=0.6.2,<0.8.0': jaxlib
    '>=0.7.0': fragmented_array_to_ir tcgen05
    '>=0.7.0,<0.8.0': inline_block
    '>=0.7.0,<0.9.1': transformed_smem_ref_type
    '>=0.8.1': pprint_layout
    '>=0.9.1': lc tile_offset tile_strides transform_type
    '>=0.10.1': cs
    '>=0.10.2': MMALayouts do_mma memref_transforms_from_transforms_attr swizzle_from_transforms_attr
    '>=0.11.1': pprint_transforms
    '>=0.11.2,<0.12.1': llvm
  jax.experimental.mosaic.gpu.dsl:
    '>=0.4.27,<0.4.29': once
    '>=0.4.27,<0.4.31': BarrierArray
    '>=0.4.29,<0.4.34': single_thread thread_idx warp_idx warpgroup_idx
    '>=0.4.31,<0.4.34': BarrierRef ClusterBarrier CollectiveBarrierRef TMABarrier Union
    '>=0.4.32,<0.4.34': warpgroup_barrier when
  jax.experimental.mosaic.gpu.equations:
    '>=0.7.0,<0.8.1': Distinct
    '>=0.7.1,<0.8.2': BroadcastInDim Reshape reduce_broadcast_expression reduce_reshape_expression
    '>=0.7.2,<0.8.2': IsTransferable RegisterLayout TMEMLayout non_splat_variables saturate_distinct_from_splat
      tcgen05
    '>=0.8.0,<0.8.1': ir utils
    '>=0.8.0,<0.8.2': Divides SMEMTiling Transpose compute_transitively_equal_vars inference_utils lc merge_divides_constraints
      reduce_transpose_expression saturate_divides_constraints_for_equal_vars
    '>=0.8.1,<0.8.2': NotOfType
  jax.experimental.mosaic.gpu.fragmented_array:
    '>=0.4.27,<0.5.3': WGMMAFragLayout
    '>=0.4.27,<0.6.0': WGMMARowFragLayout
    '>=0.4.27,<0.6.1': nvvm
    '>=0.4.29': WGSplatFragLayout
    '>=0.4.36': SMEM_BANKS SMEM_BANK_BYTES StaggeredTransferPlan TiledLayout Tiling TransferPlan TrivialTransferPlan
      WARPS_IN_WARPGROUP WARP_SIZE addf enumerate_negative mulf optimization_barrier plan_tiled_transfer subf
    '>=0.4.36,<0.11.0': T
    '>=0.5.1,<0.5.3': TILED_LAYOUT_WGMMA
    '>=0.5.3': WGMMA_LAYOUT_UPCAST_2X WGMMA_LAYOUT_UPCAST_4X WGMMA_TRANSPOSED_LAYOUT
    '>=0.6.0': Replicated WGMMA_COL_LAYOUT
    '>=0.6.2': TCGEN05_COL_LAYOUT TCGEN05_LAYOUT TCGEN05_ROW_LAYOUT
    '>=0.7.0': TCGEN05_TRANSPOSED_LAYOUT
    '>=0.7.1': IndexTransform TMEM_NATIVE_LAYOUT WGMMA_LAYOUT_ACC_32BIT copy_tiled tiled_copy_smem_gmem_layout tmem_native_layout
    '>=0.7.1,<0.10.2': TMA_GATHER_INDICES_LAYOUT
    '>=0.8.1': WGMMA_LAYOUT_8BIT
    '>=0.9.0': can_relayout_wgmma_2x_to_wgmma can_relayout_wgmma_4x_to_wgmma_2x nvvm
    '>=0.9.0,<0.9.1': ReplicatedImpl TilingImpl cc_method_exists dispatch_to_cc_method
    '>=0.9.1': ReductionKind
    '>=0.9.1,<0.10.0': StaggeredTransferPlanImpl TrivialTransferPlanImpl
    '>=0.9.1,<0.10.1': TiledLayoutImpl
    '>=0.9.2': Rounding is_supported_strided_layout_broadcast
    '>=0.10.0': TransferPlanDerivationError
    '>=0.10.1': mgpu_lib
    '>=0.10.2': TMA_INDICES_4_LAYOUT TMA_INDICES_LAYOUT
    '>=0.11.0': TxMatrixIneligible concatenate
    '>=0.11.1': UnsupportedTransferError
    '>=0.12.0': Unreduced plan_gmem_transfer
  jax.experimental.mosaic.gpu.inference_utils:
    '>=0.5.3,<0.8.1': TraversalOrder traverse_op
    '>=0.5.3,<0.9.1': value_layout value_transforms
    '>=0.5.3,<0.10.0': has_in_transforms_set
    '>=0.6.0': attr_element
    '>=0.6.2': should_have_transforms
    '>=0.7.0': utils
    '>=0.7.0,<0.8.1': mgpu
    '>=0.7.1': in_tmem_layouts out_tmem_layouts
    '>=0.7.2': should_have_in_layout should_have_in_tmem_layout should_have_in_transforms should_have_out_layout
      should_have_out_tmem_layout should_have_out_transforms should_have_tmem_layout
    '>=0.7.2,<0.10.0': has_in_tmem_layouts_set has_out_tmem_layouts_set
    '>=0.8.0,<0.10.1': fa is_mma_layout tcgen05
    '>=0.10.0': in_tmem_layout_for_operand mgpu
    '>=0.10.1,<0.11.0': compute_swizzle
  jax.experimental.mosaic.gpu.launch_context:
    '>=0.5.1': Rounding mgpu_dialect
    '>=0.6.0,<0.7.0': jaxlib
    '>=0.6.0,<0.8.0': ReductionOp
    '>=0.6.1': Scratch builtin
    '>=0.6.2': ReplicationError
    '>=0.7.0': MOSAIC_GPU_SMEM_ALLOC_ATTR
    '>=0.7.1': AsyncCopyImplementation fa
    '>=0.8.0': GLOBAL_BROADCAST GlobalBroadcast TMAReductionOp
    '>=0.9.1': COLLECTIVE_ATTR COLLECTIVE_METADATA_SIZE DEVICE_ID_ATTR KERNEL_ARG_ID_ATTR ORIGINAL_KERNEL_ARG_ATTR
      uses_collective_metadata
    '>=0.9.1,<0.9.2': SwizzleTransform
    '>=0.9.2': CopyPartition USES_MULTIMEM_ATTR
    '>=0.9.2,<0.10.0': jaxlib_extension_version
    '>=0.10.0': OOBFillMode get_collective_metadata_size
    '>=0.10.0,<0.11.2': MULTIMEM_ARGS_ATTR
    '>=0.10.1': DropUnitDimsTransform
    '>=0.11.2': SYMMETRIC_MEMORY_ARGS_ATTR
    '>=0.12.0': HBM_ALIGNMENT
    '>=0.12.0,<0.12.1': jaxlib_version
    '>=0.12.1': MAX_BARRIER_SEMAPHORES MAX_COLLECTIVE_IDS SubBytePackingTransform
  jax.experimental.mosaic.gpu.layout_inference:
    '>=0.4.38,<0.5.0': has_any_layout_set mgpu should_have_layout splat_fragmented_layout strided_fragmented_layout
    '>=0.4.38,<0.7.0': traverse_op
    '>=0.4.38,<0.7.2': TraversalOrder
    '>=0.5.0': fa layouts_lib
    '>=0.5.0,<0.5.3': func
    '>=0.5.0,<0.7.2': LayoutInferenceRule OptionalLayouts
    '>=0.5.1': mgpu
    '>=0.5.3': inference_utils mlir_math scf utils
    '>=0.5.3,<0.7.0': memref
    '>=0.6.0,<0.6.1': jaxlib
    '>=0.6.0,<0.7.1': OptimizationBarrierOp
    '>=0.7.0,<0.7.2': llvm
    '>=0.7.1,<0.8.0': jaxlib
    '>=0.7.2': DerivationContext VariableType assign_layouts conjure_assignment consumer_operands find_assignments_for
      is_terminator is_vector producer_result tcgen05
    '>=0.7.2,<0.8.1': OperandOrResult OperandOrResultsForVariable vector_operands_and_results
    '>=0.7.2,<0.8.2': EquationSystemDerivationRule Hint derive_hints_and_constraints eqns extract_constant_for_hint
      extract_constant_from_broadcast_in_dim_expression_for_hint extract_constant_from_least_replicated_expression_for_hint
      extract_constant_from_most_replicated_expression_for_hint extract_variable_assignment_from_hint reduce_hints
    '>=0.7.2,<0.10.1': MemorySpace
    '>=0.8.0': lc memref
    '>=0.8.0,<0.8.1': gpu
    '>=0.8.1': ValueSite ValueSitesForVariable dynamic_gcd prime_decomposition traverse_op vector_value_sites
    '>=0.8.2': ConstraintSystemDerivationRule cs derive_relayout_constraints extract_assignment_candidates_from_reduce_equation
    '>=0.9.0': ConstraintSystemDerivationRuleResult check_layout_assignment
    '>=0.9.0,<0.10.1': is_valid_register_layout_assignment is_valid_smem_layout_assignment is_valid_tmem_layout_assignment
    '>=0.10.0': is_hopper
    '>=0.10.0,<0.10.1': is_valid_assignment
    '>=0.10.2': MMALayouts
    '>=0.11.0': logger
    '>=0.11.1': error traceback_util
    '>=0.11.2': check_for_expensive_relayout mma_tiling_constraint
    '>=0.12.0': diagnose_unsatisfiable_system try_raise_constraint_specific_error
  jax.experimental.mosaic.gpu.layout_inference2:
    '>=0.7.1,<0.7.2': extract_constant_from_broadcast_in_dim_expression_for_hint
  jax.experimental.mosaic.gpu.layouts:
    '>=0.5.0,<0.5.1': WGSplatFragLayout WGStridedFragLayout
    '>=0.5.0,<0.5.3': has_any_layout_set has_in_layouts_set has_out_layouts_set in_layouts out_layouts should_have_layout
    '>=0.5.0,<0.10.0': from_splat_fragmented_layout_attr from_strided_fragmented_layout_attr is_splat_fragmented_layout
      is_strided_fragmented_layout to_splat_fragmented_layout_attr to_strided_fragmented_layout_attr
    '>=0.5.1': fa from_layout_attr to_layout_attr
    '>=0.5.1,<0.5.3': is_wgmma_fragmented_layout
    '>=0.5.1,<0.6.0': is_wgmma_row_fragmented_layout
    '>=0.5.3,<0.10.0': from_tiled_layout_attr is_tiled_layout to_tiled_layout_attr
    '>=0.7.0': splat_is_compatible_with_tiled
    '>=0.7.0,<0.8.2': has_any_replication join_layouts meet_layouts
    '>=0.7.2': from_transform_attr launch_context mgpu to_transform_attr
    '>=0.7.2,<0.10.0': is_swizzle_transform is_tile_transform is_transpose_transform
    '>=0.12.0': pprint_layout
  jax.experimental.mosaic.gpu.mma:
    '>=0.9.1': SUPPORTED_F8_TYPES
    '>=0.11.2': dtypes typing
  jax.experimental.mosaic.gpu.mma_utils:
    '>=0.12.1': SmemDescriptor
  jax.experimental.mosaic.gpu.profiler:
    '>=0.4.27,<0.4.36': mlir record_event_p
    '>=0.4.27,<0.7.2': xla_client
    '>=0.4.27,<0.8.0': scf
    '>=0.4.36,<0.5.0': ffi
    '>=0.4.36,<0.7.2': has_registrations
    '>=0.4.36,<0.11.0': P T
    '>=0.6.0': Cupti stages
    '>=0.6.0,<0.7.2': Timings
    '>=0.7.2': util
  jax.experimental.mosaic.gpu.tcgen05:
    '>=0.5.1,<0.5.3': create_smem_descriptor mgpu_dialect
    '>=0.5.1,<0.7.2': tmem_load
    '>=0.5.3': mma_utils
    '>=0.6.0': LAYOUT commit_tmem
    '>=0.6.0,<0.7.2': tmem_store
    '>=0.6.1': TMEM_NATIVE_LAYOUT tmem_dealloc
    '>=0.6.2': COL_LAYOUT ROW_LAYOUT
    '>=0.6.2,<0.7.0': TMEM_COLLECTIVE_N512_LAYOUT TMEM_DEFAULT_LAYOUT
    '>=0.6.2,<0.8.1': wait_tmem_load
    '>=0.7.0': TMEM_MAX_COLS TRANSPOSED_LAYOUT async_copy_scales_smem_to_tmem fa_m64_collective_layout scales_layout
      tmem_default_layout tmem_half_lane_layout tmem_m64_collective_layout wait_load_tmem
    '>=0.7.0,<0.7.1': TMEM_NATIVE_ROW_LAYOUT
    '>=0.7.0,<0.12.1': create_scaled_f4_instr_descriptor create_scaled_f8f6f4_instr_descriptor
    '>=0.7.1': async_copy_sparse_metadata_smem_to_tmem sparse_meta_layout tmem_alloc_exact_ncols
    '>=0.8.1,<0.11.2': nvvm
    '>=0.9.1': async_copy_smem_to_tmem
    '>=0.10.0': b_scales_m64_collective_layout
    '>=0.11.0': LoadReduceOp vector
    '>=0.11.2': sparse_group_elems
    '>=0.12.1': TMEM_EXCLUSIVE_MAX_COLS scales_128_lane_layout supports_tmem_alloc_expanded_columns
  jax.experimental.mosaic.gpu.transform_inference:
    '>=0.5.3,<0.6.0': SliceSMEMOp
    '>=0.5.3,<0.6.2': builtin infer_transforms_for_wgmma_ref
    '>=0.5.3,<0.8.0': fa
    '>=0.6.0,<0.6.2': safe_zip
    '>=0.6.2,<0.7.1': jaxlib
    '>=0.7.1,<0.8.0': tcgen05
    '>=0.7.1,<0.8.1': infer_tcgen05_mma_transforms
    '>=0.7.2,<0.8.1': llvm
  jax.experimental.mosaic.gpu.utils:
    '>=0.4.27,<0.4.29': FLAGS get_warp_idx once
    '>=0.4.27,<0.4.31': Barrier BarrierArray get_tensormap_descriptor
    '>=0.4.27,<0.4.34': nvgpu
    '>=0.4.29': single_thread thread_idx warp_idx warp_tree_reduce warpgroup_idx
    '>=0.4.31': BarrierRef CollectiveBarrierRef ThreadSubset cluster_collective_mask memref_ptr when
    '>=0.4.32': smid warpgroup_barrier
    '>=0.4.34': dtype_to_ir_type is_signed jnp mlir single_thread_predicate
    '>=0.4.35': memref_reshape
    '>=0.4.36': DYNAMIC32 dyn_dot getelementptr
    '>=0.5.0': MBARRIER_BYTES WORKGROUP_NVPTX_ADDRESS_SPACE dialect gpu_address_space_to_nvptx
    '>=0.5.1': bitwidth bitwidth_impl
    '>=0.5.3': bitcast ceil_div prmt shfl_bfly vector_concat vector_slice
    '>=0.6.1': DialectBarrierRef WARP_SIZE
    '>=0.6.2': SemaphoreRef block_idx is_known_divisible warp_barrier
    '>=0.7.0': is_smem_ref smem tmem
    '>=0.7.0,<0.8.1': system_memory_barrier
    '>=0.7.1': WARPS_IN_WARPGROUP fence_release_sys
    '>=0.7.2': is_tmem_ref
    '>=0.8.0': MultimemReductionOp MultimemRef is_memref_transposed multimem_load_reduce multimem_store query_cluster_cancel
      try_cluster_cancel
    '>=0.8.1': nanosleep
    '>=0.8.2,<0.11.1': nvvm_mbarrier_arrive_expect_tx
    '>=0.9.0': Arch get_arch get_cluster_ptr redux
    '>=0.9.0,<0.9.1': elements_to_bytes
    '>=0.9.1': ReductionKind cluster_idx get_cluster_ref
    '>=0.9.2': reduce_shape
    '>=0.9.2,<0.10.0': jaxlib_extension_version
    '>=0.10.0': elements_to_bytes
    '>=0.10.1': get_memref_llvm_address_space is_cluster_smem_ref smem_cluster
    '>=0.10.1,<0.11.1': nvvm_shfl_sync
    '>=0.10.2': logger
    '>=0.11.1': dump_to_file_or_stdout warpgroup_barrier_idx
    '>=0.11.2': inline_ptx jex_backend prefetch_tensormap
    '>=0.12.0': CtaBarrierRef before_thread_sync memref_descriptor_type to_memref_descriptor
    '>=0.12.1': BLACKWELL HOPPER RUBIN
  jax.experimental.mosaic.gpu.wgmma:
    '>=0.4.27,<0.4.31': get_memref_base llvm_mul wgmma_m64k128B
    '>=0.4.27,<0.4.34': builtin nvvm
    '>=0.4.27,<0.5.1': mgpu
    '>=0.4.27,<0.5.3': WGMMALayout create_descriptor llvm_add wgmma_encode
    '>=0.4.27,<0.12.1': c
    '>=0.4.29': wgmma_fence
    '>=0.4.31': utils
    '>=0.4.31,<0.12.1': wgmma_m64
    '>=0.4.36': nvvm
    '>=0.5.1': fa
    '>=0.5.1,<0.5.3': mgpu_dialect
    '>=0.5.3': mma_utils
    '>=0.11.0': SUPPORTED_F8_TYPES
  jax.experimental.multihost_utils:
    '>=0.3.1,<0.4.3': maps
    '>=0.3.1,<0.4.7': FROM_GDA GlobalDeviceArray PyTreeDef
    '>=0.3.1,<0.4.32': pjit
    '>=0.3.15': distributed reached_preemption_sync_point
    '>=0.3.17,<0.4.9': config_internal
    '>=0.3.21': array pxla
    '>=0.3.21,<0.4.7': sharding
    '>=0.3.24': global_array_to_host_local_array host_local_array_to_global_array pjit_lib tree_flatten tree_unflatten
    '>=0.3.24,<0.4.35': tree_map
    '>=0.4.0,<0.4.9': dispatch
    '>=0.4.0,<0.7.1': xla
    '>=0.4.4': core
    '>=0.4.7': sharding_impls
    '>=0.4.9': ad batching global_array_to_host_local_array_impl global_array_to_host_local_array_p gtl_abstract_eval
      host_local_array_to_global_array_impl host_local_array_to_global_array_p jnp ltg_abstract_eval ltg_batcher
      mlir safe_zip
    '>=0.5.1': live_devices xla_bridge xla_client
    '>=0.7.1': dtypes
    '>=0.8.0': prng
    '>=0.10.1': ProcessFailureError
  jax.experimental.ode:
    <0.1.76: ops
    <0.2.26: error_ratio
    <0.11.1: lu ravel_first_arg_
    '>=0.1.71,<0.2.8': abstractify cache closure_convert flatten_fun_nokwargs pe split_list tree_flatten tree_unflatten
    '>=0.1.72,<0.2.8': dtypes partition_list
    '>=0.1.75,<0.2.8': config
    '>=0.1.76': abs2
    '>=0.2.8': custom_derivatives
    '>=0.2.25': tree_leaves
    '>=0.2.26': mean_error_ratio
    '>=0.4.7': promote_dtypes_inexact
    '>=0.5.1,<0.11.1': api_util
  jax.experimental.optimizers:
    <0.1.69: pack
    <0.2.21: partial
    '>=0.1.76,<0.3.16': Array InitFn Optimizer Params ParamsFn Schedule State Step UpdateFn Updates
  jax.experimental.optix:
    '>=0.1.70,<0.2.7': GradientTransformation
  jax.experimental.overlap:
    '>=0.11.1,<0.12.0': control_dep schedule
  jax.experimental.pallas:
    '>=0.4.15,<0.4.31': pallas
    '>=0.4.15,<0.6.1': gpu
    '>=0.4.15,<0.7.1': atomic_add atomic_and atomic_cas atomic_max atomic_min atomic_or atomic_xchg atomic_xor load
      store
    '>=0.4.15,<0.8.1': max_contiguous swap
    '>=0.4.15,<0.11.2': dot
    '>=0.4.16': no_block_spec
    '>=0.4.20': Slice
    '>=0.4.25,<0.6.1': Unblocked unblocked
    '>=0.4.26': num_programs
    '>=0.4.29': debug_print
    '>=0.4.31': Blocked GridSpec run_scoped
    '>=0.4.31,<0.6.1': IndexingMode
    '>=0.4.32': CompilerParams CostEstimate
    '>=0.4.34': ANY MemorySpace
    '>=0.4.35': core_map run_state
    '>=0.4.35,<0.7.1': MemoryRef
    '>=0.4.36': estimate_cost
    '>=0.5.0': empty empty_like lower_as_mlir
    '>=0.5.1': Buffered
    '>=0.5.3': reciprocal
    '>=0.6.0': DeviceIdType semaphore semaphore_read semaphore_signal semaphore_wait
    '>=0.6.1': BlockDim BoundedSlice Element Squeezed squeezed
    '>=0.6.1,<0.6.2': enable_runtime_assert runtime_assert_enabled
    '>=0.6.2': debug_check enable_debug_checks loop
    '>=0.6.2,<0.11.2': debug_checks_enabled
    '>=0.7.0': HOST empty_ref_like
    '>=0.8.0': MemoryRef get_global
    '>=0.8.1': delay kernel
    '>=0.9.1': with_scoped
    '>=0.9.2': RevisitMode pallas_export_experimental
    '>=0.10.1': Indirect align_to select_ref
    '>=0.10.2': enable_poison_buffers
    '>=0.12.1': pad_ref
  jax.experimental.pallas.fuser:
    '>=0.5.3,<0.6.0': fusable
    '>=0.7.1': fusible
    '>=0.8.0': custom_fusion
    '>=0.10.0': BlockIndexTransform
    '>=0.10.2': get_stateful_input_fusion_values get_stateful_output_fusion_values
    '>=0.11.2': block_spec_with_prefetch filter_no_block_specs
    '>=0.12.0': push_pull_block_spec
  jax.experimental.pallas.gpu:
    '>=0.4.15,<0.4.28': get_compute_capability
    '>=0.4.27,<0.6.1': approx_tanh elementwise_inline_asm
    '>=0.4.32,<0.6.1': TritonCompilerParams debug_barrier
    '>=0.4.35,<0.6.1': deprecations
  jax.experimental.pallas.mosaic_gpu:
    '>=0.4.35,<0.6.1': GPUBlockSpec GPUCompilerParams GPUMemorySpace GPUMesh
    '>=0.4.35,<0.10.1': TransposeTransform
    '>=0.4.35,<0.12.1': transpose_ref
    '>=0.4.36': broadcasted_iota emit_pipeline
    '>=0.5.1': emit_pipeline_warp_specialized kernel
    '>=0.5.1,<0.6.0': ThreadSemantics
    '>=0.5.3': commit_smem_to_gmem_group
    '>=0.6.0': ClusterBarrier LoweringSemantics RefType SemaphoreType TMEM WarpMesh inline_mgpu load
    '>=0.6.0,<0.6.2': GPUShapeDtypeStruct
    '>=0.6.0,<0.10.2': unswizzle_ref untile_ref
    '>=0.6.0,<0.11.2': transform_ref
    '>=0.6.1': BlockSpec CompilerParams MemorySpace Mesh PeerMemRef RefUnion commit_tmem nd_loop remote_ref tcgen05_mma
    '>=0.6.2': ShapeDtypeStruct
    '>=0.7.0': REGS TMEMLayout async_copy_scales_to_tmem async_load_tmem async_store_tmem print_layout tcgen05_commit_arrive
      wait_load_tmem
    '>=0.7.1': SemaphoreSignal async_copy_sparse_metadata_to_tmem find_swizzle format_tcgen05_sparse_metadata semaphore_signal_parallel
    '>=0.7.2': PipelinePipeline Tiling async_prefetch planar_snake
    '>=0.7.2,<0.9.1': MemoryRefTransform
    '>=0.8.0': NDLoopInfo TryClusterCancelResult as_torch_kernel dynamic_scheduling_loop multicast_ref multimem_load_reduce
      multimem_store query_cluster_cancel semaphore_signal_multicast try_cluster_cancel
    '>=0.8.2': Replicated
    '>=0.9.1': Transform async_copy_smem_to_tmem wgmma_accumulator_load
    '>=0.9.2': CopyPartition atomic_add atomic_and atomic_max atomic_min atomic_or atomic_xor
    '>=0.10.0': OOBFillMode warp_map
    '>=0.10.1': TraceScope async_store_smem barrier_test cluster_ref semaphore_signal semaphore_wait
    '>=0.10.2': griddepcontrol_launch_dependents griddepcontrol_wait
    '>=0.11.0': mma
    '>=0.11.1': InterpretGPUParams force_gpu_interpret_mode set_gpu_interpret_mode wait_gmem_to_smem
    '>=0.12.0': alloc_semaphore barrier_arrive_and_wait im2col_ref max min prod store sum
    '>=0.12.1': get_barrier_semaphore
  jax.experimental.pallas.ops:
    '>=0.4.15,<0.4.29': attention layer_norm rms_norm softmax
  jax.experimental.pallas.ops.gpu.attention:
    '>=0.4.32,<0.12.1': plgpu
    '>=0.5.1,<0.12.1': BlockSizes
  jax.experimental.pallas.ops.gpu.attention_mgpu:
    '>=0.5.1': attention_with_pipeline_emitter
    '>=0.6.2': cuda_versions
    '>=0.9.2': PipelineCallback
    '>=0.9.2,<0.11.1': T
  jax.experimental.pallas.ops.gpu.blackwell_matmul_mgpu:
    '>=0.7.1,<0.8.0': backend
    '>=0.7.2': MatmulDimension
  jax.experimental.pallas.ops.gpu.blackwell_ragged_dot_mgpu:
    '>=0.8.0': blackwell_matmul_mgpu
  jax.experimental.pallas.ops.gpu.collective_matmul_mgpu:
    '>=0.8.0': MatmulDimension TuningConfig hopper_matmul_mgpu multihost_utils profiler
    '>=0.9.1': is_nvshmem_used
  jax.experimental.pallas.ops.gpu.decode_attention:
    '>=0.4.29,<0.4.36': attn_unbatched
    '>=0.4.32,<0.12.1': plgpu
    '>=0.4.36,<0.12.1': decode_attn_unbatched
  jax.experimental.pallas.ops.gpu.hopper_matmul_mgpu:
    '>=0.7.1,<0.8.0': matmul_kernel
    '>=0.7.2': MatmulDimension
    '>=0.8.0': kernel matmul
    '>=0.10.2': get_num_sms
  jax.experimental.pallas.ops.gpu.layer_norm:
    '>=0.4.29,<0.7.2': for_loop
    '>=0.4.32,<0.12.1': plgpu
  jax.experimental.pallas.ops.gpu.rms_norm:
    '>=0.4.29,<0.7.2': for_loop
    '>=0.4.32,<0.12.1': plgpu
  jax.experimental.pallas.ops.gpu.softmax:
    '>=0.4.32,<0.12.1': plgpu
  jax.experimental.pallas.ops.tpu.flash_attention:
    '>=0.4.15,<0.4.17': when
    '>=0.4.19': NUM_LANES NUM_SUBLANES SegmentIds
  jax.experimental.pallas.ops.tpu.paged_attention.paged_attention_kernel:
    '>=0.4.29': quantization_utils
  jax.experimental.pallas.ops.tpu.ragged_paged_attention:
    '>=0.5.3,<0.6.0': ceil_div check_inputs_shapes validate_inputs_on_runtime
    '>=0.5.3,<0.6.1': DEFAULT_MASK_VALUE MultiPageAsyncCopyDescriptor get_dtype_packing get_min_heads_per_blk jnp
      lax pl pltpu ragged_paged_attention_kernel
    '>=0.6.0': dynamic_validate_inputs static_validate_inputs
    '>=0.6.0,<0.7.1': cdiv
    '>=0.6.1': get_tuned_block_sizes kernel tuned_block_sizes
  jax.experimental.pallas.ops.tpu.ragged_paged_attention.kernel:
    '>=0.6.1,<0.7.1': cdiv
    '>=0.6.2': dtypes
  jax.experimental.pallas.ops.tpu.random.philox:
    '>=0.10.2': threefry2x32
  jax.experimental.pallas.ops.tpu.random.threefry:
    '>=0.10.2': threefry2x32
  jax.experimental.pallas.ops.tpu.splash_attention.splash_attention_mask:
    '>=0.6.0': ChunkedCausalMask make_chunk_attention_mask
  jax.experimental.pallas.ops.tpu.splash_attention.splash_attention_mask_info:
    '>=0.5.1': jnp process_dynamic_mask process_dynamic_mask_dkv
  jax.experimental.pallas.tpu:
    '>=0.4.15,<0.4.27': trace
    '>=0.4.15,<0.4.30': encode_kernel_regeneration_metadata extract_kernel_regeneration_metadata
    '>=0.4.15,<0.6.2': TPUMemorySpace
    '>=0.4.15,<0.10.2': repeat
    '>=0.4.16': SemaphoreType async_copy async_remote_copy
    '>=0.4.16,<0.4.36': CostEstimate run_scoped
    '>=0.4.16,<0.6.0': device_id
    '>=0.4.16,<0.10.0': ANY
    '>=0.4.16,<0.11.0': semaphore_signal semaphore_wait
    '>=0.4.17,<0.11.0': DeviceIdType
    '>=0.4.19': make_async_copy make_async_remote_copy
    '>=0.4.21': get_barrier_semaphore
    '>=0.4.24': dma_semaphore emit_pipeline emit_pipeline_with_allocations
    '>=0.4.24,<0.4.28': PipelineCallbackArgs PipelinePrefetchArgs
    '>=0.4.24,<0.11.0': semaphore
    '>=0.4.25': bitcast roll
    '>=0.4.26,<0.4.28': ManualPrefetchArgs
    '>=0.4.27,<0.11.0': semaphore_read
    '>=0.4.28': BufferedRef
    '>=0.4.28,<0.10.0': get_pipeline_schedule make_pipeline_allocations
    '>=0.4.29': LoweringException prng_random_bits prng_seed
    '>=0.4.29,<0.10.0': delay
    '>=0.4.29,<0.12.1': core
    '>=0.4.30': ARBITRARY PARALLEL
    '>=0.4.31': to_pallas_key
    '>=0.4.31,<0.8.1': verification
    '>=0.4.31,<0.12.1': create_tensorcore_mesh
    '>=0.4.32,<0.6.2': TPUCompilerParams
    '>=0.4.34': SEMAPHORE
    '>=0.4.35,<0.6.2': enable_runtime_assert runtime_assert_enabled
    '>=0.5.0': sync_copy
    '>=0.5.1': core_barrier run_on_first_core
    '>=0.5.3': GridDimensionSemantics sample_block
    '>=0.6.1,<0.10.2': KernelType
    '>=0.6.2': BufferedRefBase CompilerParams HBM InterpretParams MemorySpace with_memory_space_constraint
    '>=0.6.2,<0.7.0': get_memory_space
    '>=0.7.0': force_tpu_interpret_mode reset_tpu_interpret_mode_state
    '>=0.7.1': VMEM_SHARED load stateful_bernoulli stateful_bits stateful_normal stateful_uniform store
    '>=0.7.1,<0.7.2': is_accelerated
    '>=0.7.1,<0.11.2': HOST
    '>=0.7.2': CORE_PARALLEL SUBCORE_PARALLEL touch
    '>=0.8.0': set_tpu_interpret_mode
    '>=0.8.1': ChipVersion SideEffectType TpuInfo get_tpu_info is_tpu_device pack_elementwise stochastic_round unpack_elementwise
    '>=0.9.0': Tiling trace_value
    '>=0.9.1': CoreType einshape matmul_acc_lhs matmul_pop matmul_push_rhs
    '>=0.9.2': get_tpu_info_for_chip
    '>=0.10.0': BufferType
    '>=0.10.0,<0.10.1': CoreMemorySpace
    '>=0.11.0': PipelineStep TensorCoreMesh
    '>=0.11.1': conv matmul_lhs_fifo matmul_pop_fifo
    '>=0.11.2': ACC annotate emit_pipeline_with_async_prefetch reciprocal
    '>=0.12.0': has_memory_space join_bits pack_fp6 split_bits unpack_fp6
    '>=0.12.1': request_p_state
  jax.experimental.pallas.tpu_sc:
    '>=0.7.2,<0.8.1': kernel
    '>=0.7.2,<0.10.1': BlockSpec
    '>=0.8.0': subcore_barrier
    '>=0.8.0,<0.8.2': masked_cumsum
    '>=0.8.0,<0.10.1': MemoryRef
    '>=0.8.1': get_sparse_core_info
    '>=0.8.2': cummax cumsum sort_key_val
    '>=0.9.1': fetch_and_add
    '>=0.10.1': Indices
    '>=0.12.0': SparseCorePushStreamWarning slice_subcore_vmem_from_shared
  jax.experimental.pallas.triton:
    '>=0.4.35,<0.6.2': TritonCompilerParams
    '>=0.6.2': CompilerParams
    '>=0.7.1': atomic_add atomic_and atomic_cas atomic_max atomic_min atomic_or atomic_xchg atomic_xor load store
    '>=0.7.1,<0.7.2': is_accelerated
    '>=0.8.1': max_contiguous
    '>=0.10.2': dot
    '>=0.11.0': CUSTOM_CALL_TARGET_NAME GpuInfo GpuVersion get_gpu_info get_gpu_info_from_version is_gpu_device
  jax.experimental.pjit:
    '>=0.2.10,<0.2.13': ArrayAxisPartitioning ArrayPartitioning pjit_call_p
    '>=0.2.10,<0.2.26': get_sharding_proto xb
    '>=0.2.10,<0.3.8': extend_name_stack xops
    '>=0.2.10,<0.4.2': HashableFunction ad argnums_partial_except core donation_vector flatten_axes flatten_fun_nokwargs
      get_array_mapping lu maps pjit pxla rebase_donate_argnums safe_zip sharding_constraint_p tree_flatten tree_unflatten
      with_sharding_constraint wrap_name wraps xc xla
    '>=0.2.13,<0.2.21': pjit_callable
    '>=0.2.13,<0.3.15': cache
    '>=0.2.13,<0.4.2': JAXTypeError ParsedPartitionSpec PartitionSpec REPLICATED distributed_debug_log global_to_local
      local_to_global pe pjit_p source_info_util split_list
    '>=0.2.14,<0.3.15': get_aval_sharding_proto
    '>=0.2.14,<0.4.2': SpecSync batching hashable_pytree tuple_insert
    '>=0.2.21,<0.4.2': flatten_axis_resources tree_map
    '>=0.2.22,<0.2.28': tree_leaves
    '>=0.2.22,<0.3.3': Lowered
    '>=0.2.22,<0.3.5': parse_op_sharding
    '>=0.2.22,<0.4.2': explode_superdims shaped_abstractify strides_for_sizes unflatten_array unflatten_superdims
    '>=0.2.26,<0.2.27': gsda_mesh_axes_to_parsed_pspec
    '>=0.2.26,<0.4.2': FROM_GDA GDA mlir
    '>=0.2.27,<0.3.2': gda_mesh_axes_to_canonicalized_parsed_pspec
    '>=0.2.27,<0.4.2': CanonicalizedParsedPartitionSpec dispatch get_unconstrained_dims
    '>=0.3.1,<0.4.2': PytreeLeaf prefix_errors tree_structure treedef_is_leaf
    '>=0.3.2,<0.3.7': xla_extension_version
    '>=0.3.2,<0.4.2': treedef_tuple
    '>=0.3.3,<0.4.2': stages
    '>=0.3.5,<0.4.2': AUTO config parse_flatten_op_sharding weakref_lru_cache
    '>=0.3.6,<0.4.2': func_dialect ir safe_map util
    '>=0.3.7,<0.3.22': PjitCompiled PjitLowered
    '>=0.3.8,<0.4.2': merge_lists
    '>=0.3.14,<0.3.15': Array
    '>=0.3.15,<0.3.25': MeshPspecSharding
    '>=0.3.15,<0.4.2': Sharding XLACompatibleSharding pjit_check_aval_sharding
    '>=0.3.16,<0.4.2': MeshSharding MeshShardingMinusUnspecified OpShardingSharding PjitSharding PjitShardingMinusUnspecified
      SameDeviceAssignmentTuple XLADeviceAssignment to_op_sharding_sharding xla_extension_version
    '>=0.3.17,<0.3.22': local_devices
    '>=0.3.18,<0.4.2': FLAGS
    '>=0.3.22,<0.3.24': global_array_to_host_local_array host_local_array_to_global_array
    '>=0.3.22,<0.4.2': PmapSharding array device_put
    '>=0.3.24,<0.4.2': CompiledCallParams
    '>=0.3.25,<0.4.2': NamedSharding
    '>=0.4.0,<0.4.2': xb
    '>=0.4.4': pjit
    '>=0.4.4,<0.4.8': FROM_GDA
    '>=0.4.4,<0.4.11': NamedSharding PartitionSpec
    '>=0.4.4,<0.4.15': ParsedPartitionSpec get_array_mapping hashable_pytree parse_flatten_op_sharding
    '>=0.4.4,<0.4.24': with_sharding_constraint
    '>=0.4.4,<0.7.0': pjit_p
    '>=0.4.4,<0.10.1': AUTO
  jax.experimental.profiler:
    '>=0.4.14,<0.6.1': xla_client
  jax.experimental.rnn:
    '>=0.4.0,<0.4.5': prod
    '>=0.4.0,<0.7.1': xla
    '>=0.4.17': lax
    '>=0.5.0': swap_lstm_gates
    '>=0.7.1': dispatch
    '>=0.12.1': ffi
  jax.experimental.roofline.roofline:
    '>=0.4.36,<0.4.38': abstractify
    '>=0.5.3': foreach
    '>=0.6.1': Specs shard_map_p
    '>=0.7.0': ValidRooflineDtype prng
    '>=0.11.0': logger
    '>=0.11.1': lower_jaxpr2
  jax.experimental.roofline.rooflines:
    '>=0.7.0': ad_checkpoint api control_flow dispatch pjit
    '>=0.7.2': callback debugging
    '>=0.12.1': exp_log trig
  jax.experimental.scheduling_groups:
    '>=0.7.1,<0.8.0': scheduling_group_p
    '>=0.7.1,<0.8.1': api_util
    '>=0.7.1,<0.11.0': ad core ir lu map mlir safe_map safe_zip tree_flatten tree_unflatten unsafe_map unsafe_zip
      zip
    '>=0.7.2,<0.8.0': xla_metadata
    '>=0.7.2,<0.11.0': attr_get
    '>=0.8.0': xla_metadata_call
    '>=0.8.0,<0.11.0': xla_metadata_call_p
    '>=0.8.1,<0.9.1': flatten_fun
    '>=0.8.1,<0.11.0': batching dce_jaxpr_xla_metadata_rule debug_info dispatch func_dialect pe split_list unzip2
      weakref_lru_cache
    '>=0.9.1,<0.11.0': FlatTree
    '>=0.10.1,<0.11.0': subs_list
  jax.experimental.serialize_executable:
    '>=0.4.0,<0.4.7': compile_and_serialize load_compiled
    '>=0.4.7': deserialize_and_load serialize
    '>=0.6.1,<0.6.2': jaxlib_extension_version
  jax.experimental.shard_map:
    '>=0.4.3,<0.4.5': prod
    '>=0.4.3,<0.4.9': xla
    '>=0.4.3,<0.4.16': register_rule register_standard
    '>=0.4.3,<0.4.36': merge_lists process_env_traces
    '>=0.4.3,<0.5.0': shaped_abstractify
    '>=0.4.3,<0.5.1': flatten_fun_nokwargs
    '>=0.4.3,<0.6.1': AxisNames HashableFunction HashablePartial JaxType KeyPath MaybeTracer NamedSharding NoFail
      P PartitionSpec PyTreeDef ShardMapPrimitive ShardMapTrace ShardMapTracer SpecErrorType T Tracer ad ad_util
      as_hashable_function batching broadcast_prefix core fft lax lax_parallel linalg lu map memoize mlir no_fail
      ops partition_list pe pjit prefix_errors pxla shard_map_p slicing source_info_util tree_flatten tree_leaves
      tree_map tree_structure tree_unflatten unsafe_map unsafe_zip unzip2 util windowed_reductions zip
    '>=0.4.3,<0.8.0': AxisName Mesh Specs
    '>=0.4.4,<0.6.0': custom_derivatives
    '>=0.4.6,<0.6.1': debugging eager_rules keystr
    '>=0.4.7,<0.6.1': generate_key_paths
    '>=0.4.9,<0.4.29': array
    '>=0.4.9,<0.4.36': unzip3
    '>=0.4.9,<0.6.1': control_flow dispatch global_array_to_host_local_array host_local_array_to_global_array jnp
      pmap prng sharding_impls split_list
    '>=0.4.10,<0.6.1': callback
    '>=0.4.11,<0.6.1': dtypes
    '>=0.4.16,<0.6.0': pbroadcast pbroadcast_p psum2_p
    '>=0.4.16,<0.6.1': RewriteTrace RewriteTracer Val register_check register_norewrite register_rewrite register_standard_check
      register_standard_collective register_standard_rewrite
    '>=0.4.20,<0.6.1': subs_list2
    '>=0.4.21,<0.4.29': weakref_lru_cache
    '>=0.4.21,<0.6.1': RepType ad_checkpoint convolution
    '>=0.4.22,<0.6.1': special
    '>=0.4.24,<0.6.1': ann
    '>=0.4.26,<0.6.1': random
    '>=0.4.31,<0.5.1': argnums_partial
    '>=0.4.32,<0.6.1': config get_mesh_from_args
    '>=0.4.32,<0.8.0': AbstractMesh
    '>=0.4.34,<0.4.35': hlo
    '>=0.4.34,<0.6.0': get_replication
    '>=0.4.34,<0.6.1': ir register_reduction_collective sdy
    '>=0.4.36,<0.5.3': AxisTypes set_abstract_mesh
    '>=0.4.36,<0.6.1': ffi
    '>=0.4.38,<0.6.1': get_abstract_mesh
    '>=0.5.0,<0.5.1': sharding_constraint_p
    '>=0.5.1,<0.6.1': api_util
    '>=0.5.3,<0.6.1': AxisType foreach merge_lists use_abstract_mesh
    '>=0.6.0,<0.6.1': cd pvary pvary_p typeof
    '>=0.6.1': jshmap
  jax.experimental.sharding:
    '>=0.3.14,<0.3.15': cache
    '>=0.3.15,<0.3.19': mlir
    '>=0.3.16,<0.3.19': OpShardingSharding xla_extension_version
    '>=0.3.17,<0.3.19': device_replica_id_map
  jax.experimental.source_mapper.mlir:
    '>=0.12.1': Callsite
  jax.experimental.sparse:
    '>=0.2.15,<0.3.5': bcoo_rdot_general
    '>=0.2.17': bcoo_dot_general_sampled bcoo_dot_general_sampled_p sparsify
    '>=0.2.21': bcoo_spdot_general_p
    '>=0.2.21,<0.3.5': bcoo_spdot_general
    '>=0.2.26': CuSparseEfficiencyWarning SparseTracer bcoo_broadcast_in_dim empty random_bcoo todense todense_p
    '>=0.3.5': bcoo_multiply_dense bcoo_multiply_sparse
    '>=0.3.5,<0.3.15': bcoo_add_batch_dim
    '>=0.3.8': bcoo_concatenate bcoo_sort_indices bcoo_sort_indices_p bcoo_sum_duplicates bcoo_sum_duplicates_p
    '>=0.3.9': bcoo_reshape
    '>=0.3.11': SparseEfficiencyError SparseEfficiencyWarning bcoo_update_layout
    '>=0.3.14': eye
    '>=0.3.15': linalg
    '>=0.3.17': bcoo_slice
    '>=0.3.18': bcoo_dynamic_slice
    '>=0.3.19': BCSR
    '>=0.3.22': bcsr_fromdense bcsr_fromdense_p bcsr_todense bcsr_todense_p
    '>=0.3.24': bcsr_extract bcsr_extract_p
    '>=0.3.25': bcoo_gather bcoo_squeeze
    '>=0.4.0': JAXSparse
    '>=0.4.2': bcsr_dot_general bcsr_dot_general_p jacfwd jacobian jacrev
    '>=0.4.3': bcoo_conv_general_dilated bcoo_rev bcsr_sum_duplicates
    '>=0.4.4': bcsr_broadcast_in_dim bcsr_concatenate
  jax.experimental.sparse.ad:
    '>=0.2.15,<0.4.2': BCOO
    '>=0.4.2': JAXSparse flatten_fun_for_sparse_ad is_sparse jacfwd jacobian jacrev split_list
  jax.experimental.sparse.api:
    '>=0.2.26,<0.2.27': jnp
    '>=0.2.26,<0.3.8': xla
    '>=0.2.27': JAXSparse
    '>=0.3.6': mlir
    '>=0.3.14': eye
    '>=0.3.19': BCSR
    '>=0.4.0': Array DTypeLike
    '>=0.4.0,<0.9.2': Shape
  jax.experimental.sparse.bcoo:
    '>=0.2.22,<0.2.26': dtypes ops
    '>=0.2.22,<0.3.5': bcoo_rdot_general bcoo_spdot_general
    '>=0.2.22,<0.3.8': xla
    '>=0.2.22,<0.4.2': Dtype
    '>=0.2.26': JAXSparse bcoo_broadcast_in_dim bcoo_multiply_dense bcoo_multiply_sparse split_list unzip2
    '>=0.2.26,<0.3.22': broadcasting_vmap flatten_axes
    '>=0.2.27': api_util
    '>=0.2.27,<0.4.2': BCOOInfo
    '>=0.2.28': CuSparseEfficiencyWarning config
    '>=0.2.28,<0.3.5': cusparse
    '>=0.2.28,<0.3.8': xc xops
    '>=0.3.5,<0.3.15': bcoo_add_batch_dim sparse_apis
    '>=0.3.6': mlir
    '>=0.3.6,<0.4.2': mhlo
    '>=0.3.6,<0.4.35': ir
    '>=0.3.8': bcoo_concatenate bcoo_eliminate_zeros bcoo_sort_indices bcoo_sort_indices_p bcoo_sum_duplicates bcoo_sum_duplicates_p
    '>=0.3.9': bcoo_reshape
    '>=0.3.11': SparseEfficiencyError SparseEfficiencyWarning bcoo_update_layout
    '>=0.3.11,<0.8.0': gpu_sparse
    '>=0.3.17': bcoo_slice
    '>=0.3.18': bcoo_dynamic_slice
    '>=0.3.18,<0.3.24': jaxlib_version
    '>=0.3.18,<0.4.6': xla_bridge
    '>=0.3.25': Array ArrayLike GatherDimensionNumbers GatherScatterMode bcoo_gather bcoo_squeeze canonicalize_axis
    '>=0.4.0': Buffer DTypeLike
    '>=0.4.0,<0.4.6': DType
    '>=0.4.2': SparseInfo nfold_vmap
    '>=0.4.2,<0.4.35': hlo
    '>=0.4.3': bcoo_conv_general_dilated bcoo_rev
    '>=0.4.5': CUSPARSE_DATA_DTYPES CUSPARSE_INDEX_DTYPES
    '>=0.4.6': coo_spmm_p coo_spmv_p dispatch
  jax.experimental.sparse.bcsr:
    '>=0.3.22': BCSRProperties bcoo bcsr_fromdense bcsr_fromdense_p bcsr_todense bcsr_todense_p mlir safe_zip
    '>=0.3.24': batching bcsr_extract bcsr_extract_p
    '>=0.4.0': Array ArrayLike DTypeLike tree_util
    '>=0.4.2': DotDimensionNumbers SparseInfo api_util bcsr_dot_general bcsr_dot_general_p lax nfold_vmap
    '>=0.4.3': bcsr_eliminate_zeros bcsr_sum_duplicates
    '>=0.4.4': CuSparseEfficiencyWarning ad bcsr_broadcast_in_dim bcsr_concatenate config hlo
    '>=0.4.4,<0.8.0': gpu_sparse
    '>=0.4.6': dispatch
    '>=0.6.1': SparseEfficiencyWarning
  jax.experimental.sparse.coo:
    '>=0.2.26,<0.3.5': cusparse
    '>=0.2.26,<0.3.8': xla
    '>=0.3.2': COOInfo Dtype Shape lax
    '>=0.3.2,<0.3.5': hipsparse
    '>=0.3.2,<0.3.8': xla_client xops
    '>=0.3.5,<0.3.15': sparse_apis
    '>=0.3.6': mlir
    '>=0.3.6,<0.4.2': mhlo
    '>=0.3.11,<0.8.0': gpu_sparse
    '>=0.4.0': Array ArrayLike DTypeLike
    '>=0.4.2': hlo
    '>=0.4.6': dispatch
    '>=0.4.7': promote_dtypes
  jax.experimental.sparse.csr:
    '>=0.2.26,<0.3.5': cusparse
    '>=0.2.26,<0.3.8': xla
    '>=0.3.2': COOInfo
    '>=0.3.2,<0.3.5': hipsparse
    '>=0.3.5,<0.3.15': sparse_apis
    '>=0.3.6': mlir
    '>=0.3.11,<0.8.0': gpu_sparse
    '>=0.3.14': lax
    '>=0.4.5': Array DTypeLike Shape
    '>=0.4.5,<0.4.35': ArrayLike
    '>=0.4.6': dispatch
    '>=0.4.7': promote_dtypes
  jax.experimental.sparse.linalg:
    '>=0.3.17': core mlir spsolve spsolve_p
    '>=0.3.17,<0.6.0': gpu_solver
    '>=0.3.17,<0.7.1': xla
    '>=0.3.18,<0.3.24': xla_extension_version
    '>=0.4.15': ad sparse
    '>=0.5.1': ffi
    '>=0.7.1': dispatch
  jax.experimental.sparse.nm:
    '>=0.4.27,<0.8.0': gpu_sparse
  jax.experimental.sparse.ops:
    '>=0.2.15,<0.2.21': api
    '>=0.2.15,<0.2.22': BCOO Dtype batching bcoo_dot_general bcoo_dot_general_p bcoo_extract bcoo_extract_p bcoo_fromdense
      bcoo_fromdense_p bcoo_rdot_general bcoo_reduce_sum bcoo_todense bcoo_todense_p bcoo_transpose bcoo_transpose_p
      jit ranges_like remaining safe_zip vmap
    '>=0.2.17,<0.2.22': bcoo_dot_general_sampled bcoo_dot_general_sampled_p pe
    '>=0.2.19,<0.2.22': dtypes
    '>=0.2.21,<0.2.22': bcoo_spdot_general bcoo_spdot_general_p
  jax.experimental.sparse.random:
    '>=0.4.6': dtypes
    '>=0.9.2': Array DTypeLike
  jax.experimental.sparse.test_util:
    '>=0.4.0,<0.4.9': api dispatch sparse_bcoo
    '>=0.4.2': is_sparse lax safe_zip
    '>=0.4.3,<0.4.9': sparse_bcsr
    '>=0.4.18': BatchedDotGeneralProperties DotDimensionNumbers MATMUL_TOL SparseLayout iter_bcsr_layouts iter_sparse_layouts
      iter_subsets rand_sparse
    '>=0.4.18,<0.4.27': GPU_LOWERING_ENABLED
    '>=0.4.18,<0.4.35': gpu_sparse
  jax.experimental.sparse.transform:
    '>=0.2.17,<0.2.19': AnyArray
    '>=0.2.17,<0.3.2': ArgSpec SparseEnv argspecs_to_arrays argspecs_to_avals arrays_to_argspecs
    '>=0.2.17,<0.3.25': canonicalize_axis
    '>=0.2.17,<0.4.3': sparse_rules
    '>=0.2.18': split_list
    '>=0.2.18,<0.4.9': xla
    '>=0.2.19': safe_zip tree_map
    '>=0.2.23': jnp
    '>=0.2.26': ArrayOrSparse SparseTrace SparseTracer bcoo_multiply_dense bcoo_multiply_sparse sparsify_fun sparsify_subtrace
    '>=0.2.26,<0.4.36': popattr setnewattr
    '>=0.2.26,<0.5.1': lax_numpy
    '>=0.2.27,<0.3.5': BCOOInfo
    '>=0.3.2': SparsifyEnv SparsifyValue arrays_to_spvalues spvalues_to_arrays spvalues_to_avals
    '>=0.3.14': config
    '>=0.4.2': pjit
    '>=0.4.2,<0.4.9': pxla
    '>=0.4.3': BCSR sparse_rules_bcoo sparse_rules_bcsr
    '>=0.4.6': pytree
    '>=0.4.9': sharding_impls
    '>=0.4.14': lift_jvp
    '>=0.5.1': api_util jnp_indexing
    '>=0.9.2': tree_util
    '>=0.11.0': ft
    '>=0.12.0': hijax
  jax.experimental.sparse.util:
    '>=0.2.26,<0.4.35': dtypes
    '>=0.3.11': SparseEfficiencyError SparseEfficiencyWarning
    '>=0.3.15,<0.4.35': stages
    '>=0.3.22': flatten_axes lax safe_zip tree_util vmap
    '>=0.4.0': Array DotDimensionNumbers
    '>=0.4.2': Shape SparseInfo broadcasting_vmap nfold_vmap
  jax.experimental.sparse_ops:
    '>=0.2.14,<0.2.15': BCOO ad batching bcoo_dot_general bcoo_dot_general_p bcoo_extract bcoo_extract_p bcoo_fromdense
      bcoo_fromdense_p bcoo_todense bcoo_todense_p lax ranges_like remaining safe_zip vmap
  jax.experimental.stax:
    <0.3.5: normalize
    '>=0.3.5,<0.3.16': standardize
  jax.experimental.topologies:
    '>=0.4.9,<0.8.0': xc
    '>=0.4.25,<0.6.1': xla_extension
  jax.experimental.transfer:
    '>=0.5.1,<0.5.3': xla_extension_version
    '>=0.7.2': make_error_array
  jax.experimental.vectorize:
    <0.1.70: grad jit
  jax.experimental.x64_context:
    '>=0.2.9,<0.2.11': config
    '>=0.2.9,<0.9.0': disable_x64 enable_x64
    '>=0.4.20,<0.9.0': config
  jax.experimental.xla_metadata:
    '>=0.11.0': fuse_limit must_fuse_call xla_metadata_call xla_metadata_call2
  jax.export:
    '>=0.4.35': register_namedtuple_serialization register_pytree_node_serialization
    '>=0.11.2': symbolic_dim_bounds
  jax.extend:
    '>=0.4.15': random
    '>=0.4.16': linear_util
    '>=0.4.17': core
    '>=0.4.19': source_info_util
    '>=0.4.22': mlir
    '>=0.4.26': backend
    '>=0.4.29,<0.8.0': ffi
    '>=0.7.0': sharding
    '>=0.10.0': lowering pallas
    '>=0.10.2': xla
  jax.extend.backend:
    '>=0.4.32': backend_xla_version backends get_backend register_backend_factory
    '>=0.4.36': get_default_device
    '>=0.6.2,<0.7.0': add_clear_backends_callback
    '>=0.7.0': get_compile_options register_backend_cache
    '>=0.7.1': ifrt_proxy
    '>=0.9.1': clear_in_memory_compilation_cache
  jax.extend.core:
    '>=0.4.27': ClosedJaxpr Jaxpr JaxprEqn Literal Primitive Token Var jaxpr_as_fun primitives
    '>=0.9.0': mapped_aval unmapped_aval
    '>=0.9.2': take_current_trace
    '>=0.10.0': AbstractToken DebugInfo DropVar Effect Effects InconclusiveDimensionOperation JaxprTypeError TraceTag
      check_jaxpr concrete_or_error find_top_trace gensym get_opaque_trace_state jaxprs_in_params new_jaxpr_eqn
      no_effects nonempty_axis_env_DO_NOT_USE primal_dtype_to_tangent_dtype set_current_trace subjaxprs unsafe_am_i_under_a_jit_DO_NOT_USE
      unsafe_am_i_under_a_vmap_DO_NOT_USE unsafe_get_axis_names_DO_NOT_USE valid_jaxtype
    '>=0.10.0,<0.11.1': CallPrimitive call_impl
    '>=0.11.1': create_call_primitive eval_jaxpr_transpose register_call_primitive_rules
  jax.extend.core.primitives:
    '>=0.4.27,<0.6.0': random_gamma_grad_p
    '>=0.4.27,<0.6.1': custom_jvp_call_jaxpr_p custom_vjp_call_jaxpr_p
    '>=0.4.27,<0.7.0': infeed_p outfeed_p
    '>=0.4.27,<0.7.1': zeros_like_p
    '>=0.4.27,<0.10.0': xla_pmap_p
    '>=0.4.31': random_bits_p random_fold_in_p random_seed_p random_split_p
    '>=0.4.36': square_p
    '>=0.4.38': ragged_all_to_all_p
    '>=0.6.2,<0.7.0': pjit_p
    '>=0.7.0': jit_p
    '>=0.8.1': empty2_p
    '>=0.8.2': name_p remat_p
    '>=0.10.0': get_p swap_p
    '>=0.11.1': create_call_primitive eval_jaxpr_transpose register_call_primitive_rules
    '>=0.11.2': log2_p one_minus_square_p
    '>=0.12.0': polynomial_p
    '>=0.12.1': acospi_p asinpi_p atan2pi_p atanpi_p cospi_p exp2m1_p fma_p fmuladd_p log2p1_p sinpi_p tanpi_p
  jax.extend.ffi:
    '>=0.4.29,<0.7.0': ffi_lowering include_dir pycapsule
    '>=0.4.31,<0.7.0': ffi_call register_ffi_target
  jax.extend.linear_util:
    '>=0.4.36': transformation2 transformation_with_aux2
  jax.extend.mlir:
    '>=0.7.1': deserialize_portable_artifact hlo_to_stablehlo refine_polymorphic_shapes serialize_portable_artifact
    '>=0.9.1': lower_with_sharding_in_types
  jax.extend.random:
    '>=0.4.15,<0.4.17': wrap_key_data
    '>=0.4.15,<0.4.20': PRNGImpl
    '>=0.4.19': random_seed
    '>=0.4.20': define_prng_impl
  jax.ffi:
    '>=0.5.1': register_ffi_target_as_batch_partitionable
    '>=0.7.1': build_ffi_lowering_function
    '>=0.8.1': register_ffi_type
    '>=0.11.0': abstract_token
  jax.flatten_util:
    <0.1.71: lu ravel_fun ravel_list
    <0.2.11: vjp
    <0.2.21: jnp safe_zip tree_flatten tree_unflatten zip
    '>=0.2.11,<0.2.21': dtypes lax unzip2
  jax.image:
    '>=0.2.0': scale_and_translate
  jax.image.scale:
    '>=0.2.0,<0.2.4': compute_weight_mat scale_and_translate
  jax.interpreters:
    '>=0.2.5': traceback_util
  jax.interpreters.ad:
    <0.1.70: zero
    <0.1.75: new_master
    <0.2.12: defvjp defvjp2 defvjp_all
    <0.2.13: defbilinear_broadcasting
    <0.2.21: partial
    <0.3.8: ignore_consts
    <0.4.3: Literal Primitive Trace Tracer call_p core flatten_fun flatten_fun_nokwargs get_aval identity lu map
      pe raise_to_shaped register_pytree_node safe_map safe_zip split_list tree_flatten tree_unflatten unzip2 wrap_name
      zip
    <0.4.24: instantiate_zeros_aval
    <0.4.36: zeros_like_jaxval
    <0.7.1: unpair_pval
    <0.8.2: backward_pass vjp
    <0.9.0: bilinear_transpose call_transpose custom_lin_p defjvp_zero f_jvp_traceable jvp_jaxpr jvp_subtrace jvp_subtrace_aux
      jvpfun linear_jvp linear_transpose linear_transpose2 map_transpose rearrange_binders standard_jvp standard_jvp2
      traceable zero_jvp zeros_like_p
    '>=0.1.69,<0.3.17': remat_transpose
    '>=0.1.70': Zero
    '>=0.1.71,<0.4.26': source_info_util
    '>=0.1.71,<0.9.0': call_param_updaters call_transpose_param_updaters
    '>=0.1.73,<0.4.3': Partial
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.4.26': config
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.1,<0.4.3': dtype float0
    '>=0.2.2,<0.4.34': recast_to_float0 replace_float0s
    '>=0.2.4,<0.4.36': CustomJVPException CustomVJPException
    '>=0.2.6,<0.2.7': moveaxis
    '>=0.2.7,<0.4.3': as_hashable_function
    '>=0.2.7,<0.9.0': nonzero_outputs nonzero_tangent_outputs
    '>=0.2.17,<0.10.0': reducing_transposes
    '>=0.2.22,<0.8.2': closed_backward_pass
    '>=0.2.28,<0.3.5': cache
    '>=0.3.5,<0.4.3': weakref_lru_cache
    '>=0.3.15,<0.4.3': partition_list
    '>=0.4.26,<0.7.1': backward_pass_internal
    '>=0.11.1': backward_pass jvp_jaxpr
  jax.interpreters.batching:
    <0.1.70: dtypes
    <0.1.75: new_master
    <0.1.77: last
    <0.2.9: batch_fun batched_traceable
    <0.2.10: ShapedArray
    <0.2.12: batch_fun2
    <0.2.14: get_primitive_batcher
    <0.2.21: partial
    <0.2.26: xla
    <0.3.25: wrap_name
    <0.4.4: Trace Tracer add_jaxvals add_jaxvals_p core lu map pe raise_to_shaped safe_map split_list unzip2 zeros_like_jaxval
    <0.4.24: add_batched zeros_like_batched zeros_like_p
    <0.9.0: BatchTrace BatchTracer BatchingRule batch batch_custom_jvp_subtrace batch_jaxpr batch_subtrace broadcast_batcher
      matchaxis moveaxis reducer_batcher vectorized_batcher
    <0.10.0: NotMapped
    <0.10.2: not_mapped
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.4.4': config
    '>=0.1.76,<0.2.7': split_axis split_axis_rules
    '>=0.1.76,<0.2.21': collective_rules
    '>=0.1.76,<0.4.4': canonicalize_axis
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.6,<0.2.21': initial_style_batchers
    '>=0.2.7,<0.4.4': as_hashable_function
    '>=0.2.9,<0.2.26': batch_subtrace_instantiate batchfun
    '>=0.2.9,<0.9.0': batch_custom_vjp_bwd
    '>=0.2.10,<0.2.26': AxesSpec BatchDim BatchDims
    '>=0.2.13,<0.2.14': SPMDBatchTrace
    '>=0.2.13,<0.4.4': curry safe_zip
    '>=0.2.13,<0.9.0': vtile
    '>=0.2.20,<0.7.1': Zero
    '>=0.2.20,<0.9.0': batch_jaxpr_axes zero_if_mapped
    '>=0.2.21': axis_primitive_batchers
    '>=0.2.26': register_vmappable unregister_vmappable
    '>=0.2.26,<0.4.4': memoize tree_flatten tree_unflatten
    '>=0.2.26,<0.9.0': Array AxisSize Elt FromEltHandler GetIdx MakeIotaHandler MapSpec ToEltHandler Vmappable flatten_fun_for_vmap
      from_elt from_elt_handlers is_vmappable make_iota make_iota_handlers spec_types to_elt to_elt_handlers vmappables
    '>=0.2.28,<0.3.11': cache
    '>=0.2.28,<0.4.4': source_info_util unzip3
    '>=0.3.11,<0.4.4': weakref_lru_cache
    '>=0.3.11,<0.9.0': ZeroIfMapped
    '>=0.3.16,<0.4.36': spmd_axis_primitive_batchers
    '>=0.3.24,<0.4.4': unsafe_map unsafe_zip zip
    '>=0.3.25,<0.4.4': register_pytree_node
    '>=0.3.25,<0.4.12': ConcatAxis reassemble_concat_axes segment_sum unpack_concat_axes
    '>=0.3.25,<0.4.14': Pile PileAxis PileTy pile_axis
    '>=0.3.25,<0.8.2': IndexedAxisSize
    '>=0.4.2,<0.8.2': batch_jaxpr2
    '>=0.4.12,<0.8.2': RaggedAxis
    '>=0.4.14,<0.8.2': Jumble JumbleAxis JumbleTy jumble_axis
    '>=0.4.36': fancy_primitive_batchers
    '>=0.7.1,<0.9.0': Zeros
    '>=0.11.1': batch_jaxpr_axes batch_subtrace zero_if_mapped
  jax.interpreters.invertible_ad:
    '>=0.1.71,<0.1.75': partial_eval_jaxpr
    '>=0.1.71,<0.1.76': PartialVal cache invertible_call invertible_call_p new_eqn_recipe source_info_util zero_vars
    '>=0.1.71,<0.2.0': unzip2
    '>=0.1.75,<0.2.12': config
    '>=0.1.75,<0.3.6': custom_derivatives
    '>=0.1.76,<0.3.6': DontFlatten get_concrete_array invertible register_pytree_node
    '>=0.2.4,<0.2.12': omnistaging_disabler
  jax.interpreters.masking:
    <0.1.71: shape_parameterized_primitive_rules
    <0.1.76: eval_polymorphic_shape
    <0.2.7: abstract_arrays
    '>=0.1.70,<0.3.16': UniqueId UniqueIds bind_shapes check_shapes eval_poly is_polymorphic is_tracing mul pow
      remap_ids tree_unflatten wrap_name
    '>=0.1.71,<0.3.16': dtypes
    '>=0.1.76,<0.3.16': eval_poly_shape
    '>=0.2.6,<0.3.16': Size UndefinedPoly
    '>=0.2.13,<0.3.16': DimSize DimensionHandlerPoly Shape
  jax.interpreters.mlir:
    '>=0.2.26,<0.2.27': LoweringContext
    '>=0.2.26,<0.3.2': std
    '>=0.2.26,<0.3.8': builtin
    '>=0.2.26,<0.4.2': chlo convert_mhlo max_mhlo mhlo min_mhlo
    '>=0.2.26,<0.4.4': MYPY T ad ad_util add_jaxvals_lowering core device_array dtypes full_like_aval lu map pe
      set_sharding source_info_util unsafe_map unsafe_zip util wrap_singleton_ir_values wrap_with_sharding_op xc
      xla xla_fallback_lowering zeros_like_lowering zip
    '>=0.2.26,<0.4.31': ir_constants
    '>=0.2.26,<0.7.0': flatten_lowering_ir_args
    '>=0.2.26,<0.9.1': dense_bool_elements
    '>=0.2.27': LoweringRuleContext ModuleContext module_to_string
    '>=0.2.27,<0.3.0': pp
    '>=0.2.27,<0.4.4': cache_lowering
    '>=0.2.28': make_ir_context
    '>=0.3.0,<0.4.4': wrap_with_full_to_shard_op wrap_with_shard_to_full_op
    '>=0.3.1': AxisContext Mesh MeshAxisName SPMDAxisContext
    '>=0.3.1,<0.10.1': ReplicaAxisContext
    '>=0.3.2,<0.3.25': NameStack
    '>=0.3.2,<0.4.4': sharded_aval
    '>=0.3.2,<0.6.0': func_dialect
    '>=0.3.5,<0.3.8': FuncOp FuncOpType
    '>=0.3.5,<0.4.2': compare_mhlo
    '>=0.3.7': shape_tensor
    '>=0.3.7,<0.4.4': config
    '>=0.3.8': Token TokenSet emit_python_callback lowerable_effects
    '>=0.3.8,<0.3.15': token
    '>=0.3.8,<0.4.2': merge_mhlo_modules xla_computation_to_mhlo_module
    '>=0.3.8,<0.4.4': token_type xb
    '>=0.3.10,<0.4.4': dummy_token dummy_token_type
    '>=0.3.15': LoweringResult RECV_FROM_HOST_TYPE SEND_TO_HOST_TYPE ShardingContext Value
    '>=0.3.15,<0.4.4': create_token receive_from_host send_to_host
    '>=0.3.16,<0.4.2': can_execute_with_token
    '>=0.3.17': DEVICE_TO_DEVICE_TYPE
    '>=0.3.17,<0.3.24': jaxlib_version
    '>=0.3.17,<0.4.4': delegate_lowering get_constant_handler
    '>=0.3.18': module_to_bytecode
    '>=0.3.18,<0.4.3': mlir_api_version
    '>=0.3.18,<0.4.4': build_xla_computation_helper
    '>=0.3.24,<0.4.2': xla_extension_version
    '>=0.4.0,<0.4.3': DimPolyEvaluator
    '>=0.4.0,<0.4.4': broadcast_in_dim dynamic_slice dynamic_update_slice eval_dynamic_shape multi_broadcast_in_dim
      reshape slice_op
    '>=0.4.2': merge_mlir_modules
    '>=0.4.2,<0.4.4': compare_hlo convert_hlo max_hlo min_hlo pad
    '>=0.4.2,<0.6.0': hlo xla_computation_to_mlir_module
    '>=0.4.3,<0.4.9': DimExprEvaluator
    '>=0.4.5': token_type
    '>=0.4.7': core_call_lowering
    '>=0.4.15,<0.8.0': custom_call
    '>=0.4.17': LoweringParameters
    '>=0.4.18': ShapePolyLoweringState
    '>=0.4.22': dense_int_array
    '>=0.4.24,<0.4.29': dense_int_array_v6
    '>=0.4.24,<0.8.0': dense_bool_array
    '>=0.4.31': flatten_ir_types flatten_ir_values unflatten_ir_values_like_types
    '>=0.7.1': ir_attribute
    '>=0.10.0': ir_constants
    '>=0.10.2': ir_tree_registry
  jax.interpreters.parallel:
    <0.1.70: Primitive pe
    <0.1.75: new_master
  jax.interpreters.partial_eval:
    <0.1.69: partial_eval
    <0.1.70: ShapedArray zero
    <0.1.71: wrap_name
    <0.1.75: new_master
    <0.2.0: StagingJaxprTrace TypedJaxpr staged_out_calls
    <0.2.21: partial
    <0.3.5: cache
    <0.3.8: abstract_unit partial_eval_jaxpr partial_eval_wrapper unit unitvar
    <0.3.17: remat_call remat_call_p
    <0.4.8: AbstractValue ConcreteArray Literal Trace Tracer core get_aval identity lu map new_jaxpr_eqn raise_to_shaped
      safe_map safe_zip split_list toposort unzip2 zip
    <0.4.36: trace_to_jaxpr trace_to_subjaxpr
    <0.9.0: ConstVar FreeVar Jaxpr JaxprEqnRecipe JaxprTrace LambdaBinding abstract_eval_fun call_partial_eval_rules
      convert_constvars_jaxpr instantiate_const_at move_binders_to_front new_eqn_recipe recipe_to_eqn tracers_to_jaxpr
    '>=0.1.69,<0.1.71': curry
    '>=0.1.69,<0.9.0': JaxprTracerRecipe
    '>=0.1.70,<0.3.24': Zero
    '>=0.1.71,<0.4.8': source_info_util
    '>=0.1.71,<0.9.0': call_param_updaters
    '>=0.1.75': DynamicJaxprTracer trace_to_jaxpr_dynamic
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.2.23': dropvar
    '>=0.1.75,<0.4.8': dtypes fun_sourceinfo
    '>=0.1.75,<0.4.36': extend_jaxpr_stack trace_to_jaxpr_final trace_to_subjaxpr_dynamic
    '>=0.1.75,<0.9.0': DynamicJaxprTrace JaxprStackFrame config
    '>=0.1.76,<0.3.8': partial_eval_to_jaxpr_dynamic
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.0,<0.4.8': ClosedJaxpr
    '>=0.2.4,<0.9.0': convert_envvars_to_constvars
    '>=0.2.7,<0.3.1': count_outputs
    '>=0.2.7,<0.4.8': as_hashable_function
    '>=0.2.14,<0.4.6': arg_info_flattened arg_info_pytree tree_leaves
    '>=0.2.14,<0.4.8': PyTreeDef flattened_fun_in_tree tree_unflatten
    '>=0.2.14,<0.5.0': DebugInfo debug_info debug_info_final
    '>=0.2.20': dce_jaxpr dce_jaxpr_call_rule dce_rules partial_eval_jaxpr_custom_rules
    '>=0.2.20,<0.4.8': Atom JaxprEqn OrderedSet Primitive Var partition_list
    '>=0.2.20,<0.9.0': DCERule ParamsUpdater PartialEvalCustomResult PartialEvalCustomRule call_partial_eval_custom_rule
      partial_eval_jaxpr_custom_rule_not_implemented
    '>=0.2.26,<0.4.8': profiler
    '>=0.2.26,<0.9.0': ConstFoldRule ForwardingRule const_fold_rules forwarding_rules
    '>=0.2.27,<0.4.8': AvalId DShapedArray
    '>=0.2.27,<0.9.0': TracerId
    '>=0.2.28,<0.4.8': ConstId
    '>=0.2.28,<0.9.0': custom_staging_rules
    '>=0.3.1,<0.4.8': mapped_aval merge_lists unmapped_aval
    '>=0.3.1,<0.9.0': partial_eval_wrapper_nounits partition_pvals trace_to_subjaxpr_nounits
    '>=0.3.3,<0.4.8': flatten_fun_nokwargs treedef_tuple
    '>=0.3.5,<0.4.8': weakref_lru_cache
    '>=0.3.6': Val
    '>=0.3.6,<0.3.14': Bound
    '>=0.3.6,<0.3.22': AbstractBInt
    '>=0.3.6,<0.4.8': DBIdx DropVar InputType ShapedArray unsafe_map unsafe_zip
    '>=0.3.6,<0.8.2': AbstractedAxesSpec AbstractedAxisName BoundedAxisSize call_padding_rule infer_lambda_input_type
      pad_jaxpr padding_rules
    '>=0.3.6,<0.9.0': Const TracerAsName
    '>=0.3.8': trace_to_jaxpr_nounits
    '>=0.3.8,<0.9.0': move_binders_to_back partial_eval_jaxpr_nounits
    '>=0.3.11': dce_jaxpr_closed_call_rule
    '>=0.3.11,<0.9.0': partial_eval_jaxpr_custom
    '>=0.3.14,<0.4.8': InDBIdx OutDBIdx OutputType
    '>=0.3.14,<0.4.36': trace_to_jaxpr_final2 trace_to_subjaxpr_dynamic2
    '>=0.3.14,<0.8.2': trace_to_jaxpr_dynamic2
    '>=0.3.14,<0.9.0': trace_to_subjaxpr_nounits_fwd
    '>=0.3.15,<0.4.4': WrapperForWeakRef trace_to_subjaxpr_dynamic2_memoized
    '>=0.3.15,<0.4.8': get_referent
    '>=0.3.15,<0.4.14': DimensionHandlerTracer
    '>=0.3.15,<0.4.34': trace_to_subjaxpr_nounits_dyn
    '>=0.3.16,<0.4.8': api_util
    '>=0.3.16,<0.8.2': def_trivial_padding
    '>=0.3.16,<0.9.0': ResAvalUpdater close_jaxpr
    '>=0.3.18': dce_jaxpr_consts
    '>=0.3.18,<0.9.0': closed_call_partial_eval_custom_rule convert_invars_to_constvars
    '>=0.4.5,<0.4.8': effects
    '>=0.4.5,<0.9.0': make_jaxpr_effects
    '>=0.4.6,<0.4.8': KeyPath keystr
    '>=0.4.6,<0.5.0': arg_info_all result_info sig_info
    '>=0.4.7,<0.4.8': generate_key_paths
    '>=0.4.7,<0.6.0': trivial_ctx
    '>=0.4.36,<0.9.0': has_effects
    '>=0.5.0,<0.5.1': tracing_debug_info tracing_debug_info_final
    '>=0.11.1': abstract_eval_fun close_jaxpr convert_constvars_jaxpr lower_jaxpr lower_jaxpr2 move_binders_to_back
      new_eqn_recipe partial_eval_jaxpr_nounits prune_closed_jaxpr_outputs
  jax.interpreters.pxla:
    <0.1.75: SplitAxisTrace SplitAxisTracer add_chunk_to_axis_env raise_to_shaped split_axis split_axis_rules split_axis_subtrace
    <0.1.76: axis_index axis_index_p
    <0.2.0: apply_parallel_primitive extend_dynamic_axis_env unmapped_device_count
    <0.2.10: ResultToPopulate broadcast not_mapped result_to_populate
    <0.2.11: lazy
    <0.2.12: parallel_pure_rules unzip2
    <0.2.13: FLAGS flags
    <0.2.21: partial
    <0.2.26: array_result_handler aval_to_result_handler pxla_result_handlers
    <0.3.1: execute_replicated
    <0.3.8: extend_name_stack xops
    <0.4.3: ConcreteArray ShapedArray ad batching core identity lu pe prod safe_map safe_zip tree_map unzip3 xc
      xla
    <0.4.9: DynamicAxisEnv DynamicAxisEnvFrame
    <0.4.14: ShardedDeviceArray
    <0.4.15: PxlaResultHandler array_types multi_host_supported_collectives replicate shard_arg_handlers shard_aval
      shard_aval_handlers wrap_name xb xla_pmap xla_pmap_impl
    <0.10.0: ShardingSpec parallel_callable shard_args spec_to_indices xla_pmap_p
    <0.11.0: Index
    '>=0.1.68,<0.4.3': tree_flatten
    '>=0.1.68,<0.4.9': get_num_partitions partitioned_sharding_spec reconcile_num_partitions
    '>=0.1.69,<0.4.9': PartitionsOrReplicated
    '>=0.1.71,<0.1.76': source_info_util
    '>=0.1.71,<0.4.3': map unsafe_map
    '>=0.1.75,<0.2.0': omnistaging_enable
    '>=0.1.75,<0.2.10': Literal Var moveaxis soft_pmap soft_pmap_aval_to_result_handler soft_pmap_avals_to_results_handler
      soft_pmap_impl soft_pmap_p soft_pmap_rules
    '>=0.1.75,<0.4.3': config
    '>=0.1.76,<0.2.0': deleted_with_omnistaging
    '>=0.1.77,<0.4.15': maybe_extend_axis_env
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.0,<0.2.26': avals_to_results_handler
    '>=0.2.1,<0.4.14': device_put
    '>=0.2.6,<0.4.3': assert_unreachable tuple_delete tuple_insert
    '>=0.2.6,<0.4.15': AvalDimSharding MeshDimAssignment
    '>=0.2.6,<0.10.0': Chunked Replicated ShardedAxis Unstacked
    '>=0.2.7,<0.2.8': AxisName AxisNameMap
    '>=0.2.7,<0.2.10': mesh_tiled_callable taggedtuple
    '>=0.2.7,<0.2.13': curry vtile
    '>=0.2.7,<0.4.3': check_multihost_collective_allowlist
    '>=0.2.7,<0.4.9': get_global_aval get_local_aval
    '>=0.2.7,<0.4.11': Mesh
    '>=0.2.7,<0.4.15': tile_aval_nd untile_aval_nd
    '>=0.2.7,<0.4.24': mesh_sharding_specs
    '>=0.2.8,<0.4.9': OrderedDictType
    '>=0.2.8,<0.11.0': ArrayMapping MeshAxisName
    '>=0.2.9,<0.4.15': ResultsHandler
    '>=0.2.9,<0.10.0': NoSharding
    '>=0.2.10,<0.2.21': mesh_callable
    '>=0.2.10,<0.4.3': pmap_lib
    '>=0.2.13,<0.2.21': compile_and_wrap_mesh_hlo
    '>=0.2.13,<0.4.0': maybe_cached_property
    '>=0.2.13,<0.4.3': JAXTypeError distributed_debug_log source_info_util
    '>=0.2.13,<0.4.15': custom_resource_typing_rules resource_typecheck vtile_by_mesh
    '>=0.2.14,<0.4.15': SPMDBatchTrace WeakRefList spmd_primitive_batchers
    '>=0.2.19,<0.2.20': base_class
    '>=0.2.19,<0.4.7': ShardedDeviceArrayBase
    '>=0.2.19,<0.4.14': make_sharded_device_array
    '>=0.2.19,<0.4.15': sharding_spec_sharding_proto
    '>=0.2.20,<0.4.15': InputsHandler
    '>=0.2.21': MeshComputation
    '>=0.2.21,<0.4.15': lower_mesh_computation
    '>=0.2.21,<0.11.0': MeshExecutable
    '>=0.2.25,<0.2.26': MYPY
    '>=0.2.26': global_avals_to_results_handler
    '>=0.2.26,<0.2.27': tuple_args
    '>=0.2.26,<0.3.2': AxisResource
    '>=0.2.26,<0.4.2': mhlo
    '>=0.2.26,<0.4.3': abstract_arrays device_array dispatch ir mlir profiler util
    '>=0.2.26,<0.4.7': sda_array_result_handler
    '>=0.2.26,<0.4.9': PartitionInfo find_partitions
    '>=0.2.26,<0.4.15': ParallelCallableInfo PmapComputation ReplicaInfo ShardInfo find_replicas local_aval_to_result_handler
      local_avals_to_results_handler local_result_handlers lower_parallel_callable stage_parallel_callable
    '>=0.2.26,<0.10.0': PmapExecutable
    '>=0.2.26,<0.11.0': array_mapping_to_axis_resources global_aval_to_result_handler global_result_handlers
    '>=0.2.27,<0.3.17': should_tuple_args
    '>=0.2.27,<0.4.3': xe
    '>=0.3.0,<0.4.15': TilingMethod full_to_shard_p shard_to_full_p vtile_manual
    '>=0.3.1': thread_resources
    '>=0.3.1,<0.4.7': EMPTY_ENV ResourceAxisName ResourceEnv show_axes
    '>=0.3.1,<0.4.15': ExecuteReplicated OpShardingType
    '>=0.3.2,<0.4.5': new_name_stack
    '>=0.3.2,<0.4.15': TileManual TileVectorize
    '>=0.3.5,<0.3.14': ArrayMappingOrAuto
    '>=0.3.5,<0.4.3': stages
    '>=0.3.5,<0.4.11': PartitionSpec
    '>=0.3.5,<0.4.15': AUTO
    '>=0.3.14,<0.4.7': OutputType
    '>=0.3.14,<0.4.15': ArrayMappingOrAutoOrUnspecified new_mesh_sharding_specs
    '>=0.3.15,<0.4.15': lower_sharding_computation
    '>=0.3.16,<0.3.24': xla_extension_version
    '>=0.3.16,<0.4.2': InputsHandlerMode can_execute_with_token
    '>=0.3.16,<0.4.3': api_util partition_list
    '>=0.3.16,<0.7.2': are_op_shardings_equal is_op_sharding_replicated
    '>=0.3.16,<0.11.0': op_sharding_to_indices
    '>=0.3.17,<0.3.24': split_dict
    '>=0.3.17,<0.4.3': dtypes unzip2
    '>=0.3.17,<0.4.15': EmapInfo MapTrace
    '>=0.3.17,<0.10.0': MapTracer
    '>=0.3.18,<0.4.0': use_cpp_class use_cpp_method
    '>=0.3.18,<0.4.3': basearray
    '>=0.3.24,<0.4.3': logger
    '>=0.3.24,<0.4.15': xla_pmap_impl_lazy
    '>=0.3.25,<0.4.15': UnloadedMeshExecutable
    '>=0.4.0,<0.4.3': HashableFunction flags
    '>=0.4.0,<0.4.7': sharding_internal
    '>=0.4.0,<0.4.15': UnloadedPmapExecutable
    '>=0.4.2,<0.4.3': hlo use_stablehlo xla_extension_version
    '>=0.4.3,<0.4.7': ContextDecorator
    '>=0.4.5,<0.4.30': shard_arg
    '>=0.7.2,<0.11.0': are_hlo_shardings_equal is_hlo_sharding_replicated
    '>=0.10.0': create_compile_options
  jax.interpreters.sharded_jit:
    <0.1.68: ConcreteArray ShapedArray array_types get_num_partitions jaxpr_partitions partition_arg_handlers result_handlers
    <0.3.2: extend_name_stack
    '>=0.1.68,<0.3.5': PartitionSpec
    '>=0.1.68,<0.3.8': xops
    '>=0.1.68,<0.3.16': ResultToPopulate ad flatten_axes pxla result_to_populate safe_zip sharding_constraint_p
      with_sharding_constraint
    '>=0.1.71,<0.3.16': wraps
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.3.16': config
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.7,<0.2.13': FLAGS flags
    '>=0.2.7,<0.3.16': HashableFunction
    '>=0.2.9,<0.3.16': argnums_partial
    '>=0.2.26,<0.3.2': std
    '>=0.2.26,<0.3.16': dispatch ir mlir safe_map util
    '>=0.3.2,<0.3.16': func_dialect new_name_stack
  jax.interpreters.xla:
    <0.1.73: can_execute_outfeed_computations check_before_outfeed_execution
    <0.1.76: DeviceValue memoize
    <0.2.1: aval_to_xla_shape
    <0.2.9: check_nans
    <0.2.10: is_device_constant
    <0.2.11: DeviceConstant FLAGS bool_env flags lazy
    <0.2.19: PyLocalBuffer
    <0.2.21: partial
    <0.2.22: partialmethod
    <0.2.23: XlaComputationBuilder check_backend_params initial_style_translations lower_fun_initial_style parallel_translations
      primitive_computation
    <0.2.26: AbstractToken DeletedBuffer Token apply_outfeed_rewriter apply_primitive arg_spec array_result_handler
      aval_to_result_handler cache deleted_buffer device_put device_put_handlers device_put_p eqn_replicas initial_style_primitive_replicas
      jaxpr_has_pmap jaxpr_literals jaxpr_replicas jaxpr_uses_outfeed masking outfeed_primitives outfeed_rewriter
      prefetch primitive_uses_outfeed raise_to_shaped token unzip2 xb xla_primitive_callable xla_result_handlers
    <0.3.0: pp_eqn_compact
    <0.3.8: Literal abstract_token ad_util add_jaxvals_translation_rule call_translations jaxpr_subcomp lu zeros_like_translation_rule
    <0.3.22: XlaExecutable
    <0.4.0: array_types make_shaped_array
    <0.4.3: ad core dtypes identity pe pp prod wrap_name xops
    <0.4.4: lower_fun
    <0.4.5: XlaShape axis_read extend_axis_env extend_name_stack jaxpr_collectives primitive_subcomputation
    <0.4.7: xla_call
    <0.4.11: Device DeviceArray xla_call_p
    <0.4.15: xla_shape_handlers
    <0.4.24: AxisEnv ConcreteArray ShapedArray XlaOp axis_groups backend_specific_translations translations xla_destructure
    <0.4.36: xc xe
    <0.7.0: abstractify pytype_aval_mappings
    <0.8.0: canonicalize_dtype
    '>=0.1.69,<0.3.8': flatten_shape set_up_aliases
    '>=0.1.69,<0.4.3': safe_zip
    '>=0.1.71,<0.4.3': map safe_map source_info_util unsafe_map unsafe_zip zip
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.4.3': config
    '>=0.1.76,<0.2.26': backend_compile
    '>=0.2.0,<0.2.12': omnistaging_disabler
    '>=0.2.1,<0.4.5': aval_to_xla_shapes
    '>=0.2.6,<0.2.26': type_is_device_array
    '>=0.2.6,<0.4.9': make_device_array
    '>=0.2.7,<0.2.26': DeviceArrayProtocol
    '>=0.2.8,<0.2.23': translations_with_avals
    '>=0.2.9,<0.2.26': check_special
    '>=0.2.11,<0.2.12': lib
    '>=0.2.11,<0.2.26': needs_check_special
    '>=0.2.13,<0.2.26': device_array_supports_weakrefs
    '>=0.2.14,<0.2.26': ArgSpec
    '>=0.2.14,<0.4.3': tracebacks
    '>=0.2.14,<0.4.5': make_op_metadata
    '>=0.2.18,<0.2.26': compile_or_get_cached
    '>=0.2.19,<0.2.26': UnexpectedTracerError
    '>=0.2.19,<0.4.11': Buffer
    '>=0.2.20,<0.4.5': partition_list
    '>=0.2.21,<0.2.26': XlaCompiledComputation XlaComputation lower_xla_callable
    '>=0.2.22,<0.3.0': JaxprPpContext
    '>=0.2.23,<0.2.26': check_arg_avals_for_call
    '>=0.2.23,<0.4.3': MYPY
    '>=0.2.23,<0.4.5': XlaBuilder
    '>=0.2.23,<0.4.15': check_backend_matches
    '>=0.2.23,<0.4.24': TranslationContext TranslationRule register_translation
    '>=0.2.24,<0.4.5': dtype_to_primitive_type
    '>=0.2.25,<0.3.8': pyval_to_ir_constant pyval_to_ir_constants register_constant_handler
    '>=0.2.26,<0.3.5': lower_jaxpr_to_xla_module profiler
    '>=0.2.26,<0.3.8': set_sharding set_sharding_proto util
    '>=0.2.26,<0.4.3': device_array tuple_sharding_proto with_sharding with_sharding_proto
    '>=0.2.26,<0.4.5': SpatialSharding
    '>=0.2.26,<0.4.15': parameter sharding_to_proto
    '>=0.3.0,<0.4.3': str_eqn_compact
    '>=0.3.2,<0.4.5': new_name_stack
    '>=0.3.7,<0.4.15': register_collective_primitive register_initial_style_primitive
    '>=0.3.11,<0.4.36': xb
    '>=0.3.18,<0.4.5': Shape
    '>=0.3.22,<0.4.2': xla_extension_version
    '>=0.3.22,<0.4.5': XlaLoadedExecutable
    '>=0.4.0,<0.4.3': numpy_scalar_types
    '>=0.4.3': apply_primitive
    '>=0.4.3,<0.4.11': device_put
    '>=0.4.3,<0.4.24': backend_compile
    '>=0.4.25,<0.4.29': TranslationContext TranslationRule XlaOp backend_specific_translations register_translation
      translations xla_destructure
  jax.jaxpr_util:
    '>=0.2.27,<0.4.15': pprof_equation_profile xla_client
    '>=0.3.0,<0.3.2': xla_extension_version
  jax.lax:
    <0.1.68: sort_key_val_p
    <0.1.74: standard_pmap_primitive
    <0.1.75: tie_in_p
    <0.2.6: lax lax_control_flow lax_parallel lu
    <0.2.18: broadcast_p
    <0.2.21: partial
    <0.2.23: standard_translate
    <0.3.0: select_p
    <0.4.5: prod
    <0.4.24: dtypes itertools naryop naryop_dtype_rule standard_abstract_eval standard_naryop standard_primitive
      standard_unop unop unop_dtype_rule
    <0.4.29: tie_in
    <0.4.36: scan_bind
    <0.7.0: infeed infeed_p outfeed outfeed_p
    <0.9.0: zeros_like_array
    '>=0.1.68': associative_scan integer_pow integer_pow_p
    '>=0.1.69': expand_dims squeeze squeeze_p
    '>=0.1.70': switch
    '>=0.1.71': random_gamma_grad
    '>=0.1.71,<0.6.0': random_gamma_grad_p
    '>=0.1.73': argmax argmax_p argmin argmin_p cummax cummax_p cummin cummin_p
    '>=0.1.76': axis_index_p
    '>=0.2.4': ConvGeneralDilatedDimensionNumbers
    '>=0.2.4,<0.2.12': tie_in_p
    '>=0.2.5': conv_general_dilated_patches
    '>=0.2.6': linalg
    '>=0.2.7': RoundingMethod iota_p
    '>=0.2.7,<0.4.31': pdot
    '>=0.2.8': acos_p asin_p atan_p tan_p
    '>=0.2.9,<0.4.31': xeinsum
    '>=0.2.11': RandomAlgorithm clz rng_bit_generator rng_bit_generator_p
    '>=0.2.13': reduce_precision reduce_precision_p
    '>=0.2.14': stop_gradient_p
    '>=0.2.17': clz_p
    '>=0.2.19': cbrt cbrt_p psum_scatter
    '>=0.2.22': GatherScatterMode
    '>=0.3.0': conv_general_dilated_local select_n select_n_p
    '>=0.3.2': approx_max_k approx_min_k approx_top_k_p scatter_apply
    '>=0.3.6,<0.3.22': make_bint
    '>=0.3.14': reduce_xor_p
    '>=0.3.17': all_gather_p copy_p
    '>=0.3.18': logistic logistic_p
    '>=0.3.24': cumlogsumexp cumlogsumexp_p
    '>=0.4.0': with_sharding_constraint
    '>=0.4.5': device_put_p
    '>=0.4.11': sharding_constraint_p
    '>=0.4.11,<0.4.15': prod
    '>=0.4.15': exp2 exp2_p polygamma polygamma_p zeta zeta_p
    '>=0.4.19': eq_to_p le_to_p lt_to_p
    '>=0.4.21': platform_dependent
    '>=0.4.22': PrecisionLike
    '>=0.4.26': pbroadcast
    '>=0.4.29': ragged_dot
    '>=0.4.32': optimization_barrier optimization_barrier_p
    '>=0.4.34': DotAlgorithm
    '>=0.4.34,<0.4.35': DotAlgorithmLike DotTransposeAlgorithmLike
    '>=0.4.35': DotAlgorithmPreset FftType scatter_sub scatter_sub_p
    '>=0.4.36': square_p
    '>=0.4.38': ragged_all_to_all ragged_all_to_all_p split split_p
    '>=0.5.0': composite
    '>=0.5.1': reduce_and reduce_max reduce_min reduce_or reduce_prod reduce_sum reduce_xor
    '>=0.5.3': RaggedDotDimensionNumbers ragged_dot_general
    '>=0.6.0': shape_as_value
    '>=0.6.0,<0.10.0': pvary
    '>=0.6.1': axis_size
    '>=0.6.2,<0.8.2': all_gather_invariant
    '>=0.7.0': dce_sink precv psend
    '>=0.7.0,<0.11.1': dce_sink_p
    '>=0.7.2': AccuracyMode Tolerance empty
    '>=0.8.1,<0.8.2': all_gather_reduced preduced unreduced_psum unreduced_psum_scatter
    '>=0.8.2': pcast
    '>=0.9.0': tile tile_p
    '>=0.9.1': scaled_dot
    '>=0.9.1,<0.10.0': all_gather_done all_gather_start
    '>=0.10.0': broadcast_like
    '>=0.10.1': stack stack_p stage stage_p unstack unstack_p
    '>=0.10.2': mulhi mulhi_p
    '>=0.11.2': log2 log2_p one_minus_square one_minus_square_p
    '>=0.12.0': polynomial polynomial_p psum_scatter_start
    '>=0.12.1': acospi acospi_p asinpi asinpi_p atan2pi atan2pi_p atanpi atanpi_p cospi cospi_p exp2m1 exp2m1_p
      fma fma_p fmuladd fmuladd_p log2p1 log2p1_p sinpi sinpi_p tanpi tanpi_p
  jax.lax.lax:
    <0.1.68: sort_key_val_p sort_shape
    <0.1.70: AbstractToken build_tree curry lib make_shaped_array tree_unflatten unzip2
    <0.2.4: Array ConcreteArray ConvDimensionNumbers ConvGeneralDilatedDimensionNumbers DType DotDimensionNumbers
      FLAGS GatherDimensionNumbers Precision PrecisionType Primitive ScatterDimensionNumbers Shape ShapedArray UnshapedArray
      abs abs_p abstract_token acos acosh acosh_p ad ad_util after_all after_all_p and_p api array_types asin asinh
      asinh_p atan atan2 atan2_p atanh atanh_p batch_matmul batching bessel_i0e bessel_i0e_p bessel_i1e bessel_i1e_p
      betainc betainc_grad_not_implemented betainc_gradx bitcast_convert_type bitcast_convert_type_p bitwise_and
      bitwise_not bitwise_or bitwise_xor broadcast broadcast_in_dim broadcast_p broadcast_shapes broadcast_to_rank
      broadcasted_iota cache canonicalize_shape ceil ceil_p clamp clamp_p collapse complex complex_p concatenate
      concatenate_p conj conj_p conv conv_dimension_numbers conv_general_permutations conv_general_shape_tuple conv_shape_tuple
      conv_transpose conv_transpose_shape_tuple conv_with_general_padding convert_element_type convert_element_type_p
      core cos cos_p cosh cosh_p create_token create_token_p cumprod cumprod_p cumsum cumsum_p digamma digamma_p
      div dot dtype dtypes dynamic_index_in_dim dynamic_slice dynamic_slice_in_dim dynamic_slice_p dynamic_update_index_in_dim
      dynamic_update_slice dynamic_update_slice_in_dim dynamic_update_slice_p eq eq_p erf erf_inv erf_inv_p erf_p
      erfc erfc_p exp exp_p expm1 expm1_p flags floor floor_p full full_like gather gather_p ge ge_p gt gt_p igamma
      igamma_grad_a igamma_grad_a_p igamma_grada igamma_gradx igamma_p igammac igammac_grada igammac_gradx igammac_p
      imag imag_p index_in_dim index_take infeed infeed_p iota is_finite is_finite_p lazy le le_p lgamma lgamma_p
      log log1p log1p_p log_p lt lt_p lu masking min min_p mul naryop naryop_dtype_rule ne ne_p neg neg_p nextafter
      nextafter_p not_p or_p outfeed outfeed_p pad pad_p padtype_to_pads partial pe population_count population_count_p
      pow pow_p prod pxla pytree raise_to_shaped ranges_like real real_p reciprocal reduce reduce_and_p reduce_max_p
      reduce_min_p reduce_or_p reduce_p reduce_prod_p reduce_sum_p reduce_window reduce_window_max_p reduce_window_min_p
      reduce_window_p reduce_window_shape_tuple reduce_window_sum_p regularized_incomplete_beta_p rem rem_p remaining
      rev rev_p rng_uniform rng_uniform_p round round_p rsqrt rsqrt_p safe_zip scatter scatter_add scatter_add_p
      scatter_max scatter_max_p scatter_min scatter_min_p scatter_mul scatter_mul_p scatter_p select select_and_gather_add_p
      select_and_scatter_add_p select_and_scatter_p select_p shift_left shift_left_p shift_right_arithmetic shift_right_arithmetic_p
      shift_right_logical shift_right_logical_p sign sign_p sin sin_p sinh sinh_p slice slice_in_dim slice_p sort
      sort_key_val sort_p sqrt sqrt_p square standard_abstract_eval standard_naryop standard_translate standard_unop
      tan tanh tanh_p tie_in top_k top_k_p transpose transpose_p tree_map unop unop_dtype_rule xb xc xla xla_bridge
      xla_client xops xor_p zeros_like_array
    '>=0.1.68,<0.2.4': integer_pow integer_pow_p
    '>=0.1.69,<0.2.4': expand_dims safe_map squeeze squeeze_p
    '>=0.1.71,<0.2.4': iad random_gamma_grad random_gamma_grad_p
    '>=0.1.73,<0.2.4': argmax argmax_p argmin argmin_p cummax cummax_p cummin cummin_p
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.2.4': config
    '>=0.1.76,<0.2.4': canonicalize_axis
    '>=0.2.0,<0.2.4': omnistaging_disabler
  jax.lax.lax_control_flow:
    <0.1.70: apply_flat_fun_nokwargs tree_leaves tree_map
    <0.2.0: split_dict
    <0.2.2: get_aval typecheck typematch
    <0.2.4: ShapedArray ad ad_util batching cache cond cond_bind cond_p core custom_linear_solve custom_root dtypes
      extend_name_stack flatten_fun_nokwargs fori_loop lax linear_solve_p lu map masking partial pe raise_to_shaped
      safe_map safe_zip scan scan_bind scan_p split_list tree_flatten tree_multimap tree_unflatten treedef_children
      treedef_is_leaf treedef_tuple unzip2 while_loop while_p xb xla xla_client xops zip
    '>=0.1.68,<0.2.4': ConcreteArray associative_scan unzip4 util
    '>=0.1.70,<0.2.4': switch
    '>=0.1.71,<0.2.4': source_info_util
    '>=0.1.73,<0.2.4': T
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.2.4': config
    '>=0.2.0,<0.2.4': omnistaging_disabler tree_leaves
  jax.lax.lax_fft:
    <0.2.0: vjp
    '>=0.1.69,<0.2.4': lib
    '>=0.2.0,<0.2.4': ShapeDtypeStruct linear_transpose
  jax.lax.lax_parallel:
    <0.1.74: standard_pmap_primitive
    <0.1.76: ad_util parallel
    <0.2.4: ShapedArray ad all_gather all_to_all all_to_all_p axis_index core dtypes lax partial pmax_p pmin_p ppermute
      ppermute_p prod pshuffle psum_p pswapaxes pxla raise_to_shaped tree_util unzip2 xc xla xops
    '>=0.1.75,<0.2.0': omnistaging_enabler
    '>=0.1.75,<0.2.4': config
    '>=0.1.76,<0.2.4': axis_index_p batching lax_numpy pe source_info_util xb
    '>=0.2.0,<0.2.4': omnistaging_disabler psum_bind
  jax.lax.linalg:
    '>=0.2.15': tridiagonal_solve tridiagonal_solve_p
    '>=0.2.22': schur schur_p
    '>=0.2.26': qdwh
    '>=0.3.25': hessenberg hessenberg_p householder_product householder_product_p tridiagonal tridiagonal_p
    '>=0.4.35': SvdAlgorithm
    '>=0.5.1': cholesky_update cholesky_update_p lu_pivots_to_permutation_p symmetric_product symmetric_product_p
    '>=0.8.0': EigImplementation
    '>=0.8.1': EighImplementation
    '>=0.10.0': ormqr ormqr_p
  jax.lax_linalg:
    <0.2.6: Primitive ShapedArray ad ad_util api batching cholesky cholesky_batching_rule cholesky_jvp_rule cholesky_p
      cusolver dtypes eig eig_abstract_eval eig_batching_rule eig_cpu_translation_rule eig_impl eig_p eig_translation_rule
      eigh eigh_abstract_eval eigh_batching_rule eigh_impl eigh_jvp_rule eigh_p eigh_translation_rule jnp lapack
      lax lu_p lu_solve naryop_dtype_rule ops partial prod qr qr_abstract_eval qr_batching_rule qr_impl qr_jvp_rule
      qr_p qr_translation_rule standard_primitive standard_unop svd svd_abstract_eval svd_batching_rule svd_impl
      svd_jvp_rule svd_p svd_translation_rule symmetrize triangular_solve_batching_rule triangular_solve_dtype_rule
      triangular_solve_jvp_rule_a triangular_solve_p triangular_solve_shape_rule triangular_solve_transpose_rule
      vectorize xb xla xla_client xops
    '>=0.2.4,<0.2.6': lax_internal
  jax.lax_reference:
    '>=0.1.69,<0.2.13': squeeze
    '>=0.2.11,<0.2.13': clz
  jax.lazy:
    <0.2.10: Delta Eye Iota Tri delta eye iota is_constant subvals taggedtuple tri xb
    '>=0.2.5,<0.2.11': traceback_util
  jax.lib:
    <0.2.14: tpu_client
    <0.2.21: cuda_prng cusolver jaxlib_version lapack pytree version
    <0.9.0: xla_bridge xla_client
    '>=0.1.76,<0.2.21': jax_jit
    '>=0.2.5,<0.2.21': pocketfft
    '>=0.2.8,<0.2.21': rocsolver
    '>=0.2.9,<0.9.0': xla_extension
    '>=0.2.10,<0.2.21': pmap_lib
    '>=0.2.11,<0.2.12': GlobalJitState ThreadLocalJitState global_state thread_local_state
    '>=0.2.13,<0.2.21': cuda_linalg cuda_path cusparse
    '>=0.2.14,<0.2.21': cpu_feature_guard tpu_driver_client
  jax.lib.xla_bridge:
    <0.1.70: version
    <0.2.14: register_backend tpu_client
    <0.2.21: FLAGS devices dtype_to_etype dtypes flags get_device_backend host_count host_id host_ids local_devices
      make_computation_builder normalize_to_xla_dtypes parameter supported_numpy_dtypes util xops
    <0.2.23: constant register_constant_handler
    <0.4.3: device_count local_device_count
    <0.4.38: xla_client
    <0.8.0: get_backend get_compile_options
    '>=0.1.68,<0.2.21': SpatialSharding set_sharding with_sharding
    '>=0.2.7,<0.2.21': set_sharding_proto tuple_sharding_proto with_sharding_proto
    '>=0.2.10,<0.4.38': default_backend
    '>=0.2.11,<0.2.21': traceback_util
    '>=0.2.13,<0.2.21': process_count
    '>=0.2.13,<0.4.3': process_index
    '>=0.2.14,<0.2.21': backends constant_general register_backend_factory tpu_driver_client
    '>=0.2.17,<0.2.21': bool_env
    '>=0.2.19,<0.2.21': tpu_client_timer_callback
  jax.lib.xla_client:
    '>=0.4.32,<0.4.34': execute_with_python_values
    '>=0.4.32,<0.4.38': bfloat16
    '>=0.4.32,<0.5.0': Device XlaRuntimeError
    '>=0.4.32,<0.6.0': ArrayImpl FftType PaddingType PrimitiveType Shape XlaBuilder XlaComputation dtype_to_etype
      ops register_custom_call_target shape_from_pyval
    '>=0.4.32,<0.7.0': DeviceAssignment get_topology_for_devices heap_profile mlir_api_version
    '>=0.4.32,<0.8.0': Client CompileOptions Frame HloSharding OpSharding Traceback
  jax.lib.xla_extension:
    '>=0.4.32,<0.6.0': ArrayImpl XlaRuntimeError
    '>=0.4.32,<0.7.0': Device DistributedRuntimeClient HloModule OpSharding PjitFunctionCache get_distributed_runtime_client
      get_distributed_runtime_service jax_jit pmap_lib pytree
    '>=0.4.32,<0.8.0': HloPrintOptions PjitFunction PmapFunction hlo_module_cost_analysis hlo_module_to_dot_graph
      ifrt_proxy mlir profiler
  jax.linear_util:
    <0.4.2: EmptyStoreValue Store curry fun_name hashable_partial
    '>=0.2.5,<0.4.2': traceback_util
    '>=0.2.9,<0.2.10': FLAGS
    '>=0.2.9,<0.4.2': core tree_map
    '>=0.2.10,<0.4.2': config
    '>=0.3.6,<0.4.2': annotate
  jax.monitoring:
    '>=0.4.17,<0.4.18': register_event_listener_with_kwargs
    '>=0.4.18': clear_event_listeners
    '>=0.5.0': record_event_time_span register_event_time_span_listener
    '>=0.6.0': record_scalar register_scalar_listener
    '>=0.8.1': unregister_event_duration_listener unregister_event_listener unregister_event_time_span_listener
      unregister_scalar_listener
  jax.nn:
    <0.2.6: functions
    '>=0.1.70': celu elu gelu glu hard_sigmoid hard_swish hard_tanh leaky_relu log_sigmoid log_softmax one_hot relu
      relu6 selu sigmoid soft_sign softmax softplus swish
    '>=0.1.70,<0.4.29': normalize
    '>=0.1.73': hard_silu silu
    '>=0.2.4': logsumexp
    '>=0.2.13': tanh
    '>=0.3.5': standardize
    '>=0.4.21': squareplus
    '>=0.4.26': sparse_plus
    '>=0.4.27': mish sparse_sigmoid
    '>=0.4.31': dot_product_attention
    '>=0.5.3': scaled_dot_general scaled_matmul
    '>=0.6.0': get_scaled_dot_general_config identity
    '>=0.7.1': log1mexp logmeanexp
  jax.nn.functions:
    <0.2.4: custom_jvp dtypes expit jnp lax
    '>=0.1.73,<0.2.4': core
    '>=0.1.73,<0.2.6': hard_silu silu
    '>=0.2.4,<0.2.6': logsumexp
  jax.nn.initializers:
    <0.2.4: jnp lax ops random
    '>=0.1.76,<0.2.4': prod
    '>=0.3.2': constant
    '>=0.3.16': Initializer
    '>=0.4.16': truncated_normal
  jax.numpy:
    ? ''
    : vectorize
    <0.2.10: function
    <0.2.13: numpy_version
    <0.2.19: operator_name
    <0.3.5: lax_numpy
    <0.4.9: msort
    <0.4.14: DeviceArray
    <0.4.16: alltrue cumproduct product sometrue
    <0.4.24: NINF NZERO PZERO issubsctype row_stack
    <0.10.0: fix
    '>=0.1.68': histogram histogram_bin_edges isin
    '>=0.1.68,<0.4.24': in1d trapz
    '>=0.1.69': argwhere compress diagflat extract flatnonzero
    '>=0.1.70': polyadd polymul polysub
    '>=0.1.71': diag_indices_from nanmedian nanpercentile nanquantile polyder tril_indices_from triu_indices_from
      unwrap
    '>=0.1.73': intersect1d lexsort
    '>=0.1.74': modf sort_complex
    '>=0.1.76': array_split i0 interp invert piecewise trim_zeros
    '>=0.1.77': apply_along_axis
    '>=0.2.0': apply_over_axes array_equiv ravel_multi_index
    '>=0.2.1': choose histogramdd
    '>=0.2.2': histogram2d
    '>=0.2.5': setdiff1d
    '>=0.2.10': polyint setxor1d union1d
    '>=0.2.11': delete
    '>=0.2.13': broadcast_shapes c_ mgrid ogrid r_
    '>=0.2.14': poly resize
    '>=0.2.14,<0.4.38': round_
    '>=0.2.17': index_exp s_
    '>=0.2.20': polyfit
    '>=0.2.21': get_printoptions insert printoptions
    '>=0.2.26': uint
    '>=0.3.0': generic
    '>=0.3.2': copy
    '>=0.3.5': frombuffer fromfile fromfunction fromiter fromstring
    '>=0.3.7': polydiv
    '>=0.3.15': from_dlpack
    '>=0.3.24': place put
    '>=0.4.2': float8_e4m3fn float8_e5m2
    '>=0.4.3': partition
    '>=0.4.4': argpartition
    '>=0.4.11': int4 matrix_transpose uint4
    '>=0.4.12': float8_e4m3b11fnuz
    '>=0.4.15': float8_e4m3fnuz float8_e5m2fnuz frompyfunc ufunc
    '>=0.4.18': bitwise_count
    '>=0.4.20': fill_diagonal
    '>=0.4.21': astype
    '>=0.4.24': acos acosh asin asinh atan atan2 atanh bitwise_invert bitwise_left_shift bitwise_right_shift bool
      concat isdtype permute_dims pow unique_all unique_counts unique_inverse unique_values vecdot
    '>=0.4.26': trapezoid
    '>=0.4.27': cumulative_sum unstack
    '>=0.4.31': int2 uint2
    '>=0.4.35': spacing
    '>=0.4.36': cumulative_prod float8_e3m4 float8_e4m3 put_along_axis
    '>=0.4.38': matvec vecmat
    '>=0.5.1': float8_e8m0fnu
    '>=0.5.3': float4_e2m1fn
    '>=0.9.1': int1 uint1
    '>=0.10.2': float6_e2m3fn float6_e3m2fn
    '>=0.11.1': top_k
    '>=0.11.2': minmax
    '>=0.12.1': bcomplex32 complex32 float8_e5m3fnu
  jax.numpy.fft:
    <0.2.4: get_module_functions jaxops jnp lax xla_client
    '>=0.1.73': hfft ihfft
  jax.numpy.lax_numpy:
    <0.1.70: get_module_functions pytree xla_client
    <0.1.75: device_put
    '>=0.1.68,<0.2.4': histogram histogram_bin_edges in1d isin trapz
    '>=0.1.69,<0.2.4': argwhere diagflat extract flatnonzero
    '>=0.1.70,<0.1.75': array_result_handler
    '>=0.1.70,<0.1.76': DeviceValue
    '>=0.1.70,<0.2.4': polyadd polymul polysub tree_flatten tree_leaves
    '>=0.1.71,<0.1.75': abstractify
    '>=0.1.71,<0.2.4': diag_indices_from nanmedian nanpercentile nanquantile polyder tril_indices_from triu_indices_from
      unwrap
    '>=0.1.73,<0.2.4': intersect1d lexsort
    '>=0.1.74,<0.2.4': modf sort_complex
    '>=0.1.75,<0.2.4': config
    '>=0.1.76,<0.2.4': array_split i0 interp invert piecewise trim_zeros
    '>=0.1.77,<0.2.4': apply_along_axis
    '>=0.2.0,<0.2.4': apply_over_axes array_equiv ravel_multi_index
    '>=0.2.1,<0.2.4': choose histogramdd
    '>=0.2.2,<0.2.4': histogram2d
  jax.numpy.linalg:
    <0.2.4: custom_jvp dtypes get_module_functions jit jnp lax lax_linalg ops vectorize vmap
    '>=0.1.76,<0.2.4': canonicalize_axis
    '>=0.4.22': cross outer
    '>=0.4.24': diagonal matmul matrix_norm matrix_transpose svdvals tensordot vecdot vector_norm
    '>=0.4.29': trace
  jax.numpy.polynomial:
    '>=0.1.73,<0.2.4': get_module_functions
  jax.ops:
    <0.3.2: index index_add index_max index_min index_mul index_update
    '>=0.2.13': segment_max segment_min segment_prod
  jax.ops.scatter:
    '>=0.2.0,<0.2.4': util
  jax.pprint_util:
    <0.1.70: pp_kv_pairs
    <0.1.71: print_list
    '>=0.2.5,<0.2.7': traceback_util
  jax.prng:
    '>=0.2.22,<0.4.24': rbg_prng_impl unsafe_rbg_prng_impl
  jax.profiler:
    <0.2.6: xla_client
    <0.3.15: TraceContext trace_function
    '>=0.1.72': device_memory_profile save_device_memory_profile
    '>=0.1.72,<0.2.6': xla_bridge
    '>=0.1.73,<0.3.15': StepTraceContext
    '>=0.2.12': StepTraceAnnotation TraceAnnotation annotate_function start_trace stop_trace trace
    '>=0.3.14': stop_server
    '>=0.6.1': ProfileOptions
    '>=0.6.2': ProfileData ProfileEvent ProfilePlane
    '>=0.10.1': register_subprocess
    '>=0.12.0': ProfileLine ProfileSession export_profile_data
  jax.random:
    <0.1.69: np
    <0.1.70: logit
    <0.2.7: abstract_arrays ad asarray batching cholesky core cuda_prng dtypes jit lax prod vmap xla xla_bridge
      xla_client
    <0.4.24: threefry2x32_p threefry_2x32
    <0.4.31: shuffle
    '>=0.1.68,<0.2.7': apply_round rolled_loop_step rotate_left rotate_list
    '>=0.1.69,<0.2.7': jnp
    '>=0.1.71': choice
    '>=0.1.76': double_sided_maxwell maxwell rademacher weibull_min
    '>=0.2.21,<0.4.24': KeyArray
    '>=0.2.22,<0.4.24': rbg_key threefry2x32_key unsafe_rbg_key
    '>=0.2.27,<0.4.24': default_prng_impl
    '>=0.3.5': loggamma
    '>=0.3.8': orthogonal
    '>=0.3.8,<0.4.24': PRNGKeyArray
    '>=0.3.14': ball generalized_normal
    '>=0.3.17': key_data
    '>=0.4.5': chisquare f
    '>=0.4.7': rayleigh wald
    '>=0.4.9': bits geometric
    '>=0.4.11': key
    '>=0.4.15': lognormal triangular
    '>=0.4.17': wrap_key_data
    '>=0.4.18': key_impl
    '>=0.4.21': binomial
    '>=0.4.26': clone
    '>=0.5.3': multinomial
    '>=0.10.1': key_dtype
    '>=0.12.0': Key
  jax.ref:
    '>=0.7.1,<0.9.0': ArrayRef array_ref
    '>=0.7.2': Ref new_ref
    '>=0.9.1': empty_ref free_ref
  jax.scipy:
    '>=0.2.20': fft
    '>=0.2.28': interpolate
    '>=0.3.8': cluster
  jax.scipy.fft:
    '>=0.4.9': idct idctn
  jax.scipy.linalg:
    <0.2.4: jit jnp lax lax_linalg np_linalg vmap
    <0.4.24: tril triu
    '>=0.1.72': expm_frechet
    '>=0.1.72,<0.2.0': ell_table_61 expm_frechet_algo_64
    '>=0.1.72,<0.2.4': api
    '>=0.2.14': eigh_tridiagonal
    '>=0.2.18': polar
    '>=0.2.18,<0.4.3': polar_unitary
    '>=0.3.1': schur sqrtm
    '>=0.3.5': rsf2csf
    '>=0.3.11': funm
    '>=0.3.25': hessenberg
    '>=0.4.0': toeplitz
    '>=0.4.26': hilbert
    '>=0.6.0': pascal
    '>=0.8.0': solve_sylvester
    '>=0.9.2': hankel
    '>=0.10.0': qr_multiply
    '>=0.10.1': circulant companion dft fiedler hadamard helmert leslie
    '>=0.10.2': convolution_matrix fiedler_companion invhilbert invpascal
  jax.scipy.ndimage:
    <0.2.4: api jnp zip
    '>=0.1.69,<0.2.4': lax
  jax.scipy.optimize:
    '>=0.2.10': OptimizeResults
  jax.scipy.signal:
    <0.2.4: jnp lax
    '>=0.1.71': detrend
    '>=0.1.71,<0.2.4': linalg
    '>=0.3.1': csd stft welch
    '>=0.3.5': istft
    '>=0.4.9': fftconvolve
  jax.scipy.sparse.linalg:
    <0.2.7: device_put jnp lax tree_leaves tree_map tree_multimap
    '>=0.1.73,<0.2.7': map tree_structure
    '>=0.2.6,<0.2.7': Partial jsp tree_reduce
    '>=0.2.7': gmres
    '>=0.2.10': bicgstab
  jax.scipy.special:
    <0.1.70: util
    <0.2.4: api asarray jnp lax
    '>=0.1.71': polygamma zeta
    '>=0.1.71,<0.2.4': ad
    '>=0.1.76': i0 i1
    '>=0.2.14': lpmn
    '>=0.2.15': lpmn_values
    '>=0.2.17,<0.10.0': sph_harm
    '>=0.2.20': exp1 expi expn
    '>=0.3.25': bessel_jn
    '>=0.4.4': spence
    '>=0.4.9': gamma
    '>=0.4.15': bernoulli kl_div rel_entr
    '>=0.4.21': beta hyp1f1 poch
    '>=0.4.22': factorial
    '>=0.4.27': gammasgn
    '>=0.4.31': log_softmax softmax
    '>=0.4.32': fresnel
    '>=0.5.0': sph_harm_y
    '>=0.6.1': hyp2f1
    '>=0.8.0': sici
    '>=0.10.0': loggamma
    '>=0.10.1': erfcx owens_t
    '>=0.10.2': boxcox boxcox1p comb dawsn wofz
    '>=0.12.0': erfcinv
    '>=0.12.1': gammainccinv gammaincinv iv jn kn ndtri_exp yn
  jax.scipy.stats:
    '>=0.1.69': geom
    '>=0.2.10': betabinom chi2
    '>=0.2.21': nbinom
    '>=0.3.14': gennorm
    '>=0.3.15': gaussian_kde
    '>=0.3.18': multinomial
    '>=0.3.24': mode truncnorm
    '>=0.4.2': vonmises
    '>=0.4.3': rankdata
    '>=0.4.14': binom
    '>=0.4.19': wrapcauchy
    '>=0.4.24': sem
    '>=0.7.0': gumbel_l gumbel_r
  jax.scipy.stats.bernoulli:
    <0.2.4: jnp lax xlog1py xlogy
    '>=0.4.2': cdf ppf
  jax.scipy.stats.beta:
    <0.2.4: betaln inf lax logical_or where
    '>=0.4.7': cdf logcdf sf
    '>=0.4.15': logsf
  jax.scipy.stats.cauchy:
    <0.2.4: lax
    '>=0.4.7': cdf isf logcdf ppf sf
    '>=0.4.15': logsf
  jax.scipy.stats.chi2:
    '>=0.4.7': cdf logcdf sf
    '>=0.4.15': logsf
  jax.scipy.stats.dirichlet:
    <0.2.4: gammaln jnp lax xlogy
  jax.scipy.stats.expon:
    <0.2.4: inf lax where
    '>=0.5.1': cdf logcdf logsf ppf sf
  jax.scipy.stats.gamma:
    <0.2.4: gammaln inf lax where
    '>=0.4.7': cdf logcdf sf
    '>=0.4.15': logsf
  jax.scipy.stats.geom:
    '>=0.1.69,<0.1.70': xlogy
    '>=0.1.69,<0.2.4': jnp lax xlog1py
  jax.scipy.stats.laplace:
    <0.2.4: lax
  jax.scipy.stats.logistic:
    <0.2.4: expit lax logit
  jax.scipy.stats.multivariate_normal:
    <0.2.4: cholesky jnp lax triangular_solve
  jax.scipy.stats.norm:
    <0.2.4: jnp lax special
    '>=0.4.7': isf sf
    '>=0.4.15': logsf
  jax.scipy.stats.pareto:
    <0.2.4: inf lax where
    '>=0.8.1': cdf logcdf logsf ppf sf
  jax.scipy.stats.poisson:
    <0.2.4: gammaln jnp lax xlogy
    '>=0.2.9': cdf
    '>=0.8.2': entropy
  jax.scipy.stats.t:
    <0.2.4: lax
  jax.scipy.stats.uniform:
    <0.2.4: inf lax logical_or where
    '>=0.4.24': cdf ppf
  jax.sharding:
    '>=0.3.19,<0.4.8': MeshPspecSharding
    '>=0.3.19,<0.4.12': OpShardingSharding
    '>=0.3.19,<0.4.34': XLACompatibleSharding
    '>=0.3.19,<0.10.0': PmapSharding
    '>=0.3.24': NamedSharding
    '>=0.3.24,<0.7.0': PositionalSharding
    '>=0.4.0': Mesh PartitionSpec
    '>=0.4.5,<0.7.0': GSPMDSharding
    '>=0.4.32': AbstractMesh
    '>=0.5.0,<0.5.3': AxisTypes
    '>=0.5.0,<0.7.1': use_mesh
    '>=0.5.3': AxisType get_abstract_mesh set_mesh
    '>=0.7.0': auto_axes explicit_axes reshard
    '>=0.7.2': AbstractDevice use_abstract_mesh
    '>=0.8.1': get_mesh
    '>=0.10.0': ManualAxisType make_single_device_sharding
    '>=0.11.0': UnreducedKind
    '>=0.12.0': no_collectives
    '>=0.12.1': is_single_device_sharding
  jax.source_info_util:
    '>=0.1.71,<0.2.6': Frame Traceback summarize user_context user_frame xla_client
    '>=0.2.5,<0.2.6': traceback_util
  jax.stages:
    '>=0.3.4': Wrapped
    '>=0.4.6': ArgInfo
    '>=0.4.9': CompilerOptions
    '>=0.4.27,<0.4.28': Specialized
    '>=0.4.29': Traced
    '>=0.4.29,<0.7.0': OutInfo
  jax.test_util:
    <0.1.68: skip_on_mac_linalg_bug
    <0.1.70: lib
    <0.2.21: partial
    <0.2.22: EPS FLAGS NUMPY_SCALAR_SHAPE PYTHON_SCALAR_SHAPE ScalarShape add api assert_dot_precision bool_env
      cases_from_gens check_jvp check_raises check_raises_regexp check_vjp conj core count_jit_and_pmap_compiles
      count_primitive_compiles default_gradient_tolerance default_tolerance dtype_str dtypes flags format_test_name_suffix
      if_device_under_test ignore_warning inner_prod is_sequence join_tolerance lax numerical_jvp rand_bool rand_default
      rand_int rand_like rand_nonzero rand_not_small rand_positive rand_small rand_small_positive rand_some_equal
      rand_some_inf rand_some_inf_and_nan rand_some_nan rand_some_zero rand_unique_int scalar_mul skip_if_unsupported_type
      skip_on_flag sub supported_dtypes tolerance tree_all tree_map tree_multimap tree_reduce xla
    <0.3.8: JaxTestCase cases_from_list check_close check_eq device_under_test format_shape_dtype_string rand_uniform
      skip_on_devices xla_bridge
    '>=0.1.68,<0.2.22': rand_fullrange
    '>=0.1.73,<0.2.22': iter_eqns num_float_bits safe_sub
    '>=0.1.73,<0.3.8': JaxTestLoader
    '>=0.1.76,<0.2.22': prod
    '>=0.2.7,<0.2.22': assert_num_jit_and_pmap_compilations
    '>=0.2.8,<0.2.22': set_host_platform_device_count
    '>=0.2.10,<0.2.22': BufferDonationTestCase config
    '>=0.2.11,<0.2.22': count_device_put
    '>=0.2.13,<0.2.22': named_cases_from_sampler
    '>=0.2.14,<0.2.18': maps
    '>=0.2.14,<0.2.22': MeshSpec mesh old_spmd_lowering_flag restore_spmd_lowering_flag set_spmd_lowering_flag unzip2
      with_and_without_mesh with_mesh with_mesh_from_kwargs
    '>=0.2.17,<0.2.19': disable_implicit_rank_promotion
    '>=0.2.19,<0.2.22': is_device_cuda is_device_rocm with_config
    '>=0.2.23': check_jvp check_vjp
    '>=0.2.28,<0.3.8': with_config
    '>=0.3.5,<0.3.8': BufferDonationTestCase
  jax.tools.build_utils:
    '>=0.4.21,<0.5.1': update_setup_with_cuda_version
    '>=0.4.31,<0.5.1': update_setup_with_rocm_version
    '>=0.4.36,<0.5.1': get_githash
  jax.tools.colab_tpu:
    '>=0.2.8,<0.4.7': TPU_DRIVER_MODE config
    '>=0.4.7,<0.4.26': message
  jax.tools.jax_to_ir:
    '>=0.2.27,<0.4.14': FLAGS
  jax.traceback_util:
    '>=0.1.76,<0.2.5': wraps
    '>=0.2.5,<0.2.6': register_exclusion util
  jax.tree:
    '>=0.4.38': flatten_with_path leaves_with_path map_with_path
    '>=0.6.2': broadcast
    '>=0.7.0': reduce_associative
    '>=0.9.1': static
  jax.tree_util:
    <0.2.12: no_initializer partial pytree safe_zip unzip2
    <0.3.16: tree_multimap
    <0.7.0: build_tree
    '>=0.2.5,<0.2.12': traceback_util
    '>=0.2.9,<0.2.12': T U
    '>=0.2.20': PyTreeDef
    '>=0.3.1,<0.4.24': AttributeKeyPathEntry GetitemKeyPathEntry register_keypaths
    '>=0.4.6': DictKey FlattenedIndexKey GetAttrKey SequenceKey keystr register_pytree_with_keys register_pytree_with_keys_class
      tree_flatten_with_path tree_map_with_path
    '>=0.4.13': tree_leaves_with_path
    '>=0.4.15': register_static
    '>=0.4.25': default_registry
    '>=0.4.27': register_dataclass
    '>=0.4.32': KeyEntry KeyPath
    '>=0.6.2': tree_broadcast
    '>=0.7.0': tree_reduce_associative
    '>=0.10.0': is_tree_node
    '>=0.10.2': flatten_one_level flatten_one_level_with_keys
  jax.typing:
    '>=0.4.19': DTypeLike
  jax.util:
    <0.2.8: Hashable WrapHashably check_toposort concatenate curry extend_name_stack get_module_functions memoize
      partialmethod prod split_dict unzip3
    <0.2.22: partial
    <0.7.0: cache safe_map safe_zip split_list split_merge subvals toposort unzip2 wrap_name
    '>=0.1.68,<0.2.8': unzip4
    '>=0.1.76,<0.2.8': canonicalize_axis
    '>=0.2.0,<0.2.8': ceil_of_ratio
    '>=0.2.5,<0.2.8': get_doc get_module get_name
    '>=0.2.5,<0.7.0': wraps
    '>=0.2.6,<0.2.8': assert_unreachable moveaxis tuple_delete tuple_insert
    '>=0.2.7,<0.2.8': taggedtuple
    '>=0.2.7,<0.7.0': HashableFunction as_hashable_function
    '>=0.2.10,<0.7.0': split_dict
    '>=0.4.27,<0.7.0': split_list_checked
    '>=0.6.0,<0.7.0': to_dlpack
  jax.version:
    '>=0.4.15,<0.4.16': datestring
