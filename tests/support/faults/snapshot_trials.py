"""Injects a fault while a scan crawls, parses, embeds or stores an edited site.

Afterwards `ask` must answer from the last finished scan or a later one, and the next scan must read
the whole site.
"""

from collections.abc import Iterator
from random import Random

from tests.support.faults.kinds import InjectedFault
from tests.support.faults.processes import kill_one_of
from tests.support.faults.run_log import RunLog, Trial, describe_failures
from tests.support.pdfs import pdf
from tests.support.web import Reply, Site, page

_DEPOTS = [f"/depot-{letter}" for letter in "abcdefghij"]  # The crawl needs two batches for them.
_PARSED_IN_A_CHILD = ["/guide.pdf", "/heavy"]
_PAGES = 1 + len(_DEPOTS) + len(_PARSED_IN_A_CHILD)
_QUESTION = "When do parcels leave?"


class SnapshotTrials:
    def __init__(self, runs: RunLog, site: Site) -> None:
        self._runs, self._control, self._site = runs, runs.control, site
        self._edition, self._uses_models = 0, False
        # The scans whose snapshot may be the site's, each with its edition and its fewest pages.
        self._allowed: dict[str, tuple[int, int]] = {}
        links = " ".join(f"<a href={path}>{path}</a>" for path in (*_DEPOTS, *_PARSED_IN_A_CHILD))
        site.routes["/"] = page(f"<h1>Acme</h1><p>Acme makes anvils.</p>{links}")
        for path in _DEPOTS:
            site.routes[path] = page(f"<h1>{path}</h1><p>The {path} stores anvils.</p>", path)
        self._edit(*_PARSED_IN_A_CHILD)
        assert not self.check_next_run()

    def run_trial(self, fault: InjectedFault, random: Random) -> Trial:
        if fault.when_idle:
            return self._kill_idle_models(random)
        aim = fault.draw_aim(random)
        self._edit(aim.url_end)
        self._uses_models = fault.victim == "models" or aim.request == "SaveEmbeddings"
        self._control.set_aim(aim)
        scan = self._runs.scan(self._site.origin, local_models=self._uses_models)
        landing = self._control.collect_landing()
        if scan["state"] == "complete":
            self._allowed.clear()
        self._allowed[self._runs.latest_run] = self._edition, _PAGES - (fault.victim == "parser")
        problems = list(self.find_losses(local_models=fault.victim == "models"))
        return Trial(landing, [scan], problems)

    def check_next_run(self) -> list[str]:
        """It uses the search models if the last trial did."""
        uses_models, self._uses_models = self._uses_models, False
        scan = self._runs.scan(self._site.origin, local_models=uses_models)
        self._allowed = {self._runs.latest_run: (self._edition, _PAGES)}
        failures = describe_failures("the next scan", [scan])
        return failures or list(self.find_losses(local_models=uses_models))

    def find_losses(self, *, local_models: bool = False) -> Iterator[str]:
        answer = self._control.call(
            "evident_ask", url=self._site.origin, question=_QUESTION, local_models=local_models
        )
        if failures := describe_failures("ask", [answer]):
            yield from failures
        elif answer["run_id"] not in self._allowed:
            yield "ask used a snapshot from before the last finished scan"
        else:
            edition, pages = self._allowed[answer["run_id"]]
            if (read := answer["coverage"]["read"]) < pages:
                yield f"the snapshot has only {read} of {pages} pages"
            if _state_departure(edition) not in [each["quote"] for each in answer["passages"]]:
                yield f"ask did not find “{_state_departure(edition)}”"
            if local_models and "by keyword" in answer.get("note", ""):
                yield f"ask did not use the search models: {answer['note']}"

    def _kill_idle_models(self, random: Random) -> Trial:
        problems = list(self.find_losses(local_models=True))  # This starts their process.
        was_killed = kill_one_of(self._control.daemon(), "models", random)
        problems += self.find_losses(local_models=True)
        return Trial("when idle" * was_killed, [], problems)

    def _edit(self, *endings: str) -> None:
        """Changes the answer, and the pages with these endings, so that they are parsed again."""
        self._edition += 1
        routes, said = self._site.routes, f"This is revision {self._edition}."
        routes[_DEPOTS[0]] = page(f"<h1>Dispatch</h1><p>{_state_departure(self._edition)}</p>")
        if any(ending.endswith(".pdf") for ending in endings):
            routes["/guide.pdf"] = Reply(pdf(["# Guide", said]), type="application/pdf")
        if "/heavy" in endings:  # Such an attribute is enough to have a page parsed in a child.
            routes["/heavy"] = page(f'<h1>Catalogue</h1><p><b title="<">{said}</b></p>')


def _state_departure(edition: int) -> str:
    return f"Parcels leave every morning from gate G{edition}."
