"""Notes the steps that runs report as finished, and later checks that none of them is lost."""

import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evident.daemon.ipc.protocol import Progress
from tests.support.faults.daemon_control import DaemonControl, Json

_STEP = re.compile(r"Step (\d+):")


class Trial(NamedTuple):
    landing: str  # Where the fault landed. It is empty if it never did.
    results: list[Json]  # These are of the calls that the fault could have ended.
    problems: list[str]

    @property
    def endings(self) -> list[str]:
        return [result.get("code") or result["state"] for result in self.results]


class RunLog:
    def __init__(self, control: DaemonControl) -> None:
        self.control = control
        self.progress = threading.Semaphore(0)  # It is released once for each progress message.
        self.steps: dict[str, int] = {}  # The number of steps that each run reported as finished.

    @property
    def latest_run(self) -> str:
        return next(reversed(self.steps))

    def call(self, tool: str, **arguments: Any) -> Json:
        return self.control.call(tool, self._note_progress, **arguments)

    def scan(self, url: str, **arguments: Any) -> Json:
        """Makes a cheap scan, which renders one page and asks one question."""
        cheap = {"objective": "When do parcels leave?", "max_pages": 1, "no_model": True}
        return self.call("evident_scan", url=url, **(cheap | arguments))

    def find_losses(self, run_ids: set[str]) -> Iterator[str]:
        """Describes each run that is not stored as it was reported."""
        records = {run_id: self.control.call("record", run_id=run_id) for run_id in run_ids}
        listed = {run["run_id"]: run["state"] for run in self.control.call("runs")["runs"]}
        for run_id, record in records.items():
            if flaw := _find_flaw(record, self.steps.get(run_id, 0), listed.get(run_id)):
                yield f"run {run_id} {flaw}"

    def _note_progress(self, progress: Progress) -> None:
        if progress.run_id:
            self.steps.setdefault(progress.run_id, 0)
            if step := _STEP.match(progress.message):
                self.steps[progress.run_id] = int(step[1]) + 1
        self.progress.release()


def describe_failures(subject: str, results: list[Json], *allowed_codes: str) -> list[str]:
    return [
        f"{subject} ended as {result.get('code')}: {result.get('detail')}"
        for result in results
        if result["state"] != "complete" and result.get("code") not in allowed_codes
    ]


def _find_flaw(record: Json, finished: int, listed: str | None) -> str | None:
    if "steps" not in record:
        return f"cannot be read: {record['detail']}"
    if len(record["steps"]) < finished:
        return f"has {len(record['steps'])} of its {finished} finished steps"
    if record["state"] == "running" or record["state"] != listed:
        return f"is {record['state']}, and listed as {listed}"
    if record["state"] != "complete" and not (record["code"] and record["detail"]):
        return "ended with no code or no detail"
    pictures = [image["path"] for step in record["steps"] for image in step["images"]]
    missing = [path for path in (record["report_path"], *pictures) if not Path(path).is_file()]
    return f"lacks {missing[0]}" if missing else None
