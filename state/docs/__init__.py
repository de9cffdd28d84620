"""Freshness of docs, and the docs layer in Slate's format."""
