"""Picks out the parts of a prose answer that speak of one business."""

import re
from collections.abc import Collection, Iterator

from evident.evidence.answers.brands import find_mentions
from evident.evidence.answers.prose import strip_markdown
from evident.evidence.text.normalize import has_phrase, split_sentences

_COMPARED_WITH = re.compile(r"\b(?:unlike|than|like|to|with|vs\.?|versus|of) \Z", re.IGNORECASE)
_A_PARTNER = re.compile(
    r"\b(?:integrat|sync|connect|work|export)\w* (?:\w+ )?(?:with|to) (?:[A-Z]\S* |and |or )*\Z"
)
_UNNAMED_OTHERS = re.compile(
    r"\b(?:competitors?|rivals?|alternatives?|others|(?:most|many|some|other|similar|typical) "
    r"(?:\w+ )?(?:tools?|apps?|products?|services?|providers?|platforms?|shops?|companies))\b",
    re.IGNORECASE,
)
_STARTS_ITEM = re.compile(r"#{1,6} |\**\d+[.)] ")


def list_own_clauses(text: str, name: str, others: Collection[str], prompt: str) -> Iterator[str]:
    """Yields the clauses of an answer that are about the business called `name`.

    A clause is about the brand that was named last, or else about the one in the prompt. Each
    heading and numbered item returns to the brand that the text had before the first of them.
    In a table with a brand over each column, only the business's own column counts.
    """
    is_own = has_phrase(name, prompt) and not any(has_phrase(other, prompt) for other in others)
    was_own: bool | None = None  # before the first heading or item
    header: list[str] = []
    for written in text.splitlines():
        line = strip_markdown(written)
        cells = [c.strip() for c in line.strip().strip("|").split("|")] if "|" in line else []
        header = (header or cells) if cells else []
        if any(find_mentions(brand, cell) for cell in header for brand in (name, *others)):
            columns = zip(header[1:], cells[1:], strict=False)
            yield from (f"{cells[0]}: {cell}" for top, cell in columns if find_mentions(name, top))
            is_own = False
            continue
        if _STARTS_ITEM.match(written):
            is_own = was_own = is_own if was_own is None else was_own
        for sentence in split_sentences(line.strip(" -*•")):
            subjects = _find_subjects(sentence, name, others)
            cuts = sorted(subjects)
            # What comes before a sentence's first brand is about that brand.
            for start, end, at in zip([0, *cuts[1:]], [*cuts[1:], None], cuts or [0], strict=True):
                if is_own := subjects.get(at, is_own):
                    yield sentence[start:end].strip()


def _find_subjects(sentence: str, name: str, others: Collection[str]) -> dict[int, bool]:
    """Returns each place where the subject changes, and whether it changes to the business."""
    named = (at for other in others for at in find_mentions(other, sentence))
    subjects = {at: False for at in named if not _A_PARTNER.search(sentence[:at])}
    subjects |= {found.start(): False for found in _UNNAMED_OTHERS.finditer(sentence)}
    return subjects | {
        at: not (others and _COMPARED_WITH.search(sentence[:at]))
        for at in find_mentions(name, sentence)
    }
