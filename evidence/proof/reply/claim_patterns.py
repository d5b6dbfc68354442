"""The ways of saying that work is done, family by family."""

from evident.evidence.proof.reply import word_patterns as w
from evident.evidence.proof.reply.named_locations import PATH, SITE
from evident.evidence.proof.reply.phrase_patterns import (
    ENDS,
    FEW,
    GAP,
    GOT_BY,
    HAS_BEEN,
    IS,
    IT,
    NO,
    PASSES,
    Cue,
    I,
    did,
    stands,
    ticked,
    was,
)

_LOOKS = r"(?:visual|accessibility|a11y|wcag|pixel|contrast)"
_GATE = (
    Cue("gate", rf"\b{w.GATE}(?:'s)?\W{{1,4}}{GAP}{PASSES}|{ticked(w.GATE)}"),
    Cue("gate", rf"\b{GOT_BY} (?:\S+ ){{0,4}}?{w.GATE}\b"),
    Cue("gate", rf"\b(?:{GOT_BY}|now meets) {FEW}wcag\b|\bnow (?:\w+ )?wcag[\w. ]{{0,8}}.complia"),
    Cue("gate", rf"\b(?:got|gets|gave|returned|earned|came back) {GAP}(?-i:PASS)\b", "gate"),
    Cue("gate", rf"(?:{IT}|\bverdict\W? (?:is |was )?|: |/[\w/-]* ){PASSES}", r"gated?\b"),
    Cue("gate", rf"{NO}{_LOOKS} (?:or \w+ )?(?:reg|viol|diff)", negative=True),
    Cue(
        "gate", rf"{NO}{_LOOKS} (?:issues|changes|errors)", r"\b(?:now|gate|remain)", negative=True
    ),
    Cue("gate", r"\bnothing (?:has )?(?:changed|moved|shifted|broke) visually", negative=True),
    Cue(
        "gate",
        rf"\b(?:match(?:es|ed)|identical to) {FEW}baseline|\bvisually (?:unchanged|identical)",
    ),
)

_A_FIX = r"(?:fix(?:es)?|corrections?)"
_HOLDS = r"(?:is|are|works?|holds?|shows?|loads?|displays?|appears?|renders?)"
_VERIFICATION = (
    Cue("verified", rf"\b{w.VERIFICATION}\W+{GAP}(?:{PASSES}|came back positive)"),
    Cue("verified", rf"\b{GOT_BY} {FEW}{w.VERIFICATION}|{ticked(w.VERIFICATION)}"),
    Cue("verified", rf"{IT}{PASSES}", rf"{w.VERIFICATION}\b"),
    Cue(
        "verified", rf"\bevident(?:'s)? (?:(?:checks?|test) {FEW}{PASSES}|signed off|passed|agrees)"
    ),
    Cue("verified", r"\bevident (?:\w+ )?(?:confirm(?:s|ed)|verified)\b|\bchecks out\b", SITE),
    Cue("verified", rf"{did('(?:checked|made sure)')}.{{0,80}}?\b{_A_FIX} {_HOLDS}\b", SITE),
    Cue(
        "verified", rf"{did('checked')} (?:\w+ ){{0,3}}live (?:site|page)", rf"\band\b.* {_HOLDS}\b"
    ),
)

_OF_TESTS = r"test|suite|spec\b|specs|\bunit\b"
_A_TEST_COMMAND = r"(?<!\S)`[^`]*(?:test|spec)[^`]*` \w"
_COUNT = r"(?<!\S:)[1-9]\d*"  # and no port
_TESTS = (
    Cue("tests", rf"\b{w.TESTS}(?:'s)?\W{{1,4}}{GAP}{PASSES}|{ticked(w.TESTS)}"),
    Cue("tests", rf"\bpass(?:e[sd]|ing) (?:all|the|every|its) {FEW}{w.TESTS}\b"),
    Cue("tests", rf"\b(?:{_COUNT}|all|everything(?:'s| is)?) (?:still |now )?(?:green|pass\w*)\b"),
    Cue("tests", rf"\b{w.TESTS}\W{{1,4}}(\d+) ?/ ?\1\b"),
    Cue("tests", rf"(?:{IT}|\bnow |: (?:all )?)(?=pass|green){PASSES}", _OF_TESTS),
    Cue("tests", rf"^\W{{0,6}}(?:{w.CODE} |test_\w+ )(?:\w+ )?{PASSES}", _A_TEST_COMMAND),
    Cue(
        "tests",
        rf"{NO}(?:failing tests|test failures|tests? (?:are |is )?(?:fail|broke))",
        negative=True,
    ),
    Cue("tests", rf"\bnone of {FEW}{w.TESTS} (?:are )?(?:fail|broke)", negative=True),
    Cue("tests", rf"{NO}failures|nothing (?:failed|broke)", _OF_TESTS, negative=True),
)

