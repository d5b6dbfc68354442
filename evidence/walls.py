"""Telling a site's content from the wall or the error page that stands in its place."""

import re

from evidence.problem import Blocked, Fault, SiteFault

_TURNED_AWAY = (401, 403, 407, 429, 451)
_CHALLENGE = re.compile(
    r"checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|unusual traffic from|press (?:&|and) hold to confirm|pardon our interruption"
    r"|incapsula incident"
    r"|^(?:just a moment|attention required|access denied)(?:[.!…]*$|! \|)",
    re.IGNORECASE | re.MULTILINE,
)
# A contact form asks this too, but further down and beside its other fields.
_OPENING_CHALLENGE = re.compile(
    r"(?:verify|verifying|confirm|prove)(?: that)? you(?: are|'re|’re) "
    r"(?:a |not a )?(?:human|robot)(?!.*\d)"
    r"|are you a (?:human|robot)|complete the (?:security check|captcha)",
    re.IGNORECASE,
)
# An article about bot challenges uses the same words, but at length.
_LONGEST_CHALLENGE = 600


def wall(url: str, status: int | None, title: str, text: str) -> Fault | None:
    opening = "\n".join([title, *text.splitlines()[:2]])
    challenged = len(text) <= _LONGEST_CHALLENGE and (
        _CHALLENGE.search(f"{title}\n{text}") or _OPENING_CHALLENGE.search(opening)
    )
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
