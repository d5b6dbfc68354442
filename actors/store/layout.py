"""Where the store keeps things within the data folder."""

from pathlib import Path

from evidence.run import Run

DATABASE = "evident.db"
BASELINES = "baselines"
JOURNALS = "journals"


def report_name(run: Run) -> str:
    """Files are written once, so whatever is added to a run gets a report of its own."""
    additions = {
        "-reviewed": run.host_review,
        "-opinion": run.host_opinion,
        "-context": run.context and run.context.isolation == "not_verified",
        "-competitors": run.analysis,
    }
    return f"report{''.join(name for name, added in additions.items() if added)}.html"


def run_dir(home: Path, run_id: str) -> Path:
    return home / "runs" / run_id
