"""A whole-site gate's time beside that of pa11y-ci and BackstopJS, on the same pages, in turn."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.bench import Evident, fresh_evident, serving
from benchmarks.site_gate import add_to_page, copy_site
from benchmarks.timing import in_turn

_EDIT = "<p>Prices rise by $5 in May.</p>"


def time_site(evident: Evident, site: Path, rounds: int) -> None:
    with (
        copy_site(site) as few_edited,
        copy_site(site) as all_rebuilt,
        serving(site) as base,
        serving(few_edited) as head,
        serving(all_rebuilt) as rebuilt_head,
    ):

        def gate(origin: str) -> list[str]:
            result = evident("gate", origin, "--all-pages", "--against", base)
            evident("daemon", "stop")  # A job in CI starts with none running.
            return sorted(each["page"] for each in result["pages"])

        pages, visits = gate(head), (peers.pa11y_ci(), peers.backstop(base, head))
        for page in pages:
            add_to_page(all_rebuilt, page, "<!-- another build -->")
        for page in pages[1::10]:
            add_to_page(few_edited, page, _EDIT)
            add_to_page(all_rebuilt, page, _EDIT)
        times = in_turn(
            rounds,
            peers=lambda: [visit([head + page for page in pages]) for visit in visits],
            edited=partial(gate, head),
            rebuilt=partial(gate, rebuilt_head),
        )
    print(f"{site.name}, {len(pages)} pages", flush=True)
    print(
        *(f"  {times.beside(name, 'peers')}" for name in ("edited", "rebuilt")),
        sep="\n",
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
