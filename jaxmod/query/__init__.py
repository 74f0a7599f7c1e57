"""Which stacks are published or could be installed. It must stay quick, so mind what it imports.

In: a search term or some versions, nodes, and the visible trees.
Out: the stacks with their verdicts, and their listing.
Start at `search` in `stacks.py`.
"""
