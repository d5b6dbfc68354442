"""Finds the claims of finished work in an agent's reply, and checks each against the evidence.

`verdict.check_claims` is the entry point. Only the proof tools may import the checker; other code
may import `records`.
"""
