"""What ten times the usual costs: in a page's size, in its elements, and in stored runs."""

import tempfile
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

from benchmarks.bench import Evident, fresh_evident, serving
from benchmarks.memory import megabytes
from benchmarks.timing import in_turn
from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.run import Receipt, now
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import ScanSpec

_SENTENCE = "The {0} plan costs ${0} a month, and support is by phone on weekdays. "
_PAGES: dict[str, Callable[[int], str]] = {
    "size": lambda times: "".join(f"<p>{_SENTENCE.format(n) * 12}</p>" for n in range(100 * times)),
    "elements": lambda times: "".join(
        f"<div><b>Plan {n}</b> <a href='#{n}'>${n}</a></div>" for n in range(700 * times)
    ),
}
_SITES = 50


def scan(evident: Evident, url: str) -> None:
    result = evident("scan", url, "--max-pages", "1", "--objective", "What does plan 70 cost?")
    if not result.get("matches"):
        raise SystemExit(result)


def peak(url: str) -> float:
    with fresh_evident() as evident, ThreadPoolExecutor(1) as thread:
        evident("status")
        run, most = thread.submit(scan, evident, url), 0.0
        while wait([run], timeout=0.1).not_done:
            most = max(most, megabytes(evident))
        return most


def fill(home: Path, runs: int) -> None:
    """With ended scans that read no page, as a listing never opens a run's folder."""
    store = Store(home)
    for number in range(runs):
        url, run_id = f"https://site{number % _SITES}.example/", str(uuid.uuid4())
        plan = Plan(run_id=run_id, created_at=now(), url=url, spec=ScanSpec(), limits=Amounts())
        store.serve(m.CreateRun(plan, runs))
        store.serve(m.FinishRun(run_id, Receipt(finished_at=now()), "No page could be read."))
    store.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as origin:
        for name, body in _PAGES.items():
            for times in (1, 10):
                Path(folder, f"{name}{times}.html").write_text(f"<title>Plans</title>{body(times)}")
            usual, tenfold = (f"{origin}/{name}{times}.html" for times in (1, 10))
            with fresh_evident() as evident:
                taken = in_turn(
                    3, usual=partial(scan, evident, usual), tenfold=partial(scan, evident, tenfold)
                )
            memory = f"{peak(usual):.0f} MB, then {peak(tenfold):.0f} MB"
            print(name, taken.beside("tenfold", "usual"), memory, sep="\n  ", flush=True)
    with fresh_evident() as few, fresh_evident() as many:
        fill(few.home, 1_000)
        fill(many.home, 10_000)
        for words in (("runs",), ("memory", "site1.example")):
            taken = in_turn(thousand=partial(few, *words), tenfold=partial(many, *words))
            print(words[0], taken.beside("tenfold", "thousand"), sep="\n  ", flush=True)
        print(f"daemon: {megabytes(few):.0f} MB, then {megabytes(many):.0f} MB")


if __name__ == "__main__":
    main()
