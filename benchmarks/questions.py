"""How well a scan with no large model answers buyers' questions on real business sites."""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from benchmarks.bench import Evident, Json, add_site_list, fresh_evident
from evident.evidence.text.normalize import fold_without_spaces


class Outcome(NamedTuple):
    site: str
    question: str
    is_answerable: bool
    status: str
    rank: int | None  # of the first right passage, from 1
    is_pictured: bool  # whether a right passage has a highlight in a stored picture
    models: list[str]
    signs: list[float]  # what its confidence was estimated from


def is_right(passage: Json, task: Json) -> bool:
    """Tells whether the quote has one of the task's spans, on the page that goes with that span."""
    quote, page = fold_without_spaces(passage["quote"]), name_page(passage["url"])
    spans = zip(task.get("answers") or (), task.get("answer_pages") or (), strict=True)
    return any(fold_without_spaces(span) in quote and name_page(at) == page for span, at in spans)


def scan_site(evident: Evident, folder: Path, site: Json) -> list[Outcome]:
    asked = [word for task in site["tasks"] for word in ("--question", task["question"])]
    record = evident.scan(str(folder / site["name"]), *asked)
    stored = json.loads(Path(record["run_dir"], "search.json").read_text())["questions"]
    outcomes = []
    for task, result, searched in zip(
        site["tasks"], record["buyer_questions"], stored, strict=True
    ):
        right = {n: p for n, p in enumerate(result["passages"], start=1) if is_right(p, task)}
        rendered = (p for p in right.values() if p["step"] is not None)
        outcomes.append(
            Outcome(
                site["name"],
                task["question"],
                bool(task.get("answers")),
                result["status"],
                min(right, default=None),
                any(record["steps"][p["step"]]["elements"][p["element"]]["box"] for p in rendered),
                searched["models"],
                searched["signs"],
            )
        )
    return outcomes


def summarize(outcomes: Sequence[Outcome]) -> str:
    yes, no = ([o for o in outcomes if o.is_answerable == wanted] for wanted in (True, False))
    answered = [o for o in yes if o.status == "answered"]
    return (
        f"{len(yes)} answerable: first {sum(o.rank == 1 for o in yes)}, "
        f"top three {sum(o.rank is not None for o in yes)}, "
        f"pictured {sum(o.is_pictured for o in yes)}, "
        f"answered {len(answered)} ({sum(o.rank == 1 for o in answered)} rightly first), "
        f"not found {sum(o.status == 'not_found' for o in yes)}; "
        f"{len(no)} unanswerable: not found {sum(o.status == 'not_found' for o in no)}, "
        f"answered {sum(o.status == 'answered' for o in no)}"
    )


def name_page(url: str) -> str:
    """Returns one name for a page's address and for its file."""
    page = unquote(urlsplit(url).path).strip("/").removesuffix(".html").removesuffix(".htm")
    return page.removesuffix("index").strip("/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_list(parser)
    parser.add_argument("names", nargs="*", help="only these sites")
    parser.add_argument("--save", type=Path, help="write the outcomes here, for calibration")
    options = parser.parse_args()
    outcomes: list[Outcome] = []
    with fresh_evident() as evident:
        for site in json.loads(options.sites.read_text()):
            if not options.names or site["name"] in options.names:
                began = time.monotonic()
                outcomes += (own := scan_site(evident, options.folder, site))
                print(
                    f"{site['name']:13}{time.monotonic() - began:4.0f} s  {summarize(own)}",
                    flush=True,
                )
    print(f"{'All':21}{summarize(outcomes)}")
    if options.save:
        options.save.write_text(json.dumps(outcomes))


if __name__ == "__main__":
    main()
