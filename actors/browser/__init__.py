"""Warm worker processes, each with a jailed Chromium and a fresh context for every run."""
