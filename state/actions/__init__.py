"""Every write, as a function from a context to a plan."""