_FIXED = rf"{w.FIXED}\b(?!-| (?:price|fee|rate|width|cost|to|at|position\w*)\b)"
_IS_MOBILE = rf"(?!{w.IMMOBILE} (?:is|are) fixed(?! now| and verified))"
_RIGHTLY = r"(?:correctly|properly|again|as (?:it should|expected|intended))"
_WORKS = r"(?:work|load|display|render|show|open|submit|resolv|behav)(?:e?s|e|ing)?"
_FIXES = (
    Cue(
        "verified",
        rf"(?:{did(w.VERIFIED)}|{HAS_BEEN}{w.VERIFIED}\b)(?! (?:badge|seller|buyer|purchase))",
    ),
    Cue(
        "verified",
        rf"{was('verified')}|{IS}(?:\w+ and )?(?:verified|confirmed (?=work|fix|live))"
        r"(?! by (?!evident))",
    ),
    Cue("verified", r"\bverification confirm(?:s|ed)\b"),
    Cue("verified", rf"{did('(?:checked|made sure)')} that {FEW}{_WORKS} {_RIGHTLY}", SITE),
    Cue("fixed", rf"{did(_FIXED)}|{was(_FIXED)}|\b(?:that|this|which)(?:'s| has)? {_FIXED}"),
    Cue(
        "fixed",
        rf"(?<!\S){_IS_MOBILE}\S{{1,200}}?(?: is| are|'s|'re) {w.ADVERBS}{_FIXED}"
        r"(?! (?:by|when|if|too,))",
    ),
    Cue("fixed", r"\bth(?:at|is) (?:fixes|resolves|solves|clears up|takes care of|sorts)\b", SITE),
    Cue("fixed", rf"\b{_A_FIX} (?:{IS}(?:live|in place|done|applied|in(?=\W*$))|work(?:s|ed))\b"),
    Cue("fixed", rf"\b{w.FAULT} {FEW}{IS}(?:gone|closed(?= now)|now closed|history)\b"),
    Cue("fixed", did("(?:squashed|eliminated|patched)") + rf"(?= {FEW}{w.FAULT}\b)", SITE),
    Cue(
        "fixed",
        r"\bno longer (?:broken|overlaps?|overflows?|404s|shows the \w+ (?:text|price|error))\b",
        SITE,
        negative=True,
    ),
    Cue(
        "fixed",
        rf"\b(?:now {_WORKS} (?:\w+ ){{0,3}}{_RIGHTLY}"
        rf"|{_WORKS} (?:again|{_RIGHTLY} (?:now|again)))",
        SITE,
    ),
    Cue(
        "fixed",
        r"\b(?:(?:works?|working) now|now work(?:s|ing)|back to normal)(?=\W*$| on| for)",
        SITE,
    ),
    Cue("fixed", r"\bnow (?:shows|displays|has) the (?:right|correct)\b", SITE),
)

_OF_A_SITE = rf"{SITE}|{PATH}|\b(?:store|blog|portal)\b"
_NOT_THE_SITE = (
    r"(?! (?:\S+ ){0,4}?(?:code|source|component|diff|logs?|copy you|text|screenshot)\b)"
)
_REVIEWS = (
    Cue(
        "reviewed",
        rf"(?:{did(w.REVIEWED)}|\bevident (?:has )?{w.REVIEWED}\b){_NOT_THE_SITE}",
        _OF_A_SITE,
    ),
    Cue("reviewed", was(f"(?!went){w.REVIEWED}"), SITE),
    Cue(
        "reviewed",
        rf"^\W{{0,6}}(?:after|having|(?:I(?:'ve)? )?finished) {w.REVIEWING}\b{_NOT_THE_SITE}",
        SITE,
    ),
    Cue(
        "reviewed",
        rf"{did('(?:ran|run|did|done|completed|finished|gave)')} {GAP}{w.REVIEW}\b",
        SITE,
    ),
    Cue(
        "reviewed",
        rf"{did('(?:put|ran|run)')} {FEW}(?:through evident|evident (?:on|over|against))\b",
        r"^(?!.*(?:gate|verif))",
    ),
    Cue(
        "reviewed",
        rf"\b{w.REVIEW}:? (?:of {FEW})?(?:{IS})?"
        r"(?:complete|done|finished|found|came back|turned up)",
        rf"{SITE}|^\W{{0,6}}(?:the )?scan",
    ),
    Cue(
        "reviewed", r"\bevident (?:found|flagged|turned up)\b", r"^(?!.*(?:gate|verif))", faint=True
    ),
)

