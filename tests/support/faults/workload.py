"""Keeps a daemon busy, notes what it reports as done, and later checks that none of it is lost."""

import itertools
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from evident.daemon.ipc.protocol import Progress
from tests.support.faults.daemon_control import DaemonControl, Json

PAGES = ("index", "pricing", "about", "contact")
_STEP = re.compile(r"Step (\d+):")
_FACTS = 100  # A site's memory is bounded, so later facts revise earlier ones.


_LINKS = " ".join(f"<a href='/{name}.html'>{name}</a>" for name in PAGES)
SITE = {
    f"/{name}.html": f"<!doctype html><title>{name}</title><h1>{name}</h1><p>Pro is $29 / month.</p>"
    f"<p>Lorem ipsum dolor sit amet.</p><nav>{_LINKS}</nav>"
    for name in PAGES
}
SITE["/"] = SITE["/index.html"]


class Workload:
    def __init__(self, control: DaemonControl, origin: str) -> None:
        self.progress = threading.Semaphore(0)  # It is released once for each progress message.
        self.steps: dict[str, int] = {}  # The number of steps that each run reported as finished.
        self._control = control
        self._origin = origin
        self._numbers = itertools.count()
        self._facts: set[str] = set()
        self._tests: set[str] = set()
        self._baseline = self._call("evident_scan", url=origin, max_pages=1, no_model=True)[
            "run_id"
        ]

    @property
    def jobs(self) -> list[Callable[[], list[Json]]]:
        """Returns jobs that together use every actor."""
        return [self._scan, self._browse, self._save_fact_and_test]

    def scan_and_explain(self) -> list[Json]:
        scan = self._call("evident_scan", url=self._origin, max_pages=1, no_model=True)
        return [scan, *self._explain(scan)]

    def find_losses(self, run_ids: set[str]) -> Iterator[str]:
        """Describes each run, fact or test that is not stored as it was reported."""
        records = {run_id: self._control.call("record", run_id=run_id) for run_id in run_ids}
        listed = {run["run_id"]: run["state"] for run in self._control.call("runs")["runs"]}
        for run_id, record in records.items():
            if flaw := _find_flaw(record, self.steps.get(run_id, 0), listed.get(run_id)):
                yield f"run {run_id} {flaw}"
        known = self._control.call("evident_memory", action="recall", url=self._origin)
        facts = {item["value"] for item in (*known["items"], *known["revisions"])}
        tests = {test["test_id"] for test in known["tests"]}
        yield from (f"“{fact}” was forgotten" for fact in self._facts - facts)
        yield from (f"test {test} was lost" for test in self._tests - tests)

    def _scan(self) -> list[Json]:
        return [self._call("evident_scan", url=self._origin, max_pages=2, no_model=True)]

    def _browse(self) -> list[Json]:
        """Opens one page after another, so that the browser uses two tabs."""
        steps = [{"action": "open", "url": f"{self._origin}/{name}.html"} for name in PAGES[:2]]
        plan = {"mode": "browser", "objective": "Look", "steps": steps}
        browsed = self._call("evident_browse", plan=plan)
        return [browsed, *self._explain(browsed)]

    def _explain(self, run: Json) -> list[Json]:
        if run["state"] != "complete":
            return []
        return [self._call("evident_explain", run_id=run["run_id"], consent=True)]

    def _save_fact_and_test(self) -> list[Json]:
        number = next(self._numbers)
        price = f"Pro is ${number} / year."
        fact = {"kind": "fact", "key": f"price {number % _FACTS}", "value": price}
        remembered = self._call(
            "evident_memory", action="remember", url=self._origin, confirm=True, **fact
        )
        if remembered["state"] == "complete":
            self._facts.add(price)
        criteria = [{"step": 0, "element": 2, "expected_text": price}]
        saved = self._call(
            "evident_save_test", run_id=self._baseline, finding=0, criteria=criteria, confirm=True
        )
        if saved["state"] == "complete":
            self._tests.add(saved["test_id"])
        return [remembered, saved]

    def _call(self, tool: str, **arguments: object) -> Json:
        return self._control.call(tool, self._note_progress, **arguments)

    def _note_progress(self, progress: Progress) -> None:
        if progress.run_id:
            self.steps.setdefault(progress.run_id, 0)
            if step := _STEP.match(progress.message):
                self.steps[progress.run_id] = int(step[1]) + 1
        self.progress.release()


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
