"""A run in progress, with its grants, its browser session and its model session."""
