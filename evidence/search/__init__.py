"""Ranking a page's passages against a question."""
