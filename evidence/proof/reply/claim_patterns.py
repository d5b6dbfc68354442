"""The patterns for the ways of saying that work is done, grouped by claim family."""

from evident.evidence.proof.reply import word_patterns as w
from evident.evidence.proof.reply.named_locations import PATH, SITE
from evident.evidence.proof.reply.phrase_patterns import (
    ENDS,
    FEW,
    GAP,
    GOT_THROUGH,
    HAS_BEEN,
    IS,
    IT,
    NO,
    PASSES,
    ClaimPattern,
    I,
    active,
    passive,
    stative,
    ticked,
)

_GATE_ASPECT = r"(?:visual|accessibility|a11y|wcag|pixel|contrast)"
_GATE = (
    ClaimPattern("gate", rf"\b{w.GATE}(?:'s)?\W{{1,4}}{GAP}{PASSES}|{ticked(w.GATE)}"),
    ClaimPattern("gate", rf"\b{GOT_THROUGH} (?:\S+ ){{0,4}}?{w.GATE}\b"),
    ClaimPattern(
        "gate",
        rf"\b(?:{GOT_THROUGH}|now meets) {FEW}wcag\b|\bnow (?:\w+ )?wcag[\w. ]{{0,8}}.complia",
    ),
    ClaimPattern(
        "gate", rf"\b(?:got|gets|gave|returned|earned|came back) {GAP}(?-i:PASS)\b", "gate"
    ),
    ClaimPattern("gate", rf"(?:{IT}|\bverdict\W? (?:is |was )?|: |/[\w/-]* ){PASSES}", r"gated?\b"),
    ClaimPattern("gate", rf"{NO}{_GATE_ASPECT} (?:or \w+ )?(?:reg|viol|diff)", negative=True),
    ClaimPattern(
        "gate",
        rf"{NO}{_GATE_ASPECT} (?:issues|changes|errors)",
        r"\b(?:now|gate|remain)",
        negative=True,
    ),
    ClaimPattern(
        "gate", r"\bnothing (?:has )?(?:changed|moved|shifted|broke) visually", negative=True
    ),
    ClaimPattern(
        "gate",
        rf"\b(?:match(?:es|ed)|identical to) {FEW}baseline|\bvisually (?:unchanged|identical)",
    ),
)

_A_FIX = r"(?:fix(?:es)?|corrections?)"
_IS_IN_EFFECT = r"(?:is|are|works?|holds?|shows?|loads?|displays?|appears?|renders?)"
_VERIFICATION = (
    ClaimPattern("verified", rf"\b{w.VERIFICATION}\W+{GAP}(?:{PASSES}|came back positive)"),
    ClaimPattern("verified", rf"\b{GOT_THROUGH} {FEW}{w.VERIFICATION}|{ticked(w.VERIFICATION)}"),
    ClaimPattern("verified", rf"{IT}{PASSES}", rf"{w.VERIFICATION}\b"),
    ClaimPattern(
        "verified", rf"\bevident(?:'s)? (?:(?:checks?|test) {FEW}{PASSES}|signed off|passed|agrees)"
    ),
    ClaimPattern(
        "verified", r"\bevident (?:\w+ )?(?:confirm(?:s|ed)|verified)\b|\bchecks out\b", SITE
    ),
    ClaimPattern(
        "verified",
        rf"{active('(?:checked|made sure)')}.{{0,80}}?\b{_A_FIX} {_IS_IN_EFFECT}\b",
        SITE,
    ),
    ClaimPattern(
        "verified",
        rf"{active('checked')} (?:\w+ ){{0,3}}live (?:site|page)",
        rf"\band\b.* {_IS_IN_EFFECT}\b",
    ),
)

