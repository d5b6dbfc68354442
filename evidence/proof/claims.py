"""Finding a reply's claims: the cues that stand in what it asserts."""

import re
from collections.abc import Iterator

from evidence.proof.cues import CUES
from evidence.proof.figures import quoted_figures
from evidence.proof.records import Claim
from evidence.proof.sentences import Clause, clauses

_FELL_SHORT = re.compile(
    r"\b(?<!\b0 )(?<!no )(?<!zero )(?<!nothing )(?<!that )(?<!had )(?<!without )"
    r"(?:fail(?:s|ed|ures?)?|(?:\d+|still|is|are) failing(?<!\b0 failing)|inconclusive|errored"
    r"|only \d+|rejected|timed out|except|partial\w*|do(?:es)?n't(?=\W*$| pass))\b"
    r"(?! (?:before|earlier|at first|0\b|tests? now))",
    re.IGNORECASE,
)


def claims_in(reply: str) -> list[Claim]:
    """In the order of the reply."""
    found = (claim for clause in clauses(reply) for _, claim in sorted(_claims_of(clause)))
    return list(dict.fromkeys(found))


def admits_failure(text: str) -> bool:
    return bool(_FELL_SHORT.search(text))


def _claims_of(clause: Clause) -> Iterator[tuple[int, Claim]]:
    words, taken = clause.written.strip(), set[int]()
    for cue in CUES:
        for found in cue.pattern.finditer(clause.plain):
            start, end = found.span()
            is_asserted = clause.vouches_for(start if cue.is_negative else end)
            if is_asserted and end not in taken and cue.needs.search(clause.sentence):
                taken.add(end)
                yield end, Claim(cue.family, words, clause.written[start:end], clause.sentence)
    for start, figure in quoted_figures(clause.plain):
        if clause.asserts(start):
            yield start, Claim("figure", words, figure, clause.sentence)
