"""The results that a command makes by itself, which `--json` prints like those of the daemon."""

from typing import Any

from evident.daemon.results.base import ToolResult


class ReportPath(ToolResult, frozen=True, kw_only=True):
    run_id: str
    report_path: str


class ExportSaved(ToolResult, frozen=True, kw_only=True):
    run_id: str
    format: str
    path: str


class BatchResult(ToolResult, frozen=True, kw_only=True):
    index_path: str
    runs: list[dict[str, Any]]  # Each is a scan's JSON, with its target, client and objective.
    skipped: list[dict[str, Any]]


class NoDaemon(ToolResult, frozen=True, kw_only=True):
    pid: None = None


class SettingsShown(ToolResult, frozen=True, kw_only=True):
    path: str
    settings: dict[str, Any]
    sources: dict[str, str]  # A setting that has its default value is not among these.


class SettingChanged(ToolResult, frozen=True, kw_only=True):
    name: str
    value: Any


class PluginInstalled(ToolResult, frozen=True, kw_only=True):
    path: str
    opt_ins: dict[str, str]


class McpConfiguration(ToolResult, frozen=True, kw_only=True):
    server: dict[str, Any]
    clients: dict[str, str]
    secret_variables: tuple[str, ...]  # These are names, and never values.
