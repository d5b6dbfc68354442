"""Serves a folder as a static host would, without a socket."""

import mimetypes
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Refusal
from evident.sandbox.response import Response

# Built-in types only: the machine's own tables differ, and browsers are strict about scripts.
_TYPES = mimetypes.MimeTypes()
for _suffix, _type in {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xhtml": "application/xhtml+xml",
}.items():
    _TYPES.add_type(_type, _suffix)


PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


class StaticFile(NamedTuple):
    """The file that answers a request."""

    file: Path
    status: int = 200
    moved_to: Url | None = None  # a folder's address, with the slash that it lacked
    is_fallback: bool = False  # It is served in place of a file that does not exist.


def serve(folder: Path, url: Url, *, is_page: bool, max_bytes: int) -> Response:
    return build_response(url, locate_file(folder.resolve(), url, is_page=is_page), max_bytes)


def locate_file(root: Path, url: Url, *, is_page: bool) -> StaticFile | None:
    """Returns the file that answers the URL, if there is one.

    Raises for a dotfile, and for a symlink that leads out of the resolved `root`.
    """
    path = unquote(url.path).strip("/")
    if _is_hidden(Path(path)) or "\0" in path:
        raise _outside_folder_error(url)
    try:
        found = _look_up(root, path, url, is_page)
    except PermissionError:
        return StaticFile(root / path, 403)
    except OSError:  # a name that the file system cannot hold is not found either
        return None
    real = found.file.resolve() if found else root
    if not real.is_relative_to(root) or _is_hidden(real.relative_to(root)):
        raise _outside_folder_error(url)
    return found


def build_response(url: Url, found: StaticFile | None, max_bytes: int) -> Response:
    """Builds the response. It reads at most `max_bytes` + 1, so the caller can detect excess."""
    if found is None:
        return _error_response(url, HTTPStatus.NOT_FOUND)
    if found.moved_to:
        return Response(url, found.status, (("location", found.moved_to.href),), b"", "folder")
    try:
        with found.file.open("rb") as stream:
            body = stream.read(max_bytes + 1)
    except PermissionError:
        return _error_response(url, HTTPStatus.FORBIDDEN)
    except OSError:
        return _error_response(url, HTTPStatus.NOT_FOUND)
    mime = _TYPES.guess_type(found.file.name)[0] or "application/octet-stream"
    response = Response(url, found.status, (("content-type", mime),), body, "folder")
    if not mime.startswith("text/"):
        return response
    # Static hosts say UTF-8, and a page that relies on it would otherwise be garbled.
    return replace(response, headers=(("content-type", f"{mime}; charset={response.charset}"),))


def _look_up(root: Path, path: str, url: Url, is_page: bool) -> StaticFile | None:
    if (target := root / path).is_file():
        return StaticFile(target)
    if path and (clean := root / f"{path}.html").is_file():
        return StaticFile(clean)
    if (index := target / "index.html").is_file():
        if url.path.endswith("/"):
            return StaticFile(index)
        return StaticFile(index, 308, parse(f"{url.origin}{url.path}/{url.query}"))
    if is_page and not target.suffix and _is_single_page(root):
        return StaticFile(root / "index.html", is_fallback=True)
    if is_page and (missing := root / "404.html").is_file():
        return StaticFile(missing, 404, is_fallback=True)
    return None


def _error_response(url: Url, status: HTTPStatus) -> Response:
    plain = (("content-type", "text/plain"),)
    return Response(url, status.value, plain, status.phrase.encode(), "folder")


def _is_single_page(root: Path) -> bool:
    """Detects an app that routes in the browser. Elsewhere a fallback would hide broken links."""
    index = root / "index.html"
    if not index.is_file() or (root / "404.html").is_file():
        return False
    with index.open("rb") as stream:
        return b"<script" in stream.read(1 << 20).lower()


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)


def _outside_folder_error(url: Url) -> Refusal:
    return Refusal(
        "outside_folder",
        f"{url.path} is a dotfile or lies outside the folder, so it is not served.",
    )
