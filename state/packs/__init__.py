"""Context packs: what an agent needs for one task, within a budget."""
