"""Checking the claims in an agent's reply against stored evidence."""
