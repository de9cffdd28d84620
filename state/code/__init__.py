"""Symbols, imports and citations."""
