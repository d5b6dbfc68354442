"""Injects a fault while a site's register is edited, or while a scan is entered in it.

Every finding, title and status that was reported as saved must be there afterwards. An edit that
the fault interrupted may have been saved or not.
"""

import itertools
from collections.abc import Callable, Iterator
from random import Random

from tests.support.faults.daemon_control import Json
from tests.support.faults.kinds import InjectedFault
from tests.support.faults.run_log import RunLog, Trial, describe_failures
from tests.support.web import Site, page

_QUOTE = "Parcels leave every morning."
_PAGE = page(f"<h1>Acme</h1><p>{_QUOTE}</p><p>Lorem ipsum dolor sit amet.</p>", description="")


class RegisterTrials:
    def __init__(self, runs: RunLog, site: Site) -> None:
        self._runs, self._origin = runs, site.origin
        self._numbers = itertools.count()
        self._allowed: dict[str, dict[str, set[str]]] = {}  # Each finding's values, by field.
        site.routes["/"] = _PAGE
        runs.scan(site.origin)
        self._note_saved(self._call("list"))
        self._raised = list(self._allowed)  # Every scan raises these.
        assert self._raised
        self._edits: dict[str, Callable[[Random], Json]] = {
            "AddFinding": self._add,
            "EditFindings": self._reword,
            "SaveMemoryItem": self._dismiss_or_reopen,
        }

    def run_trial(self, fault: InjectedFault, random: Random) -> Trial:
        problems = describe_failures("an edit", [edit(random) for edit in self._edits.values()])
        self._runs.control.set_aim(aim := fault.draw_aim(random))
        edit = self._edits.get(aim.request)
        result = edit(random) if edit else self._runs.scan(self._origin)
        landing = self._runs.control.collect_landing()
        if not edit:  # The scan had stored its findings, so they are entered once it is repaired.
            self._runs.control.call("record", run_id=self._runs.latest_run)
            for each in self._raised:
                self._allowed[each]["source_run"] = {self._runs.latest_run}
        problems += self.find_losses()
        return Trial(landing, [result], problems)

    def check_next_run(self) -> list[str]:
        return [*describe_failures("the next edit", [self._reword(Random(0))]), *self.find_losses()]

    def find_losses(self) -> Iterator[str]:
        listing = self._call("list")
        yield from describe_failures("findings", [listing])
        stored = {each["id"]: each for each in listing.get("findings", ())}
        for finding_id, fields in self._allowed.items():
            for name, allowed in fields.items():
                if (value := stored.get(finding_id, {}).get(name)) not in allowed:
                    yield f"the {name} of {finding_id} is {value}, and not one of {allowed}"

    def _add(self, _: Random) -> Json:
        result = self._call("add", title=f"Finding {next(self._numbers)}", quotes=[_QUOTE])
        self._note_saved(result)
        return result

    def _reword(self, random: Random) -> Json:
        title = f"Title {next(self._numbers)}"
        return self._edit(random, "title", title, "reword", title=title)

    def _dismiss_or_reopen(self, random: Random) -> Json:
        action, status = random.choice([("dismiss", "dismissed"), ("reopen", "open")])
        return self._edit(random, "status", status, action)

    def _edit(self, random: Random, field: str, value: str, action: str, **more: object) -> Json:
        chosen = random.choice(list(self._allowed))
        result, fields = self._call(action, ids=[chosen], **more), self._allowed[chosen]
        fields[field] = {value} if result["state"] == "complete" else fields[field] | {value}
        return result

    def _note_saved(self, result: Json) -> None:
        for each in result.get("findings", ()):
            fields = {name: {each[name]} for name in ("title", "status")}
            self._allowed.setdefault(each["id"], fields)

    def _call(self, action: str, **arguments: object) -> Json:
        return self._runs.call("findings", url=self._origin, action=action, **arguments)
