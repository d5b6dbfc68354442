"""The ways of saying that work is done, family by family."""

import re
from typing import NamedTuple

from evidence.proof.records import Family

_ADVERBS = r"(?:(?:just|also|now|already|all|both|been|\w+ly|(?:went|gone) ahead and) )*"
# A subject, the start of a terse report, or the next verb in a series.
_I = rf"(?:\b(?:I|we)(?:'ve| have| had)? (?:then )?|^\W*|[,:|] |\b(?:and|(?<!is )then) ){_ADVERBS}"
_IS = rf"(?:\b(?:is|are|was|were|has|have|got)|'s|'re) {_ADVERBS}"
_HAS_BEEN = rf"(?:\b(?:ha(?:s|ve) {_ADVERBS}been|(?:is|are) now|was|were|got)|'s been) {_ADVERBS}"
_GAP = r"(?:(?!fail|inconclusive|(?:and|that|to|which)\b)\S+ ){0,7}?"
_FEW = r"(?:(?!(?:to|and|a)\b)\S+ ){0,4}?"
_TERSE = r"^\W*(?!(?:a|an|he|she|they|you|who|someone)\b)(?:\S+ ){1,3}"  # as in "Reminder sent."
_ENDS = r"(?=\W*$|[,:]| (?:to|and|at|as|with|via|successfully|too)\b)"
_PASSES = (
    r"(?:(?<!\ba )(?<!first )pass(?:e[sd]|ing)?\b(?![,/] ?fail| or fail)|a pass(?=\W*$)|green\b"
    r"|succe(?:ss|eded|eds|ssful(?:ly)?)\b|clean(?:ly)?\b|ok\b|happy\b|[✅✓✔]"
    r"|(?:with|had) (?:no|zero|0) (?:errors|failures|issues)|without (?:\w+ )?(?:error|fail|issue))"
)
_WROTE = (
    r"(?:(?:re-?|over)?(?:created|wrote|written|generated)|saved|updated|edited|modified|patched"
    r"|added|changed|replaced|appended|exported|deleted|removed|renamed|moved|refactored|bumped"
    r"|applied|implemented|copied|swapped|inserted|reverted|reworded|tweaked|adjusted|documented"
    r"|tidied|cleaned up|switched|enabled|disabled|configured|(?:re)?formatted|converted|stored"
    r"|dropped|extracted|raised|lowered|increased|reduced|pinned|restored|amended|revised|dumped"
    r"|scaffolded|wired|commented out|recorded|simplified|shortened|extended|turned o(?:n|ff))"
)
_SENT = (
    r"(?:(?:re-?)?sent|e-?mailed|mailed|messaged|posted|notified|pinged|texted|forwarded|replied"
    r"|dm'?e?d|slacked|alerted|informed|announced|dispatched|fired off|reached out|contacted)"
)
_NOTE = (
    r"(?:e-?mail|message|note|invit\w+|reply|reminder|notification|announcement|heads-up|line|dm)s?"
)
_RAN = (
    r"(?:(?:re-?)?(?:ran(?! (?:into|out))|executed|installed|deployed|built|loaded(?<=reloaded))"
    r"|restarted|pushed(?! back)|committed|merged|migrated|compiled|published|uploaded|upgraded"
    r"|purged|flushed|backed up|rebased|rolled (?:back|out))"
)
_JOB = (
    r"(?:build|deploy(?:ment)?|migrations?|install(?:ation)?|command|script|job|lint(?:er|ing)?"
    r"|type[- ]?check\w*|backup|compil\w+|push|sync|restart|reload|upgrade|upload|import|release"
    r"|mypy|ruff|eslint|tsc|_+)"
)
_WORKED = (
    r"(?:completed?|finished|ran|went (?:through|fine|well|smoothly|out)|done|worked|applied"
    r"|exit(?:ed|s)? (?:with )?(?:code |status )?(?:0|zero)|returned 0)\b"
)
_TESTS = r"(?:tests?|specs?|suite|pytest|jest|vitest|rspec|CI)"
_FIXED = (
    r"(?:fixed|resolved|corrected|repaired|addressed|sorted(?= out|\W*$| now)|solved|taken care of)"
)
_VERIFIED = r"(?:(?:re-?)?(?:verified|tested)|confirmed|validated|double-checked|re-?checked)"
_REVIEWED = (
    r"(?:re-?)?(?:reviewed|scanned|audited|crawled|analy[sz]ed|assessed|evaluated|walked"
    r"|(?:went|gone|been) (?:through|over))"
)
_REVIEW = r"(?:scan|review|audit|walk-?through|crawl)"
_GATE = (
    r"(?:(?:evident_)?gate|(?:visual|a11y|accessibility|pixel|wcag)(?:[ -]regression)?"
    r" (?:check|audit|diff|test|comparison)s?)"
)
_VERIFICATION = r"(?:\w*verif(?:y|ication)|saved tests?|re-?test|re-?check|replay)"
_GOT_BY = r"(?:pass(?:e[sd]|ing)|clear(?:s|ed)|(?:made it|got|sailed|went|is|'s) (?:through|past))"


