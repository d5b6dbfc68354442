"""Turns text into the terms that match a claim to a finding or a test. Synonyms share a term."""

import re
from difflib import get_close_matches
from functools import lru_cache

import snowballstemmer

from evident.evidence.text.amounts import MONEY
from evident.evidence.text.normalize import fold

_WORD = re.compile(r"[^\W\d_]{2,}|\bh1\b|\b404")
_COMPOUND = re.compile(r"\b(sign|log|e|check|drop|pop|home)[ -](up|in|mail|out|down|page)\b")
_LONGEST_TEXT = 2000

# The first word of each row is the term for every word in that row.
_SYNONYMS = (
    "price cost fee charge",
    "placeholder filler lorem ipsum dummy boilerplate latin tbd",
    "link href url hyperlink",
    "phone telephone tel",
    "heading headline h1 subhead subheading tagline",
    "description snippet",
    "schema json ld structured declare",
    "length duration period",
    "typo misspelt misspelled misspelling spelling",
    "year date",
    "conflict contradiction contradictory mismatch inconsistent discrepancy disagree differ",
    "crawler bot robots",
    "noindex indexing indexable",
    "shipping delivery postage",
    "refund return",
    "signup register registration",
    "login signin",
    "cart basket",
    "annual yearly",
    "menu nav navigation navbar",
    "image photo picture",
    "button cta",
    "modal dialog popup",
    "toggle switch",
)
_SHAPES = {
    "price": MONEY,
    "phone": re.compile(r"\d{3}[ ().-]{1,2}\d{3,4}[ .-]?\d{3,4}|\b555-\d{4}"),
    "link": re.compile(r"\b404\b"),
    "404": re.compile(r"\b(?:broken|dead|leads?|points?|goes to|href|not found)(?![a-z])"),
    "placeholder": re.compile(r"coming soon|under construction|\btodo\b|goes here"),
    "email": re.compile(r"\w@\w"),
    "length": re.compile(
        r"(?:\d|\b(?:an?|one|two|three|four|five|six|seven|ten|few|next|same)\b)[ -]?"
        r"(?:\w{1,40} )?(?:minute|hour|day|week|month|year)|\bovernight|\btomorrow"
    ),
    "hours": re.compile(r"\d ?[ap]m\b|\d:\d\d"),
    "year": re.compile(r"\b(?:19|20)\d\d\b"),
    "size": re.compile(r"\d ?(?:[kmgt]b|kg|g|lbs?|oz|[cm]m|ml)\b"),
}
# These words say that something was wrong or is right, but not what it was.
_STOP_WORDS = """
    the an this that these those it its they them their your my our we you me ve re ll is are was
    were be been has have had do does did done got get and or but so not no to of in on at by for
    from with as into about between under over than then there here which what where when now just
    also already again still too all both every each any everything one two three four five other
    first second last only longer more up out off back yes ok okay well fully should can will
    fix resolve correct repair solve mend remedy rectify sort iron take took care dealt
    verify verification confirm validate test retest check recheck double replay pass run ran
    evident gate scan work working show display appear render read say give use make made sure
    hold remove replace update change edit add gone go went clean complete good fine
    site website homepage page web live local locally staging production localhost www http https
    issue problem bug finding error fault flaw defect glitch mistake thing item correction result
    outcome status text copy wording word content line sentence paragraph information info detail
    wrong incorrect broken dead bad old outdated stale leftover stray missing right proper properly
    correctly successfully new remaining same actual real misleading confusing unclear vague expect
    intend flag mention ask found spot afterwards myself today earlier high low
    priority place normal through came positive green ready end browser fail succeed retry try
    without set top generic
"""
# These are stop words only in this form, because "address" and "loading" do name things.
_STOP_FORMS = re.compile(
    r"\b(?:addressed|saved|loads|cleared|closed|reported|listed|noted|non-\w+)\b"
)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    stem: str = snowballstemmer.stemmer("english").stemWord(word)
    return stem


_TERM_OF = {_stem(word): _stem(row.split()[0]) for row in _SYNONYMS for word in row.split()}
_STOP_STEMS = frozenset(map(_stem, _STOP_WORDS.split()))


def extract_terms(text: str) -> list[str]:
    """Returns the terms that say what a text is about, in order."""
    folded = _STOP_FORMS.sub("", fold(text[:_LONGEST_TEXT]))
    words = _WORD.findall(_COMPOUND.sub(r"\1\2", folded))
    stems = (stem for stem in map(_stem, words) if stem not in _STOP_STEMS)
    return list(dict.fromkeys(_TERM_OF.get(stem, stem) for stem in stems))


def extract_terms_and_kinds(text: str) -> set[str]:
    """Returns the text's terms and the kinds of value in it. For example, "$24" is a price."""
    folded = fold(text[:_LONGEST_TEXT])
    shown = (name for name, shape in _SHAPES.items() if shape.search(folded))
    return {*extract_terms(text), *map(_stem, shown)}


def corrects_a_spelling(before: str, after: str) -> bool:
    old, new = (set(_WORD.findall(fold(text[:_LONGEST_TEXT]))) for text in (before, after))
    changed = old - new
    return 0 < len(changed) <= 3 and all(get_close_matches(w, new - old, 1, 0.7) for w in changed)


def _make_term_set(words: str) -> frozenset[str]:
    return frozenset(extract_terms(words))


# A claim that names one of these kinds of thing needs evidence of the same kind.
KIND_TERMS = _make_term_set("price placeholder link phone email title description schema typo 404")
# A site has many of each of these, so they match only if the claim has no more exact term.
COMMON_TERMS = _make_term_set(
    """
    price link 404 heading typo length year conflict button form field label number amount figure
    plan policy table tag meta data name header footer hero section card banner sidebar block box
    business store bottom main mobile desktop tablet safari chrome firefox screen
    visitor user customer
    """
)
# Each set names one property. A test of the shipping price says nothing about the shipping time.
PROPERTY_TERMS = (
    _make_term_set("price rate"),
    _make_term_set("time length window deadline delay speed schedule turnaround day hours date"),
    _make_term_set("address location country region zone area destination"),
    _make_term_set("size weight dimensions capacity"),
)
