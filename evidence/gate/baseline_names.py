"""Makes the names of baselines, which are also the names of their folders."""

import hashlib
import re

from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import Url, short_name
from evident.evidence.text.normalize import clip, fold

_LONGEST_NAME = 60


def slug(name: str) -> str:
    """Fit for a file name on any system. A long one keeps its difference from others in a hash."""
    plain = re.sub(r"[^\w.]+", "-", fold(name)).strip("-.").replace("..", ".")
    if len(plain.encode()) <= _LONGEST_NAME:
        return plain
    return f"{plain.encode()[: _LONGEST_NAME - 9].decode(errors='ignore')}-{_digest(plain)}"


def usual_name(url: Url, site: str | None, viewport: Viewport, *details: str) -> str:
    """For a gate that names no baseline. Without a `site`, it is the same wherever it is served."""
    where = (site or "").rpartition("/")[2]
    page = short_name(url.href).strip("/") or "home"
    exact = "\n".join([site or "", short_name(url.href), *details])
    return slug(
        f"{clip(f'{where} {page}', 36)} {viewport.width}x{viewport.height} {_digest(exact)}"
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
