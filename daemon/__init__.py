"""The socket server and its client, the tool catalogue, workflows, settings and the CLI."""
