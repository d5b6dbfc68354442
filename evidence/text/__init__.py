"""Normalizing and searching text, reading amounts, and removing secrets."""
