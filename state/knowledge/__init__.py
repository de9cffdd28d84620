"""Project knowledge: proposals, the claims that they become, and outside sources."""
