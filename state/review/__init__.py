"""A change under review: its files, proof, marks and comments, and landing it."""
