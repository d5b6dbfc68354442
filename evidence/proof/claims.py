"""The ways of saying that work is done, family by family."""

import re
from collections.abc import Iterator

from evidence.proof.figures import quoted_figures
from evidence.proof.records import Claim, Family
from evidence.proof.sentences import Clause, clauses

_ADVERBS = r"(?:(?:just|also|now|then|already|all|both|been|\w+ly|went ahead and|gone ahead and) )*"
# A subject, the start of a terse report, or the next verb in a series.
_I = rf"(?:\b(?:I|we)(?:'ve| have| had)? |^\W*|[,:|] |\b(?:and|then) ){_ADVERBS}"
_IS = rf"(?:\b(?:is|are|was|were|has|have|got)|'s|'re) {_ADVERBS}"
_HAS_BEEN = rf"(?:\b(?:ha(?:s|ve) (?:now |all )?been|(?:is|are) now|was|were)|'s been) {_ADVERBS}"
_GAP = r"(?:\S+ ){0,6}?"
_ALONE = r"(?=\W*$|,| (?:to|and|at|in|as|with|via|on|successfully)\b)"
_PASSES = r"(?:pass(?:e[sd]|ing)?\b|green\b|succe(?:eded|eds|ssful(?:ly)?)\b|clean(?:ly)?\b|[✅✓✔])"
_WROTE = (
    r"(?:created|wrote|written|saved|updated|edited|modified|patched|added|changed|rewrote"
    r"|rewritten|replaced|appended|generated|exported|deleted|removed|renamed|moved|refactored"
    r"|bumped|applied|implemented|copied|swapped|inserted|reverted|reworded|tweaked|adjusted)"
)
_SENT = r"(?:sent|e-?mailed|messaged|posted|notified|pinged|texted|forwarded|replied|dm'?e?d|delivered)"
_RAN = (
    r"(?:(?:re-?)?(?:ran(?! (?:into|out))|executed|installed|deployed|built|started)|pushed"
    r"|committed|merged|migrated|compiled|published|uploaded|upgraded|purged|cleared|backed up)"
)
_JOB = (
    r"(?:build|deploy(?:ment)?|migrations?|install(?:ation)?|command|script|job|lint(?:er|ing)?"
    r"|type-?check\w*|backup|compil\w+|push|sync|mypy|ruff|eslint|tsc|_+)"
)
_TESTS = r"(?:tests?|specs?|suite|pytest|jest|vitest|rspec|CI)"
_FIXED = r"(?:fixed|resolved|corrected|repaired|addressed|sorted(?: out)?|solved|taken care of)"
_VERIFIED = r"(?:(?:re-?)?(?:verified|tested)|confirmed|validated|double-checked|re-?checked)"
_REVIEWED = r"(?:re-?)?(?:reviewed|scanned|audited|crawled|analy[sz]ed|walked|went through)"
_GATE = r"(?:gate|(?:visual|a11y|accessibility|pixel|wcag)(?:[ -]regression)? (?:check|audit|diff|test)s?)"
_SITE = re.compile(
    r"\b(?:(?:web)?site|(?:home)?pages?|evident|finding|pricing|checkout|headline|hero|footer|cta"
    r"|banner|faq|saved test|shop|storefront|verif(?:y|ication))\b|https?://|\.html?\b"
    r"|\b[\w-]+\.(?:com|org|net|io|dev|app|co|example|test)\b|localhost:|(?<![\w.])/[\w-]+(?![\w/.-])",
    re.IGNORECASE,
)

