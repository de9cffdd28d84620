"""All rules and all I/O. Imports no UI, MCP or command-line library."""
