"""Binding what a caller expects of a page to the evidence of a run, as a test's criteria."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from evident.daemon.tools.stored.inspect import IndexArgument, step_of
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.fixes.locate_finding import evidence_of
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.finding_subjects import FindingSubject, subjects_of
from evident.evidence.verify.link_targets import (
    address_name,
    destination,
    is_a_destination,
    label_of,
)
from evident.evidence.verify.page_state import approach_to
from evident.evidence.verify.records import Criterion, CriterionKind

_AN_ADDRESS = re.compile(r"\S*[/.:#?]\S*")  # a bare word is more likely the link's new text


class Expectation(Strict, frozen=True, kw_only=True):
    step: IndexArgument
    kind: CriterionKind = "text"
    element: IndexArgument | None = None
    link: IndexArgument | None = None
    field: Annotated[Words | None, Meta(description="Of JSON-LD, as in offers.price.")] = None
    expected_text: Annotated[Words, Meta(description="All it should say, or a link's address.")]


def criterion_for(run: Run, wanted: Expectation, finding: int | None) -> Criterion:
    step = step_of(run, wanted.step)
    if not (expected := " ".join(wanted.expected_text.split())):
        raise _bad("`expected_text` is blank; give the whole statement.")
    # Citations have these keys, so null is no mistake, but a value is meant for another kind.
    for key, kind in (("link", "link"), ("field", "json_ld")):
        if getattr(wanted, key) is not None and wanted.kind != kind:
            raise _bad(f'`{key}` is for a criterion of kind "{kind}".')
    if wanted.kind == "text" and wanted.element is None:
        raise _bad("A criterion needs an `element`, or a `kind` other than text.")
    if step.fault or (wanted.element is not None and wanted.element >= len(step.elements)):
        has = count(0 if step.fault else len(step.elements), "element")
        raise Unavailable(
            "unknown_element",
            f"There is no element {wanted.element or 0} in step {wanted.step}, which has {has}; "
            "evident_inspect lists them.",
        )
    element = wanted.element if wanted.kind == "text" else None
    criterion = Criterion(
        step=wanted.step,
        element=element,
        expected_text=expected,
        was="" if element is None else step.elements[element].text,
        approach=approach_to(run.steps, wanted.step, element),
        finding=finding,
        kind=wanted.kind,
    )
    subjects = [] if finding is None else subjects_of(run.findings[finding], run.steps)
    cited = [s for s in subjects if (s.kind, s.step) == (wanted.kind, wanted.step)]
    match wanted.kind:
        case "text":
            return criterion
        case "title":
            return replace(criterion, was=step.title)
        case "description":
            return replace(criterion, was=step.head.description)
        case "json_ld":
            return _of_json_ld(criterion, wanted.field, step, cited)
        case "link":
            return _of_link(criterion, _link_number(wanted, step, cited), run)


def with_new_labels(criteria: Sequence[Criterion], steps: Sequence[Step]) -> tuple[Criterion, ...]:
    """A link that the same test rewords is to be found by its new words."""
    new = {(c.step, c.element, c.was): c.expected_text for c in criteria if c.kind == "text"}

    def relabelled(criterion: Criterion) -> Criterion:
        if criterion.link is None:
            return criterion
        link = steps[criterion.step].links[criterion.link]
        return replace(
            criterion, field=new.get((criterion.step, link.element, link.text), criterion.field)
        )

    return tuple(map(relabelled, criteria))


def _of_json_ld(
    criterion: Criterion, field: str | None, step: Step, cited: Sequence[FindingSubject]
) -> Criterion:
    if field is not None and not json_ld_paths.is_field(field):
        raise _bad(f"“{clip(field, 80)}” is not a JSON-LD field; write one as offers.price.")
    found = (
        [subject.field for subject in cited]
        if field is None
        else json_ld_paths.fields_like(step, field)
    )
    found = [each for each in found if each in (subject.field for subject in cited)] or found
    if len(found) > 1 or not (found or field):
        choices = f": {clip(', '.join(found), 400)}" if found else ", such as offers.price"
        raise _bad(f"Give one `field` of the JSON-LD{choices}.")
    field = found[0] if found else field or ""  # it may be one that the page lacks
    values, expected = json_ld_paths.values_at(step, field), criterion.expected_text
    with suppress(ValueError, KeyError, RecursionError):  # as a citation quotes it: "price": "29"
        expected = str(json.loads(f"{{{expected}}}", parse_float=str)[json_ld_paths.key_of(field)])
    if not expected.strip():
        raise _bad("`expected_text` is blank; give the value.")
    was = ", ".join(values[0] if values else ())
    return replace(criterion, field=field, was=was, expected_text=expected)


def _link_number(wanted: Expectation, step: Step, cited: Sequence[FindingSubject]) -> int:
    visible = [number for number, link in enumerate(step.links) if link.visible]
    if wanted.link is not None:
        found = [wanted.link] if wanted.link in visible else []
    else:
        found = [subject.link for subject in cited if subject.link is not None]
        if wanted.element is not None:
            held = [number for number in visible if step.links[number].element == wanted.element]
            found = [number for number in held if number in found] or held
    if len(found) != 1:
        raise Unavailable(
            "unknown_link",
            f"That names {count(len(found), 'visible link')} of step {wanted.step}; give `link` as "
            "a citation has it, or an `element` that holds one link.",
        )
    return found[0]


def _of_link(criterion: Criterion, number: int, run: Run) -> Criterion:
    step, expected = run.steps[criterion.step], criterion.expected_text
    link, url = step.links[number], web_url(expected, step.url)
    if not (label := label_of(step, number)):
        raise Unavailable("untestable", "That link has no text by which to find it again.")
    if not (_AN_ADDRESS.fullmatch(expected) and is_a_destination(expected, step.url)):
        raise _bad(f"“{clip(expected, 80)}” is not an address; write one such as /guide.")
    if url and url.has_credentials:
        raise _bad("The address has a user name or password; leave those out.")
    if url and page_key(url.href) == page_key(step.url) and not url.fragment:
        raise _bad(
            f"{clip(expected, 80)} is the link's own page; give the page that it should lead to."
        )
    outcome, _ = destination(link.href, step.url, evidence_of(run))
    return replace(
        criterion,
        expected_text=address_name(url.href, step.url) if url else expected,
        was=address_name(link.href, step.url),
        approach=approach_to(run.steps, criterion.step, link.element),
        field=label,
        link=number,
        is_broken=outcome == "failed" and is_a_destination(link.href, step.url),
    )


def _bad(detail: str) -> Unavailable:
    return Unavailable("bad_arguments", detail)
