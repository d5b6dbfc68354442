"""Asking AI models about a site, checking their sources, and reading competitors."""
