"""Measures how often a source cut to 4,000 characters still supports a claim, on WiCE's dev set."""

import argparse
from pathlib import Path

from tests.support.wice import count_supported, keep_beginning, keep_relevant, read_supported_claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="WiCE's development set, as JSON lines")
    rows = read_supported_claims(parser.parse_args().data)
    for cut in (keep_relevant, keep_beginning):
        kept = count_supported(rows, cut)
        print(f"{cut.__name__:20}{kept:4} of {len(rows)}  {kept / len(rows):.1%}")


if __name__ == "__main__":
    main()
