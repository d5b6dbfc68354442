"""The stages of a visibility run: read the site, ask the models, count, and check the facts."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.tools.scan.open_site import OpenSite, open_site
from evident.daemon.tools.scan.rule_strategy import read_whole_site
from evident.daemon.tools.visibility.ask_prompts import PromptAsker
from evident.daemon.tools.visibility.check_facts import check_facts
from evident.daemon.tools.visibility.earlier_runs import EarlierRuns
from evident.evidence.answers.site_identity import find_business_name
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse, site_of, web_url
from evident.evidence.errors import Problem
from evident.evidence.history.site_memory import Memory
from evident.evidence.run_specs import VisibilitySpec
from evident.evidence.visibility.records import Visibility
from evident.evidence.visibility.shares import Business, count_citations, count_shares, mark_brands
from evident.sandbox.addresses import is_loopback


class VisibilityInputs(NamedTuple):
    spec: VisibilitySpec
    route: Endpoint | ClientModel
    name: str  # of the business, if the operator gave one
    scanned_name: str  # the one in the last scan's questions, if there are any
    memory: Memory
    earlier: EarlierRuns


async def run_visibility(inputs: VisibilityInputs, active_run: ActiveRun) -> None:
    async with open_site(active_run) as site:
        unchecked = await _read_site(site)
        business = _describe_business(inputs, active_run, site)
        asker = PromptAsker(active_run, inputs.spec, inputs.route, inputs.earlier.paid_for)
        count_answers, counted = partial(_count, inputs, asker, business), None
        try:
            await asker.ask_all()
            counted = await anyio.to_thread.run_sync(count_answers)
            if unchecked:
                counted = replace(counted, unchecked=unchecked)
            else:
                counted = await check_facts(site, counted, business)
        finally:
            with anyio.CancelScope(shield=True):
                await active_run.put(counted or await anyio.to_thread.run_sync(count_answers))


async def _read_site(site: OpenSite) -> str:
    """Returns why the site's facts are unknown, if they are. The models can still be asked."""
    navigator = site.navigator
    try:
        with navigator.active_run.time_limit():
            await navigator.open_entry_page()
            await navigator.read_site_files()
            await read_whole_site(navigator)
            await site.facts.show_other_billing()
            await site.facts.audit()
    except Problem as problem:
        return f"The answers were not checked against the site. {problem.detail}"
    finally:
        with suppress(Problem):
            await navigator.release_browser()
    return ""


def _describe_business(inputs: VisibilityInputs, active_run: ActiveRun, site: OpenSite) -> Business:
    url, entry = parse(active_run.plan.url), next(iter(active_run.steps), None)
    published = web_url(entry.head.canonical) if entry and is_loopback(url.host) else None
    host = (published or url).host.removeprefix("www.")
    return Business(
        inputs.name or _choose_name(inputs.scanned_name, active_run.steps) or host,
        "" if is_loopback(host) else host,
        {site_of(url), site_of(published or url)},
        entry.text if entry else "",
        site.facts.stated.item_words if site.facts.stated else (),
    )


def _choose_name(scanned: str, steps: Sequence[Step]) -> str:
    """Keeps the scan's name, unless it was read from the entry page alone."""
    if not steps or (scanned and scanned != find_business_name(steps[0])):
        return scanned
    return find_business_name(steps[0], steps)


def _count(inputs: VisibilityInputs, asker: PromptAsker, business: Business) -> Visibility:
    remembered = [
        item.competitor.name for item in inputs.memory.of_kind("competitor") if not item.excludes
    ]
    marked = Visibility(
        business=business.name, prompts=mark_brands(asker.collect(), business, remembered)
    )
    return replace(
        marked,
        share_of_voice=count_shares(marked.prompts, business.name),
        cited=count_citations(marked.answers, business),
        earlier=inputs.earlier.trend,
        reused=asker.reused,
        unchecked="The run ended before the answers were checked against the site.",
    )
