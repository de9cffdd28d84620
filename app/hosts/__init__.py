"""Hook adapters, one per agent host."""
