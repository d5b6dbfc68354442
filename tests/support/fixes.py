"""Compares two scans that are written as literals, to see what became of a rule's finding."""

from evident.evidence.compare.findings import build_history
from evident.evidence.history.site_memory import Memory
from tests.support.runs import reviewed
from tests.support.steps import step

TEA = "We sell tea from small farms."
LOREM = "Lorem ipsum dolor sit amet."


def find_status(rule, before, after, **answers):
    """Returns what became of the rule's finding. `answers` are the statuses of crawled pages."""
    earlier, run = reviewed(before, guide=404), reviewed(after, **answers)
    [number] = [n for n, found in enumerate(earlier.findings) if found.rule == rule]
    entries = build_history(run, earlier, Memory()).progress
    return next(entry.status for entry in entries if entry.earlier_finding == number)


def home(*lines, **fields):
    return [step("/", "# Shop", TEA, *lines, **fields)]
