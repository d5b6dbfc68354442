"""Telling a site's content from the wall or the error page that stands in its place."""

import re

from evidence.problem import Blocked, Fault, SiteFault

_TURNED_AWAY = (401, 403, 407, 429, 451)
_CHALLENGE = re.compile(
    r"^just a moment|attention required|checking (?:your browser|if the site connection)"
    r"|(?:verify|verifying|confirm|prove)(?: that)? you(?: are|'re|’re) (?:a "
    r"|not a )?(?:human|robot)"
    r"|are you a (?:human|robot)|enable javascript and cookies to continue|unusual traffic"
    r"|press (?:&|and) hold to confirm|complete the (?:security check|captcha)|^access denied"
    r"|pardon our interruption|request unsuccessful\. incapsula",
    re.IGNORECASE | re.MULTILINE,
)
# An article about bot challenges uses the same words, but at length.
_LONGEST_CHALLENGE = 600


def wall(url: str, status: int | None, title: str, text: str) -> Fault | None:
    challenged = len(text) <= _LONGEST_CHALLENGE and _CHALLENGE.search(f"{title}\n{text}")
    if challenged or status in _TURNED_AWAY:
        answer = "a bot challenge" if challenged else f"HTTP {status}"
        return Blocked(
            "bot_wall",
            f"{url} turned Evident away with {answer}; if the site is yours, allow user agents "
            "that contain “Evident/” in its firewall, or set origin_headers for a "
            "protected preview.",
        ).fault
    if status is not None and status >= 400:
        return SiteFault(
            "http_error", f"{url} answered HTTP {status}; check the address and the server."
        ).fault
    return None
