"""The MCP Apps viewer: one fixed page that shows a run inside a chat, and the data that it reads.

The page reads resources through its host. None of them is listed or added to a tool's result, so
the viewer costs the model nothing.
"""
