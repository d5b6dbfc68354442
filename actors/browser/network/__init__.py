"""Answers a tab's requests, and records what its pages did not get."""
