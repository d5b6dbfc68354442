"""Commands about the daemon and the machine."""

import os
from datetime import date

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.status_tables import SHEETS
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting
from evident.daemon.settings import paths
from evident.evidence.text.normalize import count


@chat_permissions.allows("view", "html")
@click.command()
@click.argument("view", type=click.Choice(list(SHEETS), case_sensitive=False), default="daemon")
@click.option(
    "--html",
    metavar="[PATH]",
    is_flag=False,
    flag_value=os.curdir,
    help="Write it as a page, to this file or folder; the current folder by default.",
)
@terminal.common_options
def status(view: str, html: str | None) -> int:
    """Show the daemon, or the costs, quality, exposure or proofs of what it has done."""
    if html in SHEETS:  # as in `--html costs`
        view, html = html, os.curdir
    result = ask("evident_status", {"view": view})
    if html is not None and (result["state"] == "complete" or "checks" in result):
        from evident.daemon.cli.export_file import save_sheet

        name = f"evident-{view}-{date.today()}.html"
        result["path"] = str(save_sheet(SHEETS[view](result), html or os.curdir, name))
        return terminal.finish(result, lambda _: terminal.line(result["path"]), needs="path")
    return terminal.finish(result, lambda _: terminal.sheet(SHEETS[view](result)), needs="checks")


@chat_permissions.allows("all_runs")
@click.command()
@click.option("--install-browser", is_flag=True, help="Install a Chromium first, if none is found.")
@click.option("--all-runs", is_flag=True, help="Check every run's hashes, however long that takes.")
@click.option("--rebuild-index", is_flag=True, help="First list the runs again from their folders.")
@terminal.common_options
def doctor(install_browser: bool, all_runs: bool, rebuild_index: bool) -> int:
    """Check the data folder, the database, the stored runs and the browser."""
    if install_browser:
        from evident.daemon.cli.ensure_browser import ensure_browser

        ensure_browser()
    result = ask("doctor", {"all_runs": all_runs, "rebuild_index": rebuild_index}, live=True)
    return terminal.finish(
        result, lambda _: terminal.sheet(SHEETS["doctor"](result)), needs="checks"
    )


@click.group()
def daemon() -> None:
    """Start or stop the daemon. Any command starts one, and it leaves when idle."""


@daemon.command()
@terminal.common_options
def start() -> int:
    """Start it in the background."""
    result = ask("evident_status", {})
    return terminal.finish(
        result, lambda up: terminal.line(f"The daemon is running as pid {up['pid']}.")
    )


@daemon.command()
@click.option("--force", is_flag=True, help="Cancel the runs, which keep their finished steps.")
@terminal.common_options
def stop(force: bool) -> int:
    """Stop it, once the runs and batches that are in progress have ended."""
    client = Client(paths.data_folder(), lambda progress: terminal.line(progress.message, err=True))
    if not client.is_running():
        return terminal.finish(
            {"state": "complete", "pid": None}, lambda _: terminal.line("No daemon is running.")
        )
    # No settings are sent, so a bad config.toml is not in the way. A daemon of another build
    # answers our build by draining, and --force reaches any daemon.
    greeting = Greeting(operator=True, build=None if force else paths.build())
    result = client.call(greeting, Call(tool="stop" if force else "drain"))
    if not force and (work := _work_in(result)):
        terminal.line(
            f"Waiting for {work} to end; `evident daemon stop --force` cancels the runs.", err=True
        )
    client.wait_until_stopped()
    return terminal.finish(result, lambda _: terminal.line("The daemon has stopped."))


def _work_in(result: terminal.Json) -> str:
    kinds = (("run", "runs"), ("batch", "batches"))
    return " and ".join(count(result[many], one, many) for one, many in kinds if result.get(many))


@daemon.command()
def run() -> int:
    """Run it in the foreground, until it is stopped."""
    from evident.daemon.server import main

    if not Client(paths.data_folder()).is_running():
        terminal.line(f"Serving {paths.data_folder()}; Ctrl-C stops.", err=True)
    main.run(paths.data_folder(), idle_seconds=float("inf"))
    return 0
