"""A project's own packages: reading its requirements, choosing versions, and building from source."""
