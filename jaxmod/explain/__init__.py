"""Naming the cause in a job's log.

In: logs, and the known messages and causes in `data/`.
Out: an `Explanation`: findings, likeliest first.
Start at `explain_files` in `causes.py`.
"""
