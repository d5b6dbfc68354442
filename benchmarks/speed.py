"""Evident's time on eight pages, beside a bare browser script and other tools."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.bench import Evident, fresh_evident, serving
from benchmarks.timing import ROUNDS, in_turn, seconds

PAGES = (
    "index",
    "about",
    "contact",
    "pricing",
    "faq",
    "blog-home",
    "blog-post",
    "portfolio-overview",
)
_DELAY = 0.1


def browse(evident: Evident, urls: list[str]) -> None:
    steps = [{"action": "open", "url": url} for url in urls]
    result = evident.call("evident_browse", plan={"objective": "Read the site", "steps": steps})
    if result["state"] != "complete":
        raise SystemExit(result["detail"])


def scan(evident: Evident, origin: str) -> None:
    result = evident("scan", origin, "--general")
    if result.get("coverage", {}).get("rendered", 0) < len(PAGES):
        raise SystemExit(result.get("detail") or result["summary"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of the modern-business template")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--lighthouse", action="store_true", help="Time it too, once.")
    asked = parser.parse_args()
    site = asked.site
    with (
        fresh_evident() as warm,
        fresh_evident() as cold,
        serving(site) as origin,
        serving(site, delay=_DELAY) as distant,
        peers.bare_script() as script,
        peers.playwright_mcp() as mcp,
    ):
        urls = [f"{origin}/{page}.html" for page in PAGES]
        times = in_turn(
            asked.rounds,
            baseline=partial(script, urls),
            playwright_mcp=partial(mcp, urls),
            browse=partial(browse, warm, urls),
            scan=partial(scan, warm, origin),
            cold_scan=partial(scan, cold, origin),
            stop=partial(cold, "daemon", "stop", "--force"),
            distant_scan=partial(scan, warm, distant),
            python=partial(subprocess.run, [sys.executable, "-c", "pass"]),
            status=partial(warm, "status"),
        )
        for name, other in (
            ("playwright_mcp", "baseline"),
            ("browse", "baseline"),
            ("browse", "playwright_mcp"),
            ("scan", "baseline"),
            ("cold_scan", "scan"),
            ("distant_scan", "scan"),
            ("status", "python"),
        ):
            print(times.beside(name, other), flush=True)
        if asked.lighthouse:
            print(f"lighthouse: {seconds(partial(peers.lighthouse(), urls)):.1f} s")


if __name__ == "__main__":
    main()
