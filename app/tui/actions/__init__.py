"""What the keys do to files: one module for each feature, and each action declared whole."""
