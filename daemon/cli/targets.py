"""What a typed target names: a site, or a folder or file on this machine."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from evidence.problem import Unavailable
from sandbox.grant import FOLDER_ORIGIN
from sandbox.urls import unwrap

_PAGES = (".html", ".htm", ".xhtml")


class Target(NamedTuple):
    url: str
    folder: str | None = None


def target_of(typed: str) -> Target:
    text = unwrap(typed)
    if text.lower().startswith("file:"):
        return _on_disk(Path(unquote(urlsplit(text).path)))
    if text and "://" not in text:
        path = Path(os.path.expanduser(text))  # the method raises for an unknown user
        looks_like_one = text.startswith(("/", ".", "~")) and not text.startswith("//")
        if looks_like_one or os.path.exists(path) or ("/" not in text and path.suffix in _PAGES):
            return _on_disk(path)
    return Target(typed)


def _on_disk(path: Path) -> Target:
    if path.is_file() and path.suffix.lower() in _PAGES:
        return Target(f"{FOLDER_ORIGIN}/{quote(path.name)}", str(path.parent.resolve()))
    if (path / "index.html").is_file():
        return Target(f"{FOLDER_ORIGIN}/", str(path.resolve()))
    if path.is_dir():
        cause = "has no index.html; name the folder of the built site, or one of its HTML files"
    elif path.exists():
        cause = "is not an HTML file; name a page, a site's folder, or a web address"
    else:
        cause = "does not exist; check the path, or give a web address"
    raise Unavailable("bad_target", f"{path} {cause}.")
