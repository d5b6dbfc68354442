"""A run in a sentence or two."""

from evidence.pages import page_key, short_name
from evidence.run import Run
from evidence.text import clip, count


def page_count(run: Run) -> int:
    return len({page_key(step.url) for step in run.steps if not step.fault})


def summary(run: Run) -> str:
    if not page_count(run):
        return "No page could be read."
    read = f"Read {count(page_count(run), 'page')} in {count(len(run.steps), 'step')}"
    if (review := run.judged) is None:
        return f"{read}. {_assertions(run)}".strip()
    findings = count(len(review.findings), "finding") if review.findings else "no findings"
    said = f"{read}; {findings}."
    if best := next(iter(review.matches), None):
        where = short_name(run.steps[best.step].url)
        return f"{said} Best match, on {clip(where, 80)}: “{clip(best.quote, 240)}”"
    return f"{said} No passage matches the objective." if run.plan.objective else said


def suggestions(run: Run) -> tuple[str, ...]:
    """What the operator could do for a fuller review."""
    handoffs = run.survey.handoffs if run.survey else ()
    read = {
        page_key(url)
        for step in run.steps
        if not step.fault
        for url in (step.url, step.requested_url)
    }
    failed = {miss.url: miss.fault.detail for miss in (run.survey.misses if run.survey else ())}
    return (
        *(
            f"{short_name(url)} was asked for and not read. {failed.get(url, '')}".strip()
            for url in (run.plan.visit if run.receipt else ())
            if page_key(url) not in read
        ),
        *(
            ["This review was made by rules, and has no independent AI answers."]
            * run.plan.wants_context
        ),
        *(
            f"Answers may also be at {clip(handoff.url, 200)}; to include that site, run "
            f"`{handoff.grant_command}`."
            for handoff in handoffs
            if handoff.grant_command
        ),
    )


def _assertions(run: Run) -> str:
    outcomes = [assertion.outcome for step in run.steps for assertion in step.assertions]
    tally = ((True, "met"), (False, "not met"), (None, "unknown"))
    parts = [f"{outcomes.count(value)} {word}" for value, word in tally if value in outcomes]
    return f"Assertions: {', '.join(parts)}." if parts else ""