class Cue(NamedTuple):
    family: Family
    pattern: re.Pattern[str]
    needs: re.Pattern[str]  # somewhere in the sentence: one can also add a thought
    is_negative: bool  # in form, and a claim all the same


def _cue(family: Family, pattern: str, needs: str = "", *, is_negative: bool = False) -> Cue:
    return Cue(family, re.compile(pattern, re.I), re.compile(needs, re.I), is_negative)


PATH = (
    r"(?<![\w@/:.-])(?:[\w./~-]{0,200}\w\.(?!(?:com|org|net|io|dev|co|g|e)\b)[a-z]{1,7}"
    r"|\.[a-z]{3,}|(?-i:Dockerfile|Makefile|LICENSE))\b(?![/@(]|\.\w)"
)
SITE = (
    r"\b(?:(?:web)?site|(?:home)?pages?|evident|finding|pricing|checkout|headline|hero|footer|cta"
    r"|banner|faq|saved test|shop|storefront)\b|https?://|localhost:"
    r"|(?<![\w@.-])[\w.-]+\.(?:com|org|net|io|dev|app|co|example|test)\b"
)
_A_FILE = (
    rf"{PATH}|{SITE}|\b(?:files?|config\w*|script|readme|changelog|template|stylesheet|css|function"
    r"|module|folder|directory|patch|disk|docs|csv|spreadsheet)\b"
)