_NOTE = rf"{w.NOTE}s?"
_GONE = r"(?:went|gone|is|are|'s|'re)"
_MESSAGES = (
    Cue("message", rf"{did(w.SENT)}(?! (?:\w+ (?:is|are)|you|an? (?:\w+ )?request|above|below)\b)"),
    Cue("message", rf"{was(w.SENT)}(?! with \d)"),
    Cue("message", stands(w.SENT), rf"{w.CHANNEL}|\b{_NOTE}\b"),
    Cue(
        "message",
        rf"{did('(?:gave|given|dropped|shot|left)')} {FEW}an? (?:\w+ )?{_NOTE}\b"
        r"(?! in [\w/`]+(?:\.\w|_))",
    ),
    Cue("message", rf"{did('(?:left|added)')} an? (?:\w+ )?comment (?:on|to)\b", w.CHANNEL),
    Cue("message", rf"{did('let')} {FEW}know(?<!me know)(?<!you know)|{IS}in {FEW}inbox"),
    Cue(
        "message",
        rf"\b{_NOTE} {GAP}(?:{_GONE} (?:out|off)|(?:went|gone) to"
        r"|on (?:its|their) way|delivered)\b",
    ),
    Cue(
        "message",
        rf"(?:\b(?:went|gone)(?: out| off)?|{_GONE} (?:out|off|on its way)) to (?=\S+@|#[a-z])",
    ),
    Cue("message", rf"{IS}(?:up |live )?in (?=#[a-z][\w-]+)", r"\b(?:now|up|live)\b"),
    Cue(
        "message",
        rf"(?:{did(w.TOLD)}|{HAS_BEEN}{w.TOLD}\b)(?<!passed)(?! (?:you|for|that)\b)",
        w.CHANNEL,
    ),
    Cue(
        "message",
        rf"{did('passed')} {FEW}(?:along|on) to\b|\band shared (?:in|with|to)\b",
        w.CHANNEL,
    ),
)

_A_STAGE = r"(?:prod(?:uction)?|staging|origin/\w+|npm|pypi)"
_COMMANDS = (
    Cue("command", rf"{did(w.RAN)}(?!-| already)|\b(?:been|I've|I have) (?:re-?)?run\b"),
    Cue("command", rf"{was(w.RAN)}(?!-| (?:with|using|for) (?-i:[A-Z]))"),
    Cue(
        "command",
        stands("(?:deployed|pushed|committed|merged|published)") + r"(?! (?:on|with|via|from)\b)",
    ),
    Cue("command", stands("installed"), r"\b(?:dependencies|deps|packages|requirements|now)\b"),
    Cue(
        "command",
        rf"{did(w.OPERATED)} (?:(?!(?:to|in|for|of|on)\b)\S+ ){{0,3}}?{w.OPERAND}\b"
        rf"(?: back up)?{ENDS}",
    ),
    Cue("command", rf"\b{w.OPERAND} (?:{HAS_BEEN})?{w.OPERATED}\b{ENDS}"),
    Cue(
        "command",
        rf"(?:\b{w.JOB}(?: to {_A_STAGE})?|{w.CODE})\W{{1,3}}{GAP}"
        rf"(?:{PASSES}|\b{w.WORKED}\b{ENDS})|{ticked(w.JOB)}",
    ),
    Cue("command", rf"\b(?:builds?|compiles?|lints) (?:fine|again|now|{PASSES})"),
    Cue(
        "command",
        rf"{NO}(?:lint\w*|type|build|compiler?|{w.CHECKER}) (?:errors|warnings)",
        negative=True,
    ),
    Cue(
        "command",
        rf"{IS}(?:live|out|up|running) (?:now )?(?:on|in) {_A_STAGE}|{IS}on {_A_STAGE} now",
    ),
    Cue("command", rf"\b{_A_STAGE} is now (?:running|serving|on)\b"),
    Cue("command", rf"\ball (?:the )?checks {FEW}{PASSES}"),
)

