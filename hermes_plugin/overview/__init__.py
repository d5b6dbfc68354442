"""Builds the views of a whole Hermes profile, for the dashboard's tab and the Desktop popover.

Only the dashboard's routes import this package, so a chat never loads it. It reads Hermes's own
records when a view is asked for, and writes nothing but reply ratings.
"""
