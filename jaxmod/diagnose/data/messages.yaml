format: 1

# `says` holds a message as its program prints it, in each wording. Case, spaces and line breaks do not count.
#   ...           up to 400 characters of anything
#   {name}        a version; {name:word} and {name:path} take other values. {caller} is the installed package that raised.
# Each of `messages` needs a literal run of 15 letters or more. Shorter `facts` count only in a log's first 2 MB.
#   weight        root: it names the cause. symptom: it has several, likeliest first. warning: the job may go on.
#                 hint: no finding alone, but it moves its cause to the front of a symptom's.
#   vague         a symptom of nearly anything, which counts only when nothing else does
#   where, when   conditions on the message's own values, and on those of the whole log
#   message, fix  for the first cause; of a list, the first whose values are all known

facts:
  - says: ["NVIDIA-SMI ... Driver Version: {driver} CUDA Version: {driver_cuda}", "kernel reported version is: {driver}"]
  - says: ["jaxlib: {jaxlib}", "jaxlib=={jaxlib}", "jaxlib version: {jaxlib}", "jaxlib {jaxlib}"]
    where: ['jaxlib ~ \d\.\d+\.\d.*']
  - says: ["jax: {jax}", "jax=={jax}", "jax version: {jax}", "stacks/jax-{jax}-c"]
    where: ['jax ~ \d\.\d+\.\d.*']
  - says: ["Currently Loaded Module ... cuda/{cuda}", "Currently Loaded Module ... cudnn/{cudnn}"]
  - says: ["Currently Loaded Module ... jax/{jax}-c", "Cuda compilation tools, release {cuda},"]
  - says: ["(UUID: GPU-", "StreamExecutor device ({device}): {model:word}"]
    gives: gpu
  - says: ["CudaDevice(id=", "cuda(id=", "GpuDevice(id=", "initialized for platform CUDA"]
    shows: [gpu_used]

