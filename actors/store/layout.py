"""Where the store keeps things within the data folder."""

from pathlib import Path

DATABASE = "evident.db"
REPORT = "report.html"


def run_dir(home: Path, run_id: str) -> Path:
    return home / "runs" / run_id
