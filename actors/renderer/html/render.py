"""Renders a run as one HTML file. The templates escape every value, so no text becomes markup."""

import base64
import hashlib
import operator
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from evident.actors.renderer.html.citations import CitationBuilder, name_pages_briefly, page_name
from evident.actors.renderer.html.direction import find_direction, isolate_quotes
from evident.actors.renderer.html.image_budget import fit_pictures
from evident.actors.renderer.html.images import ReportPictures
from evident.evidence import __version__
from evident.evidence.answers import counts
from evident.evidence.answers.prose import strip_markdown
from evident.evidence.answers.records import Answer, Span
from evident.evidence.findings.records import CHECKS
from evident.evidence.gate.health.describe_health import list_measures
from evident.evidence.gate.records import OUTCOMES
from evident.evidence.gate.site.group_changes import name_view, sort_gates
from evident.evidence.gate.site.verdict import list_doubts_and_notes
from evident.evidence.llm.records import sum_usage
from evident.evidence.report.build_view import build_view
from evident.evidence.report.escape import COMMAND
from evident.evidence.report.gate.outcome import list_pictured_gates
from evident.evidence.report.rows.facts import describe_stated
from evident.evidence.report.rows.questions import STATUS_MEANINGS, count_leading_passages
from evident.evidence.report.rows.visibility import describe_share
from evident.evidence.report.summary import describe_coverage
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.report.view import ReportView
from evident.evidence.run import Run, now
from evident.evidence.run_plan import Brand
from evident.evidence.text.normalize import clip, count
from evident.evidence.visibility.trend import draw_trend

LARGEST_BYTES = 20_000_000
_BYTES_A_PAGE = 480_000  # The usual eight pages then make a file that fits in an email.
_USUAL_PAGES = 8
_BYTES_A_LAYER = 100
_STYLES = (
    "base",
    "cover",
    "questions",
    "facts",
    "comparison",
    "visibility",
    "findings",
    "citations",
    "steps",
    "sections",
    "gate",
    "print",
)


class BaselineRun(NamedTuple):
    """The earlier run that a report compares with, and the pictures that it cites there."""

    run: Run
    pictures: Mapping[str, bytes]


class InlineAsset(NamedTuple):
    """A fixed script or stylesheet, and the hash by which the report's policy allows it."""

    text: Markup
    hash: Markup


@cache
def load_templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the templates would take a second at each start of the renderer.
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="evident-%s.cache"),
    )
    environment.filters |= {
        "page": page_name,
        "clip": clip,
        "direction": find_direction,
        "isolate": isolate_quotes,
        "count_of": count,
        "day": _format_day,
        "strip_markdown": strip_markdown,
    }
    environment.tests["contains"] = operator.contains
    environment.globals |= {
        "questions": CHECKS,
        "status_meanings": STATUS_MEANINGS,
        "count_leading_passages": count_leading_passages,
        "describe_stated": describe_stated,
        "describe_share": describe_share,
        "draw_trend": draw_trend,
        "answer_counts": counts,
        "split_at_spans": _split_at_spans,
        "count_each": Counter,
        "total_usage": sum_usage,
        "describe_coverage": describe_coverage,
        "list_doubts_and_notes": list_doubts_and_notes,
        "list_measures": list_measures,
        "list_pictured_gates": list_pictured_gates,
        "name_view": name_view,
        "outcome_of": OUTCOMES,
        "sort_gates": sort_gates,
        "split_at_code": COMMAND.split,
        "style": _load_asset(*(f"styles/{name}.css" for name in _STYLES)),
        "script": _load_asset("viewer.js"),
    }
    return environment


def render_report(
    run: Run,
    pictures: Mapping[str, bytes],
    baseline: BaselineRun | None = None,
    largest: int = LARGEST_BYTES,
) -> str:
    """Returns the report in at most `largest` bytes, unless its text alone is larger."""
    view, viewport = build_view(run), run.plan.setup.viewport
    shown_pictures = ReportPictures(is_upright=bool(viewport and viewport.height > viewport.width))
    render_document = partial(
        load_templates().get_template("document.html").render,
        title=view.site,
        brand=run.plan.brand,
        version=run.plan.version + f" · Run {view.run_id}" * (not view.is_for_client),
        body=_render_body(view, run, pictures, baseline, shown_pictures),
    )
    layers = sum(2 + len(picture.windows) for picture in shown_pictures.pictures)
    taken = len(render_document(embedded=()).encode()) + _BYTES_A_LAYER * (layers + 2)
    usual = min(largest, _BYTES_A_PAGE * max(view.page_count, _USUAL_PAGES))
    embedded = fit_pictures(shown_pictures.pictures, usual - taken, largest - taken)
    return render_document(embedded=embedded)


def _render_body(
    view: ReportView,
    run: Run,
    pictures: Mapping[str, bytes],
    baseline: BaselineRun | None,
    shown_pictures: ReportPictures,
) -> Markup:
    """Renders the cover and the sections. They take words from `view`, and evidence from `run`."""
    cite_other = partial(CitationBuilder, shown_pictures=shown_pictures, replayed=False)
    context = {
        "view": view,
        "run": run,
        "baseline": baseline.run if baseline else None,
        "finding_at": {item.index: item for item in view.findings},
        "short_names": name_pages_briefly(step.url for step in run.steps),
        "pictures": pictures,
        "shown_pictures": shown_pictures,
        "cite": CitationBuilder(
            run.steps, pictures, shown_pictures, replayed="steps" in view.sections
        ),
        "cite_earlier": cite_other(baseline.run.steps, baseline.pictures) if baseline else None,
        "cite_competitor": lambda steps: cite_other(steps, pictures),
    }
    # The steps show the highlights of every citation, so they are rendered after all the others.
    sections = {
        name: Markup(load_templates().get_template(f"sections/{name}.html").render(context))
        for name in sorted(view.sections, key=lambda name: name == "steps")
    }
    return Markup(load_templates().get_template("report.html").render(context, sections=sections))


def render_sheet(sheet: Sheet, brand: Brand) -> str:
    template = load_templates().get_template
    body = template("tables.html").render(sheet=sheet, brand=brand, made_at=now())
    return template("document.html").render(
        title=sheet.title, brand=brand, version=__version__, body=Markup(body), embedded=()
    )


def _load_asset(*names: str) -> InlineAsset:
    folder = files(__package__).joinpath("templates")
    text = "".join(folder.joinpath(name).read_text(encoding="utf-8") for name in names)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return InlineAsset(Markup(text), Markup(f"'sha256-{digest}'"))


def _split_at_spans(answer: Answer) -> Iterator[tuple[str, Span | None]]:
    """Yields the answer's whole text in pieces, each with its span if it is in one."""
    at = 0
    for span in answer.spans:
        yield answer.text[at : span.start], None
        yield span.text, span
        at = span.start + len(span.text)
    yield answer.text[at:], None


def _format_day(moment: str) -> str:
    day = datetime.fromisoformat(moment)
    return f"{day.day} {day:%B %Y}"
