format: 1

# The time before the CUDA plugin, when each CUDA had its own jaxlib wheel in JAX's release bucket.
bucket: https://storage.googleapis.com/jax-releases
# From the README at the release tags.
first_tagged_jaxlib: 0.1.55
page: jax_cuda_releases.html
untagged_platforms: {'<0.1.50': linux_x86_64, '>=0.1.50': manylinux2010_x86_64}

# From the package index, as are the versions under `period` below. Earlier versions of these were published only as source.
first_jax_wheel: 0.4.16
first_wheels:
  absl-py: {version: 0.10.0, date: 2020-08-19}
# Of the jaxlibs before those in releases.yaml, the index has only these, for the CPU.
cpu_on_index: 0.4.13 0.4.18 0.4.19 0.4.20 0.4.21

jax:
  source: setup.py and jax/version.py at JAX's release tags
  releases:
    0.1.67: {date: 2020-05-12, jaxlib: 0.1.47, jaxlib_min: 0.1.47, period: {numpy: 1.18.5, scipy: 1.4.1}}
    0.1.68: {date: 2020-05-21, jaxlib: 0.1.47, jaxlib_min: 0.1.47, period: {numpy: 1.19.0, scipy: 1.4.1}}
    0.1.69: {date: 2020-06-03, jaxlib: 0.1.47, jaxlib_min: 0.1.47, period: {numpy: 1.19.0, scipy: 1.5.0}}
    0.1.70: {date: 2020-06-09, jaxlib: 0.1.47, jaxlib_min: 0.1.47, period: {numpy: 1.19.0, scipy: 1.5.1}}
    0.1.71: {date: 2020-06-25, jaxlib: 0.1.49, jaxlib_min: 0.1.48, period: {numpy: 1.19.1, scipy: 1.5.2}}
    0.1.72: {date: 2020-06-28, jaxlib: 0.1.50, jaxlib_min: 0.1.48, period: {numpy: 1.19.1, scipy: 1.5.2}}
    0.1.73: {date: 2020-07-22, jaxlib: 0.1.52, jaxlib_min: 0.1.51, period: {numpy: 1.19.1, scipy: 1.5.2}}
    0.1.74: {date: 2020-07-29, jaxlib: 0.1.52, jaxlib_min: 0.1.51, period: {numpy: 1.19.1, scipy: 1.5.2}}
    0.1.75: {date: 2020-07-29, jaxlib: 0.1.52, jaxlib_min: 0.1.51, period: {numpy: 1.19.1, scipy: 1.5.2}}
    0.1.76: {date: 2020-09-08, jaxlib: 0.1.52, jaxlib_min: 0.1.51, period: {numpy: 1.19.2, scipy: 1.5.2}}
    0.1.77: {date: 2020-09-15, jaxlib: 0.1.55, jaxlib_min: 0.1.55, period: {numpy: 1.19.2, scipy: 1.5.2}}
    0.2.0: {date: 2020-09-23, jaxlib: 0.1.55, jaxlib_min: 0.1.55, period: {numpy: 1.19.2, scipy: 1.5.3}}
    0.2.1: {date: 2020-10-06, jaxlib: 0.1.55, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.2: {date: 2020-10-13, jaxlib: 0.1.56, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.3: {date: 2020-10-14, jaxlib: 0.1.56, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.4: {date: 2020-10-19, jaxlib: 0.1.56, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.5: {date: 2020-10-26, jaxlib: 0.1.56, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.6: {date: 2020-11-18, jaxlib: 0.1.57, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.5.4}}
    0.2.7: {date: 2020-12-04, jaxlib: 0.1.57, jaxlib_min: 0.1.55, period: {numpy: 1.19.4, scipy: 1.6.0}}
    0.2.8: {date: 2021-01-12, jaxlib: 0.1.58, jaxlib_min: 0.1.55, period: {numpy: 1.20.1, scipy: 1.6.0}}
    0.2.9: {date: 2021-01-26, jaxlib: 0.1.59, jaxlib_min: 0.1.59, period: {numpy: 1.20.1, scipy: 1.6.1}}
    0.2.10: {date: 2021-03-05, jaxlib: 0.1.61, jaxlib_min: 0.1.60, period: {numpy: 1.20.2, scipy: 1.6.2}}
    0.2.11: {date: 2021-03-23, jaxlib: 0.1.64, jaxlib_min: 0.1.62, period: {numpy: 1.20.2, scipy: 1.6.2}}
    0.2.12: {date: 2021-04-01, jaxlib: 0.1.64, jaxlib_min: 0.1.64, period: {numpy: 1.20.2, scipy: 1.6.3}}
    0.2.13: {date: 2021-05-03, jaxlib: 0.1.65, jaxlib_min: 0.1.65, period: {numpy: 1.20.3, scipy: 1.6.3}}
    0.2.14: {date: 2021-06-10, jaxlib: 0.1.67, jaxlib_min: 0.1.65, period: {numpy: 1.21.0, scipy: 1.7.0}}
    0.2.15: {date: 2021-06-23, jaxlib: 0.1.67, jaxlib_min: 0.1.65, period: {numpy: 1.21.1, scipy: 1.7.0}}
    0.2.16: {date: 2021-06-23, jaxlib: 0.1.68, jaxlib_min: 0.1.65, period: {numpy: 1.21.1, scipy: 1.7.0}}
    0.2.17: {date: 2021-07-09, jaxlib: 0.1.68, jaxlib_min: 0.1.65, period: {numpy: 1.21.1, scipy: 1.7.1}}
    0.2.18: {date: 2021-07-21, jaxlib: 0.1.69, jaxlib_min: 0.1.69, period: {numpy: 1.21.2, scipy: 1.7.1}}
    0.2.19: {date: 2021-08-12, jaxlib: 0.1.70, jaxlib_min: 0.1.69, period: {numpy: 1.21.2, scipy: 1.7.1}}
    0.2.20: {date: 2021-09-03, jaxlib: 0.1.71, jaxlib_min: 0.1.69, period: {numpy: 1.21.2, scipy: 1.7.1}}
    0.2.21: {date: 2021-09-23, jaxlib: 0.1.71, jaxlib_min: 0.1.69, period: {numpy: 1.21.3, scipy: 1.7.1}}
    0.2.22: {date: 2021-10-12, jaxlib: 0.1.72, jaxlib_min: 0.1.69, period: {numpy: 1.21.4, scipy: 1.7.2}}
    0.2.23: {date: 2021-10-18, jaxlib: 0.1.73, jaxlib_min: 0.1.69, period: {numpy: 1.21.4, scipy: 1.7.2}}
    0.2.24: {date: 2021-10-19, jaxlib: 0.1.73, jaxlib_min: 0.1.69, period: {numpy: 1.21.4, scipy: 1.7.2}}
    0.2.25: {date: 2021-10-25, jaxlib: 0.1.73, jaxlib_min: 0.1.69, period: {numpy: 1.21.4, scipy: 1.7.3}}
    0.2.26: {date: 2021-12-08, jaxlib: 0.1.75, jaxlib_min: 0.1.74, period: {numpy: 1.22.0, scipy: 1.7.3}}
    0.2.27: {date: 2022-01-18, jaxlib: 0.1.75, jaxlib_min: 0.1.74, period: {numpy: 1.22.2, scipy: 1.8.0}}
    0.2.28: {date: 2022-02-01, jaxlib: 0.1.76, jaxlib_min: 0.1.74, period: {numpy: 1.22.2, scipy: 1.8.0}}
    0.3.0: {date: 2022-02-10, jaxlib: 0.3.0, jaxlib_min: 0.1.74, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.1: {date: 2022-02-18, jaxlib: 0.3.0, jaxlib_min: 0.1.74, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.2: {date: 2022-03-16, jaxlib: 0.3.2, jaxlib_min: 0.3.0, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.3: {date: 2022-03-17, jaxlib: 0.3.2, jaxlib_min: 0.3.0, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.4: {date: 2022-03-18, jaxlib: 0.3.2, jaxlib_min: 0.3.0, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.5: {date: 2022-04-07, jaxlib: 0.3.5, jaxlib_min: 0.3.0, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.6: {date: 2022-04-12, jaxlib: 0.3.5, jaxlib_min: 0.3.0, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.7: {date: 2022-04-15, jaxlib: 0.3.7, jaxlib_min: 0.3.2, period: {numpy: 1.22.3, scipy: 1.8.0}}
    0.3.8: {date: 2022-04-29, jaxlib: 0.3.7, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.9: {date: 2022-05-02, jaxlib: 0.3.7, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.10: {date: 2022-05-04, jaxlib: 0.3.10, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.11: {date: 2022-05-14, jaxlib: 0.3.10, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.12: {date: 2022-05-15, jaxlib: 0.3.10, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.13: {date: 2022-05-16, jaxlib: 0.3.10, jaxlib_min: 0.3.7, period: {numpy: 1.22.4, scipy: 1.8.1}}
    0.3.14: {date: 2022-06-27, jaxlib: 0.3.14, jaxlib_min: 0.3.7, period: {numpy: 1.23.1, scipy: 1.8.1}}
    0.3.15: {date: 2022-07-22, jaxlib: 0.3.15, jaxlib_min: 0.3.14, period: {numpy: 1.23.2, scipy: 1.9.0}}
    0.3.16: {date: 2022-08-11, jaxlib: 0.3.15, jaxlib_min: 0.3.14, period: {numpy: 1.23.3, scipy: 1.9.1}}
    0.3.17: {date: 2022-08-31, jaxlib: 0.3.15, jaxlib_min: 0.3.14, period: {numpy: 1.23.3, scipy: 1.9.1}}
    0.3.18: {date: 2022-09-26, jaxlib: 0.3.15, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.19: {date: 2022-09-27, jaxlib: 0.3.15, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.20: {date: 2022-09-28, jaxlib: 0.3.20, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.21: {date: 2022-09-30, jaxlib: 0.3.20, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.22: {date: 2022-10-11, jaxlib: 0.3.22, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.23: {date: 2022-10-12, jaxlib: 0.3.22, jaxlib_min: 0.3.15, period: {numpy: 1.23.4, scipy: 1.9.3}}
    0.3.24: {date: 2022-11-03, jaxlib: 0.3.24, jaxlib_min: 0.3.22, period: {numpy: 1.23.5, scipy: 1.9.3}}
    0.3.25: {date: 2022-11-14, jaxlib: 0.3.25, jaxlib_min: 0.3.22, period: {numpy: 1.23.5, scipy: 1.9.3}}
    0.4.0: {date: 2022-12-12, jaxlib: 0.4.0, jaxlib_min: 0.3.22, period: {numpy: 1.24.1, scipy: 1.10.0}}
    0.4.1: {date: 2022-12-12, jaxlib: 0.4.1, jaxlib_min: 0.3.22, period: {numpy: 1.24.1, scipy: 1.10.0}}
    0.4.2: {date: 2023-01-24, jaxlib: 0.4.2, jaxlib_min: 0.4.1, period: {numpy: 1.24.2, scipy: 1.10.1}}
    0.4.3: {date: 2023-02-07, jaxlib: 0.4.3, jaxlib_min: 0.4.2, period: {numpy: 1.24.2, scipy: 1.10.1}}
    0.4.4: {date: 2023-02-16, jaxlib: 0.4.4, jaxlib_min: 0.4.2, period: {numpy: 1.24.2, scipy: 1.10.1}}
    0.4.5: {date: 2023-03-02, jaxlib: 0.4.4, jaxlib_min: 0.4.4, period: {numpy: 1.24.2, scipy: 1.10.1}}
    0.4.6: {date: 2023-03-09, jaxlib: 0.4.6, jaxlib_min: 0.4.4, period: {numpy: 1.24.2, scipy: 1.10.1}}
    0.4.7: {date: 2023-03-27, jaxlib: 0.4.7, jaxlib_min: 0.4.6, period: {numpy: 1.24.3, scipy: 1.10.1}}
    0.4.8: {date: 2023-03-29, jaxlib: 0.4.7, jaxlib_min: 0.4.7, period: {numpy: 1.24.3, scipy: 1.10.1}}
    0.4.9: {date: 2023-05-09, jaxlib: 0.4.9, jaxlib_min: 0.4.7, period: {numpy: 1.24.3, scipy: 1.10.1}}
    0.4.10: {date: 2023-05-11, jaxlib: 0.4.10, jaxlib_min: 0.4.7, period: {numpy: 1.24.3, scipy: 1.10.1}}
    0.4.11: {date: 2023-05-31, jaxlib: 0.4.11, jaxlib_min: 0.4.7, period: {numpy: 1.25.0, scipy: 1.11.1}}
    0.4.12: {date: 2023-06-08, jaxlib: 0.4.12, jaxlib_min: 0.4.11, period: {numpy: 1.25.1, scipy: 1.11.1}}
    0.4.13: {date: 2023-06-22, jaxlib: 0.4.13, jaxlib_min: 0.4.11, period: {numpy: 1.25.1, scipy: 1.11.1}}
    0.4.14: {date: 2023-07-27, jaxlib: 0.4.14, jaxlib_min: 0.4.11, period: {numpy: 1.25.2, scipy: 1.11.2}}
    0.4.15: {date: 2023-08-30, jaxlib: 0.4.15, jaxlib_min: 0.4.14, period: {numpy: 1.26.0, scipy: 1.11.3}}
    0.4.16: {date: 2023-09-18, jaxlib: 0.4.16, jaxlib_min: 0.4.14, period: {numpy: 1.26.1, scipy: 1.11.3}}
    0.4.17: {date: 2023-10-03, jaxlib: 0.4.17, jaxlib_min: 0.4.14, period: {numpy: 1.26.1, scipy: 1.11.3}}
    0.4.18: {date: 2023-10-06, jaxlib: 0.4.18, jaxlib_min: 0.4.14, period: {numpy: 1.26.1, scipy: 1.11.3}}
    0.4.19: {date: 2023-10-18, jaxlib: 0.4.19, jaxlib_min: 0.4.14, period: {numpy: 1.26.2, scipy: 1.11.3}}
    0.4.20: {date: 2023-11-02, jaxlib: 0.4.20, jaxlib_min: 0.4.14, period: {numpy: 1.26.2, scipy: 1.11.4}}
    0.4.21: {date: 2023-12-04, jaxlib: 0.4.21, jaxlib_min: 0.4.19, period: {numpy: 1.26.3, scipy: 1.11.4}}

# From JAX's jaxlib-v* tags.
jaxlib: >-
  0.1.47 0.1.48 0.1.49 0.1.50 0.1.51 0.1.52 0.1.55 0.1.56 0.1.57 0.1.58 0.1.59 0.1.60 0.1.61 0.1.62 0.1.63 0.1.64
  0.1.65 0.1.66 0.1.67 0.1.68 0.1.69 0.1.70 0.1.71 0.1.72 0.1.73 0.1.74 0.1.75 0.1.76 0.3.0 0.3.2 0.3.5 0.3.7 0.3.10
  0.3.14 0.3.15 0.3.20 0.3.22 0.3.24 0.3.25 0.4.0 0.4.1 0.4.2 0.4.3 0.4.4 0.4.6 0.4.7 0.4.9 0.4.10 0.4.11 0.4.12
  0.4.13 0.4.14 0.4.15 0.4.16 0.4.17 0.4.18 0.4.19 0.4.20 0.4.21 0.4.22 0.4.23 0.4.24 0.4.25 0.4.26 0.4.27 0.4.28
  0.4.29

# In these two tables the first row that fits applies.
platforms:
  - {jaxlib: <0.1.57, python: 3.6 3.7 3.8, glibc: 2.12, source: &scripts "the scripts in build/ at JAX's release tags"}
  - {jaxlib: <0.1.70, python: 3.6 3.7 3.8 3.9, glibc: 2.12, source: *scripts}
  - {jaxlib: <0.1.75, python: 3.7 3.8 3.9, glibc: 2.12, source: &changelog "JAX's changelog"}
  - {jaxlib: <0.3.24, python: 3.7 3.8 3.9 3.10, glibc: 2.17, source: *changelog}
  - {jaxlib: <0.4.0, python: 3.7 3.8 3.9 3.10 3.11, glibc: 2.17, source: "setup.py at JAX's release tags"}
  - {jaxlib: <0.4.14, python: 3.8 3.9 3.10 3.11, glibc: 2.17, source: *changelog}
  - {jaxlib: <0.4.17, python: 3.9 3.10 3.11, glibc: 2.17, source: *changelog}
  - {jaxlib: <0.4.30, python: 3.9 3.10 3.11 3.12, glibc: 2.17, source: *changelog}
kernels:
  - {jaxlib: <0.1.76, sass: 3.5 5.2 6.0 6.1 7.0, ptx: 7.0, source: *scripts}
  - {jaxlib: <0.4.4, sass: 3.5 5.2 6.0 7.0 8.0, ptx: 8.0, source: *changelog}
  - {jaxlib: <0.4.12, sass: 5.2 6.0 7.0 8.0, ptx: 8.0, source: *changelog}
  - {jaxlib: <0.4.21, sass: 5.2 6.0 7.0 8.0 9.0, ptx: 9.0, source: &bazelrc ".bazelrc at JAX's release tags"}
  - {jaxlib: <0.4.30, sass: 5.0 6.0 7.0 8.0 9.0, ptx: 9.0, source: *bazelrc}

# Newest CUDA and cuDNN first. Until the tag became part of the version, it was the wheel's directory in the bucket.
wheels:
  - {jaxlib: 0.4.29, local: cuda12.cudnn91, cuda: '>=12.1,<13', built_cuda: 12.3, built_cudnn: 9.1,
     source: &setup "setup.py, the README and the changelog at JAX's release tags"}
  - {jaxlib: '>=0.4.26,<=0.4.28', local: cuda12.cudnn89, cuda: '>=12.1,<13', built_cuda: 12.3, built_cudnn: 8.9, source: *setup}
  - {jaxlib: '>=0.4.24,<=0.4.25', local: cuda12.cudnn89, cuda: '>=12.3,<13', built_cuda: 12.3, built_cudnn: 8.9, source: *setup}
  - {jaxlib: '>=0.4.17,<=0.4.23', local: cuda12.cudnn89, cuda: '>=12.2,<13', built_cuda: 12.2, built_cudnn: 8.9, source: *setup}
  - {jaxlib: '>=0.4.13,<=0.4.16', local: cuda12.cudnn89, cuda: '>=12.0,<13', built_cuda: 12.0, built_cudnn: 8.9, source: *setup}
  - {jaxlib: '>=0.4.7,<=0.4.12', local: cuda12.cudnn88, cuda: '>=12.0,<13', built_cuda: 12.0, built_cudnn: 8.8, source: *setup}
  - {jaxlib: '>=0.4.7,<=0.4.25', local: cuda11.cudnn86, cuda: '>=11.8,<12', built_cuda: 11.8, built_cudnn: 8.6, source: *setup}
  - {jaxlib: '>=0.4.0,<0.4.7', local: cuda11.cudnn86, cuda: '>=11.4,<12', built_cuda: 11.8, built_cudnn: 8.6, source: *setup}
  - {jaxlib: '>=0.4.0,<=0.4.7', local: cuda11.cudnn82, cuda: '>=11.4,<12', built_cuda: 11.4, built_cudnn: 8.2, source: *setup}
  - {jaxlib: '>=0.1.73,<0.4.0', local: cuda11.cudnn82, cuda: '>=11.1,<12', built_cuda: 11.1, built_cudnn: 8.2, source: *setup}
  - {jaxlib: '>=0.1.73,<0.4.0', local: cuda11.cudnn805, cuda: '>=11.1,<12', built_cuda: 11.1, built_cudnn: 8.0.5, source: *setup}
  - {jaxlib: '>=0.1.66,<=0.1.72', local: cuda111, cuda: '>=11.1,<12', built_cuda: 11.1, built_cudnn: 8.0.5,
     source: &install "build/install_cuda.sh at JAX's release tags"}
  - {jaxlib: '>=0.1.60,<=0.1.65', local: cuda112, cuda: 11.2, built_cuda: 11.2, built_cudnn: 8.1.0, source: *install}
  - {jaxlib: '>=0.1.57,<=0.1.65', local: cuda111, cuda: 11.1, built_cuda: 11.1, built_cudnn: 8.0.4, source: *install}
  - {jaxlib: '>=0.1.50,<=0.1.70', local: cuda110, cuda: 11.0, built_cuda: 11.0, built_cudnn: 8.0.0, source: *install}
  - {jaxlib: <=0.1.71, local: cuda102, cuda: 10.2, built_cuda: 10.2, built_cudnn: 7.6.5, source: *install}
  - {jaxlib: <=0.1.70, local: cuda101, cuda: 10.1, built_cuda: 10.1, built_cudnn: 7.6,
     source: &symbol "reports that these wheels need cudnnSetCTCLossDescriptorEx, a symbol that is new in cuDNN 7.6"}
  - {jaxlib: <=0.1.56, local: cuda100, cuda: 10.0, built_cuda: 10.0, built_cudnn: 7.6, source: *symbol}
  - {jaxlib: <=0.1.49, local: cuda92, cuda: 9.2, built_cuda: 9.2, built_cudnn: 7.6, source: *symbol}

# The extras cuda11_pip and cuda12_pip took such a wheel, and CUDA from NVIDIA's wheels, which go by the ids in cuda.yaml.
# These are the releases for which no plugin can do the same. In both tables the first row that fits applies.
extras:
  source: requires.txt in jax's sdists from 0.4.8 to 0.4.15, and METADATA in its wheels from 0.4.16 to 0.4.22
  requires:
    - {jaxlib: 0.4.7, flavor: cuda12, wheels: {cuda: '', ptxas: '', cudnn: '', cublas: '', cufft: '', cusolver: '', cusparse: ''}}
    - {jaxlib: '>=0.4.9,<=0.4.10', flavor: cuda12, wheels: {cuda: '', ptxas: '', cudnn: '', cublas: '', cufft: '', cusolver: '',
       cusparse: '', cupti: ''}}
    - {jaxlib: '>=0.4.11,<=0.4.16', flavor: cuda12, wheels: {cuda: '', ptxas: '', cudnn: '>=8.9', cublas: '', cufft: '',
       cusolver: '', cusparse: '', cupti: ''}}
    - {jaxlib: 0.4.17, flavor: cuda12, wheels: {cuda: '>=12.2.140', ptxas: '>=12.2.140', cudnn: '>=8.9', cublas: '>=12.2.5.6',
       cufft: '>=11.0.8.103', cusolver: '>=11.5.2', cusparse: '>=12.1.2.141', cupti: '>=12.2.142'}}
    - {jaxlib: 0.4.18, flavor: cuda12, wheels: {cuda: '>=12.2.140', ptxas: '>=12.2.140', cudnn: '>=8.9', cublas: '>=12.2.5.6',
       cufft: '>=11.0.8.103', cusolver: '>=11.5.2', cusparse: '>=12.1.2.141', cupti: '>=12.2.142', nccl: '>=2.18.3'}}
    - {jaxlib: '>=0.4.19,<=0.4.22', flavor: cuda12, wheels: {cuda: '>=12.2.140', ptxas: '>=12.2.140', cudnn: '>=8.9',
       cublas: '>=12.2.5.6', cufft: '>=11.0.8.103', cusolver: '>=11.5.2', cusparse: '>=12.1.2.141', cupti: '>=12.2.142',
       nccl: '>=2.18.3', nvjitlink: '>=12.2'}}
    - {jaxlib: 0.4.7, flavor: cuda11, wheels: {cuda: '>=11.8', ptxas: '>=11.8', cudnn: '>=8.6', cublas: '>=11.11', cufft: '>=10.9',
       cusolver: '>=11.4', cusparse: '>=11.7'}}
    - {jaxlib: '>=0.4.9,<=0.4.10', flavor: cuda11, wheels: {cuda: '>=11.8', ptxas: '>=11.8', cudnn: '>=8.6', cublas: '>=11.11',
       cufft: '>=10.9', cusolver: '>=11.4', cusparse: '>=11.7', cupti: '>=11.8'}}
    - {jaxlib: '>=0.4.11,<=0.4.17', flavor: cuda11, wheels: {cuda: '>=11.8', ptxas: '>=11.8', cudnn: '>=8.8', cublas: '>=11.11',
       cufft: '>=10.9', cusolver: '>=11.4', cusparse: '>=11.7', cupti: '>=11.8'}}
    - {jaxlib: '>=0.4.18,<=0.4.21', flavor: cuda11, wheels: {cuda: '>=11.8', ptxas: '>=11.8', cudnn: '>=8.8', cublas: '>=11.11',
       cufft: '>=10.9', cusolver: '>=11.4', cusparse: '>=11.7', cupti: '>=11.8', nccl: '>=2.18.3'}}
  # From the package index: the newest of each on the release's cut-off date.
  period:
    - {jaxlib: '>=0.4.21,<=0.4.22', flavor: cuda12, wheels: {cuda: 12.3.101, ptxas: 12.3.107, cudnn: 8.9.7.29,
       cublas: 12.3.4.1, cufft: 11.0.12.1, cusolver: 11.5.4.101, cusparse: 12.2.0.103, cupti: 12.3.101, nccl: 2.19.3,
       nvrtc: 12.3.107, nvjitlink: 12.3.101}}
    - {jaxlib: '>=0.4.19,<=0.4.20', flavor: cuda12, wheels: {cuda: 12.3.101, ptxas: 12.3.103, cudnn: 8.9.6.50,
       cublas: 12.3.4.1, cufft: 11.0.12.1, cusolver: 11.5.4.101, cusparse: 12.2.0.103, cupti: 12.3.101, nccl: 2.19.3,
       nvrtc: 12.3.103, nvjitlink: 12.3.101}}
    - {jaxlib: 0.4.18, flavor: cuda12, wheels: {cuda: 12.3.52, ptxas: 12.3.52, cudnn: 8.9.6.50, cublas: 12.3.2.9,
       cufft: 11.0.11.19, cusolver: 11.5.3.52, cusparse: 12.1.3.153, cupti: 12.3.52, nccl: 2.19.3, nvrtc: 12.3.52,
       nvjitlink: 12.3.52}}
    - {jaxlib: 0.4.17, flavor: cuda12, wheels: {cuda: 12.3.52, ptxas: 12.3.52, cudnn: 8.9.6.50, cublas: 12.3.2.9,
       cufft: 11.0.11.19, cusolver: 11.5.3.52, cusparse: 12.1.3.153, cupti: 12.3.52, nvrtc: 12.3.52,
       nvjitlink: 12.3.52}}
    - {jaxlib: '>=0.4.15,<=0.4.16', flavor: cuda12, wheels: {cuda: 12.2.140, ptxas: 12.2.140, cudnn: 8.9.4.25,
       cublas: 12.2.5.6, cufft: 11.0.8.103, cusolver: 11.5.2.141, cusparse: 12.1.2.141, cupti: 12.2.142,
       nvrtc: 12.2.140, nvjitlink: 12.2.140}}
    - {jaxlib: 0.4.14, flavor: cuda12, wheels: {cuda: 12.2.128, ptxas: 12.2.128, cudnn: 8.9.4.25, cublas: 12.2.4.5,
       cufft: 11.0.8.91, cusolver: 11.5.1.129, cusparse: 12.1.2.129, cupti: 12.2.131, nvrtc: 12.2.128,
       nvjitlink: 12.2.128}}
    - {jaxlib: '>=0.4.11,<=0.4.13', flavor: cuda12, wheels: {cuda: 12.2.53, ptxas: 12.2.91, cudnn: 8.9.2.26,
       cublas: 12.2.1.16, cufft: 11.0.8.15, cusolver: 11.5.0.53, cusparse: 12.1.1.53, cupti: 12.2.60, nvrtc: 12.2.91,
       nvjitlink: 12.2.91}}
    - {jaxlib: '>=0.4.9,<=0.4.10', flavor: cuda12, wheels: {cuda: 12.1.105, ptxas: 12.1.105, cudnn: 8.9.2.26,
       cublas: 12.1.3.1, cufft: 11.0.2.54, cusolver: 11.4.5.107, cusparse: 12.1.0.106, cupti: 12.1.105, nvrtc: 12.1.105,
       nvjitlink: 12.1.105}}
    - {jaxlib: 0.4.7, flavor: cuda12, wheels: {cuda: 12.1.105, ptxas: 12.1.105, cudnn: 8.9.0.131, cublas: 12.1.3.1,
       cufft: 11.0.2.54, cusolver: 11.4.5.107, cusparse: 12.1.0.106, nvrtc: 12.1.105, nvjitlink: 12.1.105}}
    - {jaxlib: '>=0.4.18,<=0.4.21', flavor: cuda11, wheels: {cuda: 11.8.89, ptxas: 11.8.89, cudnn: 8.9.6.50,
       cublas: 11.11.3.6, cufft: 10.9.0.58, cusolver: 11.4.1.48, cusparse: 11.7.5.86, cupti: 11.8.87, nccl: 2.19.3,
       nvrtc: 11.8.89}}
    - {jaxlib: 0.4.17, flavor: cuda11, wheels: {cuda: 11.8.89, ptxas: 11.8.89, cudnn: 8.9.6.50, cublas: 11.11.3.6,
       cufft: 10.9.0.58, cusolver: 11.4.1.48, cusparse: 11.7.5.86, cupti: 11.8.87, nvrtc: 11.8.89}}
    - {jaxlib: '>=0.4.14,<=0.4.16', flavor: cuda11, wheels: {cuda: 11.8.89, ptxas: 11.8.89, cudnn: 8.9.4.25,
       cublas: 11.11.3.6, cufft: 10.9.0.58, cusolver: 11.4.1.48, cusparse: 11.7.5.86, cupti: 11.8.87, nvrtc: 11.8.89}}
    - {jaxlib: '>=0.4.9,<=0.4.13', flavor: cuda11, wheels: {cuda: 11.8.89, ptxas: 11.8.89, cudnn: 8.9.2.26,
       cublas: 11.11.3.6, cufft: 10.9.0.58, cusolver: 11.4.1.48, cusparse: 11.7.5.86, cupti: 11.8.87, nvrtc: 11.8.89}}
    - {jaxlib: 0.4.7, flavor: cuda11, wheels: {cuda: 11.8.89, ptxas: 11.8.89, cudnn: 8.9.0.131, cublas: 11.11.3.6,
       cufft: 10.9.0.58, cusolver: 11.4.1.48, cusparse: 11.7.5.86, nvrtc: 11.8.89}}
