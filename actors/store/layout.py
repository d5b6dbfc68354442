"""Where the store keeps things within the data folder."""

from pathlib import Path

from evidence.run import Run

DATABASE = "evident.db"


def report_name(run: Run) -> str:
    """Files are written once, so a review that comes later gets a report of its own."""
    return "report-reviewed.html" if run.host_review else "report.html"


def run_dir(home: Path, run_id: str) -> Path:
    return home / "runs" / run_id
