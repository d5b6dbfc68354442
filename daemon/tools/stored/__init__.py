"""The tools that read, export and delete stored runs."""
