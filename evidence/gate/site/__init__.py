"""The gate of several pages: which of them to render, and what their results come to."""
