"""Choosing versions, with uv, inside the limits that the rules set.

In: a `Request`.
Out: a `Lock`, or the reason that there is none.
Start at `request.py`, then `lock_stack` in `resolver.py`.
"""
