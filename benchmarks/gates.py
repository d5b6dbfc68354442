"""Whether the gate passes real pages that are unchanged, and names small changes to them."""

import json
import os
import shutil
import tempfile
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.bench import SITES, Evident, fetch_site, fresh_evident, serving

_PAGES = 10
_REPEATS = 10
_SEED = Path(__file__).with_name("seed.js")
_NAMED_BY = {"text": "became “7", "colour": "to #b03060", "place": "moved 6 px right"}


def pages() -> list[tuple[str, str]]:
    """Where the buyers' questions are answered, from each site in turn."""
    by_site = (
        dict.fromkeys(
            (site["name"], task["page"]) for task in site["tasks"] if ".html" in task["page"]
        )
        for site in json.loads(SITES.read_text())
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
    for kind, naming in _NAMED_BY.items():
        file.write_bytes(original + f"<script>{_SEED.read_text()}seed('{kind}')</script>".encode())
        result = evident("gate", url, "--checks", "visual")
        said = [region["description"] for region in result["regions"]]
        is_named = any(naming in description for description in said)
        tally[f"changed: {result['verdict']}, {'named' if is_named else 'not named'}"] += 1
        if not is_named:
            print(url, kind, result["verdict"], *said[:3], flush=True)


def main() -> None:
    tally = Counter[str]()
    with fresh_evident() as evident:
        for name, page in pages():
            with tempfile.TemporaryDirectory() as scratch:
                site, copy = fetch_site(SITES, name).resolve(), Path(scratch, name)
                shutil.copytree(site, copy, copy_function=os.symlink, ignore_dangling_symlinks=True)
                with serving(copy) as origin:
                    gate_page(evident, f"{origin}/{page}", copy / page, tally)
    for outcome, times in sorted(tally.items()):
        print(f"{times:4}  {outcome}")


if __name__ == "__main__":
    main()
