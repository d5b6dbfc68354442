"""Checking a site again: saved tests, checks files and replays. No model has a part in it."""
