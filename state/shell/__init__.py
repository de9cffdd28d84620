"""Parse a command line, and say what it runs and writes."""
