"""Checks a site again with saved tests and checks files. No model takes part."""
