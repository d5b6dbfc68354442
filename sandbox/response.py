"""An HTTP response whose body has been read and decompressed."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property

import webencodings

from evident.evidence.capture.step import Transfer
from evident.evidence.capture.urls import Url, web_url

_REDIRECTS = (301, 302, 303, 307, 308)
_FINGERPRINTED_HEADERS = (
    "content-type", "content-security-policy", "access-control-allow-origin", "location", "refresh",
    "x-frame-options", "x-content-type-options", "content-disposition",
)  # fmt: skip
_CHARSET = re.compile(r"""charset\s*=\s*+["']?\s*([\w.:-]+)""", re.IGNORECASE)
_DECLARED = re.compile(
    rb"""<(?:meta\b[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*+["']?\s*([\w.:-]+)"""
)
_HTML = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True)
class Response:
    url: Url
    status: int
    headers: tuple[tuple[str, str], ...]  # names in lower case
    body: bytes
    peer: str
    # The values of Set-Cookie. They are kept apart, so that nothing passes them on by accident.
    cookies: tuple[str, ...] = field(default=(), repr=False)

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key == name)

    @property
    def mime(self) -> str:
        return re.split("[;,]", self.header("content-type"))[0].strip().lower()

    @property
    def is_html(self) -> bool:
        return self.mime in _HTML or (not self.mime and self.body.lstrip()[:1] == b"<")

    @property
    def is_pdf(self) -> bool:
        return self.mime == "application/pdf" or self.body.startswith(b"%PDF-")

    @property
    def redirect(self) -> Url | None:
        location = self.header("location")
        return web_url(location, self.url.href) if self.status in _REDIRECTS and location else None

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer(self.mime, len(self.body), hashlib.sha256(self.body).hexdigest(), self.peer)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that is equal for two responses that a browser would treat alike."""
        headers = [
            self.header(name).replace(self.url.origin, "") for name in _FINGERPRINTED_HEADERS
        ]
        # Two servers word their errors differently.
        parts = (self.transfer.sha256, headers, self.cookies) if self.status < 400 else ()
        return hashlib.sha256(repr((self.status, parts)).encode()).hexdigest()

    @cached_property
    def charset(self) -> str:
        """Chosen as a browser does: from the header, then from the document, then by a guess."""
        if (sent := _CHARSET.search(self.header("content-type"))) and webencodings.lookup(sent[1]):
            return sent[1]
        declared = _DECLARED.search(self.body[:65536].lower())
        if declared and (encoding := webencodings.lookup(declared[1].decode())):
            # A declaration that could be read as ASCII was not written in UTF-16.
            return "utf-8" if encoding.name.startswith("utf-16") else str(encoding.name)
        try:
            self.body.decode()
        except UnicodeDecodeError:
            return "windows-1252"
        return "utf-8"

    def text(self) -> str:
        """Decodes the body. A byte-order mark overrules `charset`."""
        return str(webencodings.decode(self.body, self.charset, errors="replace")[0])
