"""The line that ends a turn which edited a site. It is written from the receipts alone."""

from collections.abc import Iterator, Sequence

from evident.evidence.proof.check_site_claims import standing_runs
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import RunReceipt, Trail
from evident.evidence.proof.shell_commands import SOMEWHERE
from evident.evidence.proof.stale_evidence import last_edit, site_files_edited, were_all_outside
from evident.evidence.proof.tool_calls import USER
from evident.evidence.text.normalize import tidy

_MOST_LISTED = 4
_CHECKED = {"visual": "appearance", "a11y": "accessibility"}
NO_RECEIPTS = (
    "Evident: the receipts could not be read. Verified: nothing. "
    "Not verified: any edit in this turn."
)


def summary_of_turn(session: str, trail: Trail) -> str:
    """Returns an empty string if the turn edited no site."""
    calls, receipts = trail.calls or (), trail.receipts
    asked = [n for n, call in enumerate(calls) if (call.tool, call.session) == (USER, session)]
    files = site_files_edited(calls[max(asked, default=0) :], has_a_site=bool(receipts))
    if not files:
        return ""
    names = ["files" if path in ("", SOMEWHERE) else path.rpartition("/")[2] for path in files]
    opening = f"Evident: this turn edited {_listed([tidy(name, 60) for name in names], ', ')}."
    runs = [
        run
        for run in receipts
        if not (run.is_demo or (run.is_of_a_folder and were_all_outside(run.site, calls)))
    ]
    edited = last_edit(calls)
    fresh = [run for run in standing_runs(runs) if run.began >= edited and run.kind != "scan"]
    verified: list[str] = []
    unverified: list[str] = []
    sites = dict.fromkeys(run.site for run in runs)
    for site in sites:
        where = f" on {site}" if len(sites) > 1 else ""
        here = [run for run in fresh if run.site == site]
        settled = [run for run in here if run.outcome != "inconclusive"]
        evidence = TopicEvidence(
            [r for r in runs if r.site == site], settled, edited, of_a_fix=False
        )
        verified += [f"the {entry.describe()}{where}" for entry in evidence.passes]
        verified += [gate + where for gate in _passed_gates(here)]
        unverified += [run + where for run in _fell_short(here)]
        unverified += [f"the {each}{where}" for each in evidence.describe_others()]
    if not fresh:
        unverified.insert(0, "the edits, because no test, check or gate ran after the last one")
    rest = ["anything else that was changed" if verified else "the edits"] if fresh else []
    return (
        f"{opening} Verified: {_listed(verified, '; ') or 'nothing'}. "
        f"Not verified: {'; '.join(filter(None, [_listed(unverified, '; '), *rest]))}."
    )


def _passed_gates(runs: Sequence[RunReceipt]) -> Iterator[str]:
    for run in runs:
        if run.kind == "gate" and run.outcome == "passed" and run.tested:
            checked = " and ".join(_CHECKED[aspect] for aspect in dict.fromkeys(run.tested))
            yield f"the gate passed {tidy(run.paths[0], 60)} for {checked} (run {run.run_id[:8]})"


def _fell_short(runs: Sequence[RunReceipt]) -> Iterator[str]:
    """Yields the runs that did not pass and have no test of their own to say so."""
    for run in runs:
        is_told = any(topic.state == run.outcome for topic in run.topics)
        if run.outcome != "passed" and not is_told:
            ended = "failed" if run.outcome == "failed" else "was inconclusive"
            yield f"the {run.kind} run {run.run_id[:8]} {ended}"
        elif run.kind == "gate" and not run.tested:
            yield f"the gate run {run.run_id[:8]} only stored a baseline"


def _listed(items: Sequence[str], separator: str) -> str:
    unique = list(dict.fromkeys(items))
    more = [f"and {len(unique) - _MOST_LISTED} more"] * (len(unique) > _MOST_LISTED)
    return separator.join([*unique[:_MOST_LISTED], *more])
