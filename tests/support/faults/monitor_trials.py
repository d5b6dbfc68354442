"""Injects a fault into `monitor`, after a price has changed and a flaw has come or gone.

That call and the next must between them report each piece of news once, and nothing else. It may
come twice only if the fault struck after it was told. The site also has a contradiction that is
never fixed.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from random import Random

from evident.daemon.ipc.protocol import Progress
from tests.support.faults.daemon_control import Json
from tests.support.faults.kinds import InjectedFault
from tests.support.faults.processes import wait_until
from tests.support.faults.run_log import RunLog, Trial, describe_failures
from tests.support.web import Site, page

_FLAW = "<p>Lorem ipsum dolor sit amet.</p>"
_BEFORE_PRINTING = "The reply has arrived"
_MOMENTS = ("Step 0", "Step 1", "Writing the report", _BEFORE_PRINTING)


class _CommandKilled(Exception):
    """Raising it closes the connection with no goodbye, as the death of the command would."""


class MonitorTrials:
    def __init__(self, runs: RunLog, site: Site) -> None:
        self._control, self._site = runs.control, site
        self._prices, self._has_flaw = itertools.count(50), False
        site.routes["/terms"] = page("<h1>Terms</h1><p>The free trial lasts 30 days.</p>", "Terms")
        self._edit()
        runs.scan(site.origin, objective="How long is the trial?", max_pages=2)
        listed = self._list_findings()
        [self._flaw] = (each["id"] for each in listed if "placeholder" in each["title"].lower())
        [self._conflict] = (each["id"] for each in listed if "both" in each["title"])

    def run_trial(self, fault: InjectedFault, random: Random) -> Trial:
        before = self._price
        self._edit()
        news = [f"{before} became {self._price}"]
        news.append(f"{'new' if self._has_flaw else 'fixed'} {self._flaw}")
        if fault.aims:
            self._control.set_aim(fault.draw_aim(random))
            first, landing = self._monitor(), self._control.collect_landing()
        else:
            first, landing = self._monitor_until(random.choice(_MOMENTS))
        for run in self._list_runs()[:1]:  # Opening an interrupted scan makes it a finished one.
            self._control.call("record", run_id=run["run_id"])
        return Trial(landing, [first], list(self._check_next_call(news, first)))

    def check_next_run(self) -> list[str]:
        """Each trial has checked this already, since its news could be in the next call."""
        return []

    def find_losses(self) -> Iterator[str]:
        return self._check_next_call([], {})

    def _check_next_call(self, news: list[str], first: Json) -> Iterator[str]:
        yield from describe_failures("the next monitor", [second := self._monitor()])
        told = Counter([*_list_news(first), *_list_news(second)])
        may_repeat = first.get("is_compared") and first["state"] != "complete"
        if told not in (Counter(news), *[Counter(news * 2)] * bool(may_repeat)):
            yield f"monitor reported {told}, and not {news}"
        statuses = {each["id"]: each["status"] for each in self._list_findings()}
        wanted = {self._conflict: "open", self._flaw: "open" if self._has_flaw else "fixed"}
        if not wanted.items() <= statuses.items():
            yield f"the statuses are {statuses}, and not {wanted}"

    def _monitor(self) -> Json:
        """Makes the command's two calls. If the second fails, the result has its fault."""
        result = self._control.call("monitor", url=self._site.origin)
        if not result.get("is_compared"):
            return result
        marked = self._control.call("mark_reported", run_id=result["run_id"])
        return result if marked["state"] == "complete" else result | marked

    def _monitor_until(self, moment: str) -> tuple[Json, str]:
        def hang_up(progress: Progress) -> None:
            if progress.message.startswith(moment):
                raise _CommandKilled

        try:
            result = self._control.call("monitor", hang_up, url=self._site.origin)
            hang_up(Progress(message=_BEFORE_PRINTING))
            return result, ""
        except _CommandKilled:
            wait_until(lambda: all(run["state"] != "running" for run in self._list_runs()))
            return {"state": "incomplete", "code": "command_killed"}, f"at “{moment}”"

    def _list_runs(self) -> list[Json]:
        return list(self._control.call("runs", site=self._site.origin)["runs"])

    def _list_findings(self) -> list[Json]:
        return list(self._control.call("findings", url=self._site.origin)["findings"])

    def _edit(self) -> None:
        self._price, self._has_flaw = f"${next(self._prices)}", not self._has_flaw
        cards = "".join(
            f"<div><h2>{name}</h2><p>{price} a month</p></div>"
            for name, price in (("Solo", "$19"), ("Team", self._price))
        )
        self._site.routes["/"] = page(
            f"<h1>Pricing</h1><div>{cards}</div><p>Start a 14-day free trial.</p>"
            f"<h2>About us</h2>{_FLAW if self._has_flaw else '<p>We make notebooks.</p>'}"
            "<a href=/terms>Terms</a>",
            "Pricing",
        )


def _list_news(result: Json) -> Iterator[str]:
    yield from (f"{each['before']} became {each['after']}" for each in result.get("changes", ()))
    yield from (f"{kind} {e['id']}" for kind in ("new", "fixed") for e in result.get(kind, ()))
    if result.get("is_down"):
        yield "the site is down"
