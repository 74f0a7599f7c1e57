"""Matched JAX, CUDA and cuDNN stacks as Lmod and Tcl modules. The Python interface is `jaxmod.api`."""

from jaxmod.compat import keep_old_names

__version__ = "0.1.0"

keep_old_names()
