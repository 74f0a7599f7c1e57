"""Testing a stack by running the probe in the stack's own Python.

In: a `Receipt` or a published stack.
Out: a `Result` for each node class, stored in the tree.
Start at `here.py` for this node, and `batch.py` for jobs.
"""
