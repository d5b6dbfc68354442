"""Makes the names of baselines, which are also the names of their folders."""

import hashlib
import re

from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import Url, short_name
from evident.evidence.text.normalize import clip, fold

_LONGEST_NAME = 60


def slugify(name: str) -> str:
    """Makes a name safe as a file name on any system.

    A long name is cut, and ends in a hash so that it stays different from similar names.
    """
    plain = re.sub(r"[^\w.]+", "-", fold(name)).strip("-.").replace("..", ".")
    if len(plain.encode()) <= _LONGEST_NAME:
        return plain
    return f"{plain.encode()[: _LONGEST_NAME - 9].decode(errors='ignore')}-{_hash_text(plain)}"


def make_default_name(url: Url, site: str | None, viewport: Viewport, *details: str) -> str:
    """Makes the name for a baseline that the user did not name.

    Without a `site`, a page gets the same name wherever it is served. `details` are whatever else
    tells two gates apart, such as the selector.
    """
    site_name = (site or "").rpartition("/")[2]
    page = short_name(url.href).strip("/") or "home"
    identity = "\n".join([site or "", short_name(url.href), *details])
    label = clip(f"{site_name} {page}", 36)
    return slugify(f"{label} {viewport.label} {_hash_text(identity)}")


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
