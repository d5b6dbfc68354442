"""Assesses the risks of the current settings, for the status view `exposure`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from evident.daemon.results.usage import Risk, RiskLevel
from evident.daemon.settings.schema import Settings
from evident.evidence.capture.urls import parse
from evident.evidence.text.normalize import count
from evident.evidence.usage.run_usage import RunUsage
from evident.sandbox.addresses import is_loopback

_ISOLATION: dict[str, tuple[RiskLevel, str]] = {
    "hosted": ("high", "in a hosted browser, which saw every page, outside Evident's isolation"),
    "server": ("medium", "in a browser server, which Evident cannot isolate"),
    "flags": ("medium", "with only the browser's own flags to keep it off the network"),
    "namespace": ("closed", "in a sandbox with no network"),
}


def assess_risks(
    settings: Settings, usages: Sequence[RunUsage], listeners: Sequence[int]
) -> tuple[Risk, ...]:
    """Returns the risks, worst first. `listeners` are the ports on which MCP is served."""
    ports = ", ".join(map(str, listeners))
    listening = f"MCP is served on loopback port {ports}, to any program that has the token."
    risks = (
        *_assess_grants(settings),
        *_assess_isolation(settings, usages),
        _assess_model(settings),
        Risk("medium", "HTTP listener", listening)
        if listeners
        else Risk("closed", "HTTP listener", "No port is open."),
    )
    return tuple(sorted(risks, key=lambda risk: get_args(RiskLevel).index(risk.level)))


def _assess_grants(settings: Settings) -> Iterator[Risk]:
    grants: tuple[tuple[RiskLevel, str, str], ...] = (
        ("high", "origin_headers", "Your secret headers are sent to {}."),
        ("high", "allow_fake_ip_dns", "Names may resolve into 198.18.0.0/15."),
        ("high", "read_posts", "Pages may POST to {}."),
        ("high", "review_turns", "Hermes turns, with other tools' results, may go to a model."),
        ("high", "verifier_file_tools", "Verifiers may send the project's files to a model."),
        ("high", "verifier_project_briefs", "A project's own files may instruct the verifiers."),
        ("medium", "verifier_phase_gate", "A model may block Hermes's risky tool calls."),
        ("medium", "local_origins", "Tools may read these on this machine: {}."),
        ("medium", "follow_query_links", "Links are followed whatever their parameters do."),
        ("low", "authorized_origins", "Tools may read {}."),
        ("low", "browser_enabled", "Tools may render pages, and scan any public site they name."),
        ("closed", "offline", "Nothing but local sites and model_url is contacted."),
    )
    for level, name, detail in grants:
        if value := getattr(settings, name):
            yield Risk(level, name, detail if value is True else detail.format(", ".join(value)))
    if not settings.browser_enabled:
        yield Risk("closed", "browser_enabled", "Only typed commands render pages.")


def _assess_isolation(settings: Settings, usages: Sequence[RunUsage]) -> Iterator[Risk]:
    mode = "namespace" if settings.network_namespace else "flags"
    if settings.browser_server_url:
        mode = "server"
    elif settings.hosted_browser_url and settings.allow_hosted_browser:
        mode = "hosted"
    if mode != "namespace":
        yield Risk(_ISOLATION[mode][0], "isolation", f"Runs are made {_ISOLATION[mode][1]}.")
    for used, runs in Counter(filter(None, (usage.isolation for usage in usages))).items():
        level, how = _ISOLATION[used]
        yield Risk(
            level, "isolation", f"{count(runs, 'stored run was', 'stored runs were')} made {how}."
        )


def _assess_model(settings: Settings) -> Risk:
    senders = (
        "Tools and typed commands" if settings.allow_model_interpretation else "Typed commands"
    )
    has_ceiling = settings.max_daily_spend or settings.max_daily_tokens
    ceiling = "within a daily ceiling" if has_ceiling else "with no daily ceiling"
    if not settings.model_url:
        if not settings.allow_model_interpretation:
            return Risk("closed", "model", "Tools send nothing to a model.")
        return Risk("medium", "model", f"Tools send evidence to their host's model, {ceiling}.")
    url = parse(settings.model_url)
    level: RiskLevel = (
        "low" if is_loopback(url.host) else "medium" if url.scheme == "https" else "high"
    )
    warning = " The evidence and any key are sent unencrypted." if level == "high" else ""
    return Risk(level, "model", f"{senders} send evidence to {url.origin}, {ceiling}.{warning}")
