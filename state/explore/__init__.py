"""Questions about the project, answered from the index and the records together."""
