"""Finds the claims in an agent's reply."""
