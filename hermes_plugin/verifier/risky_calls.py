"""Recognises the tool calls that may destroy or publish something.

It only chooses which calls the phase gate reads, so a wrong match costs one model call.
"""

import re
from typing import Any

_VERBS = (
    "delete|remove|destroy|drop|erase|purge|wipe|forget|revoke"
    "|publish|deploy|release|push|merge|send|post|tweet|upload|pay|refund"
)
_RISKY_NAME = re.compile(rf"(?:^|[^a-z])(?:{_VERBS})(?![a-z])", re.IGNORECASE)
_REST = r"[^\n;&|]{0,300}?"  # This stays within one command.
_RISKY_CODE = re.compile(
    "|".join(
        (
            r"(?<![\w.-])(?:rm|rmdir|shred|truncate|mkfs[.\w]*|dropdb|scp|sendmail)\s",
            rf"\bdd\b{_REST}\bof=|\s--?delete\b",
            rf"\bgit\b{_REST}\s(?:push|clean|restore|filter-\w+|reset\s{_REST}--hard"
            rf"|checkout\s{_REST}(?:--\s|-f\b|\.(?!\S))|branch\s+-D|stash\s+(?:drop|clear))",
            rf"\b(?:npm|pnpm|yarn|bun|cargo|gem|twine|uv|poetry|hatch|docker|podman|helm|gh|glab"
            rf"|kubectl|terraform|tofu|pulumi|aws|gcloud|az|fly|flyctl|heroku|firebase|netlify"
            rf"|wrangler|make)\b{_REST}\s(?:{_VERBS}|unpublish|uninstall|apply|prune|sync|rb"
            r"|(?:pr|issue)\s+(?:create|close|comment))\b",
            rf"\bvercel\b{_REST}(?:--prod|deploy)|\b(?:deploy|publish|release)[\w-]*\.(?:sh|py)\b",
            rf"\bcurl\b{_REST}\s(?:(?:-X|--request)\s*(?:POST|PUT|PATCH|DELETE)|-[dFT]\b|--data)",
            r"\b(?:drop\s+(?:table|database|schema)|delete\s+from|flush(?:all|db))\b",
            r"\b(?:rmtree|os\.remove|unlink|requests\.(?:post|put|patch|delete))\(",
            r"^\*\*\* Delete File:",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_CODE_ARGUMENTS = ("command", "code", "sql", "query", "patch", "data")
_READING_TOOL = re.compile(r"(?:^|_)(?:read|get|list|search|view)(?:_|$)")


def is_risky(tool: str, arguments: dict[str, Any]) -> bool:
    if _READING_TOOL.search(tool):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", f"{tool} {arguments.get('action', '')}")
    code = "\n".join(str(arguments.get(name, "")) for name in _CODE_ARGUMENTS)
    return bool(_RISKY_NAME.search(words) or _RISKY_CODE.search(code))
