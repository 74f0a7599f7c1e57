"""The compatibility rules, as pure functions over the catalog.

In: a name or a `Combination`, and nodes.
Out: a `Verdict` with its reasons, and the `Limit`s that a lock resolves inside.
Start at `judge` in `verdict.py`.
"""
