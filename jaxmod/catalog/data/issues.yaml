format: 1

# JAX's dependencies whose later versions have broken old releases. A venv keeps the stack's own.
held_packages: [numpy, scipy, ml-dtypes]

# Where all of `when` holds, `component` must be `allowed`. A lock steers around each of these.
# An issue that depends on `gpu_count` counts as degraded while the count is not known.
issues:
  - id: cudnn-broken
    severity: incompatible
    when: {jaxlib: '>=0.6.2', cudnn: 9.10.0}
    component: cudnn
    allowed: '>=9.10.1'
    message: JAX refuses cuDNN 9.10.0, which broke binary compatibility
    source: &startup JAX's start-up check in jax_plugins/cuda/__init__.py
  - id: cudnn-multi-gpu
    severity: incompatible
    when: {jaxlib: '>=0.6.2', cudnn: <9.10.1, cublas: '>=12.9', gpu_count: '>=2'}
    component: cudnn
    allowed: '>=9.10.1'
    message: On a node with several GPUs, JAX refuses cuDNN older than 9.10.1 beside cuBLAS 12.9 or newer
    source: *startup
  - id: cudnn-multi-gpu
    severity: degraded
    when: {jaxlib: <0.6.2, cudnn: '>=9,<9.10.1', cublas: '>=12.9', gpu_count: '>=2'}
    component: cudnn
    allowed: '>=9.10.1'
    message: Across several GPUs, cuDNN older than 9.10.1 beside cuBLAS 12.9 or newer can give wrong matrix products
    source: *startup
  - id: cublas-corruption
    severity: degraded
    when: {gpu: '>=10,<12'}
    component: cublas
    allowed: '>=13.2'
    message: On this GPU, cuBLAS older than 13.2 can corrupt data silently when kernels run on several streams
    source: *startup
  - id: cusolver-newer-than-cublas
    severity: incompatible
    when: {cublas: '>=12,<12.9'}
    component: cusolver
    allowed: <11.7.4
    message: From 11.7.4 cuSOLVER does not load beside a cuBLAS older than 12.9, which lacks cublasSetEnvironmentMode
    source: the symbols in NVIDIA's wheels, and JAX issue 29042
  - id: cupti-crash
    severity: degraded
    when: {cupti: 13.2}
    component: cupti
    allowed: <13.2
    message: CUPTI 13.2 crashes the process that asks for its version on a node with no driver, such as a login node
    source: calling cuptiGetVersion in NVIDIA's wheels 13.2.23 and 13.2.75
  - id: ptxas-miscompiles
    severity: degraded
    when: {jaxlib: '>=0.4.36', ptxas: 12}
    component: ptxas
    allowed: '>=12.6.3'
    message: The ptxas of CUDA 12.0 to 12.6.2 miscompiles some edge cases of clamping, and XLA warns of it
    source: XLA's warning, in the pjrt wheels from 0.4.36
  - id: nvcc-wheel-crash
    severity: incompatible
    when: {jax: 0.4.35}
    component: nvidia-cuda-nvcc-cu12
    allowed: <12.9
    message: Importing jax 0.4.35 crashes beside an nvcc wheel of 12.9 or newer, which has no __init__.py
    source: jax/_src/lib/__init__.py at 0.4.35, and NVIDIA's wheels
  - id: numpy-abi
    severity: incompatible
    when: {jaxlib: <0.4.26}
    component: numpy
    allowed: <2
    message: jaxlib before 0.4.26 was built for NumPy 1
    source: JAX's changelog for jaxlib 0.4.26
  - id: companion-mismatch
    severity: incompatible
    when: {jax: <0.4.24}
    component: scipy
    allowed: <1.13
    message: jax before 0.4.24 wraps scipy.linalg.tril, which SciPy 1.13 removed
    source: jax/_src/scipy/linalg.py at JAX's release tags, and JAX issue 20965
  - id: companion-mismatch
    severity: incompatible
    when: {jax: 0.4.23}
    component: chex
    allowed: '>=0.1.7'
    message: chex before 0.1.7 uses ShardedDeviceArray, which this jax no longer has
    source: &imported importing the package's releases beside JAX's, to find the oldest that works
  - id: companion-mismatch
    severity: incompatible
    when: {jax: '>=0.4.24,<0.4.31'}
    component: chex
    allowed: '>=0.1.83'
    message: chex before 0.1.83 uses jax.random.KeyArray, which jax 0.4.24 removed
    source: *imported
  - id: companion-mismatch
    severity: incompatible
    when: {jax: '>=0.4.31'}
    component: chex
    allowed: '>=0.1.84'
    message: chex before 0.1.84 uses jax.core.Shape, which this jax no longer has
    source: *imported
  - id: companion-mismatch
    severity: incompatible
    when: {jax: 0.4.24, flax: '>=0.6'}
    component: flax
    allowed: '>=0.7.5'
    message: flax before 0.7.5 imports jax.linear_util, which jax 0.4.24 removed
    source: *imported
  - id: companion-mismatch
    severity: incompatible
    when: {jax: '>=0.4.25,<0.4.31', flax: '>=0.6'}
    component: flax
    allowed: '>=0.8'
    message: flax before 0.8 calls jax.config.define_bool_state, which jax 0.4.25 removed
    source: *imported
  - id: companion-mismatch
    severity: incompatible
    when: {jax: '>=0.4.31', flax: '>=0.6'}
    component: flax
    allowed: '>=0.8.3'
    message: flax before 0.8.3 imports jax.experimental.maps, which this jax no longer has
    source: *imported
  - id: companion-mismatch
    severity: degraded
    when: {jax: <0.4.32}
    component: flax
    allowed: <0.10.4
    message: From 0.10.4 flax.nnx imports jax.sharding.AbstractMesh, which came with jax 0.4.32
    source: flax's wheels, and jax/sharding.py at JAX's release tags
  - id: companion-mismatch
    severity: incompatible
    when: {jax: '>=0.4.23', optax: '>=0.1.3'}
    component: optax
    allowed: '>=0.1.5'
    message: optax before 0.1.5 uses jax.numpy.DeviceArray, which this jax no longer has
    source: *imported

# In each table the first row that fits applies.
behaviours:
  newer-ptxas:
    - jaxlib: <0.4.8
      severity: incompatible
      effect: XLA fails to link its kernels
      source: JAX's README of the time, and JAX issue 11967
    - jaxlib: <0.4.38
      severity: degraded
      effect: XLA's compilation turns serial, which is slow
      source: XLA's warning, which the pjrt wheels hold up to 0.4.36
    - jaxlib: '>=0.4.38'
      severity: preferred
      effect: the driver cannot compile any PTX that reaches it
      source: NVIDIA's CUDA compatibility guide
  avx:
    - {jaxlib: '>=0.1.62', source: JAX issue 6671}
  # Compiling for a GPU that is absent.
  ahead-of-time:
    - {jaxlib: '>=0.4.38', source: "jax.experimental.topologies, tried on each release"}
  # JAX puts CUDA_ROOT in the place of --xla_gpu_cuda_data_dir. This goes by the version of jax.
  cuda-root:
    - {jaxlib: '>=0.4.35', source: "jax/_src/lib/__init__.py at JAX's release tags"}
  # XLA tries PATH for ptxas before its data folder.
  ptxas-from-path:
    - {jaxlib: <0.4.26, source: "XLA's FindCudaExecutable, before and after it began to test versions"}