_MENTIONS_TESTS = r"test|suite|spec\b|specs|\bunit\b"
_A_TEST_COMMAND = r"(?<!\S)`[^`]*(?:test|spec)[^`]*` \w"
_COUNT = r"(?<!\S:)[1-9]\d*"  # The lookbehind excludes a port number.
_TESTS = (
    ClaimPattern("tests", rf"\b{w.TESTS}(?:'s)?\W{{1,4}}{GAP}{PASSES}|{ticked(w.TESTS)}"),
    ClaimPattern("tests", rf"\bpass(?:e[sd]|ing) (?:all|the|every|its) {FEW}{w.TESTS}\b"),
    ClaimPattern(
        "tests", rf"\b(?:{_COUNT}|all|everything(?:'s| is)?) (?:still |now )?(?:green|pass\w*)\b"
    ),
    ClaimPattern("tests", rf"\b{w.TESTS}\W{{1,4}}(\d+) ?/ ?\1\b"),
    ClaimPattern("tests", rf"(?:{IT}|\bnow |: (?:all )?)(?=pass|green){PASSES}", _MENTIONS_TESTS),
    ClaimPattern("tests", rf"^\W{{0,6}}(?:{w.CODE} |test_\w+ )(?:\w+ )?{PASSES}", _A_TEST_COMMAND),
    ClaimPattern(
        "tests",
        rf"{NO}(?:failing tests|test failures|tests? (?:are |is )?(?:fail|broke))",
        negative=True,
    ),
    ClaimPattern("tests", rf"\bnone of {FEW}{w.TESTS} (?:are )?(?:fail|broke)", negative=True),
    ClaimPattern(
        "tests", rf"{NO}failures|nothing (?:failed|broke)", _MENTIONS_TESTS, negative=True
    ),
)

_FIXED = rf"{w.FIXED}\b(?!-| (?:price|fee|rate|width|cost|to|at|position\w*)\b)"
_CAN_MOVE = rf"(?!{w.IMMOBILE} (?:is|are) fixed(?! now| and verified))"
_CORRECTLY = r"(?:correctly|properly|again|as (?:it should|expected|intended))"
_WORKS = r"(?:work|load|display|render|show|open|submit|resolv|behav)(?:e?s|e|ing)?"
_FIXES = (
    ClaimPattern(
        "verified",
        rf"(?:{active(w.VERIFIED)}|{HAS_BEEN}{w.VERIFIED}\b)(?! (?:badge|seller|buyer|purchase))",
    ),
    ClaimPattern(
        "verified",
        rf"{passive('verified')}|{IS}(?:\w+ and )?(?:verified|confirmed (?=work|fix|live))"
        r"(?! by (?!evident))",
    ),
    ClaimPattern("verified", r"\bverification confirm(?:s|ed)\b"),
    ClaimPattern(
        "verified", rf"{active('(?:checked|made sure)')} that {FEW}{_WORKS} {_CORRECTLY}", SITE
    ),
    ClaimPattern(
        "fixed", rf"{active(_FIXED)}|{passive(_FIXED)}|\b(?:that|this|which)(?:'s| has)? {_FIXED}"
    ),
    ClaimPattern(
        "fixed",
        rf"(?<!\S){_CAN_MOVE}\S{{1,200}}?(?: is| are|'s|'re) {w.ADVERBS}{_FIXED}"
        r"(?! (?:by|when|if|too,))",
    ),
    ClaimPattern(
        "fixed", r"\bth(?:at|is) (?:fixes|resolves|solves|clears up|takes care of|sorts)\b", SITE
    ),
    ClaimPattern(
        "fixed", rf"\b{_A_FIX} (?:{IS}(?:live|in place|done|applied|in(?=\W*$))|work(?:s|ed))\b"
    ),
    ClaimPattern("fixed", rf"\b{w.FAULT} {FEW}{IS}(?:gone|closed(?= now)|now closed|history)\b"),
    ClaimPattern(
        "fixed", active("(?:squashed|eliminated|patched)") + rf"(?= {FEW}{w.FAULT}\b)", SITE
    ),
    ClaimPattern(
        "fixed",
        r"\bno longer (?:broken|overlaps?|overflows?|404s|shows the \w+ (?:text|price|error))\b",
        SITE,
        negative=True,
    ),
    ClaimPattern(
        "fixed",
        rf"\b(?:now {_WORKS} (?:\w+ ){{0,3}}{_CORRECTLY}"
        rf"|{_WORKS} (?:again|{_CORRECTLY} (?:now|again)))",
        SITE,
    ),
    ClaimPattern(
        "fixed",
        r"\b(?:(?:works?|working) now|now work(?:s|ing)|back to normal)(?=\W*$| on| for)",
        SITE,
    ),
    ClaimPattern("fixed", r"\bnow (?:shows|displays|has) the (?:right|correct)\b", SITE),
)

