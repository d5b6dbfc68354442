"""A run as one HTML file. Templates escape everything; no text of a page is ever markup."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from evident.actors.renderer.html import cover
from evident.actors.renderer.html.citations import Citer, page_name, short_names
from evident.actors.renderer.html.image_budget import packed
from evident.actors.renderer.html.images import Album
from evident.evidence import __version__
from evident.evidence.answers import counts
from evident.evidence.answers.records import Answer, Span
from evident.evidence.findings.records import CHECKS
from evident.evidence.llm.calls import usage
from evident.evidence.report.escape import COMMAND
from evident.evidence.report.order import number_findings
from evident.evidence.report.summary import coverage, page_count, suggestions
from evident.evidence.report.tables import Sheet
from evident.evidence.run import Brand, Run, now
from evident.evidence.text.normalize import clip, count

LARGEST_BYTES = 20_000_000
_BYTES_A_PAGE = 480_000  # so that the usual eight make a file that mail accepts
_USUAL_PAGES = 8
_BYTES_A_LAYER = 100
_STYLES = ("base", "cover", "findings", "evidence", "journey", "sections", "print")


class BaselineRun(NamedTuple):
    run: Run
    pictures: Mapping[str, bytes]


class Inline(NamedTuple):
    """A fixed script or stylesheet, and the hash by which the report's policy allows it."""

    text: Markup
    hash: Markup


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"page": page_name, "clip": clip, "count_of": count, "day": _day}
    environment.globals |= {
        "questions": CHECKS,
        "tally": counts,
        "marked": _marked,
        "counted": Counter,
        "split_at_code": COMMAND.split,
        "style": _inline(*(f"styles/{name}.css" for name in _STYLES)),
        "script": _inline("viewer.js"),
    }
    return environment


def render(
    run: Run,
    pictures: Mapping[str, bytes],
    baseline: BaselineRun | None = None,
    largest: int = LARGEST_BYTES,
) -> str:
    findings, pages, viewport = number_findings(run), page_count(run), run.plan.viewport
    album = Album(is_upright=bool(viewport and viewport.height > viewport.width))
    aside = partial(Citer, album=album, replayed=False)
    body = templates().get_template("report.html")
    text = body.render(
        run=run,
        baseline=baseline.run if baseline else None,
        site=cover.site_name(run),
        headline=cover.headline(run, findings),
        standfirst=cover.standfirst(run),
        objective_label=cover.objective_label(run.plan),
        coverage=coverage(run),
        short_names=short_names(step.url for step in run.steps),
        suggestions=suggestions(run),
        pages=pages,
        findings=findings,
        numbers={each.index: each.number for each in findings},
        feedback={f.finding: f for f in (run.history.feedback if run.history else ())},
        usage=usage(run.model_calls),
        album=album,
        pictures=pictures,
        cite=Citer(run.steps, pictures, album, replayed=True),
        cite_earlier=aside(baseline.run.steps, baseline.pictures) if baseline else None,
        citer_of=lambda page: aside([page], pictures),
    )
    file = partial(
        templates().get_template("file.html").render,
        title=cover.site_name(run),
        brand=run.plan.brand,
        imprint=f"{run.plan.version} · Run {run.plan.run_id}",
        body=Markup(text),
    )
    layers = sum(2 + len(picture.windows) for picture in album.pictures)
    taken = len(file(embedded=()).encode()) + _BYTES_A_LAYER * (layers + 2)
    usual = min(largest, _BYTES_A_PAGE * max(pages, _USUAL_PAGES))
    return file(embedded=packed(album.pictures, usual - taken, largest - taken))


def render_sheet(sheet: Sheet, brand: Brand) -> str:
    body = templates().get_template("sheet.html").render(sheet=sheet, brand=brand, made_at=now())
    file = templates().get_template("file.html")
    return file.render(
        title=sheet.title, brand=brand, imprint=__version__, body=Markup(body), embedded=()
    )


def _inline(*names: str) -> Inline:
    folder = files(__package__).joinpath("templates")
    text = "".join(folder.joinpath(name).read_text(encoding="utf-8") for name in names)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Inline(Markup(text), Markup(f"'sha256-{digest}'"))


def _marked(answer: Answer) -> Iterator[tuple[str, Span | None]]:
    """The answer's whole text, in pieces, each with its span if it is in one."""
    at = 0
    for span in answer.spans:
        yield answer.text[at : span.start], None
        yield span.text, span
        at = span.start + len(span.text)
    yield answer.text[at:], None


def _day(moment: str) -> str:
    day = datetime.fromisoformat(moment)
    return f"{day.day} {day:%B %Y}"
