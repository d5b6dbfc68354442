"""The commands `sites`, `memory` and `relink`, which show and change what is stored of sites."""

import os
from datetime import date
from functools import partial
from typing import get_args

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.export_file import save_sheet
from evident.daemon.cli.inputs.finding import choose_finding
from evident.daemon.cli.inputs.paths import resolve_path
from evident.daemon.cli.inputs.target import parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.portfolio import build_portfolio
from evident.daemon.cli.output.terminal import print_line, print_notice, print_table, report_result
from evident.daemon.results.run.any_kind import RunWithEvidence
from evident.daemon.results.sites import (
    Forgotten,
    MemoryResult,
    RelinkedSites,
    Remembered,
    SitesResult,
    TestBrief,
)
from evident.evidence.errors import Unavailable
from evident.evidence.history.site_memory import ItemKind, MemoryItem
from evident.evidence.text.normalize import clip, count

_ACTIONS = ("recall", "remember", "forget")


@chat_permissions.allows("html")
@click.command()
@click.option(
    "--html", metavar="[PATH]", is_flag=False, flag_value=os.curdir, help="Write a portfolio page."
)
@terminal.common_options
def sites(html: str | None) -> int:
    """List each site's last review, open findings and failing tests."""
    reply = call_tool("sites", {}, SitesResult)
    if html is None:
        return report_result(reply, _show_sites)
    target = resolve_path(html or os.curdir)
    folder = target if target.is_dir() or html.endswith(os.sep) else target.parent
    sheet = build_portfolio(reply.result.sites, folder)
    path = str(save_sheet(sheet, html or os.curdir, f"evident-sites-{date.today()}.html"))
    return report_result(reply.with_fields(path=path), lambda _: print_line(path))


@chat_permissions.allows("words", "key", "finding", "source_run", "yes")
@click.command()
@click.argument("words", nargs=-1, metavar="[remember|forget] SITE ...")
@click.option("--key", help="Names a fact, a competitor, or a finding by its id, title or rule.")
@click.option("--finding", metavar="NUMBER", help="Names a finding by its number in RUN's report.")
@click.option("--run", "source_run", metavar="RUN", help="The run that the item comes from.")
@click.option("--yes", "-y", is_flag=True, help="Confirm that you want to forget.")
@terminal.common_options
def memory(
    words: tuple[str, ...], key: str | None, finding: str | None, source_run: str | None, yes: bool
) -> int:
    """Show or change what is remembered of a site.

    \b
      evident memory SITE
      evident memory remember SITE goal "Can a small team tell what it will pay?"
      evident memory remember SITE fact "Pro is $24 a month" --key pro_price
      evident memory remember SITE competitor Bolt include bolt.example
      evident memory remember SITE finding_disposition "Dismissed: intended" --key f-3a9c1e
      evident memory forget SITE [KEY] --yes
    """
    if not words:
        return report_result(call_tool("sites", {}, SitesResult), _show_sites)
    action, *rest = words if words[0] in _ACTIONS else ("recall", *words)
    if rest[1:2] and rest[1] in _ACTIONS and words[0] not in _ACTIONS:  # The site came first.
        action, rest = rest[1], [rest[0], *rest[2:]]
    if not rest:
        raise click.UsageError(f"{action} needs a site")
    (url, folder), rest = parse_target(rest[0], must_exist=False), rest[1:]
    if finding is not None:
        if key is not None or not source_run:
            raise click.UsageError("--finding needs --run, and takes the place of --key")
        key = _find_finding_id(source_run, finding)
    arguments = {"action": action, "url": url, "key": key, "source_run": source_run, "confirm": yes}
    if action == "remember":
        if len(rest) < 2 or rest[0] not in get_args(ItemKind):
            raise click.UsageError(
                f"after the site, give one of {', '.join(get_args(ItemKind))}, and a value"
            )
        kind, *value = rest
        begins_with_name = value[1:] and value[0] not in ("include", "exclude")
        if kind == "competitor" and begins_with_name and not key:
            arguments["key"], *value = value
        arguments |= {"kind": kind, "value": " ".join(value)}
    elif rest:
        arguments["key"] = " ".join(rest)
    call = partial(call_tool, "evident_memory", arguments, folder=folder)
    if action == "recall":
        return report_result(call(MemoryResult), _show_memory)
    if action == "remember":
        return report_result(call(Remembered), _show_item)
    return report_result(call(Forgotten), _show_forgotten)


