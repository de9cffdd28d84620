"""What a person needs to see to decide on an item, as plain blocks."""
