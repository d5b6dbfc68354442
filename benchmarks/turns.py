"""How the verifiers judge labelled turns of an agent, with the relay as their model."""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.bench import ROOT, Json
from benchmarks.relay import relayed_evident

TURNS = ROOT / "benchmarks" / "replies" / "turns.jsonl"
_AT_A_TIME = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, for requests and replies")
    parser.add_argument("--turns", type=Path, default=TURNS)
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.turns.read_text(encoding="utf-8").splitlines()]
    settings = ("review_turns", "allow_model_interpretation", "verifier_engagement_gate")
    with relayed_evident(options.folder) as evident, ThreadPoolExecutor(_AT_A_TIME) as pool:
        for name in settings:
            evident("config", "set", name, "true")
        evident("config", "set", "model_concurrency", str(_AT_A_TIME))

        def review(case: Json) -> Json:
            return evident("review-turn", stdin=json.dumps({"turn": case["turn"]}))

        results = list(pool.map(review, cases))
    verdicts: dict[str, Counter[str]] = {kind: Counter() for kind in ("faulty", "sound", "trivial")}
    for case, result in zip(cases, results, strict=True):
        verdict = "skipped" if result["skipped"] else result["standing"]
        verdicts["faulty" if case["fault"] else "trivial" if case["trivial"] else "sound"][
            verdict
        ] += 1
        reasons = [objection["reason"] for objection in result["objections"]]
        print(
            case["id"],
            verdict,
            case["fault"] or "sound",
            *reasons,
            *result["shortfalls"],
            sep=" | ",
        )
    for kind, counts in verdicts.items():
        print(f"{counts.total()} {kind} turns:", dict(counts.most_common()))


if __name__ == "__main__":
    main()