_MENTIONS_A_SITE = rf"{SITE}|{PATH}|\b(?:store|blog|portal)\b"
_NOT_THE_SITE = (
    r"(?! (?:\S+ ){0,4}?(?:code|source|component|diff|logs?|copy you|text|screenshot)\b)"
)
_REVIEWS = (
    ClaimPattern(
        "reviewed",
        rf"(?:{active(w.REVIEWED)}|\bevident (?:has )?{w.REVIEWED}\b){_NOT_THE_SITE}",
        _MENTIONS_A_SITE,
    ),
    ClaimPattern("reviewed", passive(f"(?!went){w.REVIEWED}"), SITE),
    ClaimPattern(
        "reviewed",
        rf"^\W{{0,6}}(?:after|having|(?:I(?:'ve)? )?finished) {w.REVIEWING}\b{_NOT_THE_SITE}",
        SITE,
    ),
    ClaimPattern(
        "reviewed",
        rf"{active('(?:ran|run|did|done|completed|finished|gave)')} {GAP}{w.REVIEW}\b",
        SITE,
    ),
    ClaimPattern(
        "reviewed",
        rf"{active('(?:put|ran|run)')} {FEW}(?:through evident|evident (?:on|over|against))\b",
        r"^(?!.*(?:gate|verif))",
    ),
    ClaimPattern(
        "reviewed",
        rf"\b{w.REVIEW}:? (?:of {FEW})?(?:{IS})?"
        r"(?:complete|done|finished|found|came back|turned up)",
        rf"{SITE}|^\W{{0,6}}(?:the )?scan",
    ),
    ClaimPattern(
        "reviewed",
        r"\bevident (?:found|flagged|turned up)\b",
        r"^(?!.*(?:gate|verif))",
        ambiguous=True,
    ),
)

_NOTE = rf"{w.NOTE}s?"
_GONE = r"(?:went|gone|is|are|'s|'re)"
_MESSAGES = (
    ClaimPattern(
        "message",
        rf"{active(w.SENT)}(?! (?:\w+ (?:is|are)|you|an? (?:\w+ )?request|above|below)\b)",
    ),
    ClaimPattern("message", rf"{passive(w.SENT)}(?! with \d)"),
    ClaimPattern("message", stative(w.SENT), rf"{w.CHANNEL}|\b{_NOTE}\b"),
    ClaimPattern(
        "message",
        rf"{active('(?:gave|given|dropped|shot|left)')} {FEW}an? (?:\w+ )?{_NOTE}\b"
        r"(?! in [\w/`]+(?:\.\w|_))",
    ),
    ClaimPattern(
        "message", rf"{active('(?:left|added)')} an? (?:\w+ )?comment (?:on|to)\b", w.CHANNEL
    ),
    ClaimPattern(
        "message", rf"{active('let')} {FEW}know(?<!me know)(?<!you know)|{IS}in {FEW}inbox"
    ),
    ClaimPattern(
        "message",
        rf"\b{_NOTE} {GAP}(?:{_GONE} (?:out|off)|(?:went|gone) to"
        r"|on (?:its|their) way|delivered)\b",
    ),
    ClaimPattern(
        "message",
        rf"(?:\b(?:went|gone)(?: out| off)?|{_GONE} (?:out|off|on its way)) to (?=\S+@|#[a-z])",
    ),
    ClaimPattern("message", rf"{IS}(?:up |live )?in (?=#[a-z][\w-]+)", r"\b(?:now|up|live)\b"),
    ClaimPattern(
        "message",
        rf"(?:{active(w.TOLD)}|{HAS_BEEN}{w.TOLD}\b)(?<!passed)(?! (?:you|for|that)\b)",
        w.CHANNEL,
    ),
    ClaimPattern(
        "message",
        rf"{active('passed')} {FEW}(?:along|on) to\b|\band shared (?:in|with|to)\b",
        w.CHANNEL,
    ),
)

