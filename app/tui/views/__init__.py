"""What each pane and view lists: one module for each feature."""
