"""Reads a list of sites from text, CSV or a workbook."""
