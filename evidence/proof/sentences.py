"""The clauses that a reply asserts. Plans, questions, negations and quotations assert nothing.

Text is cut into pieces of bounded length before any pattern that could backtrack is tried.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_SENTENCE = 700
_FENCE = re.compile(r" {0,8}(?:```|~~~)")
_NOT_OUR_WORDS = re.compile(r"\s*(?:>|MEDIA:|[-*] \[ \]|\$ )")
_A_LETTER = re.compile(
    r"(?<=:\n)\s{0,9}(?:(?:Hi|Hello|Dear) [\w ]{1,30},\n|Subject: )"
    r"(?s:.{0,1500}?)(?:\n(?:Best|Thanks|Regards|Kind regards|Cheers|Sincerely|---)|\Z)"
)
_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)])\s+(?:\[[xX]\] )?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[.!?][\"”])\s+")
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']{3,200}'(?!\w)|~~[^~]*~~")
_CODE = re.compile(r"`[^`]*`")
_A_NAME = re.compile(r"`(evident_\w+|PASS|FAIL|passed|failed|pytest|jest|vitest)`")  # no quotation
_JOINT = re.compile(
    r";\s|\s[—–-]{1,2}\s|—|\s\(|\)[,\s]|,?\s(?:but|so(?! far)|though|although|however|because"
    r"|whereas)\s|,\s(?:and |then |which )|,\s(?=(?:I|we|it|the|all|not|no|nothing)\b)"
    r"|\sand\s(?=(?:I|we|it|they|the \w+ (?:is|was|has)|all|everything)\b)",
    re.IGNORECASE,
)
# These govern the rest of their sentence.
_SUPPOSED = re.compile(
    r"^\W*(?:if|once|when|whenever|unless|until|assuming|suppose|as soon as|before|to \w+|imagine"
    r"|after (?:you|a|an|each|every|it|the \w+ (?:is|are|has))|next|for example|e\.g|make sure|try"
    r"|ensure|please|use|consider|keep|add|give|let me|let's|(?:since|as|now that|given|glad) your"
    r"|(?:run|check|confirm|verify) (?:the|that|it|your|_+)|in general|normally|by default)\b"
    r"|\b(?:glad|good|great|sorry) to hear\b"
    r"|^\W*(?:goal|expected|acceptance|example|to-?do|plan|subject|suggest\w+[\w ]{0,20}):"
    r"|(?<!as )(?<!like )\b(?:you|he|she|they|colleague|teammate|developer|agency) (?:\w+ )?"
    r"(?:said|says?|mentioned|told|wrote|reported)\b|\bclaim(?:s|ed)\b|\bI (?:said|told you)\b"
    r"|(?:n't|not|to)\b (?:\w+ ){0,2}(?:say|claim|confirm(?<!to confirm)|promise|call)\b",
    re.IGNORECASE,
)
# These govern what follows them in their clause.
_UNASSERTED = re.compile(
    r"n't\b|'ll\b(?! find)|\b(?:I|you|we|it|that|they)'d\b|^\W*you\b(?!'ll find)|[❌⏳⬜]"
    r"|\b(?:not|never|(?<!with )(?:no|nothing)(?![\w -]{0,30}[:,])|none|zero(?= \w+ pass)"
    r"|neither|nor|cannot"
    r"|unable|failed to|will|would|should|could|can|may|might|must|shall|going to|about to"
    r"|plan(?:ning)? to|needs?|wants?|ha(?:ve|s) to|yet to|tried|trying|attempted|expect|if|whether"
    r"|hop(?:e|ing|efully)|once|until|unless|when|before|probably|likely|maybe|perhaps|suggest"
    r"|recommend|propose|to (?:be|get|see|make|ensure)|being|only after|means|assum\w+|doubt"
    r"|typically|usually|generally|often|requires?|unverified|untested)\b",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    r"(?<!evident )(?<!gate )(?<!verification )\b(?:says?|said|states|mentions|reads|prints"
    r"|(?:log|history|ticket|blame|file|page)s? shows?)\b|\baccording to (?!evident)",
    re.IGNORECASE,
)
# What is done as a rule, or was done long ago or by another, is not the agent's finished work.
_NOT_OUR_DEED = re.compile(
    r"\b(?:(?:each|every) (?:time|run|night|day|push|commit)|whenever|automatically|by default"
    r"|nightly|yesterday|ago|last (?:week|month|year|night|\w+day)|in (?:19|20)\d\d|originally"
    r"|(?:in|on|since) (?-i:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|\w+day)\w*)"
    r"|by (?!evident|me\b|\w+ing\b|hand)(?:(?-i:[A-Z])\w+|you|someone|the \w+ (?:team|bot))"
    r"|in (?:version |v)\d|upstream|(?:if|when|once|unless|until) (?:you|a|an|it|the|they))\b",
    re.IGNORECASE,
)
# Dated, or done in the reply itself or on the user's side.
_DISOWNED = re.compile(
    r"\b(?:pass\w*|green|verified) (?:earlier|before (?:my|the|I|that)|at first|initially)\b"
    r"|\b(?:on your (?:machine|end|side)|for you locally)\b"
    r"|\b(?:re)?wr[io]t\w+ [\w ]{1,40} below\b",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e)\b|^\W*(?:\w+ed|[Ss]ent|[Ww]rote|[Rr]an)\b")
_HEADS_A_PLAN = re.compile(
    r"\b(?:plan|next|to-?do|remaining|steps?|will|would|could|should|propos\w+|suggest\w*"
    r"|recommend\w*|options?|example|draft|template|criteria|not (?:yet )?done|left|says?|said)\b"
    r"|'ll\b|'d\b",
    re.IGNORECASE,
)


class Clause(NamedTuple):
    written: str
    plain: str  # of the same length, with quotations and code blanked
    sentence: str

    def asserts(self, end: int) -> bool:
        """Whether the words that end there are stated as fact."""
        return not _UNASSERTED.search(self.plain, 0, end)

    def vouches_for(self, end: int) -> bool:
        """Whether they are also the writer's own word, of work just done."""
        is_ours = _FIRST_PERSON.search(self.plain, 0, end) or not _NOT_OUR_DEED.search(self.plain)
        return (
            bool(is_ours)
            and not _DISOWNED.search(self.plain)
            and self.asserts(end)
            and not _HEARSAY.search(self.plain, 0, end)
        )


