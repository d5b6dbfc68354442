"""Removes credentials from text and arguments, before they are stored or shown to a model.

A secret is recognised by its name or by its own shape. Each pattern starts at the edge of a word
and has bounded repeats, so the time taken is linear in the length of the text.
"""

import json
import re
from collections.abc import Mapping

from .secret_names import (
    AMBIGUOUS_WORDS,
    SECRET_ENDINGS,
    SECRET_WORDS,
    looks_generated,
)

REDACTED = "[redacted]"
_DEEPEST = 20
_SECRET_WORD = rf"(?:{SECRET_ENDINGS}|(?<![a-z])(?:{SECRET_WORDS})|[_-](?:key|salt)|cookie)"
_QUALIFIER = r"(?:id|value|hash|base|(?:[_-][a-z0-9]{1,20}){1,3})"  # TOKEN_PROD
_NAME = rf"{_SECRET_WORD}{_QUALIFIER}?"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}(?P<qualifier>{_QUALIFIER})?$", re.IGNORECASE)
# Under a qualified name these are settings and counts, such as `token_limit` or `pass_rate`.
_HARMLESS = re.compile(r"(?:true|false|null|none|\d{1,7}(?:\.\d+)?%?)[.)}\]]*", re.IGNORECASE)
_QUOTE = r"""\\?["']"""
_GAP = r"(?:[ \t]|\\t){0,40}"
_TYPE = rf":{_GAP}(?:&?str(?:ing)?|secretstr)\??{_GAP}(?==)"
# Quotes are escaped where the text is JSON inside JSON.
_VALUE = r"""(?:\\"[^"\n]{0,4096}?(?=\\")|"(?:[^"\\\n]|\\.){1,4096}|'[^'\n]{1,4096}"""
_VALUE += r"""|[^\s"'\\&,;{\[]+)"""
# Each pattern's first group is kept, and the rest of its match is the secret.
_NAMED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""(\b(?:authorization|cookie): {0,3})[^\n"'\\]+""",
        r"(\b(?:bearer|basic) )(?=[a-z]{0,40}[\d_=+/-])[\w.~+/=-]{12,}",
        r"(://[^\s/:@]{0,200}:)[^\s/]{1,400}(?=@)",
        # A password may hold a slash, but in `:5173/@vite` or `:$PORT/@vite` there is a port.
        r"""(://[^\s/:@\[]{0,200}:)(?!\d{1,5}[/?#,]|[${])[^\s@"'\\]{1,400}(?=@)""",
        r"((?:\s-u|--user)[ =]?['\"]?[^\s:]{1,200}:)[^\s'\"]+",
        r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+",
        r"([?&]key=)[^\s&\"']+",
        r"(\b(?:mysql|mariadb)[a-z]{0,6} [^\n|;&]{0,200}?(?<= )-p['\"]?)[^\s'\"]+",
        r"(\b(?:sshpass|(?:docker|podman|helm registry|az) login)\b[^\n|;&]{0,200}? -p ?['\"]?)"
        r"[^\s'\"]+",
        r"(\bredis-cli\b[^\n|;&]{0,200}? -a ['\"]?)[^\s'\"]+",
        r"(\becho )[^\n|]{1,200}(?=\| ?(?:sudo -S|[^\n|]{0,200}--password-stdin))",
        rf"(<[\w:.-]{{0,60}}{_NAME}>)[^<\n]{{1,4096}}(?=</)",
    )
)
_ASSIGNED = re.compile(
    "(?P<name>"
    + "|".join(
        (
            rf"{_SECRET_WORD}(?P<qualifier>{_QUALIFIER})?(?:{_QUOTE}\]?)?(?:{_TYPE})?"
            rf"{_GAP}(?:=>|:=|[:=]){_GAP}",
            r"--(?:[a-z]{1,20}-)?(?:password|token|secret|api-key) (?!-)",
            # define("DB_PASSWORD", "…")
            rf"\({_GAP}{_QUOTE}\w{{0,60}}{_NAME}{_QUOTE},{_GAP}(?={_QUOTE})",
            # A name and its value side by side, in YAML, JSON or XML.
            rf"{_NAME}(?:{_QUOTE})?,?(?:\s|\\n){{0,40}}(?:{_QUOTE})?(?<=[\s\"'])value"
            rf"(?:{_QUOTE})?[:=]{_GAP}",
            # A Dockerfile, a shell or a .netrc, with only a gap between them.
            rf"(?-i:\b(?:ENV|setenv|setx)) \w{{0,60}}{_NAME}[ \t]{{1,40}}(?![ \t=])",
            r"\blogin \S{1,200}\s{1,40}password[ \t]{1,40}",
        )
    )
    + f")(?P<value>{_VALUE})",
    re.IGNORECASE,
)
_AMBIGUOUS = re.compile(rf"(\b(?:{AMBIGUOUS_WORDS})=)([\w.%+/=-]+)", re.IGNORECASE)
_SHAPED = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"
    r"|(?:(?<![\w-])|(?<=\\n))(?:(?:sk|rk|xai|gsk|hf|npm|pypi|whsec|glpat|shpat|nfp|gh[pousr]"
    r"|github_pat|xox[a-z])[-_][\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|SG\.[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:bot)?\d{8,10}:[\w-]{35})"
)


def redacted(text: str) -> str:
    """Returns the text with each secret replaced by `REDACTED`."""
    text = _SHAPED.sub(REDACTED, text)
    for pattern in _NAMED:
        text = pattern.sub(rf"\1{REDACTED}", text)
    text = _AMBIGUOUS.sub(lambda m: m[1] + REDACTED if looks_generated(m[2]) else m[0], text)
    return _ASSIGNED.sub(_without_value, text)


def redact_arguments(value: object, depth: int = 0) -> object:
    """Redacts JSON of any shape. A value under a secret's name is replaced whole."""
    if depth > _DEEPEST:
        return REDACTED
    if isinstance(value, Mapping):
        named = {"value": value.get("name") or value.get("key") or ""}  # a pair, as in a manifest
        return {
            redacted(str(name)): REDACTED
            if _is_secret(str(named.get(name, name)), inner)
            else redact_arguments(inner, depth + 1)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_arguments(inner, depth + 1) for inner in value]
    return redacted(value) if isinstance(value, str) else value


def redact_json_or_text(text: str) -> str:
    try:
        value = redact_arguments(json.loads(text))
    except (ValueError, RecursionError):
        return redacted(text)
    compact = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return compact.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair.


def _is_secret(name: str, value: object) -> bool:
    found = _SECRET_NAME.search(name)
    return found is not None and not (found["qualifier"] and _HARMLESS.fullmatch(str(value)))


def _without_value(found: re.Match[str]) -> str:
    if found["qualifier"] and _HARMLESS.fullmatch(found["value"]):
        return found[0]
    opening_quote = re.match(f"(?:{_QUOTE})?", found["value"])
    return f"{found['name']}{opening_quote[0] if opening_quote else ''}{REDACTED}"