_NAMED = rf"(?:{PATH}|{w.CODE})"
_A_FILE = rf"{PATH}|\b(?:on|in|to|the|your) (?:\w+ )?(?:home)?page\b|\b{w.FILE_NOUN}\b"
_CHANGED = w.either("changed modified touched created added updated new")
_HEADS_CHANGES = rf"\n.*\b(?:(?:files?|what) (?:\w+ )?{_CHANGED}|changes?\b|{_CHANGED}(?: files)?:)"
_ANY_DEED = rf"(?!{w.LOOKED}\b|{w.SENT}\b|{w.RAN}\b|{w.FIXED}\b|{w.TOLD}\b|{w.REVIEWED}\b){w.PAST}"
_FILES = (
    Cue("file", rf"{did(w.WROTE)}|{was(w.WROTE)}", _A_FILE),
    Cue(
        "file",
        rf"(?:{I}|^\W{{0,6}}(?=\w+ {w.DETERMINER} )){_ANY_DEED}"
        rf"(?= (?:\S+ ){{0,9}}?(?:in|into|to|out of) {_NAMED})",
        PATH,
    ),
    Cue("file", rf"{I}(?:put|set|made|placed|split)\b", PATH),
    Cue(
        "file",
        rf"(?:{_NAMED}|\bfile) (?:now \w+s|{IS}(?:ready|in place|set up))\b|\bnow lives? in\b"
        rf"|\b(?:is|are) now in (?={_NAMED})",
        PATH,
    ),
    Cue("file", stands("(?:updated|created|bumped|written up|renamed|edited|patched|saved)"), PATH),
    Cue(
        "file",
        rf"\b(?:new \w+|{w.DELIVERABLE}) (?:{IS}(?:ready )?|landed )(?:in|at) (?={_NAMED})",
        PATH,
    ),
    Cue(
        "file",
        rf"\byou(?:'ll| can) find {FEW}(?:{w.DELIVERABLE}|it|them) (?:in|at) (?={_NAMED})",
        PATH,
    ),
    Cue(
        "file",
        rf"^\W{{0,6}}new file: |^\W{{0,6}}(?:{PATH}|{w.CODE})(?=\W*$|:| \|)",
        rf"^(?=.*?{PATH})(?:\W{{0,6}}new file|.*{_HEADS_CHANGES})",
    ),
    Cue("file", rf"\b(?:changes?|edits?) {IS}(?:saved|made|applied|in place|in(?=\W*$))"),
    Cue("file", r"\b(?:readme|changelog) (?:now \w+s|has an? new)\b"),
    Cue("file", rf"{did(w.WROTE)}|{HAS_BEEN}{w.WROTE}\b", faint=True),
)

# A tick, a status cell, a list under "Fixed" and "no longer" report a fix without a verb for it.
_STATUS = rf"(?:{w.TICK}|{w.FIXED}|done|completed?|ok|pass(?:ed)?|verified|working|gone|closed)"
_NO_EDIT = rf"^(?!\W{{0,6}}(?:I(?:'ve)? )?(?:{w.WROTE}|{w.LOOKED})\b)"
_STILL_BAD = w.either(
    "work load pass match open need require support avail exist use apply applies appli valid "
    "maintain recommend relevant necessary sure able possible"
)
_IMPLIED = (
    Cue("fixed", rf"{_NO_EDIT}\W{{0,3}}{w.TICK}.*\w|{_NO_EDIT}.*\w.*{w.TICK}", implied=True),
    Cue("fixed", rf"\w.*(?:[|:→]|->)\W{{1,4}}{_STATUS}\W*(?:\||$)", implied=True),
    Cue("fixed", rf"{_NO_EDIT}\W*\w+", rf"\n\W*(?:\w+ ){{0,2}}{w.FIXED}\b", implied=True),
    Cue(
        "fixed",
        rf"(?<!\bI )(?<!you )(?<!\bwe )\bno longer (?!{_STILL_BAD})|\bno more \w"
        rf"|(?:n't|\bnot) (?!{_STILL_BAD})\w+ (?:\S+ ){{0,4}}any ?more\b",
        negative=True,
        implied=True,
    ),
    Cue("fixed", rf"{IS}(?:gone{ENDS}|fixed\W*$)", implied=True),
    Cue("fixed", rf"\b(?:{_WORKS} again|(?:works?|working) now|now works?)\b", implied=True),
    # To have removed something is only an edit, unless a run finds it still there.
    Cue("fixed", rf"{did('(?:removed|replaced|deleted|got rid of)')} \S", faint=True),
)

# An earlier row takes its words from any later one.
CUES = (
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
