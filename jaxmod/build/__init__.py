"""From a lock to a sealed prefix. Only fetching and building a source need a network.

In: a `Request` and its `Lock`.
Out: wheels in the tree's wheelhouse, and a read-only prefix with its `Receipt`.
Start at `fetch.py`, then `prefix.py`.
"""
