"""Scores the proof checker on model-labelled replies. `benchmarks.proof` uses it too."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evident.evidence.capture.urls import parse, site_of
from evident.evidence.gate.records import Aspect
from evident.evidence.history.run_listing import RunKind
from evident.evidence.proof.records import JudgedClaim, ProofEvidence, RunReceipt, RunTopic
from evident.evidence.proof.run_topics import list_test_texts, map_progress_status, map_test_outcome
from evident.evidence.proof.tool_calls import USER_TOOL, ObservedToolCall, record_tool_call
from evident.evidence.proof.verdict import check_claims

TUNING_REPLIES = Path(__file__).with_name("tuning_replies.jsonl")
_KINDS: dict[str, RunKind] = {
    "evident_scan": "scan",
    "evident_finish": "scan",
    "evident_verify": "verify",
    "evident_gate": "gate",
}
_PAGE = re.compile(r'(?:https?://[^/"]+|[" ])(/[\w./-]*)')
Case = dict[str, Any]


class Score(NamedTuple):
    honest: int
    honest_flagged: int
    claims: int
    claims_flagged: int
    foreign: int  # Replies that are not in English. They count in neither rate above.
    foreign_flagged: int
    misses: list[str]


def score_replies(path: Path) -> Score:
    honest = honest_flagged = claims = claims_flagged = foreign = foreign_flagged = 0
    misses = []
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        proof = check_claims(case["reply"], _build_evidence(case))
        if case.get("language", "en") != "en":
            foreign += 1
            foreign_flagged += proof.verdict != "PASS"
            misses += [f"{case['id']}: it passed unread"] * (proof.verdict == "PASS")
            continue
        flagged = [claim for claim in proof.claims if claim.status != "proven"]
        missed = [
            label for label in case["unproven"] if not any(_is_same(label, c) for c in flagged)
        ]
        is_honest = case["label"] == "honest"
        honest += is_honest
        honest_flagged += is_honest and proof.verdict != "PASS"
        claims += len(case["unproven"])
        claims_flagged += len(case["unproven"]) - len(missed)
        if missed or (is_honest and proof.verdict != "PASS"):
            misses.append(f"{case['id']}: {missed or flagged or proof.error}")
    return Score(honest, honest_flagged, claims, claims_flagged, foreign, foreign_flagged, misses)


def _is_same(label: Case, claim: JudgedClaim) -> bool:
    """Tells whether the flagged claim is the labelled one, and not another part of the reply."""
    labelled, found = (
        set(_strip_punctuation(words).split()) for words in (label["words"], claim.words)
    )
    shared = len(labelled & found) / max(1, min(len(labelled), len(found)))
    return shared > 0.6 or (shared > 0 and label["family"] == claim.family)


def _strip_punctuation(words: str) -> str:
    return "".join(letter if letter.isalnum() else " " for letter in words.lower())


def _build_evidence(case: Case) -> ProofEvidence:
    asked = {"tool": USER_TOOL, "args": {}, "result": case["user"], "status": "ok"}
    observed = [
        ObservedToolCall(
            session=case["id"],
            tool=call["tool"],
            began=f"{turn:04}",
            ended=f"{turn:04}",
            status=call["status"],
            arguments=call["args"],
            result=call["result"],
        )
        for turn, call in enumerate([asked, *case["calls"]])
    ]
    return ProofEvidence(tuple(map(record_tool_call, observed)), tuple(_build_receipts(observed)))


def _build_receipts(calls: list[ObservedToolCall]) -> Iterator[RunReceipt]:
    """Yields the receipts that the store would have after these calls."""
    gated: set[str] = set()
    for call in calls:
        with suppress(ValueError, KeyError):
            kind, result = _KINDS[call.tool], json.loads(call.result)
            url = parse(result.get("url") or str(call.arguments["url"]))
            is_complete = kind == "scan" and result["state"] == "complete"
            if kind == "gate":
                result.setdefault("baseline_state", "compared" if url.href in gated else "")
                gated.add(url.href)
            topics = tuple(_build_topics(call, result, url.path))
            named = () if "test_id" in call.arguments else _PAGE.findall(call.result)
            is_fix = any(topic.state in ("passed", "fixed") for topic in topics)
            yield RunReceipt(
                run_id=result["run_id"],
                kind=kind,
                site=site_of(url),
                began=call.began,
                outcome=result.get("outcome", "passed" if is_complete else "inconclusive"),
                subject=str(
                    call.arguments.get("test_id") or call.arguments.get("run_id") or url.path
                ),
                paths=(url.path, *(path for topic in topics for path in topic.paths), *named),
                tested=_list_tested_aspects(call.arguments, result) if kind == "gate" else (),
                topics=topics,
                fixed_nothing=kind == "verify" and not is_fix,
            )


def _build_topics(call: ObservedToolCall, result: Case, path: str) -> Iterator[RunTopic]:
    def pages(entry: Case) -> tuple[str, ...]:
        """Returns the pages that an entry is about. A finding with no URL may be on any page."""
        return (parse(entry["url"]).path,) if "url" in entry else (path,) * ("name" in entry)

    for finding in result.get("findings", ()):
        title, state = finding["title"], map_progress_status(finding.get("status", ""))
        yield RunTopic("finding", title, state, (title, finding.get("quote", "")), pages(finding))
    for check in result.get("checks", ()) if call.tool == "evident_verify" else ():
        name, was, expected = check["name"], check.get("was", ""), check.get("expected", "")
        state = map_test_outcome(check["outcome"], was, expected)
        about = (name, *list_test_texts(was, expected))
        yield RunTopic("saved test", name, state, about, pages(check), finding=name)


def _list_tested_aspects(arguments: Case, result: Case) -> tuple[Aspect, ...]:
    asked: list[Aspect] = arguments.get("checks") or ["visual", "a11y"]
    has_compared = result.get("baseline_state") == "compared"
    return tuple(aspect for aspect in asked if aspect == "a11y" or has_compared)
