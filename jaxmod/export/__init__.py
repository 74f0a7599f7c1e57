"""A stack or a venv, in the form that another tool takes.

In: its name, and a format.
Out: pins for pip or conda, a job script, or an SBOM.
Start at `formats.py`.
"""
