"""The MCP server. It lists the catalogue's tools, and forwards their calls to the daemon."""
