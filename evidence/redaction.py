"""Taking credentials out of text and arguments, before they are stored or shown to a model.

A secret is known by the name it is given or by its own shape. Each pattern begins at a word's edge
and repeats within bounds, so the time taken is linear in the text.
"""

import re
from collections.abc import Mapping

REDACTED = "[redacted]"
_DEEPEST = 20
_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|auth|dsn|otp|sig)|secret|token|credentials?"
    r"|(?:api|access|private|secret|signing|license|ssh)[_ -]?key|[_-]key|authorization|cookie"
    r"|signature|bypass)"
)
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}(?:[_-]?(?:id|value|hash|base))?$|secrets$", re.I)
# Quotes are escaped where the text is JSON inside JSON.
_VALUE = r"""(?:\\"[^"\n]{0,4096}?(?=\\")|"(?:[^"\\\n]|\\.){1,4096}|'[^'\n]{1,4096}"""
_VALUE += r"""|[^\s"'\\&,;{\[]+)"""
# The first group of each is kept, and the rest is the secret.
_NAMED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""(\b(?:authorization|cookie): {0,3})[^\n"'\\]+""",
        r"(\b(?:bearer|basic) )(?=[a-z]{0,40}[\d_=+/-])[\w.~+/=-]{12,}",
        r"(://[^\s/:@]{0,200}:)[^\s/]{1,400}(?=@)",
        r"((?:\s-u|--user)[ =]['\"]?[^\s:]{1,200}:)[^\s'\"]+",
        r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+",
        r"([?&]key=)[^\s&\"']+",
    )
)
_ASSIGNED = re.compile(
    rf"""(?P<name>{_SECRET_WORD}(?:\\?["'])? {{0,3}}[:=] {{0,3}}|--(?:[a-z]{{1,20}}-)?"""
    rf"""(?:password|token|secret|api-key) (?!-))(?P<value>{_VALUE})""",
    re.IGNORECASE,
)
_SHAPED = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"
    r"|(?:(?<![\w-])|(?<=\\n))(?:(?:sk|rk|xai|gsk|hf|npm|pypi|whsec|glpat|shpat|nfp|gh[pousr]"
    r"|github_pat|xox[a-z])[-_][\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|SG\.[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:bot)?\d{8,10}:[\w-]{35})"
)


def redacted(text: str) -> str:
    text = _SHAPED.sub(REDACTED, text)
    for pattern in _NAMED:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return _ASSIGNED.sub(_without_value, text)


def redacted_arguments(value: object, depth: int = 0) -> object:
    """JSON of any shape. Whatever stands under a secret's name goes whole."""
    if depth > _DEEPEST:
        return REDACTED
    if isinstance(value, Mapping):
        return {
            redacted(str(name)): REDACTED
            if _SECRET_NAME.search(str(name))
            else redacted_arguments(inner, depth + 1)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [redacted_arguments(inner, depth + 1) for inner in value]
    return redacted(value) if isinstance(value, str) else value


def _without_value(found: re.Match[str]) -> str:
    opening_quote = re.match(r"""(?:\\?["'])?""", found["value"])
    return f"{found['name']}{opening_quote[0] if opening_quote else ''}{REDACTED}"
