"""site.yaml: reading it, its locks, and planning, applying and auditing what it describes."""
