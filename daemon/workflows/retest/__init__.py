"""Checking a site again: saving tests, verifying them and runs, checks files, and the demo."""
