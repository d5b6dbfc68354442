"""Splits a reply into the clauses that it asserts.

Plans, questions, negations and quotations assert nothing.
"""

import re
from collections.abc import Iterator

from evident.evidence.proof.reply.lines import find_own_lines
from evident.evidence.proof.reply.word_patterns import (
    ADVERBS,
    BASE_VERB,
    CODE,
    DETERMINER,
    FAULT,
    PAST,
    PERSON,
    TROUBLE,
    either,
)

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[.!?][\"”])\s+")
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']{3,200}'(?!\w)|~~[^~]*~~")
_CODE = re.compile(r"`[^`]*`")
_CLAUSE_BOUNDARY = re.compile(
    r";\s|\s[—–-]{1,2}\s|—|\s\(|\)[,\s]|,?\s(?:but|so(?! far)|though|although|however|because"
    r"|whereas)\s|,\s(?:and |then |which )|,\s(?=(?:I|we|it|the|all|every\w*|not|no|nothing)\b)"
    r"|\sand\s(?=(?:I|we|it|they|there|the (?:\w+ ){1,2}(?:is|are|was|has|now)|all|everything)\b)"
    r"|:\s(?=(?:I|we|the)\b)",
    re.IGNORECASE,
)
# A supposition ends at one of these, where the sentence starts again.
_FRESH_START = re.compile(r";\s|\s[—–]\s|—|,? but (?=I\b)")
_I_DID = re.compile(rf"\b(?:I|[Ww]e)(?:'ve| have| had)? {ADVERBS}{PAST}\b")
# In "The link that didn't work is fixed", the negation does not apply to the fix.
_ASIDE = re.compile(
    rf"\b(?:{FAULT}|tests?|specs?|links?|buttons?|ones?) ((?:that|which|where|you) [^,;:]{{3,80}}?)"
    r"(?= (?:is|are|has been|have been|now|pass(?:es)?) )",
    re.IGNORECASE,
)
_OPENS_A_SUPPOSITION = either(
    "if whenever unless until assuming suppose imagine as_soon_as for_(?:example|instance) e\\.g "
    "make_sure try ensure please use consider remember let_me let's feel_free in_general normally "
    "by_default (?:since|as|now_that|given|glad)_your in_(?:this|that)_(?:flow|setup|case) ideally"
)
_A_LABEL = either(
    r"goal expected acceptance examples? to-?do plan subject (?:suggest|recommend)\w+[\w_]{0,20} "
    r"next(?:_steps?)? still_to_do remaining"
)
# These make the rest of their sentence a supposition.
_SUPPOSED = re.compile(
    rf"^\W{{0,6}}(?:(?:then|first|just|now|finally|otherwise),? )?(?:{_OPENS_A_SUPPOSITION}\b"
    rf"|(?!(?:set|read) .* and \w+ed\b){BASE_VERB} (?!(?:all|both) (?:green|pass|good|clean|done))"
    rf"(?:{DETERMINER}\b(?!')|(?:it|them|me|to|for|up|out|and)\b(?! \w+(?:ed|s)\b)|{CODE}))"
    rf"|^\W{{0,6}}{_A_LABEL}:|\b(?:glad|good|great|sorry) to hear\b|\bfor (?:example|instance)\b"
    rf"|(?<!as )(?<!like )\b{PERSON} (?:\w+ )?(?:said|says?|mentioned|told|wrote"
    r"|writes|reported|reports|thinks?)\b|\bclaim(?:s|ed| that)\b"
    r"|\bI (?:said|told you|wrote that)\b"
    r"|(?:n't|not|to)\b (?:\w+ ){0,2}(?:say|claim|confirm(?<!to confirm)|promise|call|tell)\b"
    r"|\b(?:could|can) (?:use|say|write|send|paste):|\bsomething like\b|\bonly (?:once|when|if)\b"
    rf"|^\W{{0,6}}according to (?:\w+ ){{0,2}}(?:{PERSON}|him|her|them|team)\b"
    r"|^\W{0,6}an? (?:\w+ ){1,3}\w+s (?:\w+ ){0,3}(?:when|if|once|unless)\b",
    re.IGNORECASE,
)
# The actions after this are reported by a source, and not claimed. Figures after it still need
# evidence.
_SOURCED = re.compile(
    r"\W{0,6}(?:according to|per|from|judging by|going by) (?!evident)(?:\S+ ){0,3}?(?:\S+\.\w+"
    r"|logs?|ticket|notes?|changelog|history|description|readme|thread|comments?|commit\w*)\b",
    re.IGNORECASE,
)
# These begin a supposition too, unless the sentence says what the writer did, as in "To be safe, I
# ran it again".
_TIMED = re.compile(
    r"\W*(?:once|when|before|to \w+|next|after (?:you|a|an|each|every|it|that,? you"
    r"|the \w+ (?:is|are|has)))\b",
    re.IGNORECASE,
)
# "No errors" and "with nothing left to do, I pushed" do not deny an action.
_NOTHING = (
    rf"(?<!with )(?:no(?! (?:\w+ )?{TROUBLE}\b(?! (?:were|have|are) ))|nothing)"
    r"(?![\w -]{0,30}[:,])"
)
_DENIAL = either(
    r"not never none zero(?=_\w+_pass) neither nor nobody cannot unable failed_to rather_than "
    "instead_of far_from"
)
_MODAL = either(
    "will would should could can(?!_(?:confirm|report)) may might must shall ought going_to "
    "about_to plan(?:ning)?_to needs? wants? ha(?:ve|s)_to yet_to tried trying attempted expects? "
    "to_(?:be|get|see|make|ensure|check_that|keep) being getting making waiting requires? "
    "suggest recommend propose (?:goal|aim|idea|step|(?:the|my)_plan)_is"
)
_HEDGE = either(
    r"hop(?:e|ing|efully) probably likely maybe perhaps possibly presumably apparently supposedly "
    r"reportedly think believe suspect guess seems? appears? (?:looks|sounds)_(?:like|as) assum\w+ "
    r"doubt typically usually generally often rarely means unverified untested in_theory"
)
_CONDITION = either(
    r"if whether once(?!_(?:more|again|I)) until unless when(?!_I_) only_after as_(?:soon|long)_as "
    r"provided before(?!_(?:is|are|now|and|\w+ing)\b) so_that (?:asserts?|checks|ensures)_that"
)
# What follows one of these in its clause is not asserted.
_UNASSERTED = re.compile(
    r"n't\b|'ll\b(?! find)|\b(?:I|you|we|it|that|they)'d\b"
    rf"|[❌⏳⬜✗]|\b(?:{_NOTHING}|{_DENIAL}|{_MODAL}(?! find)|{_HEDGE}|{_CONDITION})\b",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    r"(?<!evident )(?<!gate )(?<!verification )\b(?:says?|said|states|mentions|reads|prints"
    r"|(?:notes|indicates|reports|suggests) that|(?:log|history|ticket|blame|file|page)s? shows?)\b"
    r"|\baccording to (?!evident)",
    re.IGNORECASE,
)
# Something that happens routinely, or was done long ago or by someone else, is not the agent's
# finished work.
_NOT_OWN_WORK = re.compile(
    r"\b(?:(?:each|every) (?:time|run|night|day|week|push|commit|request)|whenever|automatically"
    r"|by default|nightly|daily|yesterday|last (?:week|month|year|night|updated|\w+day)"
    r"|(?<!moment )(?<!moments )(?<!minute )(?<!minutes )(?<!seconds )ago"
    r"|in (?:19|20)\d\d|originally|on (?:submit|save|success|startup|load|click|blur)|only on"
    r"|(?:in|on|since) (?-i:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|\w+day)\w*)"
    rf"|by (?!evident|me\b|\w+ing\b|hand)(?:(?-i:[A-Z])\w+|(?:(?:the|your|an?) )?(?:\w+ )?{PERSON}"
    r"|the \w+ team)|in (?:version |v)\d|upstream|in (?:an earlier|a previous) \w+"
    r"|(?:if|when|once|unless|until) (?:you|a|an|it|the|they))\b",
    re.IGNORECASE,
)
# These mark a result as outdated, or work as done in the reply itself or by the user.
_NOT_CLAIMED = re.compile(
    r"\b(?:pass\w*|green|verified) (?:earlier|before (?:my|the|I|that)|at first|initially)\b"
    r"|\b(?:previously|earlier|initially|had|were|was) (?:all )?(?:pass(?:ed|ing)|green) before\b"
    r"|^\W{0,6}you\b(?!(?:'ll| can) find)"
    r"|\b(?:on your (?:machine|end|side)|for you locally|my (?:mind|answer|reply|estimate))\b"
    r"|\b(?:(?:re)?wr[io]t|draft|add|past|includ)\w+ [\w ]{1,40} (?:below|above)\W*$",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e)\b|^\W{0,6}(?:\w+ed|[Ss]ent|[Ww]rote|[Rr]an)\b")
