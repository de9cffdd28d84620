"""The search index: a cache in SQLite of what the repository holds."""