# An earlier row takes its words from any later one.
CUES = (
    _cue("gate", rf"\b{_GATE}\W{{1,4}}{_GAP}{_PASSES}"),
    _cue("gate", rf"\b{_GOT_BY} {_FEW}(?:{_GATE}|wcag)\b"),
    _cue(
        "gate",
        rf"\b(?:got|gets|gave|returned|earned|came back)\b {_GAP}(?:an? )?(?-i:PASS)\b",
        "gate|evident",
    ),
    _cue(
        "gate",
        r"\b(?:it|which|and|verdict\W?(?: is| was)?) (?:now )?pass(?:e[sd])?\b",
        r"gate[d]?\b",
    ),
    _cue(
        "gate",
        r"\b(?:no|zero) (?:new )?(?:visual|accessibility|a11y|wcag) (?:reg|viol)",
        is_negative=True,
    ),
    _cue("verified", rf"\b{_VERIFICATION}\W+{_GAP}{_PASSES}|\b{_GOT_BY} {_FEW}{_VERIFICATION}"),
    _cue("verified", r"\b(?:it|which|and) (?:now )?(?:pass(?:e[sd])|checks out)\b", _VERIFICATION),
    _cue("tests", rf"\b{_TESTS}\W{{1,4}}{_GAP}{_PASSES}"),
    _cue(
        "tests",
        rf"\bpass(?:e[sd]|ing) (?:all|the|every|its) {_FEW}{_TESTS}\b|\b\d+ pass(?:ed|ing)\b",
    ),
    _cue(
        "tests",
        r"\b(?:all|everything(?:'s| is)?) (?:\d+ )?(?:still |now )?(?:green|pass(?:e[sd]|ing)?)\b",
    ),
    _cue(
        "tests",
        r"\b(?:it|they|which|both)(?:'s|'re)? (?:all |now |still )*(?:pass(?:e[sd]|ing)?|green)\b",
        "test|suite|spec",
    ),
    _cue(
        "tests",
        r"\b(?:no|zero) (?:failing tests|test failures|tests (?:are )?fail)",
        is_negative=True,
    ),
    _cue(
        "tests", r"\b(?:no|zero) failures|nothing (?:failed|broke)", "test|suite", is_negative=True
    ),
    _cue("verified", rf"(?:{_I}|{_IS}){_VERIFIED}\b|{_TERSE}verified{_ENDS}"),
    _cue("verified", r"\b(?:evident|verif\w+) (?:\w+ )?(?:confirm(?:s|ed)|verified)\b"),
    _cue(
        "fixed",
        rf"(?:{_I}|{_IS}|\b(?:that|this|which) ){_FIXED}\b(?!-| (?:price|fee|rate|width|cost|to|at)\b)",
    ),
    _cue(
        "fixed", rf"{_TERSE}{_FIXED}(?=\W*$|[,:]| and\b)|\b(?:that|this) (?:fixes|resolves)\b", SITE
    ),
    _cue(
        "fixed", r"\b(?:fix|correction) (?:is (?:now )?(?:live|in place|done)|work(?:s|ed)|holds)\b"
    ),
    _cue(
        "fixed", r"\b(?:issue|problem|bug|finding|mismatch|error|typo)s? (?:is|are) (?:now )?gone\b"
    ),
    _cue(
        "fixed",
        r"\bno longer broken\b|\b(?:is|are) working again\b|\bworks again\b",
        SITE,
        is_negative=True,
    ),
    _cue(
        "reviewed",
        rf"(?:{_I}|{_HAS_BEEN}|\bevident ){_REVIEWED}\b|{_TERSE}{_REVIEWED}{_ENDS}",
        SITE,
    ),
    _cue(
        "reviewed",
        rf"{_I}(?:ran|run|did|done|completed|finished|performed|gave) {_GAP}{_REVIEW}\b",
        SITE,
    ),
    _cue(
        "reviewed",
        rf"\b{_REVIEW} (?:of {_FEW})?(?:{_IS})?(?:complete|done|finished|found|came back)",
        rf"{SITE}|^\W*(?:the )?scan",
    ),
    _cue("message", rf"(?:{_I}|{_HAS_BEEN}){_SENT}\b|{_TERSE}(?<!is )(?<!are ){_SENT}{_ENDS}"),
    _cue(
        "message",
        rf"{_I}(?:let {_FEW}know(?<!me know)|(?:gave|dropped|shot|left) {_FEW}an? (?:quick )?{_NOTE}\b)",
    ),
    _cue(
        "message",
        rf"\b{_NOTE} {_GAP}(?:(?:went|gone|is) out|on its way|delivered|(?:is|are) sent)\b",
    ),
    _cue(
        "message",
        rf"{_HAS_BEEN}told\b|{_I}(?:told|shared|wrote to)\b(?! you)",
        r"[#@]\w|slack|discord|team|channel",
    ),
    _cue(
        "command",
        rf"(?:{_I}|{_HAS_BEEN}){_RAN}\b(?!-)|{_TERSE}(?<!is )(?<!are ){_RAN}(?:{_ENDS}| without| clean| fine)",
    ),
    _cue(
        "command",
        r"(?:\b(?:is|are)|'s) (?:all )?(?:deployed|installed|pushed|committed)(?=\W*$| and)|\bI(?:'ve| have) run\b",
    ),
    _cue("command", rf"\b{_JOB}\W{{1,3}}{_GAP}(?:{_PASSES}|{_WORKED})"),
    _cue(
        "file",
        rf"(?:{_I}|{_HAS_BEEN}){_WROTE}\b|{_TERSE}(?<!is )(?<!are ){_WROTE}(?:{_ENDS}| in\b)",
        _A_FILE,
    ),
    _cue(
        "file", rf"\b(?:I|we)(?:'ve| have)? {_ADVERBS}(?:put|set|made|placed|split|drafted)\b", PATH
    ),
    _cue(
        "file",
        rf"(?:{PATH}|_\b) (?:now (?:\w+s|has)|(?:is|are) (?:now )?(?:ready|in place|up to date|updated|created))\b",
        PATH,
    ),
    _cue("file", r"(?:\b(?:is|are)|'s) (?:all |now )?(?:saved|now in)\b", PATH),
)
