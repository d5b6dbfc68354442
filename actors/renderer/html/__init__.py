"""Rendering a report as one HTML file."""
