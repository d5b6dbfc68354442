"""Whether replays of pages that have not changed pass every time."""

import argparse
import json
import time
from collections import Counter
from contextlib import ExitStack

from benchmarks.bench import add_site_list, fresh_evident, serving
from benchmarks.edits import TARGETS, saved_test

_PAGES = "3"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=200)
    add_site_list(parser)
    options = parser.parse_args()
    with ExitStack() as held:
        evident = held.enter_context(fresh_evident(browser_enabled=True))
        origins, baselines = {}, {}
        for site in json.loads(options.sites.read_text()):
            origin = held.enter_context(serving(options.folder / site["name"]))
            origins[site["name"]] = origin
            evident("authorize", origin)
            scanned = evident("scan", f"{origin}/{site['entry']}", "--max-pages", _PAGES)
            baselines[f"scan of {site['name']}"] = [scanned["run_id"]]
        for target in TARGETS:
            url, as_it_is = f"{origins[target.site]}/{target.page}", target._replace(new=target.old)
            baselines[f"test of “{target.old}”"] = [saved_test(evident, url, as_it_is), "--saved"]
        began, tally, names = time.monotonic(), Counter[str](), list(baselines)
        for turn in range(options.times):
            result = evident(
                "verify", *baselines[name := names[turn % len(names)]], "--change", "None"
            )
            tally[result["outcome"]] += 1
            if result["outcome"] != "passed":
                odd = [a for a in result["assertions"] if a["result"] != "unchanged"]
                print(name, result["summary"], *result["checks"], *odd[:2], flush=True)
        print(f"{dict(tally)} over {len(names)} baselines in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
