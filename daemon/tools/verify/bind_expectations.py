"""Turns what a caller expects of a page into a test's criteria, using the evidence of a run."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from evident.daemon.tools.arguments import IndexArgument
from evident.daemon.tools.stored.load_run import get_step
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.finding_subjects import FindingSubject, list_subjects
from evident.evidence.verify.link_targets import (
    build_link_label,
    is_real_address,
    judge_destination,
    shorten_address,
)
from evident.evidence.verify.page_state import derive_page_state
from evident.evidence.verify.records import Criterion, CriterionKind

_ADDRESS = re.compile(r"\S*[/.:#?]\S*")  # A bare word is more likely a link's new text.


class Expectation(Strict, frozen=True, kw_only=True):
    step: IndexArgument
    kind: CriterionKind = "text"
    element: Annotated[IndexArgument | None, Meta(description="For text: the cited one.")] = None
    link: IndexArgument | None = None
    field: Annotated[Words | None, Meta(description="A JSON-LD field, as in offers.price.")] = None
    expected_text: Annotated[Words, Meta(description="The whole text, or a link's address.")]


def bind_expectation(run: Run, expectation: Expectation, finding: int | None) -> Criterion:
    """Validates an expectation, and adds its current value and the way to reach its page."""
    step = get_step(run, expectation.step)
    if not (expected := " ".join(expectation.expected_text.split())):
        raise _argument_error("`expected_text` is blank; give the whole statement.")
    # A caller may copy these keys from a citation, so null is allowed for any kind.
    for key, kind in (("link", "link"), ("field", "json_ld")):
        if getattr(expectation, key) is not None and expectation.kind != kind:
            raise _argument_error(f'`{key}` is for a criterion of kind "{kind}".')
    if expectation.kind == "text" and expectation.element is None:
        raise _argument_error("A criterion needs an `element`, or a `kind` other than text.")
    if step.fault or (
        expectation.element is not None and expectation.element >= len(step.elements)
    ):
        has = count(0 if step.fault else len(step.elements), "element")
        raise Unavailable(
            "unknown_element",
            f"There is no element {expectation.element or 0} in step {expectation.step}, "
            f"which has {has}; evident_inspect lists them.",
        )
    element = expectation.element if expectation.kind == "text" else None
    criterion = Criterion(
        step=expectation.step,
        element=element,
        expected_text=expected,
        was="" if element is None else step.elements[element].text,
        approach=derive_page_state(run.steps, expectation.step, element),
        finding=finding,
        kind=expectation.kind,
    )
    subjects = [] if finding is None else list_subjects(run.findings[finding], run.steps)
    cited = [s for s in subjects if (s.kind, s.step) == (expectation.kind, expectation.step)]
    match expectation.kind:
        case "text":
            return criterion
        case "title":
            return replace(criterion, was=step.title)
        case "description":
            return replace(criterion, was=step.head.description)
        case "json_ld":
            return _bind_json_ld(criterion, expectation.field, step, cited)
        case "link":
            return _bind_link(criterion, _choose_link(expectation, step, cited), run)


def update_link_labels(
    criteria: Sequence[Criterion], steps: Sequence[Step]
) -> tuple[Criterion, ...]:
    """Gives a link criterion the link's new text, if the same test rewords that link."""
    new = {(c.step, c.element, c.was): c.expected_text for c in criteria if c.kind == "text"}

    def relabel(criterion: Criterion) -> Criterion:
        if criterion.link is None:
            return criterion
        link = steps[criterion.step].links[criterion.link]
        return replace(
            criterion, field=new.get((criterion.step, link.element, link.text), criterion.field)
        )

    return tuple(map(relabel, criteria))


def _bind_json_ld(
    criterion: Criterion, field: str | None, step: Step, cited: Sequence[FindingSubject]
) -> Criterion:
    if field is not None and not json_ld_paths.is_field(field):
        raise _argument_error(
            f"“{clip(field, 80)}” is not a JSON-LD field; write one as offers.price."
        )
    found = (
        [subject.field for subject in cited]
        if field is None
        else json_ld_paths.expand_field(step, field)
    )
    found = [each for each in found if each in (subject.field for subject in cited)] or found
    if len(found) > 1 or not (found or field):
        choices = f": {clip(', '.join(found), 400)}" if found else ", such as offers.price"
        raise _argument_error(f"Give one `field` of the JSON-LD{choices}.")
    field = found[0] if found else field or ""  # The page may not have this field yet.
    values, expected = json_ld_paths.find_values(step, field), criterion.expected_text
    # The value may be given as a citation quotes it: "price": "29".
    with suppress(ValueError, KeyError, RecursionError):
        expected = str(
            json.loads(f"{{{expected}}}", parse_float=str)[json_ld_paths.get_last_key(field)]
        )
    if not expected.strip():
        raise _argument_error("`expected_text` is blank; give the value.")
    was = ", ".join(values[0] if values else ())
    return replace(criterion, field=field, was=was, expected_text=expected)


def _choose_link(expectation: Expectation, step: Step, cited: Sequence[FindingSubject]) -> int:
    visible = [number for number, link in enumerate(step.links) if link.visible]
    if expectation.link is not None:
        found = [expectation.link] if expectation.link in visible else []
    else:
        found = [subject.link for subject in cited if subject.link is not None]
        if expectation.element is not None:
            in_element = [
                number for number in visible if step.links[number].element == expectation.element
            ]
            found = [number for number in in_element if number in found] or in_element
    if len(found) != 1:
        raise Unavailable(
            "unknown_link",
            f"The criterion matches {count(len(found), 'visible link')} of step "
            f"{expectation.step}; give `link` as a citation has it, or an `element` that holds one "
            "link.",
        )
    return found[0]


def _bind_link(criterion: Criterion, number: int, run: Run) -> Criterion:
    step, expected = run.steps[criterion.step], criterion.expected_text
    link, url = step.links[number], web_url(expected, step.url)
    if not (label := build_link_label(step, number)):
        raise Unavailable("untestable", "That link has no text by which to find it again.")
    if not (_ADDRESS.fullmatch(expected) and is_real_address(expected, step.url)):
        raise _argument_error(
            f"“{clip(expected, 80)}” is not an address; write one such as /guide."
        )
    if url and url.has_credentials:
        raise _argument_error("The address has a user name or password; leave those out.")
    if url and page_key(url.href) == page_key(step.url) and not url.fragment:
        raise _argument_error(
            f"{clip(expected, 80)} is the link's own page; give the page that it should lead to."
        )
    outcome, _ = judge_destination(link.href, step.url, to_site_evidence(run))
    return replace(
        criterion,
        expected_text=shorten_address(url.href, step.url) if url else expected,
        was=shorten_address(link.href, step.url),
        approach=derive_page_state(run.steps, criterion.step, link.element),
        field=label,
        link=number,
        is_broken=outcome == "failed" and is_real_address(link.href, step.url),
    )


def _argument_error(detail: str) -> Unavailable:
    return Unavailable("bad_arguments", detail)
