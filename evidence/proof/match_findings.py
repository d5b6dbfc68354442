"""Checks a claim of a fix against the finding or the test that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from evident.evidence.proof.records import Claim, ClaimResult, RunReceipt, RunTopic, TopicState
from evident.evidence.proof.reply import claim_subjects
from evident.evidence.proof.reply.claim_subjects import ClaimSubject
from evident.evidence.proof.reply.clauses import split_clauses
from evident.evidence.proof.reply.find_claims import admits_failure, find_claims
from evident.evidence.proof.reply.named_locations import names_a_location
from evident.evidence.proof.run_coverage import Receipts, is_on_a_named_page
from evident.evidence.proof.synonyms import extract_terms
from evident.evidence.text.normalize import count, tidy

_STATE_PHRASES: dict[TopicState, str] = {
    "passed": "passed",
    "fixed": "is fixed",
    "unchanged": "passed, as it did before the change",
    "failed": "failed",
    "inconclusive": "was inconclusive",
    "open": "is still open",
    "changed": "was only reworded and needs review",
    "not_rechecked": "was not rechecked",
    "untested": "was not tested",
}
_EVERYTHING = re.compile(
    r"\beverything\b|\b(?:all|every)\b(?! (?:two|three|four|five|\d))(?: \w+){0,3} "
    r"(?:issue|problem|finding|bug|flaw|fixed|resolved)",
    re.IGNORECASE,
)
_NUMBER_OF_FIXES = re.compile(
    r"\b(both|two|three|four|five|\d{1,2}) (?:\w+ ){0,2}?(?:issues|problems|findings|bugs|fixes"
    r"|(?:are|were) (?:now )?(?:fixed|resolved))",
    re.IGNORECASE,
)
_NUMBERS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5}


@dataclass(frozen=True, eq=False)
class ReportedTopic:
    """A topic, and the run that reports it."""

    topic: RunTopic
    run: RunReceipt

    @property
    def key(self) -> str:
        return self.topic.finding or self.topic.name

    def describe(self) -> str:
        name, run = tidy(self.topic.name, 120), self.run.run_id[:8]
        return f"{self.topic.kind} “{name}” {_STATE_PHRASES[self.topic.state]} (run {run})"


class TopicEvidence:
    """The latest state of each topic in a site's runs, divided into passes and the others."""

    def __init__(
        self, runs: Receipts, passing: Receipts, edited_at: str, *, needs_fix: bool
    ) -> None:
        """Collects the topics of `runs`. Only those of the `passing` runs can count as passes.

        With `needs_fix`, a test that also passed before the change is not a pass.
        """
        good = ("passed", "fixed") if needs_fix else ("passed", "fixed", "unchanged")
        self._edited_at = edited_at
        # A later run's result for a topic replaces an earlier one.
        latest = {
            (run.site, topic.kind, topic.name, topic.paths, topic.state == "untested"): entry
            for run in runs
            for topic in run.topics
            for entry in [ReportedTopic(topic, run)]
        }
        entries = list(latest.values())
        fresh = {run.run_id for run in passing}
        self.passes = [e for e in entries if e.topic.state in good and e.run.run_id in fresh]
        self._last_pass = {
            (entry.run.site, entry.key, path): entry
            for entry in self.passes
            for path in ("", *entry.topic.paths)
        }
        self.others = [entry for entry in entries if not self._is_settled(entry)]
        self._terms = {entry: claim_subjects.extract_topic_terms(entry.topic) for entry in entries}
        pages = (f"{' '.join(run.paths)} {run.site}" for run in passing)
        self._page_words = {term for page in pages for term in _extract_page_terms(page)}

    def judge_claim(self, claim: Claim, subject: ClaimSubject | None) -> ClaimResult | None:
        """Judges the claim by its subject, or else by its context.

        Returns None if the claim is about the run as a whole and no topic is against it.
        """
        if subject and (named := self._remove_page_names(subject)).head:
            return self.judge_subject(claim, named) or self._reject_unmatched(named)
        return (
            self._judge_by_count(claim)
            or self._judge_by_context(claim)
            or self._judge_whole_site(claim)
        )

    def judge_subject(self, claim: Claim, subject: ClaimSubject) -> ClaimResult | None:
        """Judges by the topic that best matches the subject. Returns None if none matches."""
        passes, others = (self._score_topics(claim, subject, e) for e in (self.passes, self.others))
        # The checks of one test match equally, so the one whose words are in the sentence is cited.
        said = set(re.findall(r"\w+", claim.sentence))
        unsaid = {entry: len(set(re.findall(r"\w+", entry.topic.name)) - said) for entry in passes}
        best = max(passes, key=lambda entry: (passes[entry], -unsaid[entry]), default=None)
        covered = {path for entry in passes for path in entry.topic.paths}
        for entry in sorted(others, key=lambda e: (others[e], e.run.began), reverse=True):
            refutes = self._refutes(entry, best)
            wins_a_tie = refutes or _is_left_elsewhere(entry, covered)
            if best is None or entry.key == best.key or others[entry] + wins_a_tie > passes[best]:
                return self._reject(entry, refutes)
        return _accept([best]) if best else None

    def describe_others(self) -> list[str]:
        """Describes each topic that did not pass, once, with failures first."""
        newest_first = self.others[::-1]
        ranked = sorted(
            newest_first,
            key=lambda e: (e.topic.state == "untested", e.topic.state != "failed"),
        )
        first = {entry.key: entry for entry in reversed(ranked)}
        return [self._describe_other(entry) for entry in ranked if first[entry.key] is entry]

    def _remove_page_names(self, subject: ClaimSubject) -> ClaimSubject:
        """Removes the terms that only name a page, as "Checkout" does in "Checkout is fixed"."""
        said = set(_extract_page_terms(subject.words)) & self._page_words
        tested = {term for entry in self.passes for term in self._terms[entry]}
        return subject.without(set(extract_terms(" ".join(said))) - tested)

    def _score_topics(
        self, claim: Claim, subject: ClaimSubject, entries: Sequence[ReportedTopic]
    ) -> dict[ReportedTopic, int]:
        here = (entry for entry in entries if is_on_a_named_page(claim.words, entry.topic))
        return {
            e: points
            for e in here
            if (points := claim_subjects.score_match(subject, self._terms[e]))
        }

    def _is_settled(self, entry: ReportedTopic) -> bool:
        """Tells whether the topic's finding has a pass that no later run refutes."""
        path = entry.topic.paths[0] if entry.topic.is_per_page else ""
        passed = self._last_pass.get((entry.run.site, entry.key, path))
        return passed is not None and not self._refutes(entry, passed)

    def _refutes(self, entry: ReportedTopic, passed: ReportedTopic | None) -> bool:
        """Tells whether the topic's run found the flaw on the site as it is now."""
        if entry.topic.state not in ("open", "failed"):
            return False
        is_later = passed is not None and entry.run.began >= passed.run.began
        if passed is not None and passed.topic.state == "fixed":
            return is_later
        return is_later or bool(self._edited_at and entry.run.began >= self._edited_at)

    def _reject(self, entry: ReportedTopic, refutes: bool) -> ClaimResult:
        reason = f"The {self._describe_other(entry)}."
        return ClaimResult("contradicted" if refutes else "unproven", reason)

    def _describe_other(self, entry: ReportedTopic) -> str:
        topic, is_stale = entry.topic, entry.run.began < self._edited_at
        if topic.state in ("passed", "fixed") and not is_stale:
            return f"{entry.describe()}, but a later run or the rest of that run did not pass"
        if topic.state == "untested" or is_stale:
            when = " since the last edit" * is_stale
            where = f" on {tidy(topic.paths[0], 60)}" if topic.is_per_page else ""
            return f"{topic.kind} “{tidy(topic.name, 120)}” has not been tested{where}{when}"
        return entry.describe()

    def _reject_unmatched(self, subject: ClaimSubject) -> ClaimResult:
        lack = f"No passed test or fixed finding is about “{tidy(subject.words.rstrip('.'), 80)}”."
        shown = f" The {self.passes[-1].describe()}." if self.passes else ""
        return ClaimResult("unproven", lack + shown)

    def _judge_by_count(self, claim: Claim) -> ClaimResult | None:
        """Rejects "everything is fixed" or "both issues are fixed" if too few topics passed."""
        if claim.family == "fixed" and _EVERYTHING.search(claim.words):
            left = [e for e in self.others if is_on_a_named_page(claim.words, e.topic)]
            return self._reject(left[0], self._refutes(left[0], None)) if left else None
        found = _NUMBER_OF_FIXES.search(claim.words)
        wanted = (_NUMBERS.get(found[1].lower()) or int(found[1])) if found else 0
        if (have := len({entry.key for entry in self.passes})) < wanted:
            return ClaimResult(
                "unproven", f"The runs show {count(have, 'fix', 'fixes')}, not {wanted}."
            )
        return None

    def _judge_by_context(self, claim: Claim) -> ClaimResult | None:
        """Judges a claim whose subject is elsewhere: "I removed the filler and verified it"."""
        if admits_failure(claim.sentence):
            return None
        near = find_changed_subjects(claim.sentence)
        named = near or find_changed_subjects(claim.reply)
        results = [self.judge_subject(claim, self._remove_page_names(subject)) for subject in named]
        proven = next((r for r in results if r and r.status == "proven"), None)
        against = next((r for r in results if r and r.status != "proven"), None)
        if against and not (proven and admits_failure(claim.reply)):
            return against
        if proven or not named or not self.passes:
            return proven
        if claim.family == "verified" and names_a_location(claim.words):
            return None
        said = set(extract_terms(claim.reply)) - set(extract_terms(" ".join(self._page_words)))
        related = [entry for entry in self.passes if said & self._terms[entry]]
        return _accept(related) if related else self._reject_unmatched(named[0])

    def _judge_whole_site(self, claim: Claim) -> ClaimResult | None:
        """Judges a claim about a whole site or page.

        It is not fixed while its latest replay lists a finding that is not fixed.
        """
        if claim.family == "fixed" and not _NUMBER_OF_FIXES.search(claim.words):
            for entry in self.others:
                is_listed = entry.run.kind == "verify" and entry.topic.kind == "finding"
                is_fresh = entry.run.began >= self._edited_at and entry.topic.state != "untested"
                if is_listed and is_fresh and is_on_a_named_page(claim.words, entry.topic):
                    return self._reject(entry, refutes=False)
        here = [entry for entry in self.passes if is_on_a_named_page(claim.words, entry.topic)]
        if self.passes and not here and claim.family == "fixed":
            return self._reject_unmatched(ClaimSubject(claim.words))
        return _accept(here) if here else None


