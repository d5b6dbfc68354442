"""The planted flaws and the twelve questions of a fictional product site, with no large model."""

import json

from benchmarks.bench import Json, fresh_evident, parse_folder

# A finding is of a flaw if its quotes have all of these.
_WORDS = {
    "F1": ("30-day", "14 days"),
    "F2": ("Payroll export", "Business"),
    "F3": ("$39", "$49"),
    "F4": ("$89", "$99"),
    "F5": ("$149",),
    "F6": ("97", "89", "€"),
    "F7": ("No credit card",),
    "F8": ("24/7", "Friday"),
    "F9": ("19", "$25"),
    "F10": ("20%", "$44"),
}


def expect_status(question: Json) -> str:
    answer = question["answer"]
    return "not_found" if answer is None else "conflicting" if "(F" in answer else "answered"


def main() -> None:
    folder = parse_folder(__doc__, "the site, in `client`, and its flaws-and-questions.json")
    labels = json.loads((folder / "flaws-and-questions.json").read_text())
    asked = [word for each in labels["questions"] for word in ("--question", each["q"])]
    with fresh_evident() as evident:
        findings = evident.scan(str(folder / "client"))["findings"]
        results = evident.scan(str(folder / "client"), *asked)["buyer_questions"]
    quoted = [" ".join(c["quote"] for c in finding["citations"]) for finding in findings]
    found = right = 0
    for flaw in labels["flaws"]:
        found += (is_found := any(all(w in each for w in _WORDS[flaw["id"]]) for each in quoted))
        print(f"{'found' if is_found else 'missed':12}{flaw['what']}")
    for question, result in zip(labels["questions"], results, strict=True):
        right += (is_right := result["status"] == expect_status(question))
        print(f"{result['status']:12}{question['q']}{'' if is_right else ' (wrong)'}")
    print(f"Flaws found: {found} of {len(_WORDS)}. Right statuses: {right} of {len(results)}.")


if __name__ == "__main__":
    main()
