"""Whatever changes a tree, with or without a site.yaml.

In: a `WantedStack`, or the name of one to take away.
Out: a plan, and a tree that holds and publishes it.
Start at `install.py`, which calls `plan.py` and then `execute.py`.
"""
