"""Reads what the user typed or saved: targets, paths, lists and checks files."""
