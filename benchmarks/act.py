"""How the gate judges the W3C's ACT test cases, counting only each case's own criteria."""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.bench import ROOT, Evident, Json, fresh_evident, serving

CASES = ROOT.parent / "shared" / "data" / "act"


def broken_rules(evident: Evident, origin: str, case: Json) -> list[str]:
    result = evident("gate", f"{origin}/{case['path']}", "--checks", "a11y")
    if "verdict" not in result:
        print("not judged:", case["path"], result["detail"], flush=True)
    return [
        violation["rule"]
        for violation in result.get("violations", ())
        if not violation.get("advisory") and set(violation["criteria"]) & set(case["criteria"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=CASES)
    folder = parser.parse_args().data
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    total, failed = Counter[bool](), Counter[bool]()
    with (
        fresh_evident() as evident,
        serving(folder, "utf-8") as origin,
        ThreadPoolExecutor(2) as pool,
    ):
        found = pool.map(lambda case: broken_rules(evident, origin, case), cases)
        for case, rules in zip(cases, found, strict=True):
            should_fail = case["expected"] == "failed"
            total[should_fail] += 1
            failed[should_fail] += bool(rules)
            if should_fail != bool(rules):
                print(case["expected"], case["name"], case["path"], *rules, sep=" | ", flush=True)
    print(
        f"Caught {failed[True]} of {total[True]}; failed {failed[False]} of {total[False]} others"
    )


if __name__ == "__main__":
    main()
