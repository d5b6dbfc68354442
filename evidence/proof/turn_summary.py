"""Writes the closing line of a turn that edited a site, from the evidence and not the reply."""

from collections.abc import Iterator, Sequence

from evident.evidence.proof.check_site_claims import drop_superseded_runs
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import ProofEvidence, RunReceipt
from evident.evidence.proof.shell_commands import UNKNOWN_PATH
from evident.evidence.proof.stale_evidence import (
    are_edits_outside,
    find_last_edit_time,
    list_edited_site_files,
)
from evident.evidence.proof.tool_calls import USER_TOOL
from evident.evidence.text.normalize import tidy

_MOST_LISTED = 4
_ASPECT_NAMES = {"visual": "appearance", "a11y": "accessibility", "health": "health"}
NO_RECEIPTS = (
    "Evident: the receipts could not be read. Verified: nothing. "
    "Not verified: any edit in this turn."
)


def summarize_turn(session: str, evidence: ProofEvidence) -> str:
    """Says which files the turn edited and what was verified since.

    Returns an empty string if the turn edited no site.
    """
    calls, receipts = evidence.calls or (), evidence.receipts
    user_messages = [
        n for n, call in enumerate(calls) if (call.tool, call.session) == (USER_TOOL, session)
    ]
    files = list_edited_site_files(
        calls[max(user_messages, default=0) :], has_a_site=bool(receipts)
    )
    if not files:
        return ""
    names = ["files" if path in ("", UNKNOWN_PATH) else path.rpartition("/")[2] for path in files]
    opening = (
        f"Evident: this turn edited {_join_first_few([tidy(name, 60) for name in names], ', ')}."
    )
    runs = [
        run
        for run in receipts
        if not (run.is_demo or (run.is_folder and are_edits_outside(run.site, calls)))
    ]
    edited = find_last_edit_time(calls)
    fresh = [
        run for run in drop_superseded_runs(runs) if run.began >= edited and run.kind != "scan"
    ]
    verified: list[str] = []
    unverified: list[str] = []
    sites = dict.fromkeys(run.site for run in runs)
    for site in sites:
        where = f" on {site}" if len(sites) > 1 else ""
        here = [run for run in fresh if run.site == site]
        conclusive = [run for run in here if run.outcome != "inconclusive"]
        topics = TopicEvidence(
            [r for r in runs if r.site == site], conclusive, edited, needs_fix=False
        )
        verified += [f"the {entry.describe()}{where}" for entry in topics.passes]
        verified += [gate + where for gate in _describe_passed_gates(here)]
        unverified += [run + where for run in _describe_unpassed_runs(here)]
        unverified += [f"the {each}{where}" for each in topics.describe_others()]
    if not fresh:
        unverified.insert(0, "the edits, because no test, check or gate ran after the last one")
    rest = ["anything else that was changed" if verified else "the edits"] if fresh else []
    return (
        f"{opening} Verified: {_join_first_few(verified, '; ') or 'nothing'}. "
        f"Not verified: {'; '.join(filter(None, [_join_first_few(unverified, '; '), *rest]))}."
    )


def _describe_passed_gates(runs: Sequence[RunReceipt]) -> Iterator[str]:
    for run in runs:
        if run.kind == "gate" and run.outcome == "passed" and run.tested:
            aspects = " and ".join(_ASPECT_NAMES[aspect] for aspect in dict.fromkeys(run.tested))
            yield f"the gate passed {tidy(run.paths[0], 60)} for {aspects} (run {run.run_id[:8]})"


def _describe_unpassed_runs(runs: Sequence[RunReceipt]) -> Iterator[str]:
    """Describes the runs that did not pass, unless one of their topics already says so.

    A gate that only stored a baseline is listed too.
    """
    for run in runs:
        has_own_topic = any(topic.state == run.outcome for topic in run.topics)
        if run.outcome != "passed" and not has_own_topic:
            ended = "failed" if run.outcome == "failed" else "was inconclusive"
            yield f"the {run.kind} run {run.run_id[:8]} {ended}"
        elif run.kind == "gate" and not run.tested:
            yield f"the gate run {run.run_id[:8]} only stored a baseline"


def _join_first_few(items: Sequence[str], separator: str) -> str:
    unique = list(dict.fromkeys(items))
    more = [f"and {len(unique) - _MOST_LISTED} more"] * (len(unique) > _MOST_LISTED)
    return separator.join([*unique[:_MOST_LISTED], *more])
