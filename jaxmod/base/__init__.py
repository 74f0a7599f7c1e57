"""Plumbing that knows nothing of JAX.

In: paths, commands and text.
Out: records read or written safely, the output of programs, and `JaxmodError`.
Start at `errors.py`, `files.py` and `process.py`.
"""
