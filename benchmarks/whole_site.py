"""The time and disk that a large site's scan takes, beside Scrapy and a bare browser script."""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.bench import Evident, Json, fresh_evident, serving
from benchmarks.timing import Times, seconds
from evident.sandbox.user_agent import CRAWLER_AGENT

# The first is the scan's one question. They suit SQLite's documentation.
QUESTIONS = (
    "What does phone support cost?",
    "What does private email support cost?",
    "How much website traffic can it handle?",
    "Can I use it in a commercial product without paying?",
    "How large can a database get?",
    "Can the data be encrypted?",
    "For how long will it be maintained?",
    "Does it run on Android and iOS?",
    "Can several programs write at the same time?",
    "What happens to my data if the power fails?",
    "Which companies rely on it?",
    "Is there a free trial of the paid extensions?",
)
_ASKED = 5
_PAGES = 300
_READ = "330"  # A scan leaves its last few pages until later, so more are allowed.


class CrawlTimer:
    """Times a crawl at the server, from its first request to the one for its 300th page."""

    def __init__(self) -> None:
        self._moments: list[float] = []

    def note_request(self, agent: str) -> None:
        if agent == CRAWLER_AGENT or agent.startswith("Scrapy"):
            self._moments.append(time.perf_counter())

    def measure(self, crawl: Callable[[], object]) -> float:
        self._moments.clear()
        crawl()
        return self._moments[:_PAGES][-1] - self._moments[0]


def run(evident: Evident, *arguments: str) -> Json:
    if (result := evident(*arguments))["state"] != "complete":
        raise SystemExit(result["detail"])
    return result


def measure_disk(folder: Path, pattern: str) -> float:
    """Returns megabytes. A file with several names counts once."""
    found = (path.stat() for path in folder.glob(pattern) if path.is_file())
    return sum({each.st_ino: each.st_size for each in found}.values()) / 1e6


def time_round(origin: str, questions: Sequence[str]) -> dict[str, float]:
    """Each first scan has a new data folder, and no daemon is running for it."""
    scan = ("scan", origin, "--objective", questions[0])
    with fresh_evident() as evident:
        taken = {"first": seconds(partial(run, evident, *scan))}
        taken["run MB"] = measure_disk(evident.home, "runs/*/*")
        taken["report MB"] = measure_disk(evident.home, "runs/*/*.html")
        taken["snapshot MB"] = measure_disk(evident.home, "snapshots/*")
        before = measure_disk(evident.home, "**/*")
        taken["again"] = seconds(partial(run, evident, *scan))
        taken["again MB"] = measure_disk(evident.home, "**/*") - before
        taken["monitor"] = seconds(partial(run, evident, "monitor", origin))
        asks = (partial(run, evident, "ask", origin, new) for new in questions[1:][:_ASKED])
        taken["ask"] = median(map(seconds, asks))
    with fresh_evident() as evident:
        more = (word for question in questions[1:] for word in ("--question", question))
        taken["all questions"] = seconds(partial(run, evident, *scan, *more))
    return taken


def time_crawl(origin: str, timer: CrawlTimer) -> tuple[float, list[str]]:
    """Returns the time and the pages. Passages are embedded meanwhile, as in any scan."""
    with fresh_evident() as evident:
        taken = timer.measure(
            partial(run, evident, "scan", origin, "--max-pages", "1", "--read-pages", _READ)
        )
        record = evident("inspect", evident("runs")["runs"][0]["run_id"], "--full")
    read = [page["url"] for page in record["survey"]["scouted"] if page["status"] == 200]
    return taken, read[:_PAGES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of a site with 300 pages or more")
    parser.add_argument("--questions", type=Path, help="twelve questions, one on each line")
    parser.add_argument("--rounds", type=int, default=3)
    options, timer, scrapy = parser.parse_args(), CrawlTimer(), peers.scrapy()
    questions = options.questions.read_text().splitlines() if options.questions else QUESTIONS
    rounds = []
    with serving(options.site, on_request=timer.note_request) as origin:
        for _ in range(options.rounds):
            crawl, urls = time_crawl(origin, timer)
            crawls = {"crawl": crawl, "Scrapy": timer.measure(partial(scrapy, urls))}
            rounds.append(crawls | time_round(origin, questions))
            print({name: round(figure, 2) for name, figure in rounds[-1].items()}, flush=True)
        with peers.bare_script() as script:  # It takes minutes, so it is timed once.
            bare = seconds(partial(script, urls))
    rounds = [each | {"bare script": bare, "bare page": bare / len(urls)} for each in rounds]
    times = Times({name: [each[name] for each in rounds] for name in rounds[0]})
    for name, other in (
        ("crawl", "Scrapy"),
        ("first", "bare script"),
        ("again", "first"),
        ("monitor", "first"),
        ("all questions", "first"),
        ("ask", "bare page"),
    ):
        print(times.beside(name, other))
    print(*(f"{name}: {median(times[name]):.1f}" for name in times if "MB" in name), sep="\n")


if __name__ == "__main__":
    main()
