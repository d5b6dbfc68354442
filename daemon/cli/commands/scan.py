"""The commands `scan`, `observe` and `call`."""

import json
import re
import sys

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.inputs.preferences import color_scheme_option, locale_option
from evident.daemon.cli.inputs.site_list.targets import (
    SiteList,
    SiteListEntry,
    SkippedRow,
    is_list,
    parse_entry,
    read_list,
)
from evident.daemon.cli.inputs.target import parse_page, parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.run_view import print_source_search, report_run
from evident.daemon.cli.output.terminal import report_result
from evident.daemon.results.base import ToolResult
from evident.daemon.results.run.base import RunHeader
from evident.daemon.settings.schema import MOST_PAGES, MOST_READ_PAGES, MOST_SECONDS
from evident.evidence.errors import Unavailable
from evident.evidence.questions.records import MOST_COMPARED, MOST_QUESTIONS


@chat_permissions.allows(
    "targets",
    "objective",
    "question",
    "questions_file",
    "competitor",
    "general",
    "context",
    "max_pages",
    "read_pages",
    "seconds",
    "mobile",
    "color_scheme",
    "locale",
    "visit",
    "no_model",
    "to",
)
@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--objective", metavar="TEXT", help="A buyer's question, in the site's language.")
@click.option(
    "--question", metavar="TEXT", multiple=True, help="Another question; may be repeated."
)
@click.option("--questions", "questions_file", metavar="FILE", help="Questions, one on each line.")
@click.option(
    "--competitor",
    metavar="TARGET",
    multiple=True,
    help="A site to ask the same questions; up to five.",
)
@click.option("--general", is_flag=True, help="Ask the standard questions, and not the saved goal.")
@click.option(
    "--context/--no-context",
    default=None,
    help="Include AI answers and competitors (the default), or leave them out.",
)
@click.option("--max-pages", type=click.IntRange(1, MOST_PAGES), help="The most pages to render.")
@click.option(
    "--read-pages", type=click.IntRange(0, MOST_READ_PAGES), help="The most pages and PDFs to read."
)
@click.option(
    "--seconds", type=click.IntRange(1, MOST_SECONDS), help="Time allowed for visiting pages."
)
@click.option("--mobile", is_flag=True, help="Use a phone-sized touch screen.")
@color_scheme_option
@locale_option
@click.option("--visit", metavar="PAGE", multiple=True, help="A page to include; may be repeated.")
@click.option("--no-model", is_flag=True, help="Review by rules alone.")
@click.option("--output", "to", metavar="FOLDER", help="Save the reports and an index page here.")
@terminal.common_options
def scan(
    targets: tuple[str, ...],
    to: str | None,
    question: tuple[str, ...],
    questions_file: str | None,
    competitor: tuple[str, ...],
    max_pages: int | None,
    read_pages: int | None,
    seconds: int | None,
    visit: tuple[str, ...],
    **arguments: object,
) -> int:
    """Review a site, or a folder that holds one, and write a report.

    With several targets, or a file that lists them, it writes an index page too.
    """
    flags = {"review_max_pages": max_pages, "read_pages": read_pages, "review_seconds": seconds}
    arguments["buyer_questions"] = _gather_questions(question, questions_file)
    others = list(dict.fromkeys(map(parse_target, competitor)))
    if len(others) > MOST_COMPARED:
        raise click.UsageError(f"--competitor may be given up to {MOST_COMPARED} times")
    arguments["competitors"] = [each.url for each in others]
    if to or targets[1:] or is_list(targets[0]):
        from evident.daemon.cli.commands.scan_many import scan_all

        if any(each.folder for each in others):
            raise click.UsageError("With a list or --output, --competitor takes web addresses only")
        return scan_all(_read_sites(targets), {**arguments, "visit": visit}, flags, to)
    url, folder = site = parse_target(targets[0])
    arguments["visit"] = [parse_page(site, page) for page in visit]
    arguments["url"] = url
    reply = call_tool(
        "evident_scan",
        arguments,
        RunHeader,
        flags=flags,
        folder=folder,
        competitor_folders=tuple(each.folder for each in others),
        live=True,
        with_view=True,
    )
    return report_run(reply)


def _gather_questions(typed: tuple[str, ...], file: str | None) -> list[str]:
    questions = list(typed)
    if file is not None:
        from evident.daemon.cli.inputs.questions_file import read_questions

        questions += read_questions(file)
    if len(distinct := list(dict.fromkeys(questions))) > MOST_QUESTIONS:
        raise Unavailable(
            "too_many_questions",
            f"There are {len(distinct):,} questions, and a scan takes {MOST_QUESTIONS}; scan with "
            "the most important, and put the rest to `evident ask`.",
        )
    return distinct


def _read_sites(targets: tuple[str, ...]) -> SiteList:
    entries: list[SiteListEntry] = []
    skipped: list[SkippedRow] = []
    for typed in targets:
        try:
            listed = read_list(typed) if is_list(typed) else SiteList([parse_entry(typed)], [])
        except Unavailable as refusal:
            if entries and not re.search(r"[./:]\w", typed):
                hint = 'A question goes in quotes, as in --objective "How much is it?"'
                raise click.UsageError(f"{refusal.detail} {hint}") from None
            raise
        entries += listed.entries
        skipped += listed.skipped
    distinct = {(entry.target, entry.objective, entry.client): entry for entry in entries}
    return SiteList(list(distinct.values()), skipped)


@chat_permissions.allows("url", "contains")
@click.command()
@click.argument("url")
@click.option(
    "--contains", metavar="TEXT", multiple=True, required=True, help="Exact text; may be repeated."
)
@terminal.common_options
def observe(url: str, contains: tuple[str, ...]) -> int:
    """Check a page's source for text, with no browser."""
    if not all(text.strip() for text in contains) or len(contains) > 5:
        raise click.UsageError("--contains takes some text, up to five times")
    address, folder = parse_target(url)
    assertions = [{"kind": "text_contains", "expected": text} for text in contains]
    plan = {
        "objective": "Check the page's source",
        "steps": [{"url": address, "assertions": assertions}],
    }
    reply = call_tool(
        "evident_observe", {"plan": plan}, RunHeader, folder=folder, live=True, with_view=True
    )
    return report_run(reply, before=print_source_search)


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@terminal.common_options
def call(tool: str, arguments: str) -> int:
    """Call a tool as an agent would, with only what the settings grant.

    JSON is an object of arguments, or - to read one from standard input.
    """
    try:
        given = json.loads(sys.stdin.buffer.read() if arguments == "-" else arguments)
    except (ValueError, RecursionError) as error:
        raise Unavailable(
            "bad_arguments", f"The arguments are not valid JSON ({error}); quote them as '{{…}}'."
        ) from None
    if not isinstance(given, dict):
        raise Unavailable("bad_arguments", "The arguments must be a JSON object, as in '{…}'.")
    return report_result(call_tool(tool, given, ToolResult, operator=False, live=True))
