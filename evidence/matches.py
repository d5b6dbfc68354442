"""The visible passages that best match a run's objective."""

from collections.abc import Sequence

from evidence.finding import Match
from evidence.objective import Objective
from evidence.pages import page_key
from evidence.passages import WEAKEST_MATCH, Passages, term_weights
from evidence.step import Step
from evidence.text import opening, sentences

MOST_MATCHES = 5
_NEAR_THE_BEST = 0.55
_LONGEST_QUOTE = 900


def find_matches(text: str | None, steps: Sequence[Step]) -> tuple[Match, ...]:
    readable = {number: step for number, step in enumerate(steps) if not step.fault}
    if not (text and readable):
        return ()
    objective = Objective(text, next(iter(readable.values())).head.language)
    pages = {n: Passages.of_elements(objective, s.elements, s.title) for n, s in readable.items()}
    # A page counts once towards a word's rarity, however many of its states were captured.
    once = {page_key(step.url): pages[number] for number, step in readable.items()}
    weights = term_weights(objective, list(once.values()))

    best: dict[str, tuple[float, int, int]] = {}
    for number, passages in pages.items():
        for index, score in passages.scores(weights).items():
            passage = steps[number].elements[index].text
            if score >= WEAKEST_MATCH and score > best.get(passage, (0,))[0] + 0.01:
                best[passage] = (score, number, index)
    ranked = sorted(best.values(), key=lambda found: -found[0])[:MOST_MATCHES]
    return tuple(
        Match(number, index, _quote(objective, steps[number].elements[index].text), round(score, 3))
        for score, number, index in ranked
        if score >= _NEAR_THE_BEST * ranked[0][0]
    )


def _quote(objective: Objective, text: str) -> str:
    """The whole passage, or of a very long one the part from its best sentence on."""
    if len(text) <= _LONGEST_QUOTE:
        return text
    parts = sentences(text)
    best = Passages.of_labels(objective, parts).best(1)
    return opening(text[text.index(parts[best[0]]) if best else 0 :], _LONGEST_QUOTE)
