"""The probe. It runs in a stack's Python, which may be as old as 3.6 and has no jaxmod: import nothing from there.

In: a plan, as JSON on standard input.
Out: each check with its status, as JSON.
Start at `main` in `parts.py`.
"""
