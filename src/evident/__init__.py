"""Evident. Its modules are private: use it through the command, MCP or the Hermes plugin.

In a checkout, each subpackage here is a link to the top-level folder of the same name.
"""
