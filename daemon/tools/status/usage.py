"""The views of `evident_status` over all stored runs: costs, quality and exposure."""

from collections import Counter
from functools import partial

from evident.actors.store.messages import ListSites, ListUsage, UsageListing
from evident.daemon.ipc import http_ports
from evident.daemon.results.usage import Costs, Exposure, Quality, Today
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.status.risks import assess_risks
from evident.evidence.history.site_memory import build_memory
from evident.evidence.run import now
from evident.evidence.usage import exposure, quality
from evident.evidence.usage.costs import sum_costs, sum_costs_by
from evident.sandbox.grant import FOLDER_ORIGIN


async def show_costs(caller: Caller) -> Costs:
    stored, ceiling = await _load_usage(caller), caller.settings.ceiling
    group_costs = partial(sum_costs_by, stored.runs, ceiling.prices)
    return Costs(
        stored_runs=len(stored.runs),
        unreadable_runs=stored.unreadable,
        total=sum_costs(
            "total", [call for run in stored.runs for call in run.calls], ceiling.prices
        ),
        today=Today(
            now()[:10],
            sum(charge.tokens for charge in stored.today),
            round(ceiling.spent(stored.today), 6) if ceiling.prices else None,
            ceiling.tokens or None,
            ceiling.spend or None,
        ),
        by_day=tuple(
            sorted(group_costs(lambda _, call: call.day), key=lambda c: c.name, reverse=True)
        ),
        by_model=group_costs(lambda _, call: call.model),
        by_site=group_costs(lambda account, _: account.site),
        by_run=group_costs(lambda account, _: account.run_id),
    )


async def show_quality(caller: Caller) -> Quality:
    stored, sites = await _load_usage(caller), await caller.actors.store.ask(ListSites())
    tests = quality.list_test_statuses(entry for site in sites for entry in site.tests)
    outcomes = Counter(test.last_outcome for test in tests)
    days = quality.count_feedback(
        item for site in sites for item in build_memory(site.items).of_kind("finding_disposition")
    )
    return Quality(
        stored_runs=len(stored.runs),
        unreadable_runs=stored.unreadable,
        tests_by_outcome={outcome: outcomes[outcome] for outcome in quality.OUTCOME_ORDER},
        findings_accepted=sum(day.accepted for day in days),
        findings_rejected=sum(day.rejected for day in days),
        by_model=quality.measure_reliability(stored.runs, daily=False),
        tests=tests,
        findings_by_day=days,
        by_day=quality.measure_reliability(stored.runs, daily=True),
    )


async def show_exposure(caller: Caller) -> Exposure:
    stored = await _load_usage(caller)
    return Exposure(
        stored_runs=len(stored.runs),
        unreadable_runs=stored.unreadable,
        posture=assess_risks(
            caller.settings, stored.runs, http_ports.list_ports(caller.daemon.home)
        ),
        models=exposure.list_disclosures(stored.runs),
        hosts=tuple(
            h for h in exposure.list_contacted_hosts(stored.runs) if h.origin != FOLDER_ORIGIN
        ),
    )


async def _load_usage(caller: Caller) -> UsageListing:
    return await caller.actors.store.ask(ListUsage())
