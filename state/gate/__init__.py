"""Certification of agent runs."""
