"""Removes secrets from text.

The plugin is installed as one folder and cannot import Evident, so these modules live here and
`evidence/text` has links to them. They may import only the standard library and each other.
"""
