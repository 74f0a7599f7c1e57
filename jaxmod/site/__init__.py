"""A whole site, as its site.yaml describes it.

In: site.yaml, and the locks beside it.
Out: a plan, a tree that follows it, its status, and the users' page.
Start at `load_site` in `config.py`, then `apply.py`.
"""
