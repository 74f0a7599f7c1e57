format: 1

# `A = B` gives a model's other names. Vendor, form factor, memory size and MIG profile are ignored in matching.
# The models follow NVIDIA's list of CUDA GPUs as others reprint it; NVML's own answer outranks it in `jaxmod detect`.
# NVIDIA's open kernel modules list the other models from Turing on; their capabilities follow from the PCI IDs there.
# `last_driver` is the last driver branch for a GPU, from NVIDIA's deprecation schedule as the press quotes it.
# Blackwell's cuDNN floor is read from the wheels: 9.7.0.66 has kernels for it, and 9.6.0.74 has none.
architectures:
  3.5:
    name: Kepler
    models: [K20 = K20c = K20m = K20X = K20Xm, K40 = K40c = K40m]
    cuda: <12
    cudnn: <8.8
    last_driver: 470
    source: &kepler JAX's changelog for 0.4.4; NVIDIA's deprecation schedule; cuDNN 8.7.0.84 is the last wheel with these kernels
  3.7:
    name: Kepler
    models: [K80]
    cuda: <12
    cudnn: <8.8
    last_driver: 470
    source: *kepler
  5.0:
    name: Maxwell
    models: [M10]
    cuda: <13
    cudnn: <9.11
    last_driver: 580
    source: &old NVIDIA's deprecation schedule, and its notes for CUDA 13.0 and cuDNN 9.11.0; cuDNN 9.10.2.21 is the last with these kernels
  5.2:
    name: Maxwell
    models: [M40, M60, M6, M4, GTX 980, GTX TITAN X, M2000, M4000, M5000, M6000]
    cuda: <13
    cudnn: <9.11
    last_driver: 580
    source: *old
  6.0:
    name: Pascal
    models: [P100, GP100]
    cuda: '>=8.0,<13'
    cudnn: <9.11
    last_driver: 580
    source: *old
  6.1:
    name: Pascal
    models: [P40, P4, GTX 1080 Ti = 1080 Ti, GTX 1080 = 1080, GTX 1070, TITAN Xp, TITAN X, P5000, P6000,
      P4000, P2200, P2000, P1000, P620, P6]
    cuda: '>=8.0,<13'
    cudnn: <9.11
    last_driver: 580
    source: *old
  7.0:
    name: Volta
    models: [V100 = V100S = V100L = V100X = V100D = V100DX = Volta, GV100, TITAN V]
    cuda: '>=9.0,<13'
    cudnn: <9.11
    last_driver: 580
    source: *old
  7.5:
    name: Turing
    models: [T4 = T4G, RTX 2080 Ti = 2080 Ti, RTX 2080 = 2080, RTX 2070, TITAN RTX,
      Quadro RTX 8000 = RTX 8000 = RTX8000P, Quadro RTX 6000 = RTX 6000 = RTX6000P,
      Quadro RTX 5000 = RTX 5000, Quadro RTX 4000, Quadro RTX 3000, T2000, T1200, T1000, T600, T550, T500,
      T400 = T400E, RTX 2060, GTX 1660, GTX 1650, GTX 1630, MX550, MX450, CMP 50HX, CMP 40HX, CMP 30HX]
    cuda: '>=10.0'
    source: &notes NVIDIA's CUDA Toolkit release notes
  8.0:
    name: Ampere
    models: [A100 = A100L = A100X = A100D = A100DX, A30, A800 = A800D = A800DX, AX800, PG506, PG509]
    cuda: '>=11.0'
    source: *notes
  8.6:
    name: Ampere
    models: [A40, A10 = A10G = A10M, A16, A2, RTX A6000 = A6000, RTX A5500 = A5500, RTX A5000 = A5000, RTX A4500 = A4500,
      RTX A4000 = A4000 = A4000H, RTX 3090 = 3090 = RTX 3090 Ti, RTX 3080 = 3080 = RTX 3080 Ti, RTX 3070, RTX 3060,
      RTX A2000 = A2000, RTX A1000 = A1000, RTX A400, RTX A3000 = A3000, RTX A500,
      RTX 3050 = RTX 3050 Ti, RTX 2050, MX570, CMP 90HX, CMP 70HX]
    cuda: '>=11.1'
    source: *notes
  8.7:
    name: Ampere
    models: [Orin]
    cuda: '>=11.4'
    source: *notes
  8.9:
    name: Ada
    models: [L40S, L40, L4, L20, RTX 6000 Ada = 6000 Ada, RTX 5000 Ada = 5000 Ada, RTX 4500 Ada = 4500 Ada,
      RTX 4000 Ada = 4000 Ada = RTX 4000 SFF Ada, RTX 5880 Ada = 5880 Ada, RTX 2000 Ada = 2000 Ada, L2,
      RTX 4090 = 4090, RTX 4080 = 4080, RTX 4070, RTX 4060, RTX 4050, RTX 3050 A,
      RTX 3500 Ada, RTX 3000 Ada, RTX 1000 Ada, RTX 500 Ada]
    cuda: '>=11.8'
    source: *notes
  9.0:
    name: Hopper
    models: [H100 = H100L = H100XM, H200 = H200X, GH200, H800, H20]
    cuda: '>=11.8'
    source: *notes
  10.0:
    name: Blackwell
    models: [B200, GB200, B100]
    cuda: '>=12.8'
    cudnn: '>=9.7'
    first_jaxlib: 0.4.38
    source: NVIDIA's CUDA Toolkit release notes; jaxlib 0.4.38 compiles for it, and 0.4.26 to 0.4.30 are reported to fail
  10.3:
    name: Blackwell
    models: [B300, GB300]
    cuda: '>=12.9'
    cudnn: '>=9.11'
    first_jaxlib: 0.7.2
    source: NVIDIA's CUDA Toolkit release notes; JAX's cuDNN attention; JAX issue 31399, from which 0.7.2 is a cautious floor
  10.7:
    name: Rubin
    models: [VR200]
    cuda: '>=13.4'
    cudnn: '>=9.11'
    first_jaxlib: 0.12.0
    source: PyTorch pull request 190654 on CUDA 13.4; jaxlib 0.12.0 compiles for it and 0.11.2 does not; the cuDNN floor is B300's
  11.0:
    name: Blackwell
    models: [Thor]
    cuda: '>=13.0'
    cudnn: '>=9.7'
    source: JAX's wheels, which have machine code for it from CUDA 13
  12.0:
    name: Blackwell
    models: [RTX PRO 6000 = PRO 6000, RTX PRO 5000 = PRO 5000, RTX PRO 4500 = PRO 4500, RTX PRO 4000 = PRO 4000,
      RTX PRO 2000 = PRO 2000, RTX 5090 = 5090, RTX 5080 = 5080, RTX 5070, RTX 5060, RTX 5050, RTX 6000D,
      RTX PRO 3000, RTX PRO 1000, RTX PRO 500]
    cuda: '>=12.8'
    cudnn: '>=9.7'
    first_jaxlib: 0.5.3
    source: NVIDIA's CUDA Toolkit release notes; jaxlib 0.5.3 is the oldest that was seen to compile for it
  12.1:
    name: Blackwell
    models: [GB10 = DGX Spark]
    cuda: '>=12.9'
    cudnn: '>=9.7'
    first_jaxlib: 0.6.1
    source: XLA pull request 26183, from just before jaxlib 0.6.1; AlphaFold 3 issue 434 shows 0.8.1 running on it
