"""Findings, the quotes that support them, and their validation."""
