"""Lists the profile's scheduled jobs."""

import json
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from ..view import MOST_ROWS, Figure, ViewCell, ViewSection, describe_limit, parse_time


def build_jobs(title: str) -> ViewSection:
    jobs = sorted(_read_jobs(), key=lambda job: (not _is_active(job), str(job.get("next_run_at"))))
    active = sum(map(_is_active, jobs))
    inactive = f"{len(jobs) - active:,} more paused or finished" if active < len(jobs) else ""
    return ViewSection(
        title,
        ("Job", "Schedule", "Next run", "Last result", "Delivers to"),
        [_make_row(job) for job in jobs[:MOST_ROWS]],
        empty="No job is scheduled.",
        note=describe_limit(len(jobs)),
        figures=[Figure(title, f"{active:,}", inactive)],
    )


def _read_jobs() -> list[dict[str, Any]]:
    # Hermes's own `load_jobs` rewrites a file that it finds irregular, so it is not used.
    path = Path(get_hermes_home(), "cron", "jobs.json")
    if not path.exists():
        return []
    stored = json.loads(path.read_text(encoding="utf-8-sig"), strict=False)
    jobs = stored.get("jobs") if isinstance(stored, dict) else stored
    return [job for job in jobs if isinstance(job, dict)] if isinstance(jobs, list) else []


def _is_active(job: dict[str, Any]) -> bool:
    return bool(job.get("enabled", True))


def _make_row(job: dict[str, Any]) -> list[ViewCell]:
    name, prompt = str(job.get("name") or ""), str(job.get("prompt") or "")
    script = f"It runs the script {job['script']}. " if job.get("script") else ""
    # A job that was given no name has the start of its prompt, which may end inside a secret.
    if prompt.strip().startswith(name):
        name, prompt = prompt, ""
    status = job.get("last_status")
    return [
        ViewCell(name, f"{script}{prompt}"),
        ViewCell(str(job.get("schedule_display") or "")),
        ViewCell(time=parse_time(job.get("next_run_at")))
        if _is_active(job)
        else ViewCell(str(job.get("state") or "paused"), tone="neutral"),
        ViewCell(str(status), tone="good" if status == "ok" else "bad")
        if status
        else ViewCell("Not run"),
        ViewCell(str(job.get("deliver") or "local")),
    ]
