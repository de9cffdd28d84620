"""Read the subjects into one value, derive the inbox, and keep both current."""
