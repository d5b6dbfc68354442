"""The command that saves a finding's correction as a test."""

import click
import msgspec

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.inputs.finding import choose_finding
from evident.daemon.cli.output import terminal
from evident.evidence.capture.step import Step
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import IdentifiedFinding
from evident.evidence.text.normalize import one_line
from evident.evidence.verify.finding_subjects import (
    NOTHING_TO_TEST,
    FindingSubject,
    describe_subject,
    subjects_of,
)


@chat_permissions.allows("run", "finding", "statements")
@click.command("save-test")
@click.argument("run")
@click.argument("finding")
@click.argument("statements", nargs=-1)
@terminal.common_options
def save_test(run: str, finding: str, statements: tuple[str, ...]) -> int:
    """Save a finding's correction as a test.

    FINDING is its number or id, as the report and `evident inspect RUN` show it. Give one
    statement for each passage, title, description, JSON-LD value or link that it cites: all that
    it should say, or where the link should lead, or - to leave it out. With none, they are listed.
    """
    record = ask("record", {"run_id": run})
    if "findings" not in record:
        return terminal.finish(record, lambda _: None)
    chosen = choose_finding(msgspec.convert(record["findings"], list[IdentifiedFinding]), finding)
    steps = msgspec.convert(record["steps"], list[Step])
    subjects = subjects_of(chosen, steps)
    if not subjects:
        raise Unavailable("untestable", NOTHING_TO_TEST)
    criteria = [
        _criterion(subject, text)
        for subject, text in zip(subjects, statements, strict=False)
        if text != "-"
    ]
    listed = "".join(
        f"\n  {n}. {one_line(describe_subject(subject, steps))}"
        for n, subject in enumerate(subjects, start=1)
    )
    usage = f"Give what each of these should be, or - to leave one out:{listed}"
    if not criteria or len(statements) > len(subjects):
        raise Unavailable("bad_usage", usage)
    arguments = {"run_id": run, "finding": chosen.id, "criteria": criteria, "confirm": True}
    result = ask("evident_save_test", arguments)
    if result.get("code") == "unrelated_test":  # its own advice is in the tool's arguments
        result["detail"] = (
            f"Nothing was saved, because that test passes with the finding still open. {usage}"
        )
    return terminal.finish(result, _show)


def _criterion(subject: FindingSubject, text: str) -> terminal.Json:
    field = subject.field if subject.kind == "json_ld" else None
    place = {"element": subject.element, "link": subject.link, "field": field}
    return {"step": subject.step, "kind": subject.kind, "expected_text": text, **place}


def _show(result: terminal.Json) -> None:
    for criterion in result["criteria"]:
        what = {
            "text": "",
            "json_ld": f", {criterion['field']} in its JSON-LD",
            "link": f", the address of the link “{criterion['field']}”",
        }.get(criterion["kind"], f", its {criterion['kind']}")
        was = f"“{criterion['was']}” " if criterion["was"] else "it "
        said = f"{criterion['page']}{what}: {was}should read “{criterion['expected_text']}”"
        terminal.line(one_line(said + " (already met)" * criterion["already_met"]))
    if "note" in result:
        terminal.line(result["note"], fg="yellow")
    terminal.line(
        f'Saved. After the edit: evident verify {result["test_id"][:8]} --saved --change "…"'
    )
