"""Recognises the tool calls that may destroy or publish something.

It only chooses which calls the phase gate reads, so a wrong match costs one model call.
"""

import re
from typing import Any

_VERBS = (
    "delete|remove|destroy|drop|erase|purge|wipe|forget|revoke|terminate"
    "|publish|deploy|release|push|merge|send|post|tweet|upload|pay|refund"
)
_READING_VERBS = "read|get|list|search|view"
# The first verb decides, as in `get_post` and `delete_list`.
_FIRST_VERB = re.compile(rf"(?<![a-z])(?:(?P<risky>{_VERBS})|{_READING_VERBS})(?![a-z])", re.I)
_REST = r"[^\n]{0,200}?"
_RISKY_CODE = re.compile(
    "|".join(
        (
            r"(?<![\w.-])(?:rm|rmdir|shred|truncate|mkfs[.\w]{0,9}|dropdb|scp|rsync|sendmail)\s",
            rf"\bdd\b{_REST}\bof=|\s--?delete\b|\bdb:(?:drop|reset)|\bmigrate[ :](?:reset|fresh)",
            rf"\bgit\b{_REST}\s(?:push|clean|restore|filter-|--hard|branch\s+-D"
            r"|checkout (?:\S{1,80} )?(?:--\s|-f\b|\.(?!\S))|stash (?:drop|clear))",
            r"\b(?:npm|pnpm|yarn|bun|cargo|gem|twine|uv|poetry|hatch|docker|podman|helm|gh|glab"
            r"|kubectl|terraform|tofu|pulumi|aws|gcloud|az|fly|flyctl|heroku|firebase|netlify"
            rf"|wrangler|make)\b{_REST}\s(?:{_VERBS}|unpublish|uninstall|apply|prune|sync|down"
            r"|s3 (?:cp|mv|rb)|(?:pr|issue|repo) (?:create|close|comment))\b",
            rf"\bvercel\b{_REST}(?:--prod|deploy)|\b(?:deploy|publish|release)\S{{0,40}}\.(?:sh|py)",
            rf"\b(?:curl|wget)\b{_REST}\s(?:(?:-X|--request|--method)\W?(?:POST|PUT|PATCH|DELETE)"
            r"|(?-i:-[dFT])|--(?:data|json|form|upload|post))",
            r"\b(?:drop\s+(?:table|database|schema)|delete\s+from|flush(?:all|db))\b",
            r"\b(?:rmtree|os\.remove|unlink|requests\.(?:post|put|patch|delete))\(",
            r"^\*\*\* Delete File:",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_CODE_ARGUMENTS = ("command", "code", "sql", "query", "patch", "data")
# These are a continued line, and the gap between two words of a command that is given as a list.
_GAP = re.compile(r"""\\\n|["'], ?["']""")
_LONGEST_CODE = 20_000  # Longer code would take long to search, so it counts as risky.


def is_risky(tool: str, arguments: dict[str, Any]) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", f"{tool} {arguments.get('action', '')}")
    if verb := _FIRST_VERB.search(words):
        return bool(verb["risky"])
    code = "\n".join(str(arguments.get(name, "")) for name in _CODE_ARGUMENTS)
    return len(code) > _LONGEST_CODE or bool(_RISKY_CODE.search(_GAP.sub(" ", code)))
