"""Measures how often a source cut to 4,000 characters still supports a claim, on WiCE's dev set."""

import argparse
from pathlib import Path

from benchmarks.bench import SITES
from tests.support.wice import count_supported, keep_beginning, keep_relevant, read_supported_claims

WICE = SITES.parent.parent / "data" / "wice-dev.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=WICE)
    rows = read_supported_claims(parser.parse_args().data)
    for cut in (keep_relevant, keep_beginning):
        kept = count_supported(rows, cut)
        print(f"{cut.__name__:20}{kept:4} of {len(rows)}  {kept / len(rows):.1%}")


if __name__ == "__main__":
    main()