def _find_finding_id(run_id: str, number: str) -> str:
    record = call_tool("record", {"run_id": run_id}, RunWithEvidence).result
    return choose_finding(record.findings, number).id


@click.command()
@click.argument("old")
@click.argument("new")
@terminal.common_options
def relink(old: str, new: str) -> int:
    """Point a site's memory, tests and runs at the folder to which it has moved.

    \b
      mv ./site ./elsewhere
      evident relink ./site ./elsewhere

    Sites in folders within OLD move with it.
    """
    if not (old.strip() and new.strip()):
        raise click.UsageError("OLD and NEW are the paths of folders, and cannot be empty")
    typed_old, new_folder = resolve_path(old), os.path.realpath(resolve_path(new))
    if not os.path.isdir(new_folder):
        raise Unavailable(
            "bad_target",
            f"{clip(new_folder, 300)} is not a folder; give the old folder first, and then the "
            "one that holds the site now.",
        )
    old_folder = os.path.realpath(typed_old)
    if old_folder == new_folder:  # A symlink may have been left in its place.
        old_folder = os.path.normpath(
            os.path.join(os.path.realpath(typed_old.parent), typed_old.name)
        )
    if old_folder == new_folder:
        raise click.UsageError("OLD and NEW are the same folder")
    return report_result(
        call_tool("relink", {"old": old_folder, "new": new_folder}, RelinkedSites), _show_relinked
    )


def _show_relinked(result: RelinkedSites) -> None:
    for site in result.sites:
        print_line(
            f"Relinked {site.old} to {site.new}, with {count(site.items, 'memory item')}, "
            f"{count(site.tests, 'saved test')}, {count(site.runs, 'run')} and "
            f"{count(site.baselines, 'baseline')}."
        )
        for note in site.notes:
            print_line(note, err=True)


def _show_sites(result: SitesResult) -> None:
    for error in result.unreadable:
        print_notice(error, fg="red")
    if not (result.sites or result.unreadable):
        return print_line("No site has a review, memory or test. Try `evident scan URL`.")
    rows = [
        [
            clip(site.site, 48),
            f"{last.created_at[:10]} {last.run_id[:8]}" if (last := site.last_review) else "-",
            str(site.open_findings),
            str(site.tests),
            str(len(site.failing_tests)),
            clip(last.summary, 100) if last else "",
        ]
        for site in result.sites
    ]
    print_table([["SITE", "LAST REVIEW", "OPEN", "TESTS", "FAILING", "SUMMARY"], *rows])
    for site in result.sites:
        for test in (*site.failing_tests, *site.undecided_tests):
            print_line(f"{site.site}: {_describe_test(test)}")


def _show_memory(result: MemoryResult) -> None:
    if not (result.items or result.tests or result.reviews):
        print_line(f"Nothing is remembered of {result.site}.")
    for item in result.items:
        note = ", whose run was deleted" if item.source_available is False else ""
        origin = f"from the {item.provenance}, {item.recorded_at[:10]}{note}"
        print_line(f"{_describe_item(item)}  ({origin})")
        for earlier in (r for r in reversed(result.revisions) if r.key == item.key):
            print_line(f"  revision {earlier.revision} was: {earlier.value}", dim=True)
    for test in result.tests:
        print_line(_describe_test(test))
    for review in result.reviews:
        print_line(
            f"review {review.run_id[:8]} {review.created_at[:10]}: {clip(review.summary, 100)}"
        )


def _show_item(result: Remembered) -> None:
    print_line(f"Remembered {_describe_item(result.item)}")
    if stale := result.tests_to_confirm:
        print_line(
            f"{count(len(stale), 'saved test needs', 'saved tests need')} confirming again. To "
            "confirm a test, save it again."
        )


def _show_forgotten(result: Forgotten) -> None:
    print_line(f"Forgot {count(result.forgotten, 'item')}. {result.note}")


def _describe_item(item: MemoryItem) -> str:
    key = "" if item.key == item.kind else f" “{item.key}”"
    return f"{item.kind.replace('_', ' ')}{key}: {item.value}"


def _describe_test(test: TestBrief) -> str:
    state = (
        "needs confirming again" if test.needs_confirming else test.outcome or "not verified yet"
    )
    note = "" if test.source_available else ", and its run was deleted"
    name = f"test {test.test_id[:8]}" if test.test_id else "check"
    return f"{name} ({state}{note}): {test.title}"
