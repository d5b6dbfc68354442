"""A run as it leaves Evident: its results as rows, and the copy that a client may see."""
