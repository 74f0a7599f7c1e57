format: 1

# Other frameworks that bring NVIDIA's wheels. A lock reads their pins from the index, so it also takes releases that
# are not here. This table chooses a JAX for a framework, and names the pairs that work.
#   first     the first release that takes CUDA from NVIDIA's wheels, and has none inside its own
#   releases  the last release of each series for x86_64, with its flavor and the components that it pins
frameworks:
  torch:
    title: PyTorch
    source: the metadata of PyTorch's wheels
    distributions: [torch]
    first: 1.13
    releases:
      2.0.1: {flavor: cuda11, cuda: 11.7.99, cudnn: 8.5.0.96, cublas: 11.10.3.66, cusolver: 11.4.0.1, nccl: 2.14.3}
      2.1.2: {flavor: cuda12, cuda: 12.1.105, cudnn: 8.9.2.26, cublas: 12.1.3.1, cusolver: 11.4.5.107, nccl: 2.18.1}
      2.2.2: {flavor: cuda12, cuda: 12.1.105, cudnn: 8.9.2.26, cublas: 12.1.3.1, cusolver: 11.4.5.107, nccl: 2.19.3}
      2.3.1: {flavor: cuda12, cuda: 12.1.105, cudnn: 8.9.2.26, cublas: 12.1.3.1, cusolver: 11.4.5.107, nccl: 2.20.5}
      2.4.1: {flavor: cuda12, cuda: 12.1.105, cudnn: 9.1.0.70, cublas: 12.1.3.1, cusolver: 11.4.5.107, nccl: 2.20.5}
      2.5.1: {flavor: cuda12, cuda: 12.4.127, cudnn: 9.1.0.70, cublas: 12.4.5.8, cusolver: 11.6.1.9, nccl: 2.21.5}
      2.6.0: {flavor: cuda12, cuda: 12.4.127, cudnn: 9.1.0.70, cublas: 12.4.5.8, cusolver: 11.6.1.9, nccl: 2.21.5}
      2.7.1: {flavor: cuda12, cuda: 12.6.77, cudnn: 9.5.1.17, cublas: 12.6.4.1, cusolver: 11.7.1.2, nccl: 2.26.2}
      2.8.0: {flavor: cuda12, cuda: 12.8.90, cudnn: 9.10.2.21, cublas: 12.8.4.1, cusolver: 11.7.3.90, nccl: 2.27.3}
      2.9.1: {flavor: cuda12, cuda: 12.8.90, cudnn: 9.10.2.21, cublas: 12.8.4.1, cusolver: 11.7.3.90, nccl: 2.27.5}
      2.10.0: {flavor: cuda12, cuda: 12.8.90, cudnn: 9.10.2.21, cublas: 12.8.4.1, cusolver: 11.7.3.90, nccl: 2.27.5}
      2.11.0: {flavor: cuda13, cuda: 13.0.96, cudnn: 9.19.0.56, cublas: 13.1.0.3, cusolver: 12.0.4.66, nccl: 2.28.9}
      2.12.1: {flavor: cuda13, cuda: 13.0.96, cudnn: 9.20.0.48, cublas: 13.1.1.3, cusolver: 12.0.4.66, nccl: 2.29.7}
      2.13.0: {flavor: cuda13, cuda: 13.0.96, cudnn: 9.20.0.48, cublas: 13.1.1.3, cusolver: 12.0.4.66, nccl: 2.29.7}
      2.14.1: {flavor: cuda13, cuda: 13.0.96, cudnn: 9.24.0.43, cublas: 13.1.1.3, cusolver: 12.0.4.66, nccl: 2.30.7}
      2.15.0: {flavor: cuda13, cuda: 13.2.86, cudnn: 9.26.0.51, cublas: 13.4.1.3, cusolver: 12.2.0.11, nccl: 2.30.7}
      2.16.0: {flavor: cuda13, cuda: 13.2.86, cudnn: 9.28.1.4, cublas: 13.4.3.11, cusolver: 12.2.0.11, nccl: 2.32.3}
  tensorflow:
    title: TensorFlow
    source: the metadata of TensorFlow's wheels, with the extra and-cuda. From 2.20 it gives ranges, and no pins.
    distributions: [tensorflow, tensorflow-cpu]
    first: 2.0
    releases:
      2.15.1: {flavor: cuda12, cuda: 12.2.140, cudnn: 8.9.4.25, cublas: 12.2.5.6, cusolver: 11.5.2.141, nccl: 2.16.5}
      2.16.2: {flavor: cuda12, cuda: 12.3.101, cudnn: 8.9.7.29, cublas: 12.3.4.1, cusolver: 11.5.4.101, nccl: 2.19.3}
      2.17.1: {flavor: cuda12, cuda: 12.3.101, cudnn: 8.9.7.29, cublas: 12.3.4.1, cusolver: 11.5.4.101, nccl: 2.19.3}
      2.18.1: {flavor: cuda12, cuda: 12.5.82, cudnn: 9.3.0.75, cublas: 12.5.3.2, cusolver: 11.6.3.83, nccl: 2.21.5}
      2.19.1: {flavor: cuda12, cuda: 12.5.82, cudnn: 9.3.0.75, cublas: 12.5.3.2, cusolver: 11.6.3.83, nccl: 2.23.4}
      2.20.0: {flavor: cuda12, cudnn: 9}
      2.21.0: {flavor: cuda12, cudnn: 9}
      2.22.1: {flavor: cuda12, cudnn: 9}
