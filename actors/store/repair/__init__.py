"""Checking and rebuilding the run index."""
