"""A folder served as a site, with no socket: what a static host would answer."""

import mimetypes
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from evidence.pages import Url
from evidence.problem import Refusal
from sandbox.response import Response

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


def serve(folder: Path, url: Url, *, is_page: bool, max_bytes: int) -> Response:
    """Reads one byte past `max_bytes` at most, so that the caller can tell."""
    root = folder.resolve()
    path = unquote(url.path).strip("/")
    if _is_hidden(Path(path)) or "\0" in path:
        raise _confined(url)

    def answer(status: int, file: Path) -> Response:
        real = file.resolve()
        if not real.is_relative_to(root) or _is_hidden(real.relative_to(root)):
            raise _confined(url)
        mime = _TYPES.guess_type(file.name)[0] or "application/octet-stream"
        with real.open("rb") as stream:
            body = stream.read(max_bytes + 1)
        response = Response(url, status, (("content-type", mime),), body, "folder")
        if not mime.startswith("text/"):
            return response
        # Static hosts say UTF-8, and a page that relies on it would otherwise be garbled.
        return replace(response, headers=(("content-type", f"{mime}; charset={response.charset}"),))

    target = root / path
    try:
        if target.is_file():
            return answer(200, target)
        if path and (clean := root / f"{path}.html").is_file():
            return answer(200, clean)
        if (index := target / "index.html").is_file():
            if url.path.endswith("/"):
                return answer(200, index)
            moved = (("location", f"{url.origin}{url.path}/{url.query}"),)
            return Response(url, 308, moved, b"", "folder")
        if is_page and not target.suffix and _is_single_page(root):
            return answer(200, root / "index.html")
        if is_page and (missing := root / "404.html").is_file():
            return answer(404, missing)
    except PermissionError:
        return Response(url, 403, (("content-type", "text/plain"),), b"Not readable", "folder")
    except OSError:  # a name that the file system cannot hold is not found either
        pass
    return Response(url, 404, (("content-type", "text/plain"),), b"Not found", "folder")


def _is_single_page(root: Path) -> bool:
    """Only an app routes in the browser. Elsewhere a fallback would hide broken links."""
    index = root / "index.html"
    if not index.is_file() or (root / "404.html").is_file():
        return False
    with index.open("rb") as stream:
        return b"<script" in stream.read(1 << 20).lower()


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)


def _confined(url: Url) -> Refusal:
    return Refusal(
        "outside_folder",
        f"{url.path} is a dotfile or lies outside the folder, so it is not served.",
    )
