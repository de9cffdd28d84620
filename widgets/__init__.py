"""Textual widgets: values in, messages out. No file or Git access."""
