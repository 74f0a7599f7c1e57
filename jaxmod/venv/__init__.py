"""A researcher's own, writable environment on top of a stack.

In: a directory, a published stack and requirements.
Out: a venv that points to the stack, and its Jupyter kernel.
Start at `make_venv` in `create.py`.
"""
