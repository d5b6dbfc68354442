"""The MCP front end. Its tools come from the catalogue, and its work is done by the daemon."""
