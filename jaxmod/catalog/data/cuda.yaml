format: 1

toolkits:
  # The Linux driver that came with each toolkit. A branch alone stands where the exact version is not established.
  source: NVIDIA's CUDA Toolkit release notes, and the runfile names in Spack's cuda recipe; 13.5 from NVIDIA's redistrib_620.70.06.json; 13.4 is unconfirmed
  drivers:
    9.2: 396.26
    10.0.130: 410.48
    10.1.243: 418.39
    10.2.89: 440.33
    11.0.2: 450.51.05
    11.0.3: 450.51.06
    11.1.0: 455.23
    11.1.1: 455.32
    11.2.0: 460.27.03
    11.2.1: 460.32.03
    11.2.2: 460.32.03
    11.3.0: 465.19.01
    11.3.1: 465.19.01
    11.4.0: 470.42.01
    11.4.1: 470.57.02
    11.4.2: 470.57.02
    11.4.3: 470.82.01
    11.4.4: 470.82.01
    11.5.0: 495.29.05
    11.5.1: 495.29.05
    11.5.2: 495.29.05
    11.6.0: 510.39.01
    11.6.1: 510.47.03
    11.6.2: 510.47.03
    11.7.0: 515.43.04
    11.7.1: 515.48.07
    11.8.0: 520.61.05
    12.0.0: 525.60.13
    12.0.1: 525.85.12
    12.1.0: 530.30.02
    12.1.1: 530.30.02
    12.2.0: 535.54.03
    12.2.1: 535.86.09
    12.2.2: 535.104.05
    12.3.0: 545.23.06
    12.3.1: 545.23.08
    12.3.2: 545.23.08
    12.4.0: 550.54.14
    12.4.1: 550.54.15
    12.5.0: 555.42.02
    12.5.1: 555.42.06
    12.6.0: 560.28.03
    12.6.1: 560.35.03
    12.6.2: 560.35.03
    12.6.3: 560.35.05
    12.8.0: 570.26
    12.8.1: 570.124.06
    12.9.0: 575.51.03
    12.9.1: 575.57.08
    13.0.0: 580.65.06
    13.0.1: 580.82.07
    13.0.2: 580.95.05
    13.1.0: 590.44.01
    13.1.1: 590.48.01
    13.1.2: 590.48.01
    13.2.0: 595.45.04
    13.2.1: 595.58.03
    13.3.0: 610.43.02
    13.4: 615
    13.5: 620

minor_compatibility:
  # From CUDA 11, a program runs on any driver of its major series. Before that it needs its toolkit's driver.
  source: NVIDIA's CUDA Toolkit release notes, on minor version compatibility
  drivers: {11.0: 450.36.06, 11: 450.80.02, 12: 525.60.13, 13: 580.65.06}

# The files of each library, as patterns. They must all come from one directory. The driver's libcuda is not among them.
library_files:
  libcudart: libcudart
  libcublas: libcublas(Lt)?
  libcufft: libcufft
  libcurand: libcurand
  libcusolver: libcusolver(Mg)?
  libcusparse: libcusparse
  libcupti: libcupti|libnvperf_(host|target)
  libnvrtc: libnvrtc(-builtins)?
  libnvJitLink: libnvJitLink
  libnvToolsExt: libnvToolsExt
  libcudnn: libcudnn(_\w+)?
  libnccl: libnccl

# Read from NVIDIA's wheels, and from jaxlib/cuda/versions.cc in JAX.
#   sonames     what follows `.so.` in the name that JAX opens, where that is not the CUDA major
#   needed_by   `jax` unless given; `plugin` if a jaxlib with CUDA built in loads it only to profile;
#               `libraries` if only other libraries load it; `several-gpus`
#   in_toolkit  the versions of CUDA whose toolkit must have it for JAX to run
components:
  cuda:
    title: CUDA
    wheels: {cuda11: nvidia-cuda-runtime-cu11, cuda12: nvidia-cuda-runtime-cu12, cuda13: nvidia-cuda-runtime}
    library: libcudart
    sonames: {11: "11.0"}
    version_call: cudaRuntimeGetVersion
    plugin_call: cuda_runtime_get_version
  ptxas:
    title: ptxas
    wheels: {cuda11: nvidia-cuda-nvcc-cu11, cuda12: nvidia-cuda-nvcc-cu12, cuda13: nvidia-cuda-nvcc}
  cudnn:
    title: cuDNN
    wheels: {cuda11: nvidia-cudnn-cu11, cuda12: nvidia-cudnn-cu12, cuda13: nvidia-cudnn-cu13}
    library: libcudnn
    version_call: cudnnGetProperty
    plugin_call: cudnn_get_version
  cublas:
    title: cuBLAS
    wheels: {cuda11: nvidia-cublas-cu11, cuda12: nvidia-cublas-cu12, cuda13: nvidia-cublas}
    library: libcublas
    in_toolkit: '>=0'
    version_call: cublasGetProperty
    plugin_call: cublas_get_version
  cufft:
    title: cuFFT
    wheels: {cuda11: nvidia-cufft-cu11, cuda12: nvidia-cufft-cu12, cuda13: nvidia-cufft}
    library: libcufft
    sonames: {11: 10, 12: 11, 13: 12}
    in_toolkit: '>=0'
    version_call: cufftGetProperty
    plugin_call: cufft_get_version
  cusolver:
    title: cuSOLVER
    wheels: {cuda11: nvidia-cusolver-cu11, cuda12: nvidia-cusolver-cu12, cuda13: nvidia-cusolver}
    library: libcusolver
    sonames: {11: 11, 12: 11, 13: 12}
    in_toolkit: '>=0'
    version_call: cusolverGetProperty
    plugin_call: cusolver_get_version
  cusparse:
    title: cuSPARSE
    wheels: {cuda11: nvidia-cusparse-cu11, cuda12: nvidia-cusparse-cu12, cuda13: nvidia-cusparse}
    library: libcusparse
    sonames: {11: 11, 12: 12, 13: 12}
    in_toolkit: '>=0'
    version_call: cusparseGetProperty
    plugin_call: cusparse_get_version
  cupti:
    title: CUPTI
    wheels: {cuda11: nvidia-cuda-cupti-cu11, cuda12: nvidia-cuda-cupti-cu12, cuda13: nvidia-cuda-cupti}
    library: libcupti
    sonames: {11: "11.8"}
    needed_by: plugin
    in_toolkit: '>=0'
    plugin_call: cupti_get_version
  nccl:
    title: NCCL
    wheels: {cuda11: nvidia-nccl-cu11, cuda12: nvidia-nccl-cu12, cuda13: nvidia-nccl-cu13}
    library: libnccl
    sonames: {11: 2, 12: 2, 13: 2}
    needed_by: several-gpus
    version_call: ncclGetVersion
  nvrtc:
    title: NVRTC
    wheels: {cuda11: nvidia-cuda-nvrtc-cu11, cuda12: nvidia-cuda-nvrtc-cu12, cuda13: nvidia-cuda-nvrtc}
    library: libnvrtc
    sonames: {11: "11.2"}
    needed_by: libraries
    version_call: nvrtcVersion
  nvjitlink:
    title: nvJitLink
    wheels: {cuda12: nvidia-nvjitlink-cu12, cuda13: nvidia-nvjitlink}
    library: libnvJitLink
    needed_by: libraries
    in_toolkit: '>=12'
    version_call: nvJitLinkVersion
  nvshmem:
    title: NVSHMEM
    wheels: {cuda12: nvidia-nvshmem-cu12, cuda13: nvidia-nvshmem-cu13}