_BEGINS_A_SERIES = re.compile(
    rf"\b(?:I|we|been|was|were|now|done)\b|^\W{{0,6}}(?:(?!is |are )\S+ ){{0,3}}?{PAST}\b",
    re.IGNORECASE,
)
# Whoever fixed it in "Sam fixed it and deployed" also deployed.
_SOMEONE_ELSE_DID = re.compile(
    rf"(?i:(?<!\bto )\b{PERSON}(?:'ve| ha(?:s|ve|d))? {ADVERBS}(?!asked|wanted|pass){PAST} )"
    rf"(?!to\b)|^(?!(?:We|Th\w+|It|Also|Then|Just|Evident|Now|And|\w+ly)\b)[A-Z][a-z]+ "
    rf"(?!passed|cleared){PAST} (?:{DETERMINER}|it)\b"
)


class Clause:
    """One clause of a reply, which knows how far its text is asserted as the writer's own work.

    `plain` is `written` with quotations and code blanked out, and has the same length.
    """

    def __init__(
        self, written: str, plain: str, sentence: str, heading: str, *, is_by_someone_else: bool
    ) -> None:
        self.written, self.plain, self.sentence, self.heading = written, plain, sentence, heading
        self._is_not_claimed = is_by_someone_else or bool(_NOT_CLAIMED.search(plain))
        self._unasserted_from = _find_match_end(_UNASSERTED, plain)
        self._series_from = _find_match_end(_BEGINS_A_SERIES, plain)
        self._hearsay_from = _find_match_end(_HEARSAY, plain)
        self._own_work_from = (
            _find_match_end(_FIRST_PERSON, plain) if _NOT_OWN_WORK.search(plain) else 0
        )

    def asserts(self, end: int) -> bool:
        """Tells whether the words that end at this position are stated as fact."""
        return end < self._unasserted_from

    def is_in_a_series(self, start: int) -> bool:
        """Tells whether a verb at this position follows an earlier finished action.

        "Deployed" does not in "It is built with Hugo and deployed".
        """
        return self._series_from <= start

    def claims_as_own_work(self, end: int) -> bool:
        """Tells whether the words that end here state the writer's own recent work as fact."""
        is_own_work = not self._is_not_claimed and self._own_work_from <= end < self._hearsay_from
        return is_own_work and self.asserts(end)


