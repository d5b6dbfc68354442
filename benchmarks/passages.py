"""Whether cutting a source to 4,000 characters keeps what supports a claim, on WiCE's dev set."""

import argparse
import json
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

from benchmarks.bench import SITES, Json
from evident.evidence.search.excerpts import PER_CLAIM, bearing, sentences_of

WICE = SITES.parent.parent / "data" / "wice-dev.jsonl"
Cut = Callable[[str, Sequence[str]], set[int]]


def by_bearing(claim: str, evidence: Sequence[str]) -> set[int]:
    """As the product cuts it. A labelled sentence counts only if all of its pieces are kept."""
    pieces = [
        (n, piece) for n, sentence in enumerate(evidence) for piece in sentences_of([sentence])
    ]
    kept = set(bearing([claim], [piece for _, piece in pieces]))
    return set(range(len(evidence))) - {n for at, (n, _) in enumerate(pieces) if at not in kept}


def from_the_start(_: str, evidence: Sequence[str]) -> set[int]:
    ends = accumulate(len(sentence) + 1 for sentence in evidence)
    return {number for number, end in enumerate(ends) if end <= PER_CLAIM}


def supported_claims(path: Path) -> list[Json]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if row["label"] == "supported"]


def kept_whole(rows: Sequence[Json], cut: Cut) -> int:
    cuts = ((row, cut(row["claim"], row["evidence"])) for row in rows)
    return sum(any(s and set(s) <= kept for s in row["supporting_sentences"]) for row, kept in cuts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=WICE)
    rows = supported_claims(parser.parse_args().data)
    for cut in (by_bearing, from_the_start):
        kept = kept_whole(rows, cut)
        print(f"{cut.__name__:15}{kept:4} of {len(rows)}  {kept / len(rows):.1%}")


if __name__ == "__main__":
    main()
