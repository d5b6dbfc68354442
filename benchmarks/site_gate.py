"""Whether a whole-site gate passes a site against its copy, and names changes on their pages."""

import argparse
import os
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from benchmarks.bench import Evident, Json, fresh_evident, serving
from evident.sandbox.folder.page_files import find_page_or_file

_SEED = Path(__file__).with_name("seed.js").read_text()


class SeededChange(NamedTuple):
    markup: str
    named_by: str  # words that one of the page's reasons must have


def _call(script: str) -> str:
    return f"<script>{_SEED}{script}</script>"


_CHANGES = {
    "words": SeededChange(_call("seed('text')"), "became “7"),
    "exception": SeededChange(
        "<script>document.querySelector('#buy-now').focus()</script>", "reading 'focus'"
    ),
    "colour": SeededChange(_call("seed('colour')"), "to #b03060"),
    "unknown function": SeededChange(
        "<script>setTimeout(() => startCheckout(), 20)</script>", "startCheckout"
    ),
    "place": SeededChange(_call("seed('place')"), "moved 6 px right"),
    "rejection": SeededChange(
        "<script>Promise.reject(new RangeError('No such plan'))</script>", "No such plan"
    ),
    "failed request": SeededChange("<script>fetch('/plans.json')</script>", "/plans.json"),
    "broken image": SeededChange(_call("seedFault('image')"), "/seeded.png is broken"),
    "dead link": SeededChange(_call("seedFault('link')"), "/undefined"),
    "dead control": SeededChange(_call("seedFault('control')"), "can no longer be clicked"),
    "overflow": SeededChange(_call("seedFault('overflow')"), "px sideways"),
    "missing script": SeededChange("<script src='/checkout.js'></script>", "/checkout.js"),
    "nameless button": SeededChange(_call("seedFault('button')"), "button-name"),
}


@contextmanager
def copy_site(site: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, site.name)
        shutil.copytree(site, copy, copy_function=os.symlink, ignore_dangling_symlinks=True)
        yield copy


def add_to_page(site: Path, page: str, markup: str) -> None:
    file = find_page_or_file(site, unquote(page))
    assert file, page
    content = file.read_bytes()
    file.unlink()  # It may be a link to the original.
    file.write_bytes(content + markup.encode())


def gate(evident: Evident, head: Path, base: Path) -> list[Json]:
    with serving(base) as base_origin, serving(head) as head_origin:
        result = evident("gate", head_origin, "--all-pages", "--against", base_origin)
    pages: list[Json] = result["pages"]
    if result["verdict"] != "PASS" and all(page["verdict"] == "PASS" for page in pages):
        print(base.name, *result["reasons"], flush=True)
    return pages


def gate_unchanged(
    evident: Evident, site: Path, runs: int, tally: Counter[str], *, rebuilt: bool
) -> list[str]:
    """Returns the site's pages."""
    with copy_site(site) as copy:
        for file in list(copy.rglob("*.html")) if rebuilt else ():
            add_to_page(copy, f"/{file.relative_to(copy)}", "<!-- rebuilt -->")
        for _ in range(runs):
            pages = gate(evident, copy, site)
            others = [page for page in pages if page["verdict"] != "PASS"]
            tally[
                f"{site.name}, {len(pages)} pages, unchanged: {'not ' * bool(others)}all passed"
            ] += 1
            for page in others:
                print(site.name, page["page"], page["verdict"], *page["reasons"][:3], flush=True)
    return sorted(page["page"] for page in pages)


def gate_changed(evident: Evident, site: Path, kinds: dict[str, str], tally: Counter[str]) -> None:
    """`kinds` gives the change to make on each of some pages."""
    with copy_site(site) as copy:
        for page, kind in kinds.items():
            add_to_page(copy, page, _CHANGES[kind].markup)
        for result in gate(evident, copy, site):
            change = _CHANGES.get(kinds.get(result["page"], ""))
            is_named = change and any(change.named_by in reason for reason in result["reasons"])
            is_right = (result["verdict"], bool(is_named)) == (
                ("FAIL", True) if change else ("PASS", False)
            )
            tally[
                f"{'changed' if change else 'other'} pages: {'right' if is_right else 'wrong'}"
            ] += 1
            if not is_right:
                print(
                    site.name,
                    result["page"],
                    kinds.get(result["page"]),
                    *result["reasons"][:3],
                    flush=True,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders of built sites")
    parser.add_argument("--runs", type=int, default=10, help="of each site, unchanged")
    parser.add_argument("--changes", type=int, default=40, help="in all")
    parser.add_argument(
        "--rebuilt", action="store_true", help="add a comment to each unchanged page, so it renders"
    )
    arguments = parser.parse_args()
    tally, kinds, chance = Counter[str](), cycle(_CHANGES), random.Random(1)
    with fresh_evident() as evident:
        sites = [site.resolve() for site in arguments.sites]
        pages = {
            site: gate_unchanged(evident, site, arguments.runs, tally, rebuilt=arguments.rebuilt)
            for site in sites
        }
        left = arguments.changes
        for site in cycle(sites):  # Each run changes about half of a site's pages.
            if not (chosen := chance.sample(pages[site], min(left, (len(pages[site]) + 1) // 2))):
                break
            gate_changed(
                evident, site, dict(zip(chosen, islice(kinds, len(chosen)), strict=True)), tally
            )
            left -= len(chosen)
    for outcome, times in sorted(tally.items()):
        print(f"{times:4}  {outcome}")


if __name__ == "__main__":
    main()