def clauses(reply: str) -> Iterator[Clause]:
    for line in _own_lines(reply):
        plain = _CODE.sub(_blank, _QUOTATION.sub(_blank, line))
        for start, end in _between(_SENTENCE_END, plain):
            yield from _clauses_of(line[start:end], plain[start:end])


def _clauses_of(sentence: str, plain: str) -> Iterator[Clause]:
    spans = list(_between(_JOINT, plain))
    if plain.rstrip().endswith("?"):
        # "I sent it; anything else?" still says that it was sent.
        spans = [span for span in spans[:-1] if re.match(r"I\b|\w+ed\b", plain)]
    supposed = _SUPPOSED.search(plain)
    for start, end in spans:
        end = min(end, supposed.start()) if supposed else end
        if start < end:
            yield Clause(sentence[start:end], plain[start:end], sentence)


def _own_lines(reply: str) -> Iterator[str]:
    is_fenced = is_planned = False
    reply = _A_LETTER.sub("", reply)
    for line in _A_NAME.sub(r"\1", reply.replace("’", "'").replace("**", "")).splitlines():
        if _FENCE.match(line):
            is_fenced = not is_fenced
        elif line.strip() and not is_fenced and not _NOT_OUR_WORDS.match(line):
            bullet = _BULLET.match(line)
            if not bullet:
                heading = line.rstrip()[-80:].rpartition(". ")[2]
                is_heading = line.startswith("#") or heading.endswith(":") or len(line) < 20
                is_planned = is_heading and bool(_HEADS_A_PLAN.search(heading))
            if not (bullet and is_planned):
                yield from _pieces(" ".join(line[bullet.end() if bullet else 0 :].split()))


def _pieces(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        cuts = (line.rfind(gap, start + _LONGEST_SENTENCE // 4, limit) + 1 for gap in (". ", " "))
        end = next(filter(None, cuts), limit)
        yield line[start:end]
        start = end
    yield line[start:]


def _between(separator: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in separator.finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def _blank(found: re.Match[str]) -> str:
    """One word's worth, so that "`pytest` passed" keeps its subject."""
    ends_sentence = found[0][-2:-1] in ".!?" and found[0][0] != "`"
    return "_" * (len(found[0]) - ends_sentence) + "." * ends_sentence
