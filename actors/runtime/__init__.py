"""Mailboxes, supervision, and actors in child processes."""
