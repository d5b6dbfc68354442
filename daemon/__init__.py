"""The socket server and its client, the tools, the settings and the CLI."""
