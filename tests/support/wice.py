"""Scores ways of shortening a source on the WiCE data set. `benchmarks.passages` uses it too."""

import json
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from evident.evidence.search.excerpts import PER_CLAIM, select_excerpts, split_blocks

Json = dict[str, Any]
Cut = Callable[[str, Sequence[str]], set[int]]


def keep_relevant(claim: str, evidence: Sequence[str]) -> set[int]:
    """Cuts as the product does. A labelled sentence counts only if all of its pieces are kept."""
    pieces = [
        (n, piece) for n, sentence in enumerate(evidence) for piece in split_blocks([sentence])
    ]
    kept = set(select_excerpts([claim], [piece for _, piece in pieces]))
    return set(range(len(evidence))) - {n for at, (n, _) in enumerate(pieces) if at not in kept}


def keep_beginning(_: str, evidence: Sequence[str]) -> set[int]:
    ends = accumulate(len(sentence) + 1 for sentence in evidence)
    return {number for number, end in enumerate(ends) if end <= PER_CLAIM}


def read_supported_claims(path: Path) -> list[Json]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if row["label"] == "supported"]


def count_supported(rows: Sequence[Json], cut: Cut) -> int:
    """Counts the claims for which the cut keeps a whole set of supporting sentences."""
    cuts = ((row, cut(row["claim"], row["evidence"])) for row in rows)
    return sum(any(s and set(s) <= kept for s in row["supporting_sentences"]) for row, kept in cuts)
