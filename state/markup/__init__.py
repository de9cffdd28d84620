"""One module for each doc format: its headings, blocks and links."""
