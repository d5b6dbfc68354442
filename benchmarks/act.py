"""How the gate judges the W3C's ACT test cases, counting only each case's own criteria.

A case that passes its own ACT rule may still break a criterion in another way, as with a field
that has a valid role and no label. So there is a second count, without the rules of axe-core that
implement another ACT rule or none.
"""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import Evident, Json, fresh_evident, parse_folder, serving
from evident.actors.browser.probe import axe_source

_AXE_RULE = re.compile(r'\{id:"([\w-]+)",impact:[^{}]*?tags:\[[^]]*\](?:,actIds:\[([^]]*)\])?')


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
    folder = parse_folder(__doc__, "the test cases and their list, cases.jsonl")
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    implements = dict(_AXE_RULE.findall(axe_source()))
    total, by_criteria, by_rule = Counter[bool](), Counter[bool](), Counter[bool]()
    missed = 0
    with (
        fresh_evident() as evident,
        serving(folder, "utf-8") as origin,
        ThreadPoolExecutor(2) as pool,
    ):
        found = pool.map(lambda case: broken_rules(evident, origin, case), cases)
        for case, rules in zip(cases, found, strict=True):
            should_fail = case["expected"] == "failed"
            own = [r for r in rules if r not in implements or case["rule"] in implements[r]]
            total[should_fail] += 1
            by_criteria[should_fail] += bool(rules)
            by_rule[should_fail] += bool(own)
            missed += should_fail and not rules and case["axe_4_14"] == "failed"
            if should_fail != bool(rules) or should_fail != bool(own):
                print(case["expected"], case["name"], case["path"], *rules, sep=" | ", flush=True)
    for name, failed in (("By criteria", by_criteria), ("By ACT rule", by_rule)):
        caught, others = (f"{failed[kind]} of {total[kind]}" for kind in (True, False))
        print(f"{name}: caught {caught}; failed {others} others")
    print(f"Missed, of those that axe-core alone catches: {missed}")


if __name__ == "__main__":
    main()
