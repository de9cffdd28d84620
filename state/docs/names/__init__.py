"""Find the names in a doc that the repository once declared and no longer has."""
