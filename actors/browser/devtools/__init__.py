"""Connects to a browser over the Chrome DevTools protocol."""
