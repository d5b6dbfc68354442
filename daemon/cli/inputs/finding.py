"""Reads a finding's number or id from the command line."""

from collections.abc import Sequence

import click

from evident.evidence.findings.records import IdentifiedFinding
from evident.evidence.text.normalize import clip, count


def choose_finding(findings: Sequence[IdentifiedFinding], typed: str) -> IdentifiedFinding:
    """Returns the finding that has this number in the report, or this id."""
    wanted = typed.strip().lower().lstrip("0")
    for finding in findings:
        if wanted in (str(finding.number), finding.id):
            return finding
    raise click.UsageError(
        f"there is no finding {clip(typed, 20)}: the run has {count(len(findings), 'finding')}; "
        "give a number or an id as `evident inspect RUN` shows it"
    )