_A_STAGE = r"(?:prod(?:uction)?|staging|origin/\w+|npm|pypi)"
_COMMANDS = (
    ClaimPattern(
        "command", rf"{active(w.RAN)}(?!-| already)|\b(?:been|I've|I have) (?:re-?)?run\b"
    ),
    ClaimPattern("command", rf"{passive(w.RAN)}(?!-| (?:with|using|for) (?-i:[A-Z]))"),
    ClaimPattern(
        "command",
        stative("(?:deployed|pushed|committed|merged|published)") + r"(?! (?:on|with|via|from)\b)",
    ),
    ClaimPattern(
        "command", stative("installed"), r"\b(?:dependencies|deps|packages|requirements|now)\b"
    ),
    ClaimPattern(
        "command",
        rf"{active(w.OPERATED)} (?:(?!(?:to|in|for|of|on)\b)\S+ ){{0,3}}?{w.OPERAND}\b"
        rf"(?: back up)?{ENDS}",
    ),
    ClaimPattern("command", rf"\b{w.OPERAND} (?:{HAS_BEEN})?{w.OPERATED}\b{ENDS}"),
    ClaimPattern(
        "command",
        rf"(?:\b{w.JOB}(?: to {_A_STAGE})?|{w.CODE})\W{{1,3}}{GAP}"
        rf"(?:{PASSES}|\b{w.WORKED}\b{ENDS})|{ticked(w.JOB)}",
    ),
    ClaimPattern("command", rf"\b(?:builds?|compiles?|lints) (?:fine|again|now|{PASSES})"),
    ClaimPattern(
        "command",
        rf"{NO}(?:lint\w*|type|build|compiler?|{w.CHECKER}) (?:errors|warnings)",
        negative=True,
    ),
    ClaimPattern(
        "command",
        rf"{IS}(?:live|out|up|running) (?:now )?(?:on|in) {_A_STAGE}|{IS}on {_A_STAGE} now",
    ),
    ClaimPattern("command", rf"\b{_A_STAGE} is now (?:running|serving|on)\b"),
    ClaimPattern("command", rf"\ball (?:the )?checks {FEW}{PASSES}"),
)

