"""Boards, tickets and roles, in Context Compass's format."""
