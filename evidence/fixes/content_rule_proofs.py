"""What it takes to prove a fix for each rule about a page's content.

A rule also stops firing when a flaw is reworded out of its pattern, so that alone proves no fix.
Each function looks for the corrected state, and yields a sentence for whatever is missing.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from evident.evidence.capture.step import Link
from evident.evidence.capture.urls import page_key, short_name, web_url
from evident.evidence.findings.records import Finding
from evident.evidence.fixes.locate_finding import Recheck, says
from evident.evidence.rules import placeholder_text
from evident.evidence.rules.amount_statements import Fact, extract_facts
from evident.evidence.rules.priced_items import current_prices
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.text.amounts import amounts_in
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import clip, fold, words
from evident.evidence.verify.link_targets import destination
from evident.evidence.verify.records import Undecidable

_OTHER_PLACEHOLDERS = re.compile(
    r"\b(?:coming soon|under construction|to[ -]do|tb[acd]|to be (?:written|added|done|decided)"
    r"|placeholder|dummy|filler|sample (?:text|copy)|go(?:es)? here|(?:text|copy|content) here"
    r"|(?:your|insert) \w+(?: \w+)? here|blah|asdf\w*|x{3,}|example\.com|undefined|nan|null)\b"
)
# Generators of filler draw on these. Words that living languages also use are left out.
_LATIN = frozenset(
    words(
        """
        accumsan accusamus accusantium aliquam aliquet aliquip arcu atque augue aute autem beatae
        bibendum blandit commodo condimentum congue consequat consequatur convallis cras culpa
        cupidatat cursus dapibus deserunt diam dictum dignissim dignissimos dolorem doloremque
        dolorum ducimus duis efficitur egestas eget eleifend elementum enim erat euismod excepteur
        exercitation facilisis faucibus felis fermentum feugiat finibus fringilla fugiat fugit
        gravida harum hendrerit iaculis imperdiet interdum ipsa ipsam irure iste iusto laboris
        laborum lacinia lacus laoreet laudantium lectus ligula lobortis luctus magna magnam
        malesuada mattis metus molestiae molestie mollis mollit morbi natus nemo neque nibh nihil
        nisi nisl nostrud nunc occaecat odio officia omnis orci ornare pariatur perspiciatis
        pharetra placerat porro porttitor posuere pretium proident proin pulvinar purus quae quam
        quia quidem quis quisquam quod rerum rhoncus risus rutrum saepe sagittis scelerisque sed
        semper sodales sollicitudin suscipit tellus tempus tincidunt tortor tristique turpis
        ullamco ullamcorper ultrices ultricies unde urna ut varius vehicula vel velit venenatis
        veniam veritatis vitae viverra voluptas voluptatem voluptatum volutpat vulputate
        """
    )
)
_VAGUE_LINK_WORDS = STOP_WORDS | set(
    words(
        "click tap press go see read learn view open visit follow continue check look out more "
        "info information details link page now one right over just on further next"
    )
)
_RESPELLED = 0.75  # how alike two texts are when one is the other with a few letters changed


def conflicting_amounts(finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires that both passages still state the fact, with the same amount."""
    before, now = list(extract_facts(recheck.before)), list(extract_facts(recheck.now))
    stated = []
    for citation in finding.citations:
        was, place = recheck.before.steps[citation.step], recheck.passage(citation, finding)
        old = [fact for fact in before if _is_at(fact, was.url, citation.quote)]
        name = clip(short_name(was.url), 80)
        if not place:
            yield f"The passage on {name} is gone, so the two amounts cannot be compared."
            return
        new = [
            fact
            for fact in now
            if (fact.state.number, fact.citation.element) == (place.step, place.element)
            and any(fact.key == each.key for each in old)
        ]
        if not new:
            yield f"{name} now says “{clip(place.quote, 160)}”, which the rule cannot compare."
            return
        stated.append({fact.quantity.value for fact in new})
        if added := _added_amount(place.quote, was.elements[citation.element or 0].text, new[0]):
            yield f"{name} now also gives “{added}”."
    if len(set().union(*stated)) > 1:
        yield "The two passages still give different amounts."


def _is_at(fact: Fact, url: str, quote: str) -> bool:
    return (fact.state.key, fact.citation.quote) == (page_key(url), quote)


def _added_amount(text: str, old_text: str, fact: Fact) -> str:
    """Returns another amount of the fact's kind, if the passage has more of them than before."""
    old, new = (
        [a for a in amounts_in(each) if (a.unit, a.period) == (kind.unit, kind.period)]
        for each in (old_text, text)
        for kind in [fact.quantity]
    )
    others = (amount.shown for amount in new if amount.value != fact.quantity.value)
    return next(others, "") if len(new) > len(old) else ""


