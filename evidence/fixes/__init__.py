"""Decides whether a later run proves an earlier finding fixed, by its rule or by a saved test."""
