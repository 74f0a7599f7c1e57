"""All that jaxmod stores under a root, and the lock on writing it.

In: a root.
Out: typed records: the index, the layout, the ledger, and each stack's lock, receipt and results.
Start at `Tree` in `root.py`, then `index.py`.
"""
