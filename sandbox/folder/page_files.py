"""Finds the file that a static host would serve for a path."""

import os
from pathlib import Path

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEX_NAMES = ("index.html", "index.htm")


def find_index(folder: Path) -> Path | None:
    # pathlib raises for a name that is too long, while os.path returns False.
    return next((folder / name for name in _INDEX_NAMES if os.path.isfile(folder / name)), None)


def find_page_or_file(root: Path, path: str) -> Path | None:
    """Returns the file itself, the page of that name with `.html`, or that folder's index."""
    path = path.strip("/")
    named = (root / path, root / f"{path}.html") if path else ()
    return next((file for file in named if os.path.isfile(file)), None) or find_index(root / path)
