"""The daemon's process and its connections."""
