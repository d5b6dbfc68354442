"""One package or module for each family of tools. Tools do their I/O through actors."""