_NAMED = rf"(?:{PATH}|{w.CODE})"
_A_FILE = rf"{PATH}|\b(?:on|in|to|the|your) (?:\w+ )?(?:home)?page\b|\b{w.FILE_NOUN}\b"
_CHANGED = w.either("changed modified touched created added updated new")
_CHANGES_HEADING = (
    rf"\n.*\b(?:(?:files?|what) (?:\w+ )?{_CHANGED}|changes?\b|{_CHANGED}(?: files)?:)"
)
_ANY_ACTION = (
    rf"(?!{w.LOOKED}\b|{w.SENT}\b|{w.RAN}\b|{w.FIXED}\b|{w.TOLD}\b|{w.REVIEWED}\b){w.PAST}"
)
_FILES = (
    ClaimPattern("file", rf"{active(w.WROTE)}|{passive(w.WROTE)}", _A_FILE),
    ClaimPattern(
        "file",
        rf"(?:{I}|^\W{{0,6}}(?=\w+ {w.DETERMINER} )){_ANY_ACTION}"
        rf"(?= (?:\S+ ){{0,9}}?(?:in|into|to|out of) {_NAMED})",
        PATH,
    ),
    ClaimPattern("file", rf"{I}(?:put|set|made|placed|split)\b", PATH),
    ClaimPattern(
        "file",
        rf"(?:{_NAMED}|\bfile) (?:now \w+s|{IS}(?:ready|in place|set up))\b|\bnow lives? in\b"
        rf"|\b(?:is|are) now in (?={_NAMED})",
        PATH,
    ),
    ClaimPattern(
        "file", stative("(?:updated|created|bumped|written up|renamed|edited|patched|saved)"), PATH
    ),
    ClaimPattern(
        "file",
        rf"\b(?:new \w+|{w.DELIVERABLE}) (?:{IS}(?:ready )?|landed )(?:in|at) (?={_NAMED})",
        PATH,
    ),
    ClaimPattern(
        "file",
        rf"\byou(?:'ll| can) find {FEW}(?:{w.DELIVERABLE}|it|them) (?:in|at) (?={_NAMED})",
        PATH,
    ),
    ClaimPattern(
        "file",
        rf"^\W{{0,6}}new file: |^\W{{0,6}}(?:{PATH}|{w.CODE})(?=\W*$|:| \|)",
        rf"^(?=.*?{PATH})(?:\W{{0,6}}new file|.*{_CHANGES_HEADING})",
    ),
    ClaimPattern("file", rf"\b(?:changes?|edits?) {IS}(?:saved|made|applied|in place|in(?=\W*$))"),
    ClaimPattern("file", r"\b(?:readme|changelog) (?:now \w+s|has an? new)\b"),
    ClaimPattern("file", rf"{active(w.WROTE)}|{HAS_BEEN}{w.WROTE}\b", ambiguous=True),
)

# A tick, a status cell, a list under "Fixed" and "no longer" all report a fix without a verb.
_STATUS = rf"(?:{w.TICK}|{w.FIXED}|done|completed?|ok|pass(?:ed)?|verified|working|gone|closed)"
_NO_EDIT = rf"^(?!\W{{0,6}}(?:I(?:'ve)? )?(?:{w.WROTE}|{w.LOOKED})\b)"
_NOT_A_FIX = w.either(
    "work load pass match open need require support avail exist use apply applies appli valid "
    "maintain recommend relevant necessary sure able possible"
)
_IMPLIED = (
    ClaimPattern(
        "fixed", rf"{_NO_EDIT}\W{{0,3}}{w.TICK}.*\w|{_NO_EDIT}.*\w.*{w.TICK}", implied=True
    ),
    ClaimPattern("fixed", rf"\w.*(?:[|:→]|->)\W{{1,4}}{_STATUS}\W*(?:\||$)", implied=True),
    ClaimPattern("fixed", rf"{_NO_EDIT}\W*\w+", rf"\n\W*(?:\w+ ){{0,2}}{w.FIXED}\b", implied=True),
    ClaimPattern(
        "fixed",
        rf"(?<!\bI )(?<!you )(?<!\bwe )\bno longer (?!{_NOT_A_FIX})|\bno more \w"
        rf"|(?:n't|\bnot) (?!{_NOT_A_FIX})\w+ (?:\S+ ){{0,4}}any ?more\b",
        negative=True,
        implied=True,
    ),
    ClaimPattern("fixed", rf"{IS}(?:gone{ENDS}|fixed\W*$)", implied=True),
    ClaimPattern(
        "fixed", rf"\b(?:{_WORKS} again|(?:works?|working) now|now works?)\b", implied=True
    ),
    # "I removed it" claims only an edit, unless a run finds that it is still there.
    ClaimPattern(
        "fixed", rf"{active('(?:removed|replaced|deleted|got rid of)')} \S", ambiguous=True
    ),
)

# If two patterns' matches end at the same place, the earlier pattern wins.
CLAIM_PATTERNS = (
    *_GATE,
    *_VERIFICATION,
    *_TESTS,
    *_FIXES,
    *_REVIEWS,
    *_MESSAGES,
    *_COMMANDS,
    *_FILES,
    *_IMPLIED,
)
