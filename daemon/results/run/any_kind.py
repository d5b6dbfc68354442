"""The parts of a stored run's JSON that commands read, whatever kind of run it is."""

from evident.daemon.results.run.base import RunHeader, StepBrief
from evident.evidence.capture.step import Step
from evident.evidence.findings.records import IdentifiedFinding


class RunWithSteps(RunHeader, frozen=True, kw_only=True):
    """A part of what `evident_inspect` returns."""

    steps: tuple[StepBrief, ...]


class RunWithEvidence(RunHeader, frozen=True, kw_only=True):
    """A part of the full record."""

    steps: tuple[Step, ...]
    findings: tuple[IdentifiedFinding, ...]
