"""The ways in: the app, the commands, the MCP server, the hooks and the demo."""
