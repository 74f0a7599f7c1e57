"""Batch systems, one file for each.

In: a published stack, and a job's shape and options.
Out: a job script.
Start at `job_script` in `slurm.py`.
"""
