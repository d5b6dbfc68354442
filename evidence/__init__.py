"""Records of a run, and the rules over them. Nothing here does I/O."""

__version__ = "0.2.0"
