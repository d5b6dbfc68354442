"""A run as a Markdown list of fixes. The template escapes every value that it is given."""

from functools import cache

import jinja2

from evident.actors.renderer.html import cover
from evident.evidence.findings.records import CHECKS
from evident.evidence.report.escape import markdown_advice, markdown_code, markdown_text
from evident.evidence.report.file_names import site_name
from evident.evidence.report.rows import rows
from evident.evidence.report.second_opinion import findings_in_brief
from evident.evidence.report.summary import page_count, suggestions, summary
from evident.evidence.run import Run


class _Code(str):
    """Markdown already, and so not escaped again."""


def fix_list(run: Run, *, with_commands: bool) -> str:
    return _template().render(
        run=run,
        plan=run.plan,
        site=site_name(run.plan),
        summary=_summary(run),
        objective_label=cover.objective_label(run.plan),
        second_opinion=findings_in_brief(run),
        warnings=suggestions(run),
        unsettled=run.judged.unsettled if run.judged and page_count(run) else (),
        questions=CHECKS,
        rows=rows(run),
        with_commands=with_commands,
    )


def _summary(run: Run) -> str:
    if run.plan.kind == "gate" and run.outcome:  # its usual one repeats the first item
        return f"{cover.headline(run, ())}. {cover.standfirst(run)}"
    return summary(run).partition(" Best match")[0]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        finalize=lambda value: value if isinstance(value, _Code) else markdown_text(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["code"] = lambda text: _Code(markdown_code(text))
    environment.filters["advice"] = lambda text: _Code(markdown_advice(text))
    return environment.get_template("fix_list.md")
