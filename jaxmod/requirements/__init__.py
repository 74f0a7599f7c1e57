"""What a project asks for.

In: `--with` and `-r`.
Out: named requirements and a `Project`.
Start at `read_requirements` in `reading.py`.
"""
