"""Reading, exporting and deleting stored runs."""