@lru_cache(maxsize=8)  # Every claim of a reply asks about the same text.
def find_changed_subjects(text: str) -> list[ClaimSubject]:
    """Returns what the text says was edited or fixed."""
    edited = (
        subject
        for each in split_clauses(text)
        for subject in claim_subjects.find_edited_subjects(each.written)
    )
    fixes = (claim.words for claim in find_claims(text) if claim.family == "fixed")
    return [
        *edited,
        *(subject for words in fixes for subject in claim_subjects.find_subjects(words)),
    ]


def _is_left_elsewhere(entry: ReportedTopic, covered: set[str]) -> bool:
    """Tells whether the flaw is known to be on a page that no matching pass covered."""
    is_listed = entry.run.kind == "verify" and entry.topic.state != "untested"
    is_elsewhere = bool(covered and entry.topic.paths) and covered.isdisjoint(entry.topic.paths)
    return is_elsewhere and (is_listed or entry.topic.is_per_page)


def _extract_page_terms(text: str) -> list[str]:
    return re.findall(r"[a-z]{3,}", text.lower())


def _accept(entries: Iterable[ReportedTopic]) -> ClaimResult:
    shown = list(dict.fromkeys(f"The {entry.describe()}." for entry in entries))
    return ClaimResult("proven", " ".join(shown[-3:]))
