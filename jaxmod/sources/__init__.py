"""Where packages come from.

In: pip's and uv's settings, and the places that requirements name.
Out: listings, downloads and uv's answers, with no secret in anything stored or shown.
Start at `configured_sources` in `settings.py`; `uv.py` is the only file that knows uv.
"""
