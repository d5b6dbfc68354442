"""Serves a folder or a file on this machine as a site."""
