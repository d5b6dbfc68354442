"""Whether the gate passes real pages that are unchanged, and names small changes to them."""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from benchmarks.bench import Evident, add_site_list, fresh_evident, serving

_PAGES = 10
_REPEATS = 10
_SEED = Path(__file__).with_name("seed.js")
_NAMED_BY = {"text": "became “7", "colour": "to #b03060", "place": "moved 6 px right"}
# Each of these is first added to the page, which then gets a baseline of its own.
_ADDED_AND_NAMED_BY = {"counter": "$39", "canvas": "$39", "pale": "#fafafa", "field": "undefined"}


def pages(sites: Path) -> list[tuple[str, str]]:
    """Where the buyers' questions are answered, from each site in turn."""
    by_site = (
        dict.fromkeys(
            (site["name"], task["page"]) for task in site["tasks"] if ".html" in task["page"]
        )
        for site in json.loads(sites.read_text())
    )
    return [page for page in chain(*zip_longest(*by_site)) if page][:_PAGES]


def gate_page(evident: Evident, url: str, file: Path, tally: Counter[str]) -> None:
    original = file.read_bytes()
    file.unlink()  # a link into the cache
    file.write_bytes(original)
    evident("gate", url, "--checks", "visual")
    for _ in range(_REPEATS):
        result = evident("gate", url, "--checks", "visual")
        tally[f"unchanged: {result['verdict']}"] += 1
        if result["verdict"] != "PASS":
            print(url, *result["reasons"], flush=True)

    def gate_seeded(call: str, *flags: str) -> dict[str, Any]:
        file.write_bytes(original + f"<script>{_SEED.read_text()}{call}</script>".encode())
        return evident("gate", url, *flags)

    def count_change(kind: str, result: dict[str, Any], is_named: bool) -> None:
        tally[f"changed {kind}: {result['verdict']}, {'named' if is_named else 'not named'}"] += 1
        if not is_named:
            print(url, kind, result["verdict"], *result["reasons"][:3], flush=True)

    def names(result: dict[str, Any], naming: str) -> bool:
        return any(naming in region["description"] for region in result["regions"])

    for kind, naming in _NAMED_BY.items():
        result = gate_seeded(f"seed('{kind}')", "--checks", "visual")
        count_change(kind, result, names(result, naming))
    for kind, naming in _ADDED_AND_NAMED_BY.items():
        flags = "--checks", "visual", "--baseline", f"{kind} {url}"
        _, same = (gate_seeded(f"seedAdded('{kind}', false)", *flags) for _ in range(2))
        tally[f"unchanged with {kind}: {same['verdict']}"] += 1
        if same["verdict"] != "PASS":
            print(url, kind, *same["reasons"], flush=True)
        result = gate_seeded(f"seedAdded('{kind}', true)", *flags)
        count_change(kind, result, names(result, naming))
    result = gate_seeded("seedAdded('print', true)", "--checks", "a11y")
    count_change("print", result, any("#seeded" in v["selector"] for v in result["violations"]))


def main() -> None:
    add_site_list(parser := argparse.ArgumentParser(description=__doc__))
    options, tally = parser.parse_args(), Counter[str]()
    with fresh_evident() as evident:
        for name, page in pages(options.sites):
            with tempfile.TemporaryDirectory() as scratch:
                site, copy = (options.folder / name).resolve(), Path(scratch, name)
                shutil.copytree(site, copy, copy_function=os.symlink, ignore_dangling_symlinks=True)
                with serving(copy) as origin:
                    gate_page(evident, f"{origin}/{page}", copy / page, tally)
    for outcome, times in sorted(tally.items()):
        print(f"{times:4}  {outcome}")


if __name__ == "__main__":
    main()
