"""Making what users load say what the index says.

In: a tree's `Index`.
Out: Lua and Tcl modulefiles, .modulerc files, Jupyter kernels and notices.
Start at `publish` in `modulefiles.py`.
"""
