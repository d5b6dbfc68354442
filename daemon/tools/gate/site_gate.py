"""Gates several pages or views in one run, against their baselines or against a base."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from evident.actors.runtime.gather import together
from evident.actors.store.messages import ListBaselines
from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.limits import get_usual_share
from evident.daemon.runs.run_browser import BrowserUse
from evident.daemon.tools.gate.against_base import NotGated, gate_against_base
from evident.daemon.tools.gate.baseline_location import (
    format_approve_command,
    get_baselines_folder,
)
from evident.daemon.tools.gate.builds import Build, Builds, open_builds
from evident.daemon.tools.gate.changed_targets import ChangedTargets
from evident.daemon.tools.gate.find_pages import PageFinder
from evident.daemon.tools.gate.judge_page import JudgedPage, build_uncaptured_gate, save_gate
from evident.daemon.tools.gate.page_side import NotLoaded, PageSide, load_page, open_side
from evident.daemon.tools.gate.unchanged_page import is_unchanged
from evident.daemon.tools.gate.unloaded_page import fail_if_lost, fail_new_link, may_skip
from evident.daemon.tools.gate.with_baseline import BaselineGate
from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, parse, short_name, web_url
from evident.evidence.errors import first_problem, problem_of
from evident.evidence.gate.health.records import HealthBaseline
from evident.evidence.gate.records import Gate, GateSpec, PageInView
from evident.evidence.gate.site.choose_pages import choose_pages
from evident.evidence.gate.site.records import PageSample, SiteCoverage, SkippedPage
from evident.evidence.run_specs import PageSetup
from evident.evidence.text.normalize import count

_AT_A_TIME = 3  # This keeps two cores busy, and leaves one of the pool's sessions to other runs.


class SiteGateOptions(NamedTuple):
    setups: Sequence[PageSetup]  # one for each view
    make_spec: Callable[[Url, PageSetup], GateSpec]
    base: SiteAccess | None
    all_pages: bool
    allow_error: bool


async def gate_site(caller: Caller, options: SiteGateOptions, active_run: ActiveRun) -> None:
    with active_run.time_limit():
        async with open_builds(active_run, options.base, crawls=options.all_pages) as builds:
            await _SiteGate(caller, options, active_run, builds).run()


class _SiteGate:
    def __init__(
        self, caller: Caller, options: SiteGateOptions, active_run: ActiveRun, builds: Builds
    ) -> None:
        self._caller = caller
        self._options = options
        self._run = active_run
        self._builds = builds
        self._finder = PageFinder(active_run, builds)
        self._targets = ChangedTargets(builds) if builds.base else None
        self._slots = anyio.Semaphore(_AT_A_TIME)
        self._baselines: set[str] = set()  # The names of those that the site's pages have.
        self._rendered: list[str] = []
        # These fail if only the head links to the path. An app answers 200 for a route it lacks.
        self._missing_routes: list[tuple[str, Gate]] = []

    async def run(self) -> None:
        if not self._options.all_pages:
            await self._gate_pages([self._finder.entry])
            return await self._store_coverage(1, (), [])
        await self._finder.crawl(await self._list_pages_with_baselines())
        most = self._caller.settings.max_gate_pages
        while True:  # The rendered pages may have links that their sources lack.
            chosen, samples = await self._choose_pages(most)
            waiting = [path for path in chosen if path not in self._rendered]
            if not (batch := waiting[: most - len(self._rendered)]):
                break
            # What the base has on its other pages is not new on an added one, so those go last.
            added = {page.path for page in self._finder.pages if page.head and not page.base}
            await self._gate_pages([path for path in batch if path not in added])
            await self._gate_pages([path for path in batch if path in added])
            await self._finder.read_waiting()
        await self._fail_new_links_to_missing_routes()
        over = f"{count(len(waiting), 'page was', 'pages were')} left out by max_gate_pages."
        doubts = [*[over] * bool(waiting), *self._finder.describe_unread()]
        await self._store_coverage(len(self._finder.pages), samples, doubts)

    async def _choose_pages(self, most: int) -> tuple[list[str], list[PageSample]]:
        """Chooses again whenever a page that would be left out proves to have changed."""
        while True:
            chosen, samples = choose_pages(pages := self._finder.pages, self._rendered)
            within_limit = list(dict.fromkeys([*self._rendered, *chosen]))[:most]
            marked = await self._targets.mark(pages, within_limit) if self._targets else pages
            if marked == pages:
                return chosen, samples
            self._finder.pages = marked

    async def _list_pages_with_baselines(self) -> list[str]:
        """Returns the paths that have baselines.

        They are always gated, so that a sample stays the same and a removed page is noticed.
        """
        if self._builds.base:
            return []
        head, paths = self._builds.head, []
        for each in await self._run.actors.store.ask(
            ListBaselines(get_baselines_folder(self._caller))
        ):
            stored = web_url(each.url or "")
            url = stored and parse(stored.href.removeprefix(stored.origin), head.entry.href)
            names = (
                {self._options.make_spec(url, s).name for s in self._options.setups} if url else ()
            )
            if (
                url
                and (name := each.copy_of or each.name) in names
                and (path := head.root.to_path(url))
            ):
                self._baselines.add(name)
                paths.append(path)
        return paths

    async def _gate_pages(self, paths: Sequence[str]) -> None:
        self._rendered += paths
        await together(partial(self._gate_view, p, s) for p in paths for s in self._options.setups)

    async def _gate_view(self, path: str, setup: PageSetup) -> None:
        head = self._builds.head
        url = head.entry if path == self._finder.entry else head.root.to_url(path)
        spec = self._options.make_spec(url, setup)
        view = PageInView(short_name(url.href), setup.viewport or Viewport(), setup.color_scheme)
        async with self._slots:
            try:
                result = await self._render(url, setup, spec, self._needs_full_gate(path))
            except Exception as error:
                problem = first_problem(error)
                if not (problem and self._options.all_pages) or problem.state == "unavailable":
                    raise
                gate = build_uncaptured_gate(spec, url.href, "INCONCLUSIVE", problem.detail)
                await self._run.put(replace(gate, view=view))
                return
            if isinstance(result, JudgedPage):
                await self._store(result, view)
            else:
                await self._store_unloaded(result, spec, path, url, view)
        total = len(self._rendered) * len(self._options.setups)
        self._run.report_progress(f"Gated {view.page} ({len(self._run.stored.gates)} of {total})")

    async def _fail_new_links_to_missing_routes(self) -> None:
        """The base's links are all known only once every page has been rendered."""
        for path, gate in self._missing_routes:
            if path not in self._finder.linked_in_base and gate.view:
                self._finder.skipped.pop(gate.view.page, None)
                await self._run.put(gate)

    def _needs_full_gate(self, path: str) -> bool:
        """Tells whether the page must be compared even if the base serves the same bytes.

        A single page must. So must the pages that show which problems an added page shares.
        """
        outlined = [(page, page.head.template) for page in self._finder.pages if page.head]
        added = {template for page, template in outlined if not page.base}
        if path == self._finder.entry and (added or not self._options.all_pages):
            return True
        return any(page.path == path and template in added for page, template in outlined)

    async def _render(
        self, url: Url, setup: PageSetup, spec: GateSpec, in_full: bool
    ) -> JudgedPage | NotGated:
        settings, builds = self._caller.settings, self._builds

        async def enter_side(build: Build, address: Url) -> PageSide:
            access = build.addresses.access
            use = BrowserUse(
                setup, access, get_usual_share(settings, access.grant), stores_steps=False
            )
            allow_error = self._options.allow_error
            load = partial(load_page, url=address.href, spec=spec, allow_error=allow_error)
            return await stack.enter_async_context(open_side(self._run, builds, build, use, load))

        async with AsyncExitStack() as stack:
            head = await enter_side(builds.head, url)
            if not builds.base:
                result = await BaselineGate(self._caller, head, spec).run()
                return NotGated(result, result) if isinstance(result, NotLoaded) else result
            base = await enter_side(builds.base, builds.find_in_base(url))
            others = self._run.stored.gates
            shortcut = None if in_full else partial(is_unchanged, head)
            compared = await gate_against_base(settings, head, base, spec, others, shortcut)
            self._note_links_of_base(base.browser.last_step, compared, url)
            return compared

    def _note_links_of_base(
        self, rendered: Step | None, compared: JudgedPage | NotGated, page: Url
    ) -> None:
        """If the base's page was not rendered, it serves the same bytes as the head's."""
        builds = self._builds
        assert builds.base
        if rendered:
            links = [link.opens or link.href for link in rendered.links]
        elif isinstance(compared, JudgedPage):
            urls = filter(None, (web_url(k.opens or k.href) for k in compared.step.links))
            links = [builds.find_in_base(k).href for k in urls if builds.head.root.to_path(k)]
        else:
            return
        self._finder.add_links(links, builds.base, builds.head.root.to_path(page))

    async def _store(self, judged: JudgedPage, view: PageInView) -> None:
        """Stores a gate. To save room, a passing page of a whole site keeps only its verdict."""
        gate, links = replace(judged.gate, view=view), judged.step.links
        self._finder.add_links((link.opens or link.href for link in links), self._builds.head)
        if gate.verdict != "PASS" or not self._options.all_pages:
            await self._run.record_step(judged.step)
            await save_gate(self._run, gate, judged.pictures)
            return
        health = gate.health and replace(gate.health, as_baseline=HealthBaseline())
        await self._run.put(replace(gate, capture=replace(gate.capture, things=()), health=health))

    async def _store_unloaded(
        self, result: NotGated, spec: GateSpec, path: str, url: Url, view: PageInView
    ) -> None:
        """Stores the page's verdict, or skips an address that never was a page for a visitor."""
        page, was_named, has_base = result.head, path == self._finder.entry, bool(self._builds.base)
        did_load = result.base is None or spec.name in self._baselines
        if did_load and (gate := fail_if_lost(page, spec, url, has_baseline=not has_base)):
            await self._run.put(replace(gate, view=view))
        elif was_named and not self._options.all_pages:
            raise problem_of(page.fault)
        elif did_load or was_named or not may_skip(result, has_base=has_base):
            gate = build_uncaptured_gate(spec, url.href, "INCONCLUSIVE", page.fault.detail)
            await self._run.put(replace(gate, view=view))
        else:
            self._finder.skipped[view.page] = page.fault.cause or page.fault.detail
            if page.is_missing_route and "health" in spec.aspects and has_base:
                self._missing_routes.append((path, replace(fail_new_link(spec, url), view=view)))

    async def _store_coverage(
        self, found: int, samples: Sequence[PageSample], doubts: Sequence[str]
    ) -> None:
        command = advice = ""
        if pending := [gate for gate in self._run.stored.gates if gate.approve_command]:
            folder = get_baselines_folder(self._caller)
            command = format_approve_command(self._caller, None, self._run.plan.run_id, folder)
            advice = (
                f"`{command}` updates {count(len(pending), 'baseline')} from this run, and accepts "
                "their new violations and problems."
            )
        skipped = self._finder.skipped if self._options.all_pages else {}
        coverage = SiteCoverage(
            found=found,
            samples=tuple(samples),
            skipped=tuple(SkippedPage(*each) for each in sorted(skipped.items())),
            doubts=tuple(doubts),
            has_found_only_entry=self._options.all_pages and found == 1,
            approve_command=command,
            approval_advice=advice,
        )
        await self._run.put(coverage)
