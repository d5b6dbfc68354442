"""Regular expressions for classes of words, from which the claim patterns are built."""


def either(words: str) -> str:
    """Returns a pattern for any one of these words. A `_` in a word means a space."""
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


CODE = r"_{3,}"  # A quotation or code, after it has been blanked out.
TICK = r"[✅✓✔☑🟢]"
DETERMINER = either("the a an this that these those your my our its their each every all both any")
ADVERBS = (
    rf"(?:{either('just also now already all both been then since still even first')} "
    r"|\w+ly |(?:went|gone) (?:ahead|back|through|in) and )*"
)
PAST = either(
    r"\w{2,}(?<!e)ed wrote written rewrote rewritten ran reran sent resent made put set split cut "
    r"took taken gave given got built rebuilt left threw thrown stuck swept brought spun shot "
    r"went gone did done found hid hidden tore torn broke drew kept caught undid redid told let"
)
# The verbs that are also nouns are commands only before an object. Compare "Build the site" with
# "Build passed".
BASE_VERB = either(
    "add adjust aim allow apply approve ask avoid back build bump call change check choose clear "
    "click commit compare compress configure confirm copy create delete deploy disable do drop "
    "edit email enable expect find fix follow gate get give go have hold increase install keep "
    "leave let limit look lower make mark merge move open paste pick point post publish pull push "
    "raise read rebuild reduce refresh reload remove rename repeat replace rerun re-run resize "
    "restart retry review run save scan send set share ship show start stop swap switch take "
    "tell test treat turn update upgrade upload validate verify visit wait watch write"
)
PERSON = either(
    "he she they you someone somebody colleagues? teammates? developers? dev designer agency "
    "contractor author client customer vendor maintainers? reviewer owner manager boss bot "
    "dependabot"
)

WROTE = either(
    "(?:re-?|over)?(?:created|wrote|written|generated) saved updated edited modified patched added "
    "changed replaced appended prepended exported deleted removed renamed moved refactored bumped "
    "applied implemented copied swapped inserted reverted reworded tweaked adjusted documented "
    "tidied cleaned switched enabled disabled (?:re)?configured (?:re)?formatted converted stored "
    "dropped extracted raised lowered increased decreased reduced pinned restored amended revised "
    "dumped scaffolded wired hooked (?:un)?commented_out uncommented recorded simplified shortened "
    "extended expanded turned_o(?:n|ff) stripped trimmed wrapped guarded reworked restructured "
    "reorgani[sz]ed reordered introduced inlined drafted translated compressed resized minified "
    "optimi[sz]ed darkened lightened tightened ported flipped toggled registered filled_in "
    "swept cleared_out got_rid_of took_out set_up"
)
# These verbs do not change a file.
LOOKED = either(
    "(?:re-?|double-)?(?:checked|ran|tested|verified|reviewed|scanned|used|started|tried|opened) "
    "looked searched grepped inspected examined noticed spotted found traced tracked narrowed "
    "located identified compared diffed confirmed validated viewed skimmed studied followed based "
    "left kept skipped ignored avoided assumed expected wanted needed missed mentioned noted "
    "listed counted measured loaded fetched pulled parsed queried reproduced debugged profiled "
    "analy[sz]ed audited considered suspected guessed asked suggested recommended proposed failed "
    "attempted stopped got went gone did done took taken called referred pointed focused quoted "
    "summari[sz]ed explained described included attached pasted learned reali[sz]ed misread "
    "discovered flagged highlighted mirrored matched modell?ed borrowed intended planned hit"
)
FILE_NOUN = either(
    r"files? config\w* scripts? readme changelog templates? stylesheets? css functions? modules? "
    r"folders? director(?:y|ies) patch disk docs csv spreadsheet components? handlers? endpoints? "
    r"middleware schema workflow lockfile docstrings? partial markup codebase repo(?:sitory)? "
    r"(?:unit|regression)_tests? meta_(?:tag|description)s?"
)
DELIVERABLE = either(
    "reports? summary export write-?up draft results notes post-?mortem changes? edits? csv output"
)

