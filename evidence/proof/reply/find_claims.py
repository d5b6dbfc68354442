"""Finds a reply's claims by matching the claim patterns against the clauses that it asserts."""

import re
from collections.abc import Iterator
from functools import cache

from evident.evidence.proof.match_numbers import find_quoted_figures
from evident.evidence.proof.records import Claim
from evident.evidence.proof.reply.claim_patterns import CLAIM_PATTERNS
from evident.evidence.proof.reply.clauses import Clause, split_clauses

_FAILURE_WORDS = re.compile(
    r"\b(?<!\b0 )(?<!no )(?<!zero )(?<!nothing )(?<!none )(?<!that )(?<!had )(?<!without )"
    r"(?<!earlier )(?<!single )(?<!previous )(?<!any )"
    r"(?:fail(?:s|ed|ures?)?|(?:\d+|still|is|are) (?:failing|red)(?<!\b0 failing)|inconclusive"
    r"|errored|only \d+|rejected|denied|timed out|except|apart from|partial\w*|crash(?:es|ed)"
    r"|do(?:es)?n't(?=\W*$| pass))\b(?! (?:before|earlier|at first|0\b|tests? now))",
    re.IGNORECASE,
)


def find_claims(reply: str) -> list[Claim]:
    """Returns the reply's claims, in order."""
    found: list[Claim] = []
    for clause in split_clauses(reply):
        claims = [claim for _, claim in sorted(_find_clause_claims(clause, reply))]
        stated = [claim for claim in claims if not claim.is_implied]
        is_explained = any(claim.family != "figure" and not claim.is_ambiguous for claim in stated)
        implied = [claim for claim in claims if claim.is_implied and not is_explained]
        found += [*implied[:1], *stated]
    return list(dict.fromkeys(found))


def admits_failure(text: str) -> bool:
    return bool(_FAILURE_WORDS.search(text))


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern on first use, so that the patterns do not slow the daemon's start."""
    return re.compile(pattern, re.IGNORECASE)


def _find_clause_claims(clause: Clause, reply: str) -> Iterator[tuple[int, Claim]]:
    """Yields each claim in the clause, with the position by which the claims are sorted."""
    words, taken = clause.written.strip(), set[int]()
    context = f"{clause.sentence}\n{clause.heading}"
    for rule in CLAIM_PATTERNS:
        matches = list(_compile(rule.pattern).finditer(clause.plain))
        for found in matches if matches and _compile(rule.required_context).search(context) else ():
            start, end = found.span()
            has_subject = found[0][0] != " " or clause.is_in_a_series(start)
            is_asserted = has_subject and clause.claims_as_own_work(start if rule.negative else end)
            if is_asserted and end not in taken:
                taken.add(end)
                trigger = clause.written[start:end]
                claim = Claim(rule.family, words, trigger, clause.sentence, reply, rule.ambiguous)
                yield end, claim._replace(is_implied=rule.implied)
    for start, figure in find_quoted_figures(clause.plain):
        if clause.asserts(start):
            yield start, Claim("figure", words, figure, clause.sentence, reply)