messages:
  # Python packages
  - says: ["ModuleNotFoundError: No module named '{name:word}'"]
    where: [name ~ jax|jaxlib]
    weight: root
    causes: [jax-missing]
    message: The Python that ran has no {name}.
  - says:
      - jaxlib version {jaxlib} is newer than and incompatible with jax version {jax}
      - jaxlib is version {jaxlib}, but this version of jax requires version >= {floor}
      - jaxlib is version {jaxlib}, but this version of jax requires version {floor}
      - This version of jax requires jaxlib version >= {floor}
    weight: root
    causes: [jax-jaxlib-mismatch]
    message: ["jaxlib {jaxlib} is too old for this jax, which needs {floor} or newer."]
  - says:
      - "AttributeError: module '{part:word}' has no attribute '{name:word}'"
      - "ImportError: cannot import name '{name:word}' from '{part:word}'"
    where: [part ~ jaxlib.*, name !~ GpuAllocatorConfig|get_tpu_client, caller ~ jax|jaxlib]
    weight: symptom
    causes: [jax-jaxlib-mismatch]
  - says:
      - "JAX plugin {name:word} version {plugin} is installed, but it is not compatible with the installed jaxlib version {jaxlib}"
      - Mismatched PJRT plugin PJRT API version
      - "Unexpected PJRT_{name:word} size: expected ... The plugin is likely built with a later version than the framework"
      - "size: expected ... Check installed software versions"
      - "plugin PJRT API version ... is older than the minimum supported version"
      - "requires a plugin with PJRT C API version >="
    weight: root
    causes: [plugin-mismatch]
  - says:
      - "No FFI handler registered for {name:word}"
      - "No registered implementation for custom call to {name:word}"
      - "No registered implementation for FFI custom call to {name:word}"
      - "No registered implementation for untyped custom call to {name:word}"
    where: ['name ~ (cusolver|cublas|cusparse|cudnn|cu_|cuda_).*']
    weight: symptom
    causes: [plugin-mismatch, cuda-library-missing]
  - says: ["register_custom_call_target(): incompatible function arguments", "register_custom_type_id_handler'"]
    weight: symptom
    causes: [plugin-mismatch]
  - says: ["PJRT_Api already exists for device type cuda"]
    weight: root
    causes: [plugin-conflict]
  - says:
      - A module that was compiled using NumPy 1.x cannot be run in NumPy {numpy}
      - "AttributeError: _ARRAY_API not found"
      - numpy.core.multiarray failed to import
      - numpy.core._multiarray_umath failed to import
      - numpy.dtype size changed, may indicate binary incompatibility
      - "module compiled against API version 0x ... but this version of numpy is"
    weight: root
    causes: [numpy-abi]
  - says: ["cuda_nvcc_path = pathlib.Path(cuda_nvcc.__file__).parent"]
    weight: root
    causes: [nvcc-wheel-crash]
  - says:
      - "AttributeError: module '{part:word}' has no attribute '{name:word}'"
      - "ImportError: cannot import name '{name:word}' from '{part:word}'"
    where: ['part ~ (scipy|numpy|ml_dtypes)(\..*)?', caller ~ jax|jaxlib]
    weight: root
    causes: [companion-mismatch]
    message: JAX needs {part}.{name}, which the installed version of that package does not have.
    fix: Install the NumPy, SciPy and ml_dtypes that were current when this JAX was released. A module has those; `jaxmod export NAME` prints its pins.
  - says: ["module 'scipy.linalg' has no attribute 'tril'", "JAX requires ml_dtypes version {floor} or newer"]
    weight: root
    causes: [companion-mismatch]
    message: ["This JAX needs ml_dtypes {floor} or newer.", This JAX is older than 0.4.24 and its SciPy is 1.13 or newer.]
    fix: ["Install 'ml_dtypes>={floor}'.", "Install 'scipy<1.13', or use a newer JAX."]
  # In a script of the user's, a missing name is a typing error unless JAX once had it.
  - says: &missing-name
      - "AttributeError: module '{part:word}' has no attribute '{name:word}'"
      - "ImportError: cannot import name '{name:word}' from '{part:word}'"
      - "AttributeError: {part:word}.{name:word} was removed in JAX v"
    where: ['part ~ jax(lib)?(\..*)?', 'caller !~ jax|jaxlib|']
    weight: root
    causes: [companion-mismatch]
    message: "{caller} uses {part}.{name}, which this JAX does not have: the two are from different periods."
    fix: Use the {caller} that was current when this JAX was released. `jaxmod venv DIR --with {caller}` picks it.
  - says: *missing-name
    where:
      - 'part ~ jax(\..*)?'
      - >-
        name ~ (.*\.)?(DeviceArray|_DeviceArray|ShardedDeviceArray|KeyArray|PRNGKeyArray|default_prng_impl|ShapedArray
        |NamedShape|Shape|linear_util|abstract_arrays|tree_map|tree_multimap|tree_leaves|tree_flatten|tree_unflatten
        |xla_computation|xla_bridge|xla_call_p|pytype_aval_mappings|backend_specific_translations|define_bool_state
        |index_update|index_add|host_callback|maps|optimizers|stax|Primitive|ClosedJaxpr|Jaxpr|config)
    weight: root
    causes: [companion-mismatch]
    message: The code uses {part}.{name}, which JAX has removed. It was written for an older JAX.
    fix: Upgrade the package that the traceback ends in, or load a JAX that is as old as that package; `jaxmod query` lists them.
  - says: ["ModuleNotFoundError: No module named '{name:word}'"]
    where: ['name ~ jax(lib)?\..*', 'caller !~ jax|jaxlib|']
    weight: root
    causes: [companion-mismatch]
    message: "{caller} imports {name}, which this JAX does not have: the two are from different periods."
    fix: Use the {caller} that was current when this JAX was released. `jaxmod venv DIR --with {caller}` picks it.
  - says:
      - "'Config' object has no attribute 'define_bool_state'"
      - "module 'jax.interpreters.xla' has no attribute 'DeviceArray'"
      - "module 'jax.random' has no attribute 'KeyArray'"
    weight: symptom
    causes: [companion-mismatch]

  # Starting the GPU
  - says: ["a CUDA-enabled jaxlib is not installed"]
    weight: symptom
    vague: yes
    causes: [cpu-only-jaxlib]
  - says:
      - "Unable to initialize backend 'cuda': module 'jaxlib.xla_extension' has no attribute 'GpuAllocatorConfig'"
      - "Unable to initialize backend 'gpu': module 'jaxlib.xla_extension' has no attribute 'GpuAllocatorConfig'"
      - "Backend 'cuda' failed to initialize: module 'jaxlib.xla_extension' has no attribute 'GpuAllocatorConfig'"
      - "Unable to initialize backend 'gpu': Not found: Could not find registered platform with name: cuda"
      - "Unable to initialize backend 'gpu': NOT_FOUND: Could not find registered platform with name: cuda"
      - "Unable to initialize backend 'cuda': NOT_FOUND: Could not find registered platform with name: cuda"
    when: [not gpu_used]
    weight: root
    causes: [cpu-only-jaxlib]
  - says: ["Backend 'cuda' is not in the list of known backends"]
    weight: symptom
    vague: yes
    causes: [cpu-only-jaxlib]
  - says:
      - No GPU/TPU found, falling back to CPU
      - "Unknown backend: 'gpu' requested, but no platforms that are instances of gpu are present"
      - "RuntimeError: Unknown backend cuda"
      - "RuntimeError: Unknown backend gpu"
      - JAX finds no GPU, so this job stops
    when: [not gpu_used]
    weight: symptom
    vague: yes
    causes: [no-gpu-visible, cpu-only-jaxlib, platform-forced]
  - says:
      - "failed call to cuInit: CUDA_ERROR_NO_DEVICE"
      - "operation cuInit(0) failed: CUDA_ERROR_NO_DEVICE"
      - no CUDA-capable device is detected
      - "FAILED_PRECONDITION: No visible GPU devices"
      - "Failed precondition: No visible GPU devices"
      - "Could not load dynamic library 'libcuda.so"
      - "libcuda.so.1: cannot open shared object file"
      - "failed call to cuInit: UNKNOWN ERROR (303)"
      - "operation cuInit(0) failed: Unknown CUDA error 303"
      - kernel driver does not appear to be running on this host
      - "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver"
    when: [not gpu_used]
    weight: root
    causes: [no-gpu-visible]
  - says: ["no supported devices found for platform CUDA"]
    weight: symptom
    vague: yes
    causes: [out-of-memory, slurm-gpu-binding, gpu-busy, gpu-unsupported]
  - says:
      - CUDA_ERROR_DEVICE_UNAVAILABLE
      - "device(s) is/are busy or unavailable"
      - all CUDA-capable devices are busy or unavailable
      - CUDA_ERROR_ECC_UNCORRECTABLE
      - CUDA_ERROR_SYSTEM_NOT_READY
    weight: root
    causes: [gpu-busy]
  - says: ["failed call to cuInit: CUDA_ERROR_UNKNOWN", "operation cuInit(0) failed: CUDA_ERROR_UNKNOWN"]
    weight: symptom
    causes: [gpu-busy, driver-library-mismatch]
  - says: ["CUDA_ERROR_INVALID_DEVICE: invalid device ordinal", "Duplicate GPU detected : rank", "Cuda failure 'invalid device ordinal", "Cuda failure 101 'invalid device ordinal"]
    weight: root
    causes: [slurm-gpu-binding]
  - says: ["kernel version {driver} does not match DSO version {library}"]
    weight: root
    causes: [driver-library-mismatch, driver-too-old]
    message: libcuda {library} was loaded, but the kernel's NVIDIA driver is {driver}.
  - says:
      - CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
      - system has unsupported display driver / cuda driver combination
      - CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
      - forward compatibility was attempted on non supported HW
      - Driver/library version mismatch
      - CUDA_ERROR_STUB_LIBRARY
      - CUDA driver is a stub library
    weight: root
    causes: [driver-library-mismatch]
  - says:
      - CUDA driver version is insufficient for CUDA runtime version
      - cudaErrorInsufficientDriver
      - API call is not supported in the installed CUDA driver
    weight: root
    causes: [driver-too-old]

  # Libraries
  - says: ["Loaded runtime CuDNN library: {cudnn} but source was compiled with: {needed_cudnn}"]
    where: [needed_cudnn > cudnn]
    weight: root
    causes: [cudnn-too-old]
    message: &old-cudnn cuDNN {cudnn} was loaded, but this jaxlib needs {needed_cudnn} or newer.
  - says: ["Loaded runtime CuDNN library: {cudnn} but source was compiled with: {needed_cudnn}"]
    where: [cudnn > needed_cudnn]
    weight: root
    causes: [cudnn-too-new]
    message: cuDNN {cudnn} was loaded, but this jaxlib was built with {needed_cudnn} and needs that major version.
  - says:
      - "Outdated cuDNN installation found ... Minimum supported: {needed_cudnn} Installed version: {cudnn}"
      - Found cuDNN version {cudnn}, but JAX was built against version {needed_cudnn}
      - Outdated cuDNN installation found
    weight: root
    causes: [cudnn-too-old]
    message: *old-cudnn
  - says:
      - "Outdated {name:word} installation found ... Minimum supported: {floor} Installed version: {found}"
      - Found {name:word} version {found}, but JAX was built against version {floor}
      - Outdated {name:word} installation found
    where: ['name ~ cu(?!dnn).*']
    weight: root
    causes: [cuda-library-too-old]
    message: ["{name} reports version {found}, but this jaxlib needs {floor} or newer.", "{name} is older than this jaxlib takes."]
  - says: ["version libcudnn.so.{major} not defined", "undefined symbol: cudnn"]
    weight: symptom
    causes: [cudnn-too-old, library-shadowed]
    message: The cuDNN that was loaded lacks a function that jaxlib calls, so it is older than jaxlib's.
  - says: ["undefined symbol: cublasSetEnvironmentMode", "symbol cublasSetEnvironmentMode ... not defined"]
    weight: root
    causes: [cuda-library-too-old]
    message: This cuSOLVER needs cuBLAS 12.9 or newer, and an older one was loaded.
    fix: Install nvidia-cublas-cu12>=12.9. With jax 0.6.1, which forbids that, install nvidia-cusolver-cu12<11.7.4.
  - says:
      - "undefined symbol: __nvJitLink"
      - "symbol __nvJitLink ... not defined in file libnvJitLink"
      - "undefined symbol: ... version libcublasLt.so"
      - "not defined in file libcublasLt.so"
      - "undefined symbol: ... version libcudnn_"
      - "not defined in file libcudnn_"
      - CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH
      - CUDNN_STATUS_VERSION_MISMATCH
    weight: root
    causes: [library-shadowed]
  - says: ["trying file={folder:path}/libnvJitLink.so.{major} ... generating link map"]
    where: ['folder !~ .*-packages/.*']
    weight: hint
    causes: [library-shadowed]
  - says:
      - Unable to load cuDNN. Is it installed?
      - "Could not load dynamic library 'libcudnn"
      - Could not load library libcudnn
      - Unable to load any of {libcudnn_
      - "libcudnn.so.{major}: cannot open shared object file"
      - CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED
    weight: symptom
    causes: [cudnn-missing]
  - says:
      - Unable to load CUDA. Is it installed?
      - Unable to load cuFFT. Is it installed?
      - Unable to load cuBLAS. Is it installed?
      - Unable to load cuPTI. Is it installed?
    weight: symptom
    causes: [cuda-library-missing]
  # JAX tries these after the others, and they alone need nvJitLink.
  - says:
      - Unable to load cuSPARSE. Is it installed?
      - Unable to load cuSOLVER. Is it installed?
      - The cuSPARSE library was not found
    weight: symptom
    causes: [library-shadowed, cuda-library-missing]
    message: cuSPARSE or cuSOLVER cannot be loaded. Most often a cuda module's older nvJitLink hides JAX's own.
  - says: ["Could not load dynamic library 'lib{name:word}.so", "ImportError: lib{name:word}.so ... cannot open shared object file"]
    where: [name ~ cudart|cublas|cublasLt|cufft|cusolver|cusparse|nvJitLink|nvrtc]
    when: [not gpu_used]
    weight: symptom
    causes: [cuda-library-missing]
    message: lib{name} cannot be loaded.
  - says: ["Unable to load NCCL library", "libnccl.so.2: cannot open shared object file"]
    weight: root
    causes: [nccl-missing]
  - says: ["NCCL operation ... failed: unhandled", "NCCL operation ... failed: internal error", "NCCL operation ... failed: remote process"]
    weight: symptom
    causes: [nccl-failure, out-of-memory, slurm-gpu-binding]
  - says: ["NCCL INFO Using network Socket"]
    weight: warning
    causes: [nccl-sockets]
  - says: ["had a binary backward-compatibility issue due to reordered enum"]
    weight: root
    causes: [cudnn-broken]
  - says: ["had an issue that caused some multi-GPU matmuls"]
    weight: root
    causes: [cudnn-multi-gpu]
  - says: ["has a known issue where many kernels free TMEM buffers"]
    weight: warning
    causes: [cublas-corruption]
  - says: ["DNN library initialization failed"]
    weight: symptom
    vague: yes
    causes: [cudnn-too-old, out-of-memory, cudnn-missing]
  - says: ["DNN library is not found"]
    weight: symptom
    vague: yes
    causes: [cudnn-missing, out-of-memory, cudnn-too-old]
  - says: ["Could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR", "Could not create cudnn handle: CUDNN_STATUS_NOT_INITIALIZED"]
    weight: symptom
    causes: [out-of-memory, driver-too-old, library-shadowed]
  - says:
      - failed to create cublas handle
      - Failed to initialize BLAS support
      - No BLAS support for stream
      - Attempting to perform BLAS operation using StreamExecutor without BLAS support
    weight: symptom
    causes: [out-of-memory, cuda-library-missing, library-shadowed]
  # cuSOLVER says the same when it cannot be loaded at all, as beside too old a cuBLAS.
  - says: ["gpusolverDnCreate(&handle) failed", "cusolverDnCreate(&handle) failed", "INTERNAL: cuSolver internal error"]
    weight: symptom
    causes: [out-of-memory, cuda-library-missing, library-shadowed, cuda-library-too-old]
  - says: ["CUDNN_STATUS_ARCH_MISMATCH", "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH", "CUBLAS_STATUS_ARCH_MISMATCH"]
    weight: root
    causes: [gpu-unsupported]
  - says: ["Failed to determine best cudnn convolution algorithm", "CUDNN_STATUS_EXECUTION_FAILED"]
    weight: symptom
    vague: yes
    causes: [out-of-memory, gpu-unsupported, library-shadowed]

  # Compiling
  - says:
      - libdevice not found at
      - libdevice is required by this HLO module but was not found
    weight: root
    causes: [libdevice-missing]
  - says: ["Can't find libdevice directory"]
    weight: warning
    causes: [libdevice-missing]
  - says:
      - Couldn't find a suitable version of ptxas
      - Couldn't find a suitable version of nvlink
      - No PTX compilation provider is available
      - "Can't find ptxas binary. You can pass the flag"
      - Couldn't invoke ptxas --version
      - Failed to launch ptxas
    weight: root
    causes: [ptxas-missing]
  - says: ["Can't find ptxas binary in", "Couldn't get ptxas version string"]
    weight: warning
    causes: [ptxas-missing]
  - says:
      - ptxas does not support CC {capability}
      - "Value 'sm_{capability:word}' is not defined for option 'gpu-name'"
    weight: root
    causes: [ptxas-too-old, gpu-unsupported]
    message: The ptxas that XLA found does not know compute capability {capability}.
  - says:
      - ptxas too old. Falling back to the driver to compile
      - Loaded PTX assembler is too old for
      - "ptxas ... Unsupported .version {found}; current version is"
      - "does not support .target 'sm_"
      - "nvlink fatal : Input file ... newer than toolkit"
    weight: root
    causes: [ptxas-too-old]
  - says: ["is not a recognized processor for this target"]
    weight: hint
    causes: [gpu-unsupported]
  - says: ["is known to miscompile XLA code", "ptxas {ptxas} has a bug that we think can affect XLA", "miscompile certain edge cases around clamping"]
    weight: warning
    causes: [ptxas-miscompiles]
  - says:
      - "The NVIDIA driver's CUDA version is {driver_cuda} which is older than the ptxas CUDA version ({ptxas})"
      - "The NVIDIA driver's CUDA version is {driver_cuda} which is older than the PTX compiler version ({ptxas})"
      - "The NVIDIA driver's CUDA version is {driver_cuda} which is older than the PTX compiler version {ptxas}"
      - XLA is disabling parallel compilation
    weight: warning
    causes: [driver-older-than-ptxas]
    severity: degraded
  - says: ["no kernel image is available for execution on the device", "CUDA_ERROR_NO_BINARY_FOR_GPU"]
    weight: symptom
    causes: [gpu-unsupported, driver-older-than-ptxas, driver-too-old]
  - says: ["the provided PTX was compiled with an unsupported toolchain", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"]
    weight: symptom
    causes: [driver-too-old, driver-older-than-ptxas]
  - says: ["The CUDA linking API did not work", "cuLinkAddData fails", "device kernel image is invalid"]
    weight: symptom
    causes: [driver-older-than-ptxas, driver-too-old]
  - says:
      - "Unknown flag in XLA_FLAGS: {flag:word}"
      - "Unknown flags in XLA_FLAGS: {flag:word}"
      - "Couldn't interpret value {value:path} for flag xla_"
      - Flag parsing failed in XLA_FLAGS
      - "Could not open file ... to read flags for environment variable XLA_FLAGS"
    weight: root
    causes: [bad-xla-flag]
    message: "This release of XLA has no flag {flag}, so it ends the process."
    fix: Take {flag} out of XLA_FLAGS, in the job script or in the program.

  # The node
  - says:
      - "RESOURCE_EXHAUSTED: Out of memory"
      - "Resource exhausted: Out of memory"
      - Out of memory while trying to allocate
      - "RESOURCE_EXHAUSTED: Failed to allocate request for"
      - "RESOURCE_EXHAUSTED: ... CUDA_ERROR_OUT_OF_MEMORY"
      - "cuDevicePrimaryCtxRetain: CUDA_ERROR_OUT_OF_MEMORY"
      - CUDA driver ran out of memory trying to instantiate CUDA graph
      - CUBLAS_STATUS_ALLOC_FAILED
      - CUDNN_STATUS_ALLOC_FAILED
      - "Cuda failure 2 'out of memory"
    weight: root
    causes: [out-of-memory]
  # XLA tries again with less after these, and often succeeds.
  - says: ["ran out of memory trying to allocate", "CUDA_ERROR_OUT_OF_MEMORY"]
    weight: hint
    causes: [out-of-memory]
  # TensorFlow takes nearly all of a GPU's memory when it starts, also where it only loads data.
  - says: ["Created device /job:localhost", "Created TensorFlow device", "tensorflow_datasets"]
    weight: hint
    causes: [out-of-memory]
  - says: ["oom-kill event(s) in", "oom_kill event in StepId", "oom_kill events in StepId", "Some of the step tasks have been OOM Killed"]
    weight: root
    causes: [host-out-of-memory]
  - says:
      - "DEADLINE_EXCEEDED: Barrier timed out"
      - Timed out trying to connect to distributed coordinator
      - "Connect() timed out after"
      - "DEADLINE_EXCEEDED ... CoordinationService/RegisterTask"
    weight: symptom
    vague: yes
    causes: [coordinator-unreachable]
  - says: ["This version of jaxlib was built using {name:word} instructions"]
    weight: root
    causes: [cpu-instructions]
    message: jaxlib needs {name} instructions, which the node's CPU lacks.
  - says: ["Illegal instruction"]
    weight: symptom
    causes: [cpu-instructions]
  - says: ["version `GLIBC{name:word}' not found (required by"]
    weight: root
    causes: [glibc-too-old]
    message: A compiled package needs GLIBC{name}, which the C or C++ library that was loaded does not have.
