"""Finding a reply's claims: the cues that stand in what it asserts."""

import re
from collections.abc import Iterator
from functools import cache

from evident.evidence.proof.numbers import quoted_figures
from evident.evidence.proof.records import Claim
from evident.evidence.proof.reply.claim_patterns import CUES
from evident.evidence.proof.reply.clauses import Clause, clauses

_FELL_SHORT = re.compile(
    r"\b(?<!\b0 )(?<!no )(?<!zero )(?<!nothing )(?<!none )(?<!that )(?<!had )(?<!without )"
    r"(?<!earlier )(?<!single )(?<!previous )(?<!any )"
    r"(?:fail(?:s|ed|ures?)?|(?:\d+|still|is|are) (?:failing|red)(?<!\b0 failing)|inconclusive"
    r"|errored|only \d+|rejected|denied|timed out|except|apart from|partial\w*|crash(?:es|ed)"
    r"|do(?:es)?n't(?=\W*$| pass))\b(?! (?:before|earlier|at first|0\b|tests? now))",
    re.IGNORECASE,
)


def claims_in(reply: str) -> list[Claim]:
    """In the order of the reply."""
    found: list[Claim] = []
    for clause in clauses(reply):
        claims = [claim for _, claim in sorted(_claims_of(clause, reply))]
        stated = [claim for claim in claims if not claim.is_implied]
        is_explained = any(claim.family != "figure" and not claim.is_faint for claim in stated)
        implied = [claim for claim in claims if claim.is_implied and not is_explained]
        found += [*implied[:1], *stated]
    return list(dict.fromkeys(found))


def admits_failure(text: str) -> bool:
    return bool(_FELL_SHORT.search(text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """When first needed, so that a daemon which checks no reply starts no later for them."""
    return re.compile(pattern, re.IGNORECASE)


def _claims_of(clause: Clause, reply: str) -> Iterator[tuple[int, Claim]]:
    words, taken = clause.written.strip(), set[int]()
    context = f"{clause.sentence}\n{clause.heading}"
    for cue in CUES:
        matches = list(_compiled(cue.pattern).finditer(clause.plain))
        for found in matches if matches and _compiled(cue.needs).search(context) else ():
            start, end = found.span()
            has_subject = found[0][0] != " " or clause.is_in_a_series(start)
            is_asserted = has_subject and clause.vouches_for(start if cue.negative else end)
            if is_asserted and end not in taken:
                taken.add(end)
                said = clause.written[start:end]
                claim = Claim(cue.family, words, said, clause.sentence, reply, cue.faint)
                yield end, claim._replace(is_implied=cue.implied)
    for start, figure in quoted_figures(clause.plain):
        if clause.asserts(start):
            yield start, Claim("figure", words, figure, clause.sentence, reply)
