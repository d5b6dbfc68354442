"""Serves a folder as a static host would, without a socket."""

import mimetypes
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Refusal
from evident.sandbox.folder.layout import FolderLayout, list_page_files, read_layout
from evident.sandbox.folder.page_files import find_page_or_file
from evident.sandbox.grant import FOLDER_ORIGIN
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


_MOST_FOLDERS_ABOVE = 3
_INDEX_FILE = re.compile(r"(?<![^/])index\.html?$")


class StaticFile(NamedTuple):
    """The file that answers a request."""

    file: Path
    status: int = 200
    moved_to: Url | None = None  # The address, with the slash or the base path that it lacked.


class StaticSite:
    """A whole folder, served under the base path for which it was built."""

    def __init__(self, folder: Path) -> None:
        self._root = folder.resolve()

    @cached_property
    def layout(self) -> FolderLayout:
        return read_layout(self._root)

    def serve(self, url: Url, *, is_page: bool, is_typed: bool, max_bytes: int) -> Response:
        """Serves the URL. A typed address may leave the base path out, and a link may not."""
        base = self.layout.base_path
        is_inside = f"{url.path}/".startswith(f"{base}/")
        found = locate_file(self._root, url, base if is_inside else "")
        if is_page and not found:
            found = self._find_substitute(url, is_inside=is_inside)
        elif is_page and found and not is_inside:
            moved = StaticFile(found.file, 308, parse(url.origin + base + url.path + url.query))
            found = moved if is_typed or url.path == "/" else None
        return build_response(url, found, max_bytes)

    def list_addresses(self) -> list[str]:
        """Returns the address of each page in the folder, whether or not anything links to it."""
        paths = (file.relative_to(self._root).as_posix() for file in list_page_files(self._root))
        root = f"{FOLDER_ORIGIN}{self.layout.base_path}/"
        return sorted(root + quote(os.fsencode(_INDEX_FILE.sub("", path))) for path in paths)

    def is_published(self, url: Url) -> bool:
        return self.layout.localize(url) is not None

    def localize(self, url: Url) -> Url | None:
        """Returns None for what the folder lacks, since the published site may serve more."""
        with suppress(Refusal):
            if (own := self.layout.localize(url)) and locate_file(
                self._root, own, self.layout.base_path
            ):
                return own
        return None

    def _find_substitute(self, url: Url, *, is_inside: bool) -> StaticFile | None:
        """Returns what is served in place of a page that does not exist."""
        if not is_inside:
            raise Refusal(
                "outside_base_path",
                f"{url.path} is not part of this build, which was made for "
                f"{self.layout.base_path}/.",
            )
        if self.layout.is_single_page and not Path(url.path).suffix:
            return locate_file(self._root, parse("/", url.href))
        found = locate_file(self._root, parse("/404.html", url.href))
        return found and found._replace(status=404)


def locate_file(root: Path, url: Url, base_path: str = "") -> StaticFile | None:
    """Returns the file that answers the URL, if there is one.

    Raises for a dotfile, and for a symlink that leads out of the resolved `root`.
    """
    path = unquote(url.path.removeprefix(base_path)).strip("/")
    if _is_hidden(Path(path)) or "\0" in path:
        raise _outside_folder_error(url)
    try:
        found = _look_up(root, path, url)
    except PermissionError:
        return StaticFile(root / path, 403)
    except OSError:  # a name that the file system cannot hold is not found either
        return None
    real = found.file.resolve() if found else root
    if not real.is_relative_to(root) or _is_hidden(real.relative_to(root)):
        raise _outside_folder_error(url)
    return found


def is_above_folder(folder: str, url: Url) -> bool:
    """Tells whether a missing file would be served if a folder above this one had been named."""
    path = unquote(url.path).strip("/")
    return any(os.path.isfile(above / path) for above in Path(folder).parents[:_MOST_FOLDERS_ABOVE])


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
    typed = ("content-type", f"{mime}; charset={response.charset}")
    # The length shows that a page which omits its closing tags has arrived whole.
    return replace(response, headers=(typed, ("content-length", str(len(body)))))


def _look_up(root: Path, path: str, url: Url) -> StaticFile | None:
    # This raises for a folder that may not be read, which `find_page_or_file` would only miss.
    is_folder = (root / path).is_dir()
    if not (file := find_page_or_file(root, path)):
        return None
    if is_folder and file.parent == root / path and not url.path.endswith("/"):
        return StaticFile(file, 308, parse(f"{url.origin}{url.path}/{url.query}"))
    return StaticFile(file)


def _error_response(url: Url, status: HTTPStatus) -> Response:
    plain = (("content-type", "text/plain"),)
    return Response(url, status.value, plain, status.phrase.encode(), "folder")


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)


def _outside_folder_error(url: Url) -> Refusal:
    return Refusal(
        "outside_folder",
        f"{url.path} is a dotfile or lies outside the folder, so it is not served.",
    )
