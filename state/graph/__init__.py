"""The source graph: modules and classes, with what people wrote about them, in Context Compass's format."""
