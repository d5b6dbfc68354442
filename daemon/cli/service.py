"""Commands about the daemon and the machine."""

import click

from daemon import home
from daemon.cli import output
from daemon.cli.asking import ask
from daemon.client import Client
from daemon.protocol import Call, Greeting


@click.command()
@click.argument("view", type=click.Choice(["daemon", "doctor"]), default="daemon")
@output.common_options
def status(view: str) -> int:
    """Show the daemon's actors, runs in flight and memory."""
    show = _show_status if view == "daemon" else _show_diagnosis
    return output.finish(ask("evident_status", {"view": view}), show, needs="checks")


@click.command()
@click.option("--install-browser", is_flag=True, help="Install a Chromium first, if none is found.")
@output.common_options
def doctor(install_browser: bool) -> int:
    """Check that this machine can do the job, by launching the browser."""
    if install_browser:
        from daemon.cli.first_run import ensure_browser

        ensure_browser()
    return output.finish(ask("evident_status", {"view": "doctor"}), _show_diagnosis, needs="checks")


@click.group()
def daemon() -> None:
    """Start or stop the daemon. Any command starts one, and it leaves when idle."""


@daemon.command()
@output.common_options
def start() -> int:
    """Start it in the background."""
    result = ask("evident_status", {})
    return output.finish(
        result, lambda up: output.line(f"The daemon is running as pid {up['pid']}.")
    )


@daemon.command()
@output.common_options
def stop() -> int:
    """Stop it. Runs in flight are cancelled, and keep their finished steps."""
    client = Client(home.data_folder())
    if not client.is_running():
        return output.finish(
            {"state": "complete", "pid": None}, lambda _: output.line("No daemon is running.")
        )
    # With no build and no settings, so that neither an upgrade nor a bad config.toml is in the way.
    result = client.call(Greeting(operator=True), Call(tool="stop"))
    client.wait_until_stopped()
    return output.finish(result, lambda _: output.line("The daemon has stopped."))


@daemon.command()
def run() -> int:
    """Run it in the foreground, until it is stopped."""
    from daemon import server

    if not Client(home.data_folder()).is_running():
        output.line(f"Serving {home.data_folder()}; Ctrl-C stops.", err=True)
    server.run(home.data_folder(), idle_seconds=float("inf"))
    return 0


def _show_status(result: output.Json) -> None:
    output.line(
        f"Evident {result['version']}, pid {result['pid']}, up {result['uptime_seconds']} s, "
        f"{result['memory_bytes'] / 1e6:.0f} MB in all processes"
    )
    output.line(f"Data folder: {result['home']}\n")
    rows = [
        [a["name"], str(a["pid"] or "-"), a["state"], str(a["restarts"])] for a in result["actors"]
    ]
    output.table([["ACTOR", "PID", "STATE", "RESTARTS"], *rows])
    output.line("" if result["runs"] else "\nNo runs in flight.")
    for flight in result["runs"]:
        output.line(f"{flight['run_id'][:8]}  {flight['url']}  {flight['stage']}", bold=True)
        meters = (m for m, limit in flight["limits"].items() if limit)
        spent = (
            f"{flight['spent'][m]:,} of {flight['limits'][m]:,} {m.replace('_', ' ')}"
            for m in meters
        )
        output.line(f"  {', '.join(spent)}")


def _show_diagnosis(result: output.Json) -> None:
    for check in result["checks"]:
        detail = check["detail"] if check["detail"] != result.get("detail") else "see below"
        output.line(f"{'ok    ' if check['ok'] else 'FAILED'}  {check['name']}: {detail}")
