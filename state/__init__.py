"""All rules and all I/O. Imports no UI, MCP or command-line library."""

PROGRAM = "ctx-tui"
MCP_SERVER = "ctx"
PLUGIN_VARIABLE = "CTX_PLUGIN"
"""Set for a hook or a server that our plugin starts, as opposed to a project's own settings."""
