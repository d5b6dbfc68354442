"""`evident_observe`: check pages' source, one request each, with no browser."""

from msgspec.structs import replace

from evident.actors.fetcher.messages import Read, Reading
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.browser_session import open_reader
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import grant_for, limits_for, new_plan
from evident.daemon.runs.results import RunResult
from evident.daemon.tools.capture.browse import require_few_enough
from evident.evidence.capture.actions import SourcePlan, SourceStep, Strict
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.capture.scan_survey import Source
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Fault, Refusal, problem_of
from evident.evidence.run import now
from evident.evidence.search.step_limits import MAX_SOURCE_TEXT
from evident.evidence.wrong_page.substitute_pages import source_fault
from evident.evidence.wrong_page.verdict import cut_short_doubt
from evident.sandbox.urls import requested_url


class ObserveArguments(Strict, frozen=True):
    plan: SourcePlan


async def observe(caller: Caller, arguments: ObserveArguments) -> RunResult:
    settings = caller.settings
    require_few_enough(len(arguments.plan.steps), settings.max_steps)
    steps = tuple(replace(step, url=requested_url(step.url).href) for step in arguments.plan.steps)
    script = replace(arguments.plan, steps=steps)
    url = parse(steps[0].url)
    grant = grant_for(caller, url)
    limits = limits_for(caller, grant, seconds=script.limits.seconds)
    plan = new_plan("observe", url, grant, objective=script.objective, limits=limits, script=script)
    max_bytes = min(filter(None, [settings.max_source_bytes, script.limits.bytes_per_page]))

    async def walk(active_run: ActiveRun) -> None:
        async with open_reader(active_run, grant, limits.for_reading, max_bytes) as reader:
            with active_run.timed():
                for wanted in steps:
                    active_run.say(f"Reading {wanted.url}")
                    reading = await reader.read(Read(plan.run_id, wanted.url))
                    active_run.charge(reader.lease, reading.account)
                    if fault := (await active_run.record(source_step(wanted, reading))).fault:
                        raise problem_of(fault)

    return await caller.follow(await caller.daemon.runs.launch(plan, settings, walk))


def source_step(wanted: SourceStep, reading: Reading) -> Step:
    step = Step(
        action="read", requested_url=wanted.url, url=wanted.url, fault=reading.fault, taken_at=now()
    )
    if source := reading.source:
        step = replace(
            step,
            title=source.title,
            http_status=source.status,
            text=source.text[:MAX_SOURCE_TEXT],
            text_truncated=len(source.text) > MAX_SOURCE_TEXT or not source.readable,
            doubt=cut_short_doubt(source.url) if source.is_cut_short else "",
            redirects=source.redirects,
            transfer=source.transfer,
            fault=_fault(wanted, source),
        )
    return replace(step, assertions=judge_assertions(wanted.assertions, step))


def _fault(wanted: SourceStep, source: Source) -> Fault | None:
    """Whatever a plan expected is an observation, be it a redirect or an error."""
    statuses = [a.expected for a in wanted.assertions if a.kind == "http_status"]
    if source.status >= 300 and source.status in statuses:
        return None
    if source.redirects:
        return Refusal(
            "redirect_not_followed",
            f"{source.url} redirects to {source.redirects[0].to}, and a source check follows no "
            "redirect; check that address instead.",
        ).fault
    if fault := source_fault(source):
        return fault
    if not source.readable and len(statuses) < len(wanted.assertions):
        return Refusal(
            "unsupported_type",
            f"{source.url} is {source.transfer.mime or 'of no stated type'}; text is read only "
            "from HTML and plain text.",
        ).fault
    return None
