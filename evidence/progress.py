"""Which findings are new, fixed and still open. One is fixed only where this run looked again."""

from collections.abc import Iterator, Sequence

from evidence.binding import declarations
from evidence.context.drift import drift
from evidence.finding import Citation, Finding
from evidence.history import FactSeen, Feedback, History, Progress
from evidence.matches import find_matches
from evidence.memory import Item, Memory, Signature, signature
from evidence.pages import page_key, short_name
from evidence.picturing import best_pictured
from evidence.quantities import amounts_in
from evidence.retest.approach import approach_to
from evidence.retest.records import Undecidable
from evidence.retest.regions import in_its_place
from evidence.run import Run
from evidence.step import Step
from evidence.text import bind, clip, fold

_MOST_FACTS = 12


def history(run: Run, earlier: Run | None, memory: Memory) -> History:
    progress = tuple(_progress(run, earlier)) if earlier else ()
    return History(
        earlier_run=earlier.plan.run_id if earlier else None,
        earlier_at=earlier.plan.created_at if earlier else "",
        progress=progress,
        unsettled=tuple(_unsettled(run, progress, earlier)) if earlier else (),
        facts=tuple(_seen(fact, run.steps) for fact in memory.of_kind("fact")[:_MOST_FACTS]),
        feedback=tuple(
            Feedback(number, item.value, item.dismisses)
            for number, finding in enumerate(run.findings)
            for item in memory.of_kind("finding_disposition")
            if item.about and item.about.matches(signature(finding, run.steps))
        ),
        drift=drift(earlier.context, run.context) if earlier else None,
    )


def _progress(run: Run, earlier: Run) -> Iterator[Progress]:
    before = earlier.findings
    was = {n: signature(f, earlier.steps) for n, f in enumerate(before) if f.kind != "strength"}
    carried: set[int] = set()
    for number, finding in enumerate(run.findings):
        if finding.kind != "strength":
            now = signature(finding, run.steps)
            carried.update(same := [n for n in was if was[n].matches(now)])
            is_known = same or any(old.matches(now) for old in _carried_by(earlier))
            yield Progress(
                status="still_open" if is_known else "new",
                title=finding.title,
                finding=number,
                earlier_finding=next(iter(same), None),
            )
    for number in sorted(was.keys() - carried):
        finding, title = before[number], before[number].title
        try:
            cited, after = _mended(finding, earlier, run)
        except Undecidable as doubt:
            yield Progress(
                status="not_rechecked", title=title, earlier_finding=number, detail=str(doubt)
            )
        else:
            yield Progress(
                status="fixed", title=title, earlier_finding=number, before=cited, after=after
            )


def _carried_by(run: Run) -> tuple[Signature, ...]:
    return run.history.unsettled if run.history else ()


def _unsettled(run: Run, progress: Sequence[Progress], earlier: Run) -> Iterator[Signature]:
    """What this run did not look at, so that the next one does not take it for new."""
    for entry in progress:
        if entry.status == "not_rechecked" and entry.earlier_finding is not None:
            yield signature(earlier.findings[entry.earlier_finding], earlier.steps)
    read = {page_key(step.url) for step in run.steps if not step.fault}
    yield from (s for s in _carried_by(earlier) if any(page not in read for page, _ in s.passages))


def _mended(finding: Finding, earlier: Run, run: Run) -> tuple[Citation, Citation | None]:
    """The citation that changed, and what stands in its place."""
    again = {c: _same_state(c, earlier, run) for c in finding.citations}
    changed = [c for c, number in again.items() if not _still_says(c, run.steps[number])]
    # Not being raised again is proof only from a rule, which would have raised it.
    if not (changed or finding.rule):
        raise Undecidable("It was not raised again, and its quotes are still on their pages.")
    cited = (changed or finding.citations)[0]
    now = in_its_place(
        earlier.steps[cited.step], cited.element, again[cited], run.steps[again[cited]]
    )
    return cited, now and best_pictured(now, run.steps)


def _same_state(citation: Citation, earlier: Run, run: Run) -> int:
    """The step of this run that looked at the same thing."""
    was = earlier.steps[citation.step]
    name, survey = clip(short_name(was.url), 80), run.survey
    if citation.source == "robots.txt" and not (survey and survey.robots_read):
        raise Undecidable("robots.txt was not read again.")
    states = [
        n for n, s in enumerate(run.steps) if not s.fault and page_key(s.url) == page_key(was.url)
    ]
    if not states:
        raise Undecidable(f"{name} was not read again.")
    element = citation.element
    presses = () if element is None else approach_to(earlier.steps, citation.step, element).presses
    for press in (press for press in presses if press.needed):
        label = fold(press.control.text)
        used = [n for n in states if (c := run.steps[n].change) and fold(c.control.text) == label]
        if not (states := [n for n in states if used and n >= used[0]]):
            raise Undecidable(f"“{clip(press.control.text, 60)}” on {name} was not opened again.")
    step = run.steps[states[0]]
    if step.text_truncated or set(step.degraded) - set(was.degraded):
        raise Undecidable(f"Only part of {name} was captured this time.")
    if _is_emptied(was, step, citation.quote):
        raise Undecidable(f"Most of {name} is gone, so it may have failed to load.")
    folded = (
        c for c in step.controls if not c.active and fold(citation.quote)[:80] in fold(c.hint)
    )
    if (control := next(folded, None)) and not _still_says(citation, step):
        raise Undecidable(f"It is now under “{clip(control.text, 60)}”, which was not opened.")
    if citation.link is not None and not _was_tried(was.links[citation.link].href, step, run):
        raise Undecidable("Its link was not tried again, or gave no clear answer.")
    return states[0]


def _is_emptied(was: Step, now: Step, quote: str) -> bool:
    before, after = ([e.text for e in s.elements if e.landmark == "main"] for s in (was, now))
    others = {text for text in before if not bind(quote, text)}
    is_halved = 2 * len(after) <= len(before) and 2 * len(others & set(after)) < len(others)
    return is_halved or bool(before and not after)


def _was_tried(href: str, page: Step, run: Run) -> bool:
    """With an answer that shows it to work, which a refusal or a rate limit does not."""
    scouted = [s.url for s in run.survey.scouted if 0 < (s.status or 0) < 400] if run.survey else []
    opened = (step.requested_url for step in run.steps if not step.fault)
    tried = {page_key(url) for url in (*scouted, *opened)}
    is_gone = all(link.href != href for link in page.links)
    return is_gone or (href.startswith("http") and page_key(href) in tried)


def _still_says(citation: Citation, step: Step) -> bool:
    declared = (text for _, text in declarations(step))
    return any(bind(citation.quote, text) for text in (step.text, *declared))


def _seen(fact: Item, steps: Sequence[Step]) -> FactSeen:
    match = next(iter(find_matches(f"{fact.key.replace('_', ' ')} {fact.value}", steps)), None)
    ours, theirs = (
        {(amount.unit, amount.value) for amount in amounts_in(text)}
        for text in (fact.value, match.quote if match else "")
    )
    same_units = {unit for unit, _ in ours} & {unit for unit, _ in theirs}
    pictured = best_pictured(match, steps) if match else None
    return FactSeen(fact.key, fact.value, pictured, bool(same_units) and not ours & theirs)