def idle_billing_choice(finding: Finding, recheck: Recheck) -> Iterator[str]:
    change = recheck.before.steps[finding.citations[0].step].change
    label = change.control.text if change else ""
    steps, pages = recheck.now.steps, {now.key for _, now in recheck.pages(finding)}
    chosen = [
        state.number
        for state in recheck.now.states
        if state.key in pages and (used := state.step.change)
        if fold(used.control.text) == fold(label) and used.outcome != "already_active"
    ]
    if not chosen:
        raise Undecidable(f"“{clip(label, 60)}” was not chosen again.")
    before, after = (
        {price.value for element in steps[number].elements for price in current_prices(element)}
        for number in (chosen[0] - 1, chosen[0])
    )
    if not after - before:
        yield f"Choosing “{clip(label, 60)}” still shows no other price."


def broken_link(finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires that each link is gone, or leads to a page that loaded."""
    targets = {page_key(href) for href in finding.targets}
    for citation in finding.citations:
        if citation.link is not None:
            targets.add(page_key(recheck.before.steps[citation.step].links[citation.link].href))
    for was, now in recheck.pages(finding):
        old = _links(recheck.before, was)
        broken = [link for link in old if link.visible and _key(link) in targets]
        known = {(link.text, link.href) for link in old}
        for link in _links(recheck.now, now):
            is_repointed = (link.text, link.href) not in known and any(
                link.text == each.text or (link.selector and link.selector == each.selector)
                for each in broken
            )
            if _key(link) in targets or is_repointed:
                if link.href == now.step.url:
                    yield f"The link “{clip(link.text, 60)}” now leads only to its own page."
                outcome, detail = destination(link.href, now.step.url, recheck.now)
                if outcome == "inconclusive":
                    raise Undecidable("Its link was not tried again, or gave no clear answer.")
                if outcome == "failed":
                    yield detail


def empty_link_text(finding: Finding, recheck: Recheck) -> Iterator[str]:
    vague = {citation.quote for citation in finding.citations}
    for was, now in recheck.pages(finding):
        old = [link for link in _links(recheck.before, was) if link.visible]
        named = {(link.text, link.label, _key(link)) for link in old if link.text not in vague}
        for key in {_key(link) for link in old if link.text in vague} - {"", was.key}:
            links = [k for k in _links(recheck.now, now) if k.visible and _key(k) == key]
            if not links:
                yield f"A link on {now.name} is gone, or leads to another page."
            for link in (k for k in links if (k.text, k.label, key) not in named):
                if set(words(link.label or link.text)) <= _VAGUE_LINK_WORDS | _words_in(vague):
                    yield f"A link on {now.name} now says only “{clip(link.text, 60)}”."


def _words_in(texts: set[str]) -> set[str]:
    return {word for text in texts for word in words(text)}


def _links(site: Site, page: CapturedState) -> list[Link]:
    return [link for state in site.states_of(page) for link in state.step.links]


def _key(link: Link) -> str:
    return page_key(link.href) if web_url(link.href) else ""


def placeholder_copy(finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires that the filler is gone, and that no new text is filler in other words."""
    for was, now in recheck.pages(finding):
        old, new = _texts(recheck.before, was), _texts(recheck.now, now)
        filler = [text for text in old if placeholder_text.is_placeholder(text)]
        marks = [mark for text in filler for mark in placeholder_text.find_filler_marks(text)]
        for text in (text for text in new if text not in old):
            if _is_other_placeholder(text) or _repeats_a_mark(text, marks):
                yield f"{now.name} now says “{clip(text, 160)}”, which may be filler too."
    for citation in finding.citations:
        if says(recheck.state(citation, finding).step, citation.quote):
            yield f"“{clip(citation.quote, 160)}” is still on its page."


def _is_other_placeholder(text: str) -> bool:
    said = words(text)
    return (
        not said
        or len(_LATIN.intersection(said)) > 1
        or bool(_OTHER_PLACEHOLDERS.search(fold(text)))
    )


def _repeats_a_mark(text: str, marks: list[str]) -> bool:
    said = words(text)
    return bool(placeholder_text.find_filler_marks(text)) or any(
        SequenceMatcher(None, " ".join(mark), " ".join(said[at : at + len(mark)])).ratio()
        >= _RESPELLED
        for mark in map(words, dict.fromkeys(marks))
        if len(mark) > 1
        for at in range(len(said))
    )


def _texts(site: Site, page: CapturedState) -> dict[str, None]:
    return {element.text: None for s in site.states_of(page) for element in s.step.elements}


def missing_from_source(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for citation in finding.citations:
        place = recheck.passage(citation, finding)
        if not place or place.element is None:
            yield f"“{clip(citation.quote, 160)}” is no longer on its page."
        elif (found := recheck.now.steps[place.step].elements[place.element].in_source) is None:
            raise Undecidable("The page's source was not read again.")
        elif not found:
            yield f"“{clip(place.quote, 160)}” is not in the page's source either."
