"""A run as one HTML file. Templates escape everything; no text of a page is ever markup."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple, get_args

import jinja2

from actors.renderer.messages import Baseline
from actors.renderer.pictures import Album, Embedded, Shot
from evidence.context import tally
from evidence.context.records import Answer, Span
from evidence.finding import CHECKS, Citation, Match, Priority
from evidence.model import usage
from evidence.pages import parse, short_name, web_url
from evidence.picturing import highlight
from evidence.run import Run
from evidence.step import Box, Step
from evidence.summary import page_count, suggestions, summary
from evidence.text import clip, count

_STYLES = ("report.css", "context.css")
_SOURCES = {
    "head": "declared in the page's head or headers",
    "json_ld": "declared in the page's JSON-LD",
    "link": "a link",
    "source": "in the page's source, and perhaps not visible",
}


class Evidence(NamedTuple):
    """A citation or a match, ready to show."""

    step: int | None  # None for another run's
    page: str
    quote: str
    source: str
    is_code: bool
    after: str  # the control that was used to show it
    shot: Shot | None


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"page": _page_name, "clip": clip, "count_of": count}
    return environment


def render(run: Run, pictures: Mapping[str, bytes], baseline: Baseline | None = None) -> str:
    album, old_album = Album(pictures), Album(baseline.pictures if baseline else {})
    sheets = (files(__package__).joinpath("templates", name) for name in _STYLES)
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)

    def evidence(
        pointer: Citation | Match,
        pictured: bool = True,
        page: Step | None = None,
        narrow: bool = False,
    ) -> Evidence:
        """`page` is a competitor's."""
        return _evidence(
            pointer, page or run.steps[pointer.step], album if pictured else None, narrow
        )

    def earlier(citation: Citation) -> Evidence | None:
        if not baseline:
            return None
        shown = _evidence(citation, baseline.run.steps[citation.step], old_album, narrow=True)
        return shown._replace(step=None)

    def thumbnail(step: Step) -> Embedded | None:
        return album.thumbnail(step.images[0]) if step.images else None

    return (
        templates()
        .get_template("report.html")
        .render(
            run=run,
            site=run.plan.folder.rpartition("/")[2]
            if run.plan.folder
            else _site_name(run.plan.url),
            suggestions=suggestions(run),
            summary=summary(run),
            pages=page_count(run),
            questions=CHECKS,
            order=_reading_order(run),
            control_tally=Counter(c.outcome for c in run.survey.controls) if run.survey else {},
            evidence=evidence,
            earlier=earlier,
            baseline=baseline.run if baseline else None,
            feedback={f.finding: f for f in (run.history.feedback if run.history else ())},
            tally=tally,
            marked=_marked,
            usage=usage(run.model_calls),
            close_up=album.close_up,
            whole=album.whole,
            thumbnail=thumbnail,
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        )
    )


def _evidence(pointer: Citation | Match, step: Step, album: Album | None, narrow: bool) -> Evidence:
    source = pointer.source if isinstance(pointer, Citation) else "page"
    shots = (
        album.shot(step.images[image], boxes, narrow=narrow)
        for image, boxes in _placements(pointer, step)
        if album and boxes and image is not None
    )
    return Evidence(
        step=pointer.step,
        page="/robots.txt" if source == "robots.txt" else _page_name(step.url),
        quote=pointer.quote,
        source=_SOURCES.get(source, ""),
        is_code=source in ("json_ld", "robots.txt"),
        after=step.change.control.text if step.change and source == "page" else "",
        shot=next(shots, None),
    )


def _placements(
    pointer: Citation | Match, step: Step
) -> Iterator[tuple[int | None, Sequence[Box]]]:
    if isinstance(pointer, Citation) and pointer.link is not None:
        link = step.links[pointer.link]
        yield link.image, [link.box] if link.box else []
    if pointer.element is not None:
        element = step.elements[pointer.element]
        yield element.image, highlight(element, pointer.quote)


def _marked(answer: Answer) -> Iterator[tuple[str, Span | None]]:
    """The answer's whole text, in pieces, each with its span if it is in one."""
    at = 0
    for span in answer.spans:
        yield answer.text[at : span.start], None
        yield span.text, span
        at = span.start + len(span.text)
    yield answer.text[at:], None


def _reading_order(run: Run) -> list[int]:
    """What to change before what to keep, by priority, and a reader's findings before a rule's."""

    findings = run.judged.findings if run.judged else ()
    dismissed = {f.finding for f in run.history.feedback if f.dismissed} if run.history else ()

    def place(index: int) -> tuple[bool, bool, int, bool]:
        finding = findings[index]
        return (
            index in dismissed,
            finding.kind == "strength",
            get_args(Priority).index(finding.priority),
            finding.author == "rule",
        )

    return sorted(range(len(findings)), key=place)


def _site_name(url: str) -> str:
    return parse(url).origin.partition("//")[2]


def _page_name(url: str) -> str:
    name = short_name(url) if web_url(url) else url
    return "Home page" if name == "/" else name
