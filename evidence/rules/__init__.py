"""Findings that need no model. Each rule is a pure function of the stored evidence.

Precision comes first: where a rule cannot be sure, it stays quiet.
"""
