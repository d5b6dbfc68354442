"""The rule for one subject that is given two different amounts."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from evident.evidence.findings.records import Finding
from evident.evidence.rules.amount_statements import Fact, extract_facts
from evident.evidence.rules.site_evidence import Site, join_names

_MOST_CONFLICTS = 5


def check_conflicting_amounts(site: Site) -> Iterator[Finding]:
    groups: defaultdict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in extract_facts(site):
        groups[fact.key].append(fact)
    conflicts = [pair for group in groups.values() if (pair := _find_conflict(group))]
    for first, second in conflicts[:_MOST_CONFLICTS]:
        pages = join_names([first.state.name, second.state.name])
        amounts = f"“{_as_written(first)}” and “{_as_written(second)}”"
        yield Finding(
            rule="conflicting_amounts",
            kind="hypothesis",
            check="information_agreement",
            priority="high",
            title=f"The site gives {first.subject} as both {amounts}",
            why=f"These passages on {pages} seem to be about the same thing. A buyer who reads "
            "both cannot tell which is right, and an AI answer may repeat either.",
            change="Decide which is right and correct the other. If both are, say in each passage "
            "which plan, period or region it applies to.",
            acceptance="The two passages give the same amount, or each names its own condition.",
            citations=(first.citation, second.citation),
        )


def _find_conflict(group: list[Fact]) -> tuple[Fact, Fact] | None:
    """Returns two facts of the group that disagree, if there are any.

    A page's cards in all their states count as one source, so a toggle's two prices never conflict.
    """
    sources: defaultdict[tuple[str, str], list[Fact]] = defaultdict(list)
    for fact in group:
        sources[fact.state.key, "" if fact.is_listed else fact.citation.quote].append(fact)
    on_cards = {fact.quantity.value for fact in group if fact.is_listed}
    for one, other in combinations(sources.values(), 2):
        values = [{fact.quantity.value for fact in source} for source in (one, other)]
        both_in_prose = not (one[0].is_listed or other[0].is_listed)
        if values[0] & values[1] or (both_in_prose and values[0] | values[1] <= on_cards):
            continue
        about = one[0].about, other[0].about
        if (about[0] & about[1] or not all(about)) and not _are_alternatives(one, other):
            return one[0], other[0]
    return None


def _are_alternatives(one: list[Fact], other: list[Fact]) -> bool:
    """Tells whether two passages are on one page and were never shown together."""
    same_page = one[0].state.key == other[0].state.key
    return same_page and not {fact.state for fact in one} & {fact.state for fact in other}


def _as_written(fact: Fact) -> str:
    quote, shown = fact.citation.quote, fact.quantity.shown
    at = quote.lower().find(shown)
    return quote[at : at + len(shown)] if at >= 0 else shown
