"""Extracts what a stored run says about each finding, saved test, check and assertion."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.findings.records import Finding
from evident.evidence.proof.records import RunTopic, TopicState
from evident.evidence.proof.synonyms import corrects_a_spelling
from evident.evidence.run import Run
from evident.evidence.text.normalize import as_read, find_exact_quote
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.finding_subjects import list_subjects
from evident.evidence.verify.locate_element import list_naming_elements
from evident.evidence.verify.records import CheckVerdict, FileCheck, Outcome

_STATE_BY_PROGRESS: dict[str, TopicState] = {
    "fixed": "fixed",
    "changed": "changed",
    "not_rechecked": "not_rechecked",
}
# Every quote of these rules is a flaw. Other findings also quote text that is correct.
_EVERY_QUOTE_MUST_GO = ("placeholder_copy", "empty_link_text")
_EVERY_PAGE_MUST_CHANGE = (
    *_EVERY_QUOTE_MUST_GO,
    "missing_title",
    "stock_title",
    "missing_description",
)


def extract_topics(run: Run, baseline: Run | None) -> tuple[RunTopic, ...]:
    """Returns everything that the run reports on.

    `baseline` is the run that this one verifies, if it is still stored.
    """
    if run.plan.kind == "check":
        return tuple(_extract_checks(run))
    if run.plan.test_id:
        return tuple(_extract_saved_test(run, baseline))
    return (
        *_extract_findings(run),
        *_extract_earlier_findings(run, baseline),
        *_extract_assertions(run),
    )


def map_progress_status(status: str) -> TopicState:
    return _STATE_BY_PROGRESS.get(status, "open")


def map_test_outcome(outcome: Outcome, before: str, after: str) -> TopicState:
    """Returns the test's state. A pass that expected the old text shows no change."""
    return "unchanged" if outcome == "passed" and after and before == after else outcome


def list_test_texts(before: str, after: str) -> tuple[str, ...]:
    """Returns the texts that a claim about this test is matched against."""
    return (before, after, "typo" * corrects_a_spelling(before, after))


def _extract_findings(run: Run) -> Iterator[RunTopic]:
    for finding in (each for each in run.findings if each.kind != "strength"):
        topic = _build_finding_topic(finding, run, "open")
        if finding.rule in _EVERY_PAGE_MUST_CHANGE and len(topic.paths) > 1:
            titles = {parse(step.url).path: step.title for step in run.steps if not step.fault}
            for path in topic.paths:
                yield replace(topic, paths=(path,), titles=titles.get(path, ""), is_per_page=True)
        else:
            yield topic


def _extract_earlier_findings(run: Run, baseline: Run | None) -> Iterator[RunTopic]:
    """Yields the earlier findings that a replay did not raise again, each with its new state."""
    for entry in run.history.progress if run.history and run.plan.kind == "verify" else ():
        if entry.finding is None:
            state = map_progress_status(entry.status)
            if baseline and entry.earlier_finding is not None:
                yield _build_finding_topic(
                    baseline.findings[entry.earlier_finding], baseline, state
                )
            else:
                quote = entry.before.quote if entry.before else ""
                yield RunTopic("finding", entry.title, state, (entry.title, quote))


def _build_finding_topic(finding: Finding, run: Run, state: TopicState) -> RunTopic:
    # A finding about a title also cites a heading, only to show where it is.
    quoted = [
        text
        for each in list_subjects(finding, run.steps)
        for text in (
            each.kind,
            each.field,
            each.was,
            *_list_labels(run.steps[each.step], each.element),
        )
    ] or [citation.quote for citation in finding.citations]
    if finding.rule == "unanswered_question":  # It cites only what was nearest to an answer.
        quoted = []
    targets = (parse(url).path.replace("/", " ") for url in finding.targets if "://" in url)
    cited = [run.steps[citation.step] for citation in finding.citations]
    urls = (*finding.pages, *(step.url for step in cited))
    return RunTopic(
        "finding",
        finding.title,
        state,
        (finding.title, finding.rule, *finding.restates, *quoted, *targets),
        paths=_list_paths(urls),
        titles=" ".join(step.title for step in cited),
    )


def _list_labels(step: Step, element: int | None) -> Iterator[str]:
    """Yields what kind of element it is, and the headings and labels above it."""
    if element is not None:
        yield f"{step.elements[element].role} {step.elements[element].landmark}"
        yield from (step.elements[at].text for at in list_naming_elements(step.elements, element))