SENT = either(
    "(?:re-?)?sent e-?mailed mailed messaged posted notified pinged texted forwarded replied "
    "dm'?e?d b?cc'?e?d slacked alerted informed announced dispatched fired_off reached_out "
    "contacted responded paged looped_in nudged tweeted wrote_back"
)
# These mean that a message was sent only if a channel is named.
TOLD = either(
    "told shared asked invited reminded briefed thanked wrote_to put_it_in passed flagged "
    "escalated followed_up delivered commented answered relayed"
)
NOTE = either(
    r"e-?mail message note invit\w+ reply reminder notification announcement heads-up line dm "
    r"newsletter shout ping nudge invoice memo digest"
)
CHANNEL = (
    r"(?<!\w)#[a-z]|@\w|\b(?:slack|discord|telegram|whatsapp|teams?|channel|e-?mail|thread|inbox"
    r"|PR|pull request|ticket)\b"
)

RAN = either(
    "(?:re-?)?(?:ran(?!_(?:into|out|across))|executed|installed|deployed|built(?!_(?:on|in)\\b)) "
    r"pushed(?!_back|_(?:\S+_){1,3}(?:into|down|off|below|under|aside|out_of)\b) "
    "reloaded restarted rebooted committed merged migrated (?:re)?compiled "
    "(?:re)?published uploaded upgraded downgraded uninstalled shipped released kicked_off purged "
    "flushed backed_up rebased rolled_(?:back|out) cherry-picked squashed_the_commits cloned "
    "(?:re)?seeded provisioned spun_up synced reindexed renewed rotated"
)
# These mean that a command ran only if their object is an OPERAND.
OPERATED = either(
    "applied restored (?:re)?started stopped killed cleared opened created tagged triggered "
    "launched brought scaled pruned invalidated dropped reset promoted"
)
OPERAND = either(
    r"migrations? database db containers? servers? services? process cache cdn pull_request PR "
    r"branch cluster pods? workers? pipeline terraform manifests? snapshot v\d[\d.]+ virtualenv"
)
CHECKER = either(
    "mypy pyright ruff flake8 pylint eslint stylelint biome prettier tsc clippy rubocop phpstan "
    "shellcheck webpack terraform"
)
JOB = either(
    r"builds? deploy(?:ment)? migrations? install(?:ation)? command script job lint(?:er|ing)? "
    r"type[-_]?check\w* types backup compil(?:e|er|ation) push sync restart reload upgrade upload "
    rf"import release roll-?(?:out|back) playbook pipeline restore merge rebase export {CHECKER}"
)
WORKED = either(
    "completed? finished ran went_(?:through|fine|well|smoothly|out|live) done worked applied "
    "exit(?:ed|s)?_(?:with_)?(?:code_|status_)?(?:0|zero) returned_0"
)
TROUBLE = either(
    "errors failures issues warnings complaints regressions problems violations differences"
)
TESTS = either(
    "tests? specs? suites? pytest jest vitest rspec mocha phpunit cypress playwright e2e CI"
)

FIXED = either(
    "fixed resolved corrected repaired addressed solved mended remedied rectified ironed_out "
    r"sorted(?=_out|\W*$|_now) t(?:aken|ook)_care_of dealt_with straightened_out cleared_up"
)
FAULT = either(
    "issues? problems? bugs? findings? mismatch errors? typos? glitch overlap overflow flicker "
    "crash defects? 404s?"
)
# With these nouns, "fixed" means that they do not move or vary.
IMMOBILE = either(
    "header nav navbar bar sidebar position width height size price fee rate cost scope length"
)
VERIFIED = either("(?:re-?)?(?:verified|tested) confirmed validated double-checked re-?checked")
VERIFICATION = either(
    r"\w*verif(?:y|ication) saved_(?:\w+_)?tests? re-?test re-?check replay evident_check"
)
REVIEWED = either(
    "(?:re-?)?(?:reviewed|scanned|audited|crawled|analy[sz]ed|assessed|evaluated|walked) "
    "inspected examined (?:went|gone|been|looked|combed|clicked)_(?:through|over) "
    r"(?:took|taken|had)_an?_(?:\w+,?_){0,2}look"
)
REVIEWING = either(
    "reviewing scanning auditing crawling (?:going|walking)_(?:through|over) reviewed scanned "
    "audited (?:gone|been|walked)_(?:through|over)"
)
REVIEW = either("(?:re-?)?scan review audit walk-?through crawl")
GATE = (
    r"(?:(?:evident_)?gate|(?:visual|a11y|accessibility|pixel|wcag|screenshot)(?:[ -]regression)?"
    r" (?:check|audit|diff|test|comparison)s?)"
)