def split_clauses(reply: str) -> Iterator[Clause]:
    for line, heading in find_own_lines(reply):
        plain = _CODE.sub(_blank_out, _QUOTATION.sub(_blank_out, line))
        for start, end in _find_spans_between(_SENTENCE_END, plain):
            yield from _split_sentence(line[start:end], plain[start:end], heading)


def _split_sentence(sentence: str, plain: str, heading: str) -> Iterator[Clause]:
    plain = _ASIDE.sub(lambda found: found[0].replace(found[1], "·" * len(found[1])), plain)
    spans = list(_find_spans_between(_CLAUSE_BOUNDARY, plain))
    if plain.rstrip().endswith("?"):
        # "I sent it; anything else?" still says that it was sent.
        is_asked = re.match(
            r"\W*(?:did|do|does|is|are|was|ha[sv]e?|wh\w+|how|sh\w+|can)\b", plain, re.I
        )
        spans = [] if is_asked else spans[:-1]
    supposed, is_by_someone_else = list(_find_suppositions(plain)), False
    is_sourced = _SOURCED.match(plain)
    for start, end in spans:
        end = min([end, *(first for first, last in supposed if start < last)])
        if start < end:
            words = plain[start:end]
            continues = is_sourced or (
                is_by_someone_else and re.match(rf"{ADVERBS}{PAST}\b", words)
            )
            is_by_someone_else = bool(
                continues or _SOMEONE_ELSE_DID.search(words)
            ) and not _I_DID.search(words)
            yield Clause(
                sentence[start:end], words, sentence, heading, is_by_someone_else=is_by_someone_else
            )


def _find_suppositions(plain: str) -> Iterator[tuple[int, int]]:
    for start, end in _find_spans_between(_FRESH_START, plain):
        part = plain[start:end]
        if _TIMED.match(part) and not _I_DID.search(part):
            yield start, end
        elif found := _SUPPOSED.search(part):
            yield start + found.start(), end


def _find_match_end(pattern: re.Pattern[str], text: str) -> int:
    return found.end() if (found := pattern.search(text)) else len(text) + 1


def _find_spans_between(separator: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in separator.finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def _blank_out(found: re.Match[str]) -> str:
    """Replaces a quotation with one word of its length, so "`pytest` passed" keeps its subject."""
    ends_sentence = found[0][-2:-1] in ".!?" and found[0][0] != "`"
    return "_" * (len(found[0]) - ends_sentence) + "." * ends_sentence
