"""A run in a sentence or two."""

from collections import Counter
from collections.abc import Iterator

from evident.evidence.capture.assertions import OUTCOME_IN_WORDS
from evident.evidence.capture.request_log import FOLDER_NOT_NAMED
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.history.records import ProgressStatus
from evident.evidence.report.second_opinion import blocked, shortfalls, turn_in_brief
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, count

_TOLD: tuple[ProgressStatus, ...] = ("new", "fixed", "still_open")


def page_count(run: Run) -> int:
    return len({page_key(step.url) for step in run.steps if not step.fault})


def summary(run: Run) -> str:
    if run.plan.kind == "gate" and run.gates:
        return f"{run.gates[0].verdict}. {clip(run.gates[0].reasons[0], 300)}"
    if run.plan.kind == "turn":
        return f"{turn_in_brief(run)}."
    if run.outcome:
        return f"{run.outcome.capitalize()}. {_verified(run)} {_progress(run)}".strip()
    if not page_count(run):
        return "No page could be read."
    read = f"Read {count(page_count(run), 'page')} in {count(len(run.steps), 'step')}"
    if (review := run.judged) is None:
        return f"{read}. {_assertions(run)}".strip()
    findings = count(len(review.findings), "finding") if review.findings else "no findings"
    if stopped := blocked(run):
        findings += f", {len(stopped)} of them blocked by a second opinion"
    caveat = "" if review.findings else coverage(run)
    said = " ".join(filter(None, [f"{read}; {findings}.", caveat, _progress(run)]))
    if best := next(iter(review.matches), None):
        where = short_name(run.steps[best.step].url)
        return f"{said} Best match, on {clip(where, 80)}: “{clip(best.quote, 240)}”"
    return f"{said} No passage matches the objective." if run.plan.objective else said


def coverage(run: Run) -> str:
    """How little a review could judge, so that finding nothing is not taken for a pass."""
    if not ((review := run.judged) and review.unsettled):
        return ""
    if not (settled := len(review.checks) - len(review.unsettled)):
        return "None of the nine checks could be settled, so this is no pass."
    return f"Only {settled} of the nine checks could be settled."


def suggestions(run: Run) -> tuple[str, ...]:
    """What the operator should know, or could do, for a fuller review."""
    sources = (
        _premises,
        _not_visited,
        _missing_assets,
        _unnamed_folder,
        _beyond_the_grant,
        shortfalls,
    )
    return tuple(suggestion for source in sources for suggestion in source(run))


def _premises(run: Run) -> Iterator[str]:
    if run.plan.goal_is_remembered:
        yield (
            f"This review follows the site's saved goal, “{clip(run.plan.objective or '', 200)}”. "
            "Ask for a general review to set it aside."
        )
    if run.plan.is_demo:
        who = (
            "by a model and by rules" if run.plan.route else "by rules alone, as there is no model"
        )
        yield f"Mossbook is fictional. It was reviewed {who}; the verdicts are code's."
    yield from run.verification.doubts if run.verification else ()


def _verified(run: Run) -> str:
    if not (verification := run.verification):
        return "Nothing was checked."
    noun, results = "check", Counter[str](check.outcome for check in verification.checks)
    if not results:
        noun = "assertion"
        results.update(each.result.replace("_", " ") for each in verification.assertions)
    told = ", ".join(f"{number} {result}" for result, number in results.items())
    if created := sum(check.baseline_state == "created" for check in verification.checks):
        told += f". {count(created, 'check')} only created a baseline, and compared no picture"
    return f"{count(results.total(), noun)}: {told}." if results else "The plan asserts nothing."


def _progress(run: Run) -> str:
    if not (run.history and run.history.earlier_run):
        return ""
    statuses = Counter(entry.status for entry in run.history.progress)
    told = ", ".join(f"{statuses[s]} {s.replace('_', ' ')}" for s in _TOLD)
    unsure = f", {statuses['not_rechecked']} not rechecked" if statuses["not_rechecked"] else ""
    if changed := statuses["changed"]:
        unsure += f", {changed} changed and {'needs' if changed == 1 else 'need'} review"
    return f"Findings since the last review: {told}{unsure}."


def _not_visited(run: Run) -> Iterator[str]:
    read = {page_key(u) for s in run.steps if not s.fault for u in (s.url, s.requested_url)}
    misses = run.survey.misses if run.survey else ()
    for url in run.plan.visit if run.receipt else ():
        if page_key(url) not in read:
            why = next((m.fault.detail for m in misses if page_key(m.url) == page_key(url)), "")
            yield f"{short_name(url)} was asked for and not read. {why}".strip()


def _missing_assets(run: Run) -> Iterator[str]:
    requests = run.receipt.traffic.requests if run.receipt else ()
    missing = [r.url for r in requests if r.kind in ("script", "stylesheet") and r.status == 404]
    if missing:
        is_at_hand = "/" in (run.plan.folder or "")  # a client's copy has only the folder's name
        advice = " If they lie above this folder, scan the site's top one." if is_at_hand else ""
        lost = count(len(missing), "script or stylesheet was", "scripts and stylesheets were")
        yield (
            f"{lost} not found, such as {clip(short_name(missing[0]), 100)}, so pages may not look "
            f"as they should.{advice}"
        )


def _unnamed_folder(run: Run) -> Iterator[str]:
    requests = run.receipt.traffic.requests if run.receipt else ()
    # The scout asks for these two of its own accord, and no page looks different without them.
    wanted = (request for request in requests if request.kind not in ("robots", "sitemap"))
    if refused := list(dict.fromkeys(r.url for r in wanted if r.code == FOLDER_NOT_NAMED)):
        yield (
            f"{count(len(refused), 'file was', 'files were')} not served, such as "
            f"{clip(short_name(refused[0]), 100)}, because a file target gets only its display "
            "assets and the pages that it links to. To include data files and other pages, name "
            "the folder."
        )


def _beyond_the_grant(run: Run) -> Iterator[str]:
    for handoff in run.survey.handoffs if run.survey else ():
        if handoff.grant_command:
            yield (
                f"Answers may also be at {clip(handoff.url, 200)}; to include that site, run "
                f"`{handoff.grant_command}`."
            )


def _assertions(run: Run) -> str:
    outcomes = [assertion.outcome for step in run.steps for assertion in step.assertions]
    parts = [f"{outcomes.count(o)} {word}" for o, word in OUTCOME_IN_WORDS.items() if o in outcomes]
    return f"Assertions: {', '.join(parts)}." if parts else ""
