"""Decides, for every tool, whether what was captured is the page that was asked for."""
