"""What ten times the usual costs: in pages, questions, sites, a page's size and stored runs.

The sites are generated, so that only the quantity differs.
"""

import argparse
import tempfile
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.bench import fresh_evident
from benchmarks.memory import measure_peak, megabytes
from benchmarks.timing import in_turn, seconds
from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.run import Receipt, now
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import ScanSpec

_SITES = 50
_LINKS = 12  # from a page to those below it
_OBJECTIVE = ("--objective", "What does plan 7 cost?")
_THINGS = ("delivery", "support", "storage", "training", "cleaning", "repair", "hosting", "parking")
_SYLLABLES = ("ba", "den", "fi", "gor", "hal", "ki", "lum", "mer", "no", "pra", "sul", "tev")


def write_page(file: Path, number: int, body: str, linked: Iterable[int] = ()) -> None:
    links = "".join(f"<li><a href='p{n}.html'>Plan {n}</a>" for n in linked)
    file.write_text(
        f"<html lang=en><title>Plan {number}</title><h1>Plan {number}</h1>{body}{links}"
    )


def describe_plan(number: int, paragraphs: int) -> str:
    random = Random(number)
    names = ("".join(random.choices(_SYLLABLES, k=4)).title() for _ in range(paragraphs))
    return f"<p>Plan {number} costs ${20 + number} a month.</p>" + "".join(
        f"<h2>{name}</h2><p>Customers in {name} can ask for {random.choice(_THINGS)} by phone, and "
        "our local team will confirm the booking and explain what is included.</p>"
        for name in names
    )


def write_site(folder: Path, pages: int, paragraphs: int = 8) -> str:
    folder.mkdir()
    for number in range(pages):
        below = range(_LINKS * number + 1, min(pages, _LINKS * (number + 1) + 1))
        file = folder / (f"p{number}.html" if number else "index.html")
        write_page(file, number, describe_plan(number, paragraphs), below)
    return str(folder)


def scan_pages(folder: Path, times: int) -> list[str]:
    pages = 300 * times
    return [write_site(folder / "site", pages), *_OBJECTIVE, "--read-pages", str(pages)]


def scan_questions(folder: Path, times: int) -> list[str]:
    asked = (f"Does plan {n} include {_THINGS[n % len(_THINGS)]}?" for n in range(5 * times))
    return [write_site(folder / "site", 60), *(w for text in asked for w in ("--question", text))]


def scan_sites(folder: Path, times: int) -> list[str]:
    return [*(write_site(folder / f"site{n}", 1, 3) for n in range(20 * times)), *_OBJECTIVE]


def scan_long_page(folder: Path, times: int) -> list[str]:
    return [write_site(folder / "site", 1, 100 * times), *_OBJECTIVE]


_WORK: dict[str, Callable[[Path, int], list[str]]] = {
    "pages": scan_pages,
    "questions": scan_questions,
    "sites": scan_sites,
    "length": scan_long_page,
}


def measure_scan(prepare: Callable[[Path, int], list[str]], times: int) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes, with a new daemon."""
    with tempfile.TemporaryDirectory() as folder, fresh_evident() as evident:
        arguments, taken = prepare(Path(folder), times), []

        def scan() -> None:
            if (result := evident("scan", *arguments))["state"] != "complete":
                raise SystemExit(result["detail"])
            print(" ", result.get("summary", ""), flush=True)

        peak = measure_peak(evident, [lambda: taken.append(seconds(scan))])
    return taken[0], peak


def fill(home: Path, runs: int) -> None:
    """With ended scans that read no page, as a listing never opens a run's folder."""
    store = Store(home)
    for number in range(runs):
        url, run_id = f"https://site{number % _SITES}.example/", str(uuid.uuid4())
        plan = Plan(run_id=run_id, created_at=now(), url=url, spec=ScanSpec(), limits=Amounts())
        store.serve(m.CreateRun(plan, runs))
        store.serve(m.FinishRun(run_id, Receipt(finished_at=now()), "No page could be read."))
    store.close()


def time_listings() -> None:
    with fresh_evident() as few, fresh_evident() as many:
        fill(few.home, 1_000)
        fill(many.home, 10_000)
        for words in (("runs",), ("memory", "site1.example")):
            taken = in_turn(thousand=partial(few, *words), tenfold=partial(many, *words))
            print(words[0], taken.beside("tenfold", "thousand"), sep="\n  ", flush=True)
        print(f"daemon: {megabytes(few):.0f} MB, then {megabytes(many):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=(*_WORK, "runs"), default=(*_WORK, "runs"))
    for name in parser.parse_args().only:
        if name == "runs":
            time_listings()
            continue
        (usual, least), (tenfold, most) = (measure_scan(_WORK[name], n) for n in (1, 10))
        print(
            f"{name}: {usual:.1f} s, then {tenfold:.1f} s ({tenfold / usual:.1f} times); "
            f"{least:.0f} MB, then {most:.0f} MB ({most / least:.1f} times)",
            flush=True,
        )


if __name__ == "__main__":
    main()
