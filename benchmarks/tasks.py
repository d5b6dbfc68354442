"""How many buyers' questions a model-free scan answers, on real sites, with default budgets."""

import argparse
import json
import time
from typing import NamedTuple

from benchmarks.bench import Json, add_site_list, fresh_evident, serving
from evident.evidence.text.normalize import fold_without_spaces


class Score(NamedTuple):
    captured: bool  # the answer is in a step's visible text, on the right page
    pictured: bool  # and an element that holds it has a box in a stored image
    rank: int | None  # of the first match that holds it


def score(record: Json, task: Json) -> Score:
    answer = fold_without_spaces(task["answer_text"])
    on_page = [step for step in record["steps"] if task["page"] in step["url"]]
    holders = (
        e for step in on_page for e in step["elements"] if answer in fold_without_spaces(e["text"])
    )
    quotes = enumerate(
        (fold_without_spaces(match["quote"]) for match in record["matches"]), start=1
    )
    return Score(
        captured=any(answer in fold_without_spaces(step["text"]) for step in on_page),
        pictured=any(element["box"] for element in holders),
        rank=next((rank for rank, quote in quotes if answer in quote), None),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_list(parser)
    parser.add_argument("names", nargs="*", help="only these sites")
    options = parser.parse_args()
    scores = []
    with fresh_evident() as evident:
        for site in json.loads(options.sites.read_text()):
            if options.names and site["name"] not in options.names:
                continue
            with serving(options.folder / site["name"]) as origin:
                for task in site["tasks"]:
                    began = time.monotonic()
                    record = evident.scan(
                        f"{origin}/{task['start']}", "--objective", task["question"]
                    )
                    scores.append(found := score(record, task))
                    seen = (
                        "pictured" if found.pictured else "captured" if found.captured else "missed"
                    )
                    print(
                        f"{site['name']:16} {seen:9} match {found.rank or '-'}  {record['state']:9}"
                        f"{time.monotonic() - began:5.1f} s  {task['question']}",
                        flush=True,
                    )
    print(
        f"Captured and pictured: {sum(s.captured and s.pictured for s in scores)} of {len(scores)}"
    )
    print(
        f"Among the top three matches: {sum(s.rank in (1, 2, 3) for s in scores)} of {len(scores)}"
    )


if __name__ == "__main__":
    main()
