"""One module for each agent host, with all that we know of it."""
