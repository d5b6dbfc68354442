"""A whole-site gate's time beside that of pa11y-ci and BackstopJS, on the same pages and in turn."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.bench import Evident, fresh_evident, serving
from benchmarks.site_gate import add_to_page, copy_site
from benchmarks.timing import in_turn

_CHANGED_PAGES = 2


def time_site(evident: Evident, site: Path, rounds: int) -> None:
    with copy_site(site) as copy, serving(site) as base, serving(copy) as head:

        def gate() -> list[str]:
            result = evident("gate", head, "--all-pages", "--against", base)
            evident("daemon", "stop")  # A CI job starts with none running.
            return [each["page"] for each in result["pages"]]

        pages = gate()
        visits = peers.pa11y_ci(), peers.backstop(base, head)

        def run_peers(urls: list[str]) -> None:
            for visit in visits:
                visit(urls)

        work = {"peers": partial(run_peers, [head + page for page in pages]), "gate": gate}
        # No page of the head has the base's bytes, so each is audited on both sides.
        for page in pages:
            add_to_page(copy, page, "<!-- another build -->")
        for page in pages[:_CHANGED_PAGES]:
            add_to_page(copy, page, "<p>Prices rise by $5 in May.</p>")
        print(
            f"{site.name}, {len(pages)} pages:",
            in_turn(rounds, **work).beside("gate", "peers"),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders of built sites")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with fresh_evident() as evident:
        for site in arguments.sites:
            time_site(evident, site.resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
