"""The status view of the daemon, its actors and its runs."""

from msgspec.structs import asdict

from evident.daemon.cli.output.status_views.tables import make_table
from evident.daemon.results.status import DaemonStatus, RunStatus
from evident.evidence.report.table_sheet import Sheet


def build_sheet(result: DaemonStatus) -> Sheet:
    actors = ((a.name, a.pid and str(a.pid), a.state, a.restarts) for a in result.actors)
    runs = ((run.run_id[:8], run.url, run.stage, _describe_spending(run)) for run in result.runs)
    return Sheet(
        "The daemon",
        f"Evident {result.version}, pid {result.pid}, up {result.uptime_seconds} s, "
        f"{result.memory_bytes / 1e6:.0f} MB in all processes",
        (f"Data folder: {result.home}",),
        (
            make_table("Actors", ("Name", "Pid", "State", "Restarts"), actors),
            make_table("Runs in progress", ("Run", "Target", "Stage", "Spent"), runs),
        ),
    )


def _describe_spending(run: RunStatus) -> str:
    spent = asdict(run.spent)
    return ", ".join(
        f"{spent[meter]:,} of {limit:,} {meter.replace('_', ' ')}"
        for meter, limit in asdict(run.limits).items()
        if limit
    )
