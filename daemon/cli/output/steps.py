"""Prints a run's steps for `evident inspect`."""

from collections.abc import Sequence

from evident.daemon.cli.output.run_view import print_run
from evident.daemon.cli.output.terminal import print_line, print_table
from evident.daemon.cli.reply import Reply
from evident.daemon.results.run.any_kind import RunWithEvidence, RunWithSteps
from evident.daemon.results.run.base import StepBrief
from evident.daemon.results.step import InspectedStep
from evident.evidence.capture.step import Step

_CONTROL_STATES = {True: "on", False: "off", None: "?"}


def print_run_with_steps(reply: Reply[RunWithSteps | RunWithEvidence]) -> None:
    """Prints a table of the steps and then the run. A full record adds each step's text."""
    run = reply.result
    steps: Sequence[StepBrief | Step] = run.steps
    rows = [
        [str(number), step.action, str(step.http_status or "-"), step.url]
        for number, step in enumerate(steps)
    ]
    if rows:
        print_table([["STEP", "ACTION", "HTTP", "PAGE"], *rows])
        print_line()
    assert reply.view
    print_run(reply.view, run.report_path)
    for number, step in enumerate(run.steps if isinstance(run, RunWithEvidence) else ()):
        print_line(f"\nStep {number}: {step.url}", bold=True)
        print_line(step.text)


def print_step(step: InspectedStep) -> None:
    print_line(f"{step.title} ({step.url})", bold=True)
    for element in step.elements:
        print_line(f"{element.element:>5}  {element.text}")
    for passage in step.text:
        print_line(passage.text)
    for control in step.controls:
        state = _CONTROL_STATES[control.active]
        print_line(f"[{control.kind}, {state}] {control.text}  {control.selector}")
