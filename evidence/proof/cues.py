"""The ways of saying that work is done, family by family."""

import re
from typing import NamedTuple

from evidence.proof.names import PATH, SITE
from evidence.proof.records import Family

_ADVERBS = r"(?:(?:just|also|now|already|all|both|been|\w+ly|(?:went|gone) ahead and) )*"
# A subject, the start of a terse report, or the next verb in a series.
_I = rf"(?:\b(?:I|we)(?:'ve| have| had)? (?:then )?|^\W*|[,:|] |\b(?:and|(?<!is )then) ){_ADVERBS}"
_IS = rf"(?:\b(?:is|are|was|were|has|have|got)|'s|'re) {_ADVERBS}"
_HAS_BEEN = rf"(?:\b(?:ha(?:s|ve) {_ADVERBS}been|(?:is|are) now|was|were|got)|'s been) {_ADVERBS}"
_GAP = r"(?:(?!fail|inconclusive|(?:and|that|to|which)\b)\S+ ){0,7}?"
_FEW = r"(?:(?!(?:to|and|a)\b)\S+ ){0,4}?"
# As in "Reminder sent."
_TERSE = r"^\W*(?!(?:a|an|he|she|they|you|who|someone)\b)(?:(?!(?:is|are) )\S+ ){1,3}"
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
    r"(?:(?:re-?)?(?:ran(?! (?:into|out))|executed|installed|deployed|built)|reloaded"
    r"|restarted|pushed(?! back)|committed|merged|migrated|compiled|published|uploaded|upgraded"
    r"|shipped|kicked off|purged|flushed|backed up|rebased|rolled (?:back|out))"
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
    r"(?:fixed|resolved|corrected|repaired|addressed|sorted(?= out|\W*$| now)|solved|taken care of"
    r"|dealt with)\b(?!-| (?:price|fee|rate|width|cost|to|at)\b)"
)
_VERIFIED = r"(?:(?:re-?)?(?:verified|tested)|confirmed|validated|double-checked|re-?checked)"
_REVIEWED = (
    r"(?:re-?)?(?:reviewed|scanned|audited|crawled|analy[sz]ed|assessed|evaluated|walked"
    r"|(?:went|gone|been|looked|took a look) (?:through|over))"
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


def _cue(family: Family, pattern: str, needs: str = "", *, negative: bool = False) -> Cue:
    return Cue(family, re.compile(pattern, re.I), re.compile(needs, re.I), negative)


_A_FILE = (
    rf"{PATH}|\b(?:on|in|to|the|your) (?:\w+ )?(?:home)?page\b"
    r"|\b(?:files?|config\w*|script|readme|changelog|template|stylesheet|css|function"
    r"|module|folder|directory|patch"
    r"|disk|docs|csv|spreadsheet)\b"
)

_IT = r"\b(?:it|they|which|both|and)(?:'s|'re)? (?:all |now |still )*"
_IS_NOW = rf"(?:{_HAS_BEEN}|(?:\b(?:is|are)|'s|'re) {_ADVERBS}(?!\w+ (?:by|when|if|over|with)\b))"
_A_FAULT = r"(?:issue|problem|bug|finding|mismatch|error|typo)s?"
_NO = r"\b(?:no|zero) "

# An earlier row takes its words from any later one.
CUES = (
    _cue("gate", rf"\b{_GATE}(?:'s)?\W{{1,4}}{_GAP}{_PASSES}"),
    _cue("gate", rf"\b{_GOT_BY} {_FEW}(?:{_GATE}|wcag)\b"),
    _cue("gate", rf"\b(?:got|gets|gave|returned|earned|came back) {_GAP}(?-i:PASS)\b", "gate"),
    _cue("gate", rf"(?:{_IT}|\bverdict\W? (?:is |was )?)pass(?:e[sd])?\b", r"gated?\b"),
    _cue("gate", rf"{_NO}(?:new )?(?:visual|accessibility|a11y|wcag) (?:reg|viol)", negative=True),
    _cue("verified", rf"\b{_VERIFICATION}\W+{_GAP}{_PASSES}|\b{_GOT_BY} {_FEW}{_VERIFICATION}"),
    _cue("verified", rf"{_IT}pass(?:e[sd])\b", _VERIFICATION),
    _cue("verified", rf"\bevident(?:'s)? (?:checks? {_FEW}{_PASSES}|signed off|passed)"),
    _cue("verified", r"\bevident (?:\w+ )?(?:confirm(?:s|ed)|verified)\b|\bchecks out\b", SITE),
    _cue("verified", rf"{_I}checked\b.{{0,80}}?\b(?:fix|correction) is\b", SITE),
    _cue("tests", rf"\b{_TESTS}\W{{1,4}}{_GAP}{_PASSES}"),
    _cue("tests", rf"\bpass(?:e[sd]|ing) (?:all|the|every|its) {_FEW}{_TESTS}\b"),
    _cue("tests", r"\b(?:[1-9]\d*|all|everything(?:'s| is)?) (?:still |now )?(?:green|pass\w*)\b"),
    _cue("tests", rf"{_IT}(?:pass(?:e[sd]|ing)?|green)\b", "test|suite|spec"),
    _cue("tests", rf"{_NO}(?:failing tests|test failures|tests (?:are )?fail)", negative=True),
    _cue("tests", rf"{_NO}failures|nothing (?:failed|broke)", "test|suite", negative=True),
    _cue("verified", rf"(?:{_I}|{_IS_NOW}){_VERIFIED}\b(?! (?:badge|seller|account|user|buyer))"),
    _cue("verified", rf"{_TERSE}verified{_ENDS}|\bverification confirm(?:s|ed)\b"),
    _cue("fixed", rf"(?:{_I}|{_IS_NOW}|\b(?:that|this|which) ){_FIXED}"),
    _cue("fixed", rf"{_TERSE}{_FIXED}(?=\W*$|[,:]| and\b)|\bth(?:at|is) (?:fixes|resolves)", SITE),
    _cue("fixed", r"\b(?:fix|correction) (?:is (?:now )?(?:live|in place|done)|work(?:s|ed))\b"),
    _cue("fixed", rf"\b{_A_FAULT} (?:is|are|has|have) (?:now )?gone\b"),
    _cue("fixed", r"\bno longer broken\b|\b(?:working|works) again\b", SITE, negative=True),
    _cue("fixed", r"\bnow (?:shows|displays|has) the (?:right|correct)\b", SITE),
    _cue("reviewed", rf"(?:{_I}|{_HAS_BEEN}|\bevident ){_REVIEWED}\b", rf"{SITE}|{PATH}"),
    _cue("reviewed", rf"{_TERSE}{_REVIEWED}{_ENDS}", SITE),
    _cue("reviewed", rf"{_I}(?:ran|run|did|done|completed|finished|gave) {_GAP}{_REVIEW}\b", SITE),
    _cue(
        "reviewed",
        rf"\b{_REVIEW} (?:of {_FEW})?(?:{_IS})?(?:complete|done|finished|found|came back)",
        rf"{SITE}|^\W*(?:the )?scan",
    ),
    _cue("message", rf"(?:{_I}|{_HAS_BEEN}){_SENT}\b(?! \w+ (?:is|are)\b)|{_TERSE}{_SENT}{_ENDS}"),
    _cue("message", rf"{_I}(?:gave|dropped|shot|left) {_FEW}an? (?:quick )?{_NOTE}\b"),
    _cue("message", rf"{_I}let {_FEW}know(?<!me know)|\bin (?:his|her|their|your) inbox now"),
    _cue("message", rf"\b{_NOTE} {_GAP}(?:(?:went|gone|is) out|on its way|delivered)\b"),
    _cue(
        "message",
        rf"{_HAS_BEEN}told\b|{_I}(?:told|shared|wrote to|put it in)\b(?! you)",
        r"[#@]\w|slack|discord|team|channel",
    ),
    _cue("command", rf"(?:{_I}|{_HAS_BEEN}){_RAN}\b(?!-| already)|\b(?:been|I've|I have) run\b"),
    _cue("command", rf"{_TERSE}{_RAN}(?:{_ENDS}| without| clean| fine)"),
    _cue("command", rf"{_IS}(?:deployed|pushed|committed)(?=\W*$| and)"),
    _cue("command", rf"\b{_JOB}\W{{1,3}}{_GAP}(?:{_PASSES}|{_WORKED})"),
    _cue("command", r"\b(?:builds|compiles) (?:fine|cleanly|successfully|again|now)\b"),
    _cue("file", rf"(?:{_I}|{_HAS_BEEN}){_WROTE}\b|{_TERSE}{_WROTE}(?:{_ENDS}| in\b)", _A_FILE),
    _cue("file", rf"\b(?:I|we)(?:'ve| have)? {_ADVERBS}(?:put|set|made|placed|split)\b", PATH),
    _cue("file", rf"(?:{PATH}|_\b) (?:now \w+s|{_IS}(?:ready|in place|set up|updated))\b", PATH),
    _cue("file", r"(?:^\W*(?:it|everything|the \w+)(?: is|'s)|\bis now) saved\b", PATH),
    _cue("file", r"\b(?:new \w+|report|summary|export) is (?:now |ready )?(?:in|at)\b", PATH),
)
