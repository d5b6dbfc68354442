"""Saving and verifying tests, replaying runs, and running checks files."""