def _extract_saved_test(run: Run, baseline: Run | None) -> Iterator[RunTopic]:
    """Yields the test's checks, and then the baseline's findings as untested.

    A check covers its finding only if it tests something that the finding cites.
    """
    findings = baseline.findings if baseline else ()
    for check in run.verification.checks if run.verification else ():
        finding = findings[check.finding] if findings and check.finding is not None else None
        was = check.before.quote if check.before else ""
        state = _find_check_state(check, was, finding, baseline)
        about = (check.name, *list_test_texts(was, check.expected))
        if baseline and check.before:
            about += tuple(_list_labels(baseline.steps[check.before.step], check.before.element))
        test = _add_page(RunTopic("saved test", check.name, state, about), check, run)
        if not (baseline and finding and _is_about(check, finding, baseline)):
            yield test
            continue
        found = _build_finding_topic(finding, baseline, "open")
        yield replace(test, about=(*about, *found.about), finding=finding.title)
        if finding.rule in _EVERY_QUOTE_MUST_GO and _is_still_quoted(finding, baseline, run):
            yield replace(found, paths=test.paths, titles=test.titles)
    if baseline:
        yield from (replace(topic, state="untested") for topic in _extract_findings(baseline))


def _find_check_state(
    check: CheckVerdict, was: str, finding: Finding | None, baseline: Run | None
) -> TopicState:
    """Returns the state of one check of a saved test.

    A broken link can be fixed without changing its URL, so that pass counts as a change. In
    JSON-LD, 29.00 is the same value as 29, so that pass does not.
    """
    if check.kind == "link" and baseline and finding and finding.rule == "broken_link":
        links = (each for each in list_subjects(finding, baseline.steps) if each.kind == "link")
        if any(link.was == was for link in links):
            return check.outcome
    is_same_value = check.kind == "json_ld" and json_ld_paths.is_same_value(check.expected, was)
    expected = was if is_same_value else check.expected
    return map_test_outcome(check.outcome, as_read(was), as_read(expected))


def _is_about(check: CheckVerdict, finding: Finding, baseline: Run) -> bool:
    """Tells whether the check tests text that the finding cites.

    A test that an older Evident saved may name a finding without testing any of its text.
    """
    cited = (each.was for each in list_subjects(finding, baseline.steps) if each.kind == "text")
    return check.kind != "text" or (check.before is not None and check.before.quote in cited)


def _is_still_quoted(finding: Finding, baseline: Run, run: Run) -> bool:
    """Tells whether any text that the finding quotes is still on its page."""
    return any(
        step.url == baseline.steps[cited.step].url and find_exact_quote(cited.quote, step.text)
        for cited in finding.citations
        for step in run.steps
    )


def _extract_checks(run: Run) -> Iterator[RunTopic]:
    results = run.verification.checks if run.verification else ()
    for check, result in zip(run.file_checks, results, strict=False):
        about = (check.name, check.within, *check.open, *check.says, *check.never_says)
        about += tuple(_list_declarations(check))
        topic = RunTopic(
            "check", check.name, result.outcome, about, paths=_list_paths([check.page])
        )
        yield _add_page(topic, result, run)


def _list_declarations(check: FileCheck) -> Iterator[str]:
    if check.title:
        yield f"title {check.title}"
    if check.description:
        yield f"description {check.description}"
    yield from (f"JSON-LD {field} {value}" for field, value in check.json_ld)
    yield from (f"link {label} leads to {address}" for label, address in check.links)
    yield from (f"link leads to {address}" for address in check.never_links_to)


def _add_page(topic: RunTopic, check: CheckVerdict, run: Run) -> RunTopic:
    if check.after is None:
        return topic
    step = run.steps[check.after.step]
    paths = (*topic.paths, *_list_paths([step.requested_url, step.url]))
    return replace(topic, paths=paths, titles=step.title)


def _extract_assertions(run: Run) -> Iterator[RunTopic]:
    for each in run.verification.assertions if run.verification else ():
        if each.kind in ("visible_text", "text_contains") and each.after:
            text, was = str(each.expected), each.shown_before.quote if each.shown_before else ""
            state: TopicState = "passed" if each.result == "met_after" else "unchanged"
            yield RunTopic("assertion", text, state, (text, was))


def _list_paths(urls: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(parse(url).path for url in urls if "://" in url))
