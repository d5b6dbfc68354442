"""A warm gate's time beside pa11y's, on the same page and in turn."""

from functools import partial

from benchmarks import peers
from benchmarks.bench import fresh_evident, parse_folder, serving
from benchmarks.timing import in_turn

_PAGES = ("index.html", "pricing.html", "faq.html")


def main() -> None:
    site, pa11y = parse_folder(__doc__, "the modern-business template"), peers.pa11y()
    with fresh_evident() as evident, serving(site) as origin:
        for url in (f"{origin}/{page}" for page in _PAGES):
            if evident("gate", url).get("baseline_state") != "created":
                raise SystemExit(f"No baseline was stored for {url}.")
            times = in_turn(
                pa11y=partial(pa11y, [url]),
                command=partial(evident, "gate", url),
                tool=partial(evident.call, "evident_gate", url=url),
            )
            print(
                url.rpartition("/")[2],
                *(times.beside(n, "pa11y") for n in ("command", "tool")),
                sep="\n  ",
            )


if __name__ == "__main__":
    main()
