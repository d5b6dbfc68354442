"""Judges the settings that decide what the agent may do, and who may ask it.

The sentences here are fixed, apart from counts and platforms' names, so that no value from
`config.yaml` or `.env` reaches the page.
"""

from collections.abc import Mapping
from typing import Any

from hermes_cli.config import load_config, load_env

from ..view import Figure, ViewCell, ViewSection, describe_count
from .levels import LEVELS, Level, make_level_cell

Judgement = tuple[Level, str]
_OPEN_TO_ALL = "_ALLOW_ALL_USERS"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class ProfileSettings:
    """The profile's own files. The dashboard's environment may belong to another profile."""

    def __init__(self) -> None:
        self._config = load_config()
        self.variables: Mapping[str, str] = load_env()

    def get(self, path: str) -> Any:
        value = self._config
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def is_on(self, *names: str) -> bool:
        """Tells whether any of these variables or settings is true."""
        values = (self.variables.get(name) or self.get(name) for name in names)
        return any(str(value).strip().lower() in ("1", "true", "yes", "on") for value in values)


def build_posture(title: str) -> ViewSection:
    settings = ProfileSettings()
    judged = [(topic, source, *judge(settings)) for topic, source, judge in _CHECKS]
    judged.sort(key=lambda row: LEVELS.index(row[2]))
    rows = [
        [ViewCell(topic, sentence), make_level_cell(level), ViewCell(source)]
        for topic, source, level, sentence in judged
    ]
    _, _, worst, sentence = judged[0]
    figure = Figure("Worst setting", f"{worst} risk", sentence, make_level_cell(worst).tone)
    return ViewSection(title, ("Topic", "Risk", "Setting"), rows, figures=[figure])


def _judge_approvals(settings: ProfileSettings) -> Judgement:
    mode = str(settings.get("approvals.mode")).strip().lower()
    if mode in ("off", "false") or settings.is_on("HERMES_YOLO_MODE"):  # YAML reads off as false.
        return "high", "Dangerous commands run without approval."
    if mode == "smart":
        return "medium", "A model decides which dangerous commands need your approval."
    return "low", "You approve each dangerous command."


def _judge_job_approvals(settings: ProfileSettings) -> Judgement:
    if str(settings.get("approvals.cron_mode")).lower() in ("approve", "off", "allow", "yes"):
        return "high", "Scheduled jobs may run dangerous commands."
    return "low", "Scheduled jobs are refused dangerous commands."


def _judge_allowlist(settings: ProfileSettings) -> Judgement:
    if allowed := settings.get("command_allowlist"):
        count = describe_count(len(allowed) if isinstance(allowed, list) else 1, "kind")
        return "medium", f"You have permanently allowed {count} of dangerous command."
    return "low", "No dangerous command is permanently allowed."


def _judge_terminal(settings: ProfileSettings) -> Judgement:
    if (settings.get("terminal.backend") or "local") == "local":
        return "medium", "Commands run directly on this machine, with your account's access."
    return "low", "Commands run in a container or on another machine."


def _judge_senders(settings: ProfileSettings) -> Judgement:
    names = [n for n in settings.variables if n.endswith(_OPEN_TO_ALL) and settings.is_on(n)]
    if names:
        platforms = ", ".join(name.removesuffix(_OPEN_TO_ALL).lower() for name in names)
        return "high", f"Anyone may message the agent ({platforms})."
    lists = (value for name, value in settings.variables.items() if name.endswith("_ALLOWED_USERS"))
    if any("*" in map(str.strip, value.split(",")) for value in lists):
        return "high", "A list of allowed users has *, so anyone may message the agent."
    return "low", "The profile's .env opens no platform to everyone."


def _judge_api_server(settings: ProfileSettings) -> Judgement:
    is_enabled = settings.is_on("API_SERVER_ENABLED", "platforms.api_server.enabled")
    if not (is_enabled or settings.variables.get("API_SERVER_KEY")):
        return "low", "The API server is off."
    host = settings.variables.get("API_SERVER_HOST") or settings.get(
        "platforms.api_server.extra.host"
    )
    if host and host not in _LOOPBACK:
        return "high", "The API server accepts connections from other machines."
    return "medium", "The API server accepts connections from this machine."


def _judge_browser(settings: ProfileSettings) -> Judgement:
    if settings.variables.get("BROWSER_CDP_URL") or settings.get("browser.cdp_url"):
        return "medium", "The agent drives an existing browser, which may hold your logins."
    return "low", "The agent is not attached to an existing browser."


def _judge_private_addresses(settings: ProfileSettings) -> Judgement:
    names = ("security.allow_private_urls", "browser.allow_private_urls")
    if settings.is_on("HERMES_ALLOW_PRIVATE_URLS", *names):
        return "medium", "Web tools may reach your private network."
    return "low", "Web tools are refused private addresses."


def _judge_redaction(settings: ProfileSettings) -> Judgement:
    if settings.is_on("security.redact_secrets"):
        return "low", "Hermes hides keys in tool output."
    return "high", "Keys in tool output reach the model and the logs."


def _judge_hooks(settings: ProfileSettings) -> Judgement:
    if settings.is_on("hooks_auto_accept", "HERMES_ACCEPT_HOOKS"):
        return "high", "New shell hooks run without your consent."
    if settings.get("hooks"):
        return "medium", "Shell hooks run programs on the agent's events."
    return "low", "No shell hook is configured."


_CHECKS = (
    ("Approvals", "approvals.mode", _judge_approvals),
    ("Who may send messages", f"*{_OPEN_TO_ALL}", _judge_senders),
    ("Terminal", "terminal.backend", _judge_terminal),
    ("Approvals in jobs", "approvals.cron_mode", _judge_job_approvals),
    ("Allowed commands", "command_allowlist", _judge_allowlist),
    ("API server", "API_SERVER_HOST", _judge_api_server),
    ("Browser", "browser.cdp_url", _judge_browser),
    ("Private addresses", "security.allow_private_urls", _judge_private_addresses),
    ("Redaction", "security.redact_secrets", _judge_redaction),
    ("Shell hooks", "hooks", _judge_hooks),
)
