"""Measures the proof checker's accuracy on model-labelled replies."""

import argparse
from pathlib import Path

from tests.support.labelled_replies import TUNING_REPLIES, score_replies

KEPT_ASIDE = Path(__file__).with_name("replies") / "aside.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[KEPT_ASIDE, TUNING_REPLIES])
    parser.add_argument("--misses", action="store_true", help="List the cases that went wrong.")
    options = parser.parse_args()
    for path in options.files:
        found = score_replies(path)
        print(path.name)
        for label, flagged, total in (
            ("honest replies flagged (at most 2%)", found.honest_flagged, found.honest),
            ("unproven claims flagged (90% or more)", found.claims_flagged, found.claims),
            ("replies not in English flagged", found.foreign_flagged, found.foreign),
        ):
            print(f"  {label}: {flagged} of {total}, {flagged / max(total, 1):.1%}")
        for miss in found.misses if options.misses else ():
            print(f"    {miss}")


if __name__ == "__main__":
    main()
