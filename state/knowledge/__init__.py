"""Proposals for project knowledge."""
