"""Examining a Python environment, whoever made it.

In: a Python, and this shell's variables.
Out: a `Report`: what JAX would use, what is wrong, and the commands that cure it.
Start at `diagnose` in `report.py`.
"""
