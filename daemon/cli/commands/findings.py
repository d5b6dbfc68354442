"""The command `findings`."""

from functools import partial

import click

from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.inputs.target import parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.results.sites import FindingsResult
from evident.evidence.capture.urls import short_name
from evident.evidence.text.normalize import to_one_line

_ACTIONS = ("list", "dismiss", "fix", "reopen", "reword", "reorder", "add")


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[ACTION] SITE [ID]...")
@click.option("--note", metavar="TEXT", help="Why it is dismissed, fixed or reopened.")
@click.option("--title", metavar="TEXT", help="The finding in one sentence.")
@click.option("--why", metavar="TEXT", help="Why it matters.")
@click.option("--change", metavar="TEXT", help="What to change.")
@click.option("--priority", type=click.Choice(["high", "medium", "low"], case_sensitive=False))
@click.option("--quote", "quotes", metavar="TEXT", multiple=True, help="Exact words of a page.")
@click.option("--page", metavar="PAGE", help="The page that has the quotes.")
@terminal.common_options
def findings(words: tuple[str, ...], **given: object) -> int:
    """List or edit every finding that a site has had.

    \b
      evident findings SITE
      evident findings dismiss|fix|reopen SITE ID... [--note TEXT]
      evident findings reword SITE ID [--title TEXT] [--why TEXT] [--change TEXT] [--priority P]
      evident findings reorder SITE ID...
      evident findings add SITE --title TEXT --quote TEXT [--page PAGE] [--change TEXT]
    """
    action = next((word for word in words[:2] if word in _ACTIONS), "list")
    rest = list(words)
    if action in rest[:2]:
        rest.remove(action)
    if not rest:
        raise click.UsageError(f"{action} needs a site")
    if bool(rest[1:]) == (action in ("list", "add")):
        raise click.UsageError(f"{action} takes {'no id' if rest[1:] else 'the ids of findings'}")
    if action == "reword" and not any(
        str(given[name] or "").strip() for name in ("title", "why", "change", "priority")
    ):
        raise click.UsageError("reword needs --title, --why, --change or --priority")
    url, folder = parse_target(rest[0], must_exist=False)
    arguments = {"url": url, "action": action, "ids": rest[1:], **given}
    reply = call_tool("findings", arguments, FindingsResult, folder=folder)
    return report_result(reply, partial(_show, action))


def _show(action: str, result: FindingsResult) -> None:
    if not result.findings:
        print_line(f"No finding has been raised on {result.site}.")
    for each in result.findings:
        if each.id in result.edited or not result.edited:
            print_line(f"{each.id}  {each.status:9}  {each.priority:6}  {to_one_line(each.title)}")
            pages = ", ".join(map(short_name, each.pages[:3]))
            original = f"First worded as “{each.original_title}”" if each.original_title else ""
            notes = filter(None, [pages, f"since {each.first_seen[:10]}", each.detail, original])
            print_line(f"{'':10}{to_one_line(' · '.join(notes))}", dim=True)
            if action == "dismiss" and each.status == "fixed":
                print_line(
                    f"{each.id} is already fixed, so its status stays. The dismissal will apply "
                    "if a scan raises it again."
                )
