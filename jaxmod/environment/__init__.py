"""What loading a stack or a module does to a shell.

In: a list of operations, or the name of one of the site's modules.
Out: variables, or commands for a shell.
Start at `Environment` in `operations.py`.
"""