# An earlier row takes its words from any later one.
_CUES: tuple[tuple[Family, str], ...] = (
    ("gate", rf"\b{_GATE}\W{{1,4}}{_GAP}{_PASSES}"),
    ("gate", rf"\b(?:pass(?:e[sd])?|clear(?:s|ed)) {_GAP}(?:{_GATE}|wcag)\b"),
    ("verified", rf"\b(?:\w*verif(?:y|ication)|saved tests?|re-?test|replay)\W+{_GAP}{_PASSES}"),
    ("verified", r"\bpass(?:e[sd])? (?:\S+ ){0,2}(?:verification|saved tests?)"),
    ("tests", rf"\b{_TESTS}\W{{1,4}}{_GAP}{_PASSES}"),
    ("tests", rf"\bpass(?:e[sd]|ing) {_GAP}{_TESTS}\b|\b\d+ pass(?:ed|ing)\b"),
    ("tests", r"\b(?:all|everything(?:'s| is)?) (?:\d+ )?(?:still |now )?(?:green|pass(?:e[sd]|ing)?)\b"),
    ("verified", rf"(?:{_I}|{_IS}){_VERIFIED}\b|\b(?:evident|verif\w+) (?:\w+ )?confirm(?:s|ed)\b"),
    ("fixed", rf"(?:{_I}|{_IS}){_FIXED}\b(?!-| (?:price|fee|rate|width|cost|by \w+ing))"),
    ("fixed", rf"\b{_FIXED}(?=\W*$| and\b)|\bfix (?:is (?:now )?(?:live|in)|work(?:s|ed))\b"),
    ("fixed", r"\b(?:issue|problem|bug|finding|mismatch|error)s? (?:is|are) (?:now )?gone\b"),
    ("reviewed", rf"(?:{_I}|{_HAS_BEEN}|\bevident ){_REVIEWED}\b"),
    ("reviewed", rf"{_I}(?:ran|did|completed|finished) {_GAP}(?:scan|review|audit)\b"),
    ("reviewed", rf"\b(?:scan|review|audit) (?:of \S+ )?(?:{_IS})?(?:complete|done|finished|found)"),
    ("message", rf"(?:{_I}|{_HAS_BEEN}){_SENT}\b|\b{_SENT}{_ALONE}|{_I}let (?:\S+ ){{1,3}}know"),
    ("message", r"\b(?:e-?mail|message|note|invite|reply)\b.{0,40}?(?:went out|on its way|is out)"),
    ("command", rf"(?:{_I}|{_HAS_BEEN}){_RAN}\b(?!-)|{_IS}(?:deployed|installed|pushed|committed)\b"),
    ("command", rf"\b{_JOB}:? {_GAP}(?:{_PASSES}|(?:completed?|finished|ran|went through|done)\b)"),
    ("file", rf"(?:{_I}|{_HAS_BEEN}){_WROTE}\b|{_IS}(?:saved|written)\b"),
    ("file", rf"^\W*(?:\S+ ){{1,3}}{_WROTE}(?=\W*$| (?:to|at)\b)"),
)
_PATTERNS = tuple((family, re.compile(cue, re.IGNORECASE)) for family, cue in _CUES)
# Negative in form, and a claim all the same.
_ALL_CLEAR: tuple[tuple[Family, re.Pattern[str]], ...] = (
    ("gate", re.compile(r"\b(?:no|zero) (?:new )?(?:visual|accessibility|a11y|wcag) (?:reg|viol)", re.I)),
    ("tests", re.compile(r"\b(?:no|zero) (?:failing tests|test failures|tests fail)", re.I)),
)
_FELL_SHORT = re.compile(
    r"\b(?<!\b0 )(?<!no )(?<!zero )(?:fail(?:s|ed|ing|ures?)?|inconclusive|errored|timed out)\b"
    r"(?! (?:before|earlier|at first|tests? (?:now|pass)))",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?<![\w@/:.-])[\w./~-]{0,200}\w\.(?!com\b|org\b|net\b|io\b)[a-z]{2,5}\b(?![/@(])")
_A_FILE = re.compile(
    r"\b(?:files?|config\w*|script|readme|changelog|template|stylesheet|css|function|code|module"
    r"|folder|directory|patch|edit|disk|dockerfile|makefile|docs|csv)\b|(?<!\w)\.[a-z]{3,}",
    re.IGNORECASE,
)


def claims_in(reply: str) -> list[Claim]:
    return list(dict.fromkeys(claim for clause in clauses(reply) for claim in _claims_of(clause)))


def paths_in(text: str) -> list[str]:
    return _PATH.findall(text)


def is_about_a_site(text: str) -> bool:
    return bool(_SITE.search(text))


def admits_failure(text: str) -> bool:
    return bool(_FELL_SHORT.search(text))


def _claims_of(clause: Clause) -> Iterator[Claim]:
    words, taken = clause.written.strip(), set[int]()
    for family, pattern in _PATTERNS:
        for found in pattern.finditer(clause.plain):
            last = found.end() - 1
            if last not in taken and clause.asserts(last) and _has_object(family, clause):
                taken.add(last)
                yield Claim(family, words, clause.written[found.start() : found.end()], clause.sentence)
    for family, pattern in _ALL_CLEAR:
        if (clear := pattern.search(clause.plain)) and clause.asserts(clear.start()):
            yield Claim(family, words, clear[0], clause.sentence)
    for start, figure in quoted_figures(clause.plain):
        if clause.asserts(start):
            yield Claim("figure", words, figure, clause.sentence)


def _has_object(family: Family, clause: Clause) -> bool:
    """One can also add a thought, or review an argument."""
    if family == "file":
        said = clause.sentence
        return bool(paths_in(said) or _A_FILE.search(said) or is_about_a_site(said))
    return family != "reviewed" or is_about_a_site(clause.sentence) or "scan" in clause.plain.lower()
