"""Compares a run with an earlier one."""
