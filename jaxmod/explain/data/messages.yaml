format: 1

# An entry of `facts` reads a version or the hardware from a log. An entry of `messages` recognises an error.
#
#   says     The line as its program prints it, once for each wording. Case, spaces and line breaks are ignored.
#            `...` stands for up to 400 characters, and {name} for a version or a number. {name:word} and {name:path}
#            stand for other values. A wording in `messages` needs 15 letters in a row without any of these. A shorter
#            wording in `facts` is looked for only in the first 2 MB of a log.
#   causes   Ids from causes.yaml, likeliest first.
#   weight   root     The line names the cause.
#            symptom  The line follows from one of its causes.
#            warning  The job may have gone on.
#            note     Nothing failed, so the exit status stays 0.
#            hint     The line is not reported, but it puts its cause first among the causes of a symptom.
#   vague    The symptom has many causes, so it is reported only if no other line names one.
#   where    Conditions on the line's own values (see patterns.py). These three can be used too:
#            caller   the installed package that raised the error
#            package  the last package in the traceback that is not JAX
#            dated    true if the line gives a name that a release of JAX added or removed
#   when     Conditions on the facts of the whole log.
#   shows    Facts that the line proves, for use in `when`.
#   gives    `gpu` if the line names the GPU's model.
#   api      The line gives a name that this JAX lacks or deprecates. scanning.py writes the message and the fix.
#   message, fix
#            The wording for the first cause. From a list, the first text whose values are all known is used.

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
  # jaxmod's job scripts begin with these.
  - says: ["jaxmod-job: stack=jax/{jax}-{flavor:word}"]
  - says: ["jaxmod-job: gpu={model:word} ... driver={driver}"]
    gives: gpu
  - says: ["jaxmod-job: nodes={nodes}"]
    where: [nodes ~ 1]
    shows: [one_node]
  # XLA prints this whenever cuDNN does not start, so it gives the driver's version but does not prove the driver too old.
  - says: ["Possibly insufficient driver version: {driver}"]
  - says: &free-memory ["Memory usage: {free} bytes free, {total} bytes total"]
    where: ['free ~ \d{10,}']
    shows: [memory_free]
  - says: ["CANCELLED AT {day}-{month}-{date}T{hour}:{minute}:{second} DUE TO TIME LIMIT", "PBS: job killed: walltime"]
    shows: [timed_out]
  - says:
      - RocmDevice(id=
      - rocm(id=
      - initialized for platform ROCM
      - stream_executor/rocm/rocm_
      - jax_plugins/xla_rocm
      - jax_plugins.xla_rocm
      - _plugin/rocm_plugin_extension
    shows: [amd]

messages:
  # Python packages
  - says: ["ModuleNotFoundError: No module named '{name:word}'"]
    where: [name ~ jax|jaxlib]
    weight: root
    causes: [jax-missing]
    message: The job's Python has no {name}.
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
    where: ['part ~ jaxlib.*|jax\..*', name !~ GpuAllocatorConfig|get_tpu_client, caller ~ jax|jaxlib]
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
    fix: >-
      Install the versions of NumPy, SciPy and ml_dtypes that were current when this JAX was released. A JAX module has
      those versions, and `jaxmod export NAME` prints them.
  - says: ["module 'scipy.linalg' has no attribute 'tril'", "JAX requires ml_dtypes version {floor} or newer"]
    weight: root
    causes: [companion-mismatch]
    message: ["This JAX needs ml_dtypes {floor} or newer.", This JAX is older than 0.4.24 and its SciPy is 1.13 or newer.]
    fix: ["Install 'ml_dtypes>={floor}'.", "Install 'scipy<1.13', or use a newer JAX."]

  # Names that JAX added or removed. If the user's own script uses a name that no release has, that is a typo.
  - says: &missing-name
      - "AttributeError: module '{part:word}' has no attribute '{name:word}'"
      - "ImportError: cannot import name '{name:word}' from '{part:word}'"
    where: ['part ~ jax(lib)?(\..*)?', 'caller !~ jax|jaxlib|jax_plugins|jax_cuda\w+|']
    api: attribute
    weight: root
    causes: [companion-mismatch]
  - says: *missing-name
    where: ['part ~ jax(lib)?(\..*)?', dated, 'caller ~ ^$']
    api: attribute
    weight: root
    causes: [companion-mismatch]
  - says: ["ModuleNotFoundError: No module named '{name:word}'"]
    where: ['name ~ jax(lib)?\..*', 'caller !~ jax|jaxlib|jax_plugins|jax_cuda\w+|']
    api: module
    weight: root
    causes: [companion-mismatch]
  - says: ["ModuleNotFoundError: No module named '{name:word}'"]
    where: ['name ~ jax(lib)?\..*', dated, 'caller ~ ^$']
    api: module
    weight: root
    causes: [companion-mismatch]
  # JAX's own errors begin with the name, and go on "was removed", "is deprecated" or "has been moved".
  - says:
      - "AttributeError: jax.{in_jax:word}"
      - "AttributeError: Accessing jax.{in_jax:word}"
      - "AttributeError: The jax.{in_jax:word}"
      - "AttributeError: jnp.{in_numpy:word}"
      - "AttributeError: {name:word} was removed in JAX v{removed}"
      - "AttributeError: {name:word} has been removed in JAX v{removed}"
      - "NotImplementedError: jax.{in_jax:word} has been deprecated"
      - "ImportError: jax.{in_jax:word} has been deprecated since"
    where: ['package ~ .*']
    api: attribute
    weight: root
    causes: [companion-mismatch]
  # As people quote them, without the name of the exception.
  - says: ["module 'jax.interpreters.xla' has no attribute 'DeviceArray'", "module 'jax.random' has no attribute 'KeyArray'"]
    weight: symptom
    causes: [companion-mismatch]
  - says: ["'Config' object has no attribute '{setting:word}'"]
    where: ['setting ~ define_\w+_state|jax_\w+', 'package ~ .*']
    api: attribute
    weight: root
    causes: [companion-mismatch]
  - says:
      - "DeprecationWarning: jax.{in_jax:word}"
      - "FutureWarning: jax.{in_jax:word}"
    where: [dated, 'package ~ .*']
    api: deprecated
    weight: note
    causes: [deprecated-name]
  - says: ["Unrecognized config option: {option:word}"]
    where: ['option ~ jax_.*', 'package ~ .+']
    weight: root
    causes: [companion-mismatch]
    message: "{package} sets the option {option}, which this JAX does not have."
  - says: *missing-name
    where: ['part ~ jax(lib)?(\..*)?', 'caller ~ jax_plugins|jax_cuda\w+']
    weight: symptom
    causes: [plugin-mismatch]
  - says: ["AttributeError: partially initialized module 'jax' has no attribute"]
    weight: symptom
    vague: yes
    causes: [jax-jaxlib-mismatch, package-shadowed]

  # Packages that add operations
  - says:
      - The mpi4jax GPU extensions could not be imported
      - The mpi4jax CUDA extensions could not be imported
      - Please re-build mpi4jax with CUDA support
    weight: root
    causes: [extension-without-cuda]
    message: mpi4jax was built without CUDA, so it cannot send arrays that are on the GPU.
  - says:
      - "module was not compiled with CUDA support"
      - "was not compiled with GPU support"
      - "was not built with CUDA support"
      - "was not built with GPU support"
    weight: symptom
    vague: yes
    causes: [extension-without-cuda]
  - says:
      - "No FFI handler registered for {name:word} on a platform CUDA"
      - "No registered implementation for custom call to {name:word} for platform CUDA"
      - "No registered implementation for FFI custom call to {name:word} for platform CUDA"
      - "MLIR translation rule for primitive '{name:word}' not found for platform cuda"
      - "MLIR translation rule for primitive '{name:word}' not found for platform gpu"
      - "XLA translation rule for primitive '{name:word}' on platform 'gpu' not found"
    # JAX itself has eig and schur only for the CPU.
    where: ['name !~ (cusolver|cublas|cusparse|cudnn|cu_|cuda_).*|eig|schur|hessenberg']
    weight: symptom
    causes: [extension-without-cuda]
    message: The operation {name} has no GPU implementation. Most often its package was built without CUDA.

  # Containers
  - says: ["requirement error: unsatisfied condition: cuda>={needed}"]
    weight: root
    causes: [container-driver-check]
    message: The container image needs a driver that supports CUDA {needed}, but the node's driver is older.
    fix: >-
      Use an image for an older CUDA, or have the driver updated. Within one major version of CUDA, setting
      NVIDIA_DISABLE_REQUIRE=1 skips this check.
  - says:
      - "This container was built for NVIDIA Driver Release {needed} or later"
    weight: root
    causes: [container-driver-check]
    message: The container image needs driver {needed} or newer, but the node's driver is older.
    fix: Use an image for an older CUDA, or have the driver updated.
  - says:
      - "nvidia-container-cli: requirement error"
      - "nvidia-container-cli: initialization error"
      - "nvidia-container-cli: detection error"
      - "nvidia-container-cli: device error"
      - "nvidia-container-cli: mount error"
      - "could not select device driver ... with capabilities: [[gpu"
      - "unknown or invalid runtime name: nvidia"
      - Unknown runtime specified nvidia
      - "unresolvable CDI devices nvidia.com/gpu"
      - "nvidia.sh exited with return code"
    weight: root
    causes: [container-driver-check]
  - says: [The NVIDIA Driver was not detected]
    when: [not gpu_used]
    weight: symptom
    causes: [no-gpu-visible]
    message: The container has no NVIDIA driver in it.
  # Apptainer also prints these in jobs whose GPU works.
  - says: [Could not find any nv files on this host, Could not find any nv libraries on this host]
    weight: hint
    causes: [no-gpu-visible]

  # AMD's GPUs
  - says:
      - unable to find ld.lld in PATH
      - "failed call to hipInit:"
      - "HIP_ERROR_NoDevice"
      - hipErrorNoBinaryForGpu
      - hipErrorInvalidDeviceFunction
      - is of unsupported AMDGPU version
      - with an unsupported AMDGPU version
      - "could not create miopen handle"
      - failed to create rocBLAS handle
      - "rocBLAS error: Cannot read"
      - "rocBLAS error: Could not initialize Tensile"
      - "bitcode module not found at"
      - no supported devices found for platform ROCM
      - "libamdhip64.so.{major}: cannot open shared object file"
      - "Memory access fault by GPU node-"
      - "Unable to initialize backend 'rocm': FAILED_PRECONDITION"
      - "Unable to initialize backend 'rocm': INTERNAL"
      - "RuntimeError: Unable to initialize backend 'rocm'"
    when: [not gpu_used]
    shows: [amd]
    weight: root
    causes: [rocm-failure]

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
  - says:
      - "Backend 'cuda' is not in the list of known backends"
      # With JAX_PLATFORMS=cuda and no plugin, jax 0.4.28 fails an assertion, so it prints no reason.
      - "Unable to initialize backend 'cuda': (set JAX_PLATFORMS="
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
      - "Could not load dynamic library 'libcuda.so"
      - "libcuda.so.1: cannot open shared object file"
      - "failed call to cuInit: UNKNOWN ERROR (303)"
      - "operation cuInit(0) failed: Unknown CUDA error 303"
      - kernel driver does not appear to be running on this host
      - "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver"
    when: [not gpu_used]
    weight: root
    causes: [no-gpu-visible]
  - says: ["FAILED_PRECONDITION: No visible GPU devices", "Failed precondition: No visible GPU devices"]
    when: [not gpu_used]
    weight: symptom
    vague: yes
    causes: [no-gpu-visible]
  - says: ["jaxmod-job: JAX_PLATFORMS={platform:word}"]
    where: [platform ~ cpu]
    when: [not gpu_used]
    weight: root
    causes: [platform-forced]
    message: JAX_PLATFORMS was cpu in this job, so JAX left the GPU unused.
  - says: ["jaxmod-job: CUDA_VISIBLE_DEVICES=empty", "jaxmod-job: gpu=none"]
    weight: hint
    causes: [no-gpu-visible]
  - says:
      - CUDA_ERROR_SYSTEM_NOT_READY
      - system not yet initialized
      - "cuInit(0) failed: Unknown CUDA error 802"
      - configuration error in the Fabric Manager or NVSwitches
      - Failed to bind NVLink SHARP (NVLS) Multicast memory
    weight: root
    causes: [fabric-manager-down]
  - says: ["no supported devices found for platform CUDA"]
    weight: symptom
    vague: yes
    causes: [out-of-memory, slurm-gpu-binding, gpu-busy, gpu-unsupported]
  - says:
      - CUDA_ERROR_DEVICE_UNAVAILABLE
      - "device(s) is/are busy or unavailable"
      - all CUDA-capable devices are busy or unavailable
      - CUDA_ERROR_ECC_UNCORRECTABLE
      - CUDA_ERROR_NVLINK_UNCORRECTABLE
      - CUDA_ERROR_MPS_CONNECTION_FAILED
      - CUDA_ERROR_DEVICE_NOT_LICENSED
      - uncorrectable ECC error encountered
      - Unable to determine the device handle for GPU
      - GPU has fallen off the bus
    weight: root
    causes: [gpu-busy]
  - says: ["failed call to cuInit: CUDA_ERROR_UNKNOWN", "operation cuInit(0) failed: CUDA_ERROR_UNKNOWN"]
    weight: symptom
    causes: [gpu-busy, driver-library-mismatch]
  - says: ["CUDA_ERROR_INVALID_DEVICE: invalid device ordinal", "Duplicate GPU detected : rank", "Multiple Ranks are using the same GPU", "Cuda failure 'invalid device ordinal", "Cuda failure 101 'invalid device ordinal"]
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
      - CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER
      - "Creating a CUDA context requires CUDA driver {needed} or newer"
      - "command buffers require CUDA driver version >="
    weight: root
    causes: [driver-too-old]
  - says: ["cudaErrorSymbolNotFound : named symbol not found"]
    weight: symptom
    causes: [driver-too-old]
    message: CUDA did not find one of jaxlib's kernels. This happens with jaxlib 0.4.34 or newer on a driver older than 530.
    fix: Have the driver updated to 535 or newer, or use JAX 0.4.33 or older.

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
    message: ["{name} reports version {found}, but this jaxlib needs {floor} or newer.", "{name} is too old for this jaxlib."]
  - says: ["version libcudnn.so.{major} not defined", "undefined symbol: cudnn"]
    weight: symptom
    causes: [cudnn-too-old, library-shadowed]
    message: "The cuDNN that was loaded is too old: it lacks a function that jaxlib calls."
  - says: ["undefined symbol: cublasSetEnvironmentMode", "symbol cublasSetEnvironmentMode ... not defined"]
    weight: root
    causes: [cuda-library-too-old]
    message: This cuSOLVER needs cuBLAS 12.9 or newer, but an older cuBLAS was loaded.
    fix: Install 'nvidia-cublas-cu12>=12.9'. jax 0.6.1 does not allow that version, so with 0.6.1 install 'nvidia-cusolver-cu12<11.7.4'.
  - says:
      - "undefined symbol: __nvJitLink"
      - "symbol __nvJitLink ... not defined in file libnvJitLink"
      - "undefined symbol: ... version libcublasLt.so"
      - "not defined in file libcublasLt.so"
      - "undefined symbol: ... version libcudnn_"
      - "not defined in file libcudnn_"
      - CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH
      - CUDNN_STATUS_VERSION_MISMATCH
      - CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDART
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
      - CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE
      - "RuntimeError: cuDNN is not detected"
    weight: symptom
    causes: [cudnn-missing]
  - says:
      - Unable to load CUDA. Is it installed?
      - Unable to load cuFFT. Is it installed?
      - Unable to load cuBLAS. Is it installed?
      - Unable to load cuPTI. Is it installed?
      - CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING
      - CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING
      - Failed to load the NVSHMEM library
    weight: symptom
    causes: [cuda-library-missing]
  # JAX loads cuSPARSE and cuSOLVER after the other libraries, and only these two need nvJitLink.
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
  - says: ["Bootstrap : no socket interface found", "NET/Socket : no interface found", "No usable listening interface found"]
    weight: root
    causes: [nccl-failure]
    message: NCCL found no network interface to use.
    fix: Set NCCL_SOCKET_IFNAME to an interface that `ip -br address` lists on every node, or unset it.
  - says: ["Failed to initialize any NET plugin", "NCCL WARN Error: network {name:word} not found"]
    weight: root
    causes: [nccl-failure]
    message: NCCL could not start the network that it was told to use.
    fix: Load the site's aws-ofi-nccl module. In a job on one node, unset NCCL_NET.
  - says: ["Mismatched NCCL version detected", "NCCL version mismatch with remote peer"]
    weight: root
    causes: [nccl-failure]
    message: The tasks of this job loaded different versions of NCCL.
    fix: Load the same module or venv on every node, in the job script itself.
  - says:
      - "socketStartConnect: ... failed"
      - "socketPollConnect: ... returned"
      - NET/IB Got completion from peer
      - "NET/IB : Got completion with error"
      - Call to ibv_modify_qp failed
      - "NET/OFI Request ... completed with error"
    weight: symptom
    causes: [nccl-failure]
    message: NCCL could not reach another node over the network that it chose.
    fix: >-
      Set NCCL_SOCKET_IFNAME to the cluster's network interface, and NCCL_IB_HCA to its InfiniBand adapters. If other
      jobs work with the same settings, report these nodes to the site's staff.
  - says: ["peer access is not supported between these two devices", "P2P is disabled between NVLINK connected GPUs"]
    weight: symptom
    causes: [nccl-failure]
    message: NCCL could not connect two GPUs of one node directly.
    fix: Set NCCL_P2P_DISABLE=1 to copy through host memory, which is slower. Report the node to the site's staff.
  - says:
      - "Call to ibv_reg_mr failed"
      - "Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory"
      - "Call to ibv_create_qp failed with error Cannot allocate memory"
      - "Call to ibv_create_cq failed with error Cannot allocate memory"
      - "libibverbs: Warning: RLIMIT_MEMLOCK is"
    weight: symptom
    causes: [memlock-limit]
  - says:
      - "shared memory segment /dev/shm/ ... No space left on device"
      - Error while creating shared memory segment
      - "Error: failed to extend /dev/shm/"
      - "failed to create shared memory file /dev/shm"
      - "posix_fallocate failed: No space left on device"
      - This might be caused by insufficient shared memory
      - "workers are out of shared memory"
    weight: root
    causes: [shm-too-small]
  # A process that touches a page which a full /dev/shm cannot give it dies of SIGBUS.
  - says: ["Fatal Python error: Bus error", "Bus error (core dumped)", "received signal SIGBUS", "Caught signal 7 (Bus error: nonexistent physical address"]
    weight: symptom
    vague: yes
    causes: [shm-too-small]
    message: The program died of a bus error. Most often /dev/shm is full. Another cause is a memory-mapped file that changed.
  - says:
      - "failed: unhandled cuda error"
      - "failed: unhandled system error"
      - "failed: internal error - please report this issue to the NCCL developers"
      - "NCCL operation ... failed: internal error"
      - "failed: invalid usage (run with NCCL_DEBUG"
      - Failed to create NCCL communicator
    weight: symptom
    causes: [nccl-failure, out-of-memory, slurm-gpu-binding]
  - says: ["NCCL INFO Using network Socket"]
    when: [not one_node]
    weight: note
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
  # cuSOLVER also prints these when it cannot be loaded at all, for example because cuBLAS is too old.
  - says: ["gpusolverDnCreate(&handle) failed", "cusolverDnCreate(&handle) failed", "INTERNAL: cuSolver internal error"]
    weight: symptom
    causes: [out-of-memory, cuda-library-missing, library-shadowed, cuda-library-too-old]
  # The exception has this name in JAX 0.6.1 and soon after. Their requirements let pip install a cuBLAS that is too old.
  - says: ["jaxlib._jax.XlaRuntimeError: INTERNAL: cuSolver internal error"]
    weight: hint
    causes: [cuda-library-too-old]
  - says:
      - "is unsupported on this GPU generation"
      - "Triton support is only enabled for Ampere GPUs"
      - "Triton support is only enabled for cc>=8.0"
      - "is not supported by Triton for pre-Ampere GPUs"
      - "Feature ... requires .target sm_{needed} or higher"
      - "is only supported on compute capability >="
      - "only supported on CUDA GPUs with compute capability at least"
      - "Custom Calls require Ada, Hopper, or later architectures"
      - "requires SM80 (Ampere) or newer architecture"
      - "Require at least Ampere arch to run"
      - "Please consider using a newer architecture"
      - "is not supported before Hopper"
      - "only supported on Hopper+ hardware"
      - "only supported on Blackwell and newer GPUs"
      - "requires a GPU with at least Hopper architecture"
      - "Flash Attention requires compute capability"
      - "FlashAttention only supports Ampere GPUs or newer"
      - "Unsupported conversion from bf16 to f16"
      - "Unsupported algorithm on the current device"
    weight: root
    causes: [kernel-needs-newer-gpu]
  - says: ["Shared memory size limit exceeded: requested {wanted}, available: {there}"]
    weight: symptom
    causes: [kernel-needs-newer-gpu]
    message: A kernel needs {wanted} bytes of the GPU's on-chip shared memory, and this GPU has {there}.
    fix: >-
      Use smaller block sizes or XLA's own attention, or run on an A100 or H100, which have more shared memory.
      For a matrix product, try --xla_gpu_enable_triton_gemm=false in XLA_FLAGS.
  - says:
      - "which is lower than the minimum supported compute capability"
      - "requires compute capability '{needed:word}' but is of"
    weight: root
    causes: [gpu-unsupported]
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
      - "PTX version {found} does not support target 'sm_"
      - "Minimum required PTX version is"
      - "requires PTX ISA .version {needed} or later"
      - "nvlink fatal : Input file ... newer than toolkit"
    weight: root
    causes: [ptxas-too-old]
  - says: ["LLVM ERROR: Cannot select: intrinsic %llvm.nvvm"]
    weight: symptom
    causes: [gpu-unsupported, kernel-needs-newer-gpu]
  - says: ["failed to get PTX kernel ... named symbol not found", "INTERNAL: Could not find the corresponding function"]
    weight: symptom
    causes: [ptxas-too-old, gpu-unsupported]
  - says: ["a PTX JIT compilation failed", "CUDA_ERROR_INVALID_PTX"]
    weight: symptom
    causes: [driver-too-old, gpu-unsupported]
  - says: ["ptxas exited with non-zero error code"]
    weight: symptom
    vague: yes
    causes: [ptxas-too-old, kernel-needs-newer-gpu]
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
    weight: note
    causes: [driver-older-than-ptxas]
    message:
      - ptxas {ptxas} is newer than the driver, which supports CUDA {driver_cuda}, so XLA compiles more slowly.
      - ptxas is newer than the driver, so XLA compiles more slowly.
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
    message: "This release of XLA has no flag {flag}, so XLA aborts."
    fix: Remove {flag} from XLA_FLAGS, in the job script or in the program.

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
      - "Cuda failure 'out of memory"
      - backend ran out of memory trying to instantiate command buffer
      - CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED
      - "cuSolver allocation failed"
      - Failed to create cuFFT batched plan with scratch allocator
    weight: root
    causes: [out-of-memory]
  # XLA tries again with less memory after these lines, and often succeeds.
  - says: ["ran out of memory trying to allocate", "CUDA_ERROR_OUT_OF_MEMORY"]
    weight: hint
    causes: [out-of-memory]
  - says: *free-memory
    where: ['free ~ \d{1,9}']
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
      - "Exceeded job memory limit"
      - "TERM_MEMLIMIT: job killed"
      - "Memory cgroup out of memory"
      - CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED
      - "LLVM compilation error: Cannot allocate memory"
      - "LLVM ERROR: out of memory"
    weight: root
    causes: [host-out-of-memory]
  - says: ["line {line}: {process} Killed python", "exited on signal 9 (Killed)"]
    when: [not timed_out]
    weight: symptom
    vague: yes
    causes: [host-out-of-memory]
    message: The program was killed. Most often it used more host memory (RAM) than the job was allowed.
  - says:
      - "creation via pthread_create() failed"
      - "pthread_create failed: Resource temporarily unavailable"
      - "blas_thread_init: pthread_create"
      - "Thread creation failed: Resource temporarily unavailable"
      - "RuntimeError: can't start new thread"
      - "fork: retry: Resource temporarily unavailable"
      - "fork: Resource temporarily unavailable"
      - "OMP: Error #34: System unable to allocate necessary resources"
      - "std::system_error' what(): Resource temporarily unavailable"
    weight: root
    causes: [thread-limit]
  - says: [Too many open files]
    weight: symptom
    causes: [open-file-limit]
  - says: [No space left on device, Disk quota exceeded]
    weight: symptom
    causes: [disk-full]
  # Many programs get this warning and run on. It counts only in a job that then ran into its time limit.
  - says: &forked ["os.fork() is incompatible with multithreaded code"]
    when: [not timed_out]
    weight: note
    causes: [fork-with-threads]
  - says: *forked
    when: [timed_out]
    weight: warning
    causes: [fork-with-threads]
  - says:
      - "CUDA_ERROR_NOT_INITIALIZED: initialization error"
      - "Cannot re-initialize CUDA in forked subprocess"
    weight: symptom
    causes: [fork-with-threads]
  - says:
      - "DEADLINE_EXCEEDED: Barrier timed out"
      - Timed out trying to connect to distributed coordinator
      - "Connect() timed out after"
      - "DEADLINE_EXCEEDED ... CoordinationService/RegisterTask"
    weight: symptom
    vague: yes
    causes: [coordinator-unreachable]
  - says:
      - "failed: remote process exited or there was a network error"
      - "NCCL operation ... failed: remote process"
      - "Connection closed by remote peer"
      - "The following tasks are unhealthy (stopped sending heartbeats)"
      - "Terminating process because the JAX distributed service detected fatal errors"
      - "Exiting to ensure a consistent program state"
    weight: symptom
    vague: yes
    causes: [task-died]
  - says: ["This version of jaxlib was built using {name:word} instructions"]
    weight: root
    causes: [cpu-instructions]
    message: jaxlib needs {name} instructions, which the node's CPU lacks.
  - says: ["Illegal instruction (core dumped)", "Fatal Python error: Illegal instruction", "task {task}: Illegal instruction", "Python ended with: Illegal instruction", "Illegal instruction python"]
    weight: symptom
    causes: [cpu-instructions]
  - says: ["version `GLIBC{name:word}' not found (required by"]
    weight: root
    causes: [glibc-too-old]
    message: A compiled package needs GLIBC{name}, which the C or C++ library that was loaded does not have.
