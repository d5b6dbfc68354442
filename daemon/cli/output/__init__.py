"""Writes results to the terminal and as JUnit XML."""
