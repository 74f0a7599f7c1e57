"""The CUDA, cuDNN and NCCL that a site already has.

In: the site's modules or prefixes, or a pasted listing.
Out: a `Toolkit` for a stack to link to, and the releases of JAX that run on it.
Start at `site_toolkit` and `scan_site` in `scan.py`.
"""
