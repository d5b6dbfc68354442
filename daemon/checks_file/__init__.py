"""Reads and writes checks files, for the CLI and for `evident_check`."""
