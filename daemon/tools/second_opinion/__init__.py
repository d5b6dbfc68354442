"""Asking verifier models about a scan's findings or an agent's turn."""
