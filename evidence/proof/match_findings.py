"""Holding a claim of a fix to the finding or the test that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from evident.evidence.proof.records import Claim, Ruling, RunReceipt, RunTopic, TopicState
from evident.evidence.proof.reply import claim_subjects
from evident.evidence.proof.reply.claim_subjects import ClaimSubject
from evident.evidence.proof.reply.clauses import clauses
from evident.evidence.proof.reply.find_claims import admits_failure, claims_in
from evident.evidence.proof.reply.named_locations import names_a_place
from evident.evidence.proof.run_coverage import Receipts, is_on_a_named_page
from evident.evidence.proof.synonyms import terms_in
from evident.evidence.text.normalize import count, tidy

_SAID: dict[TopicState, str] = {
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
_SO_MANY = re.compile(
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
        return f"{self.topic.kind} “{name}” {_SAID[self.topic.state]} (run {run})"


class TopicEvidence:
    """What a site's runs say of each topic, and which of that counts as a pass."""

    def __init__(self, runs: Receipts, passing: Receipts, edited: str, *, of_a_fix: bool) -> None:
        """`passing` are those of `runs` that are fresh and may prove something."""
        good = ("passed", "fixed") if of_a_fix else ("passed", "fixed", "unchanged")
        self._edited = edited
        # A later run's word on a topic replaces an earlier one's.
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
        self._terms = {entry: claim_subjects.terms_of(entry.topic) for entry in entries}
        pages = (f"{' '.join(run.paths)} {run.site}" for run in passing)
        self._places = {term for page in pages for term in _page_terms(page)}

    def ruling_on(self, claim: Claim, subject: ClaimSubject | None) -> Ruling | None:
        """Returns None where the claim is about the run as a whole, and nothing is against it."""
        if subject and (named := self._named(subject)).head:
            return self.ruling_on_subject(claim, named) or self._no_match(named)
        return self._by_count(claim) or self._by_context(claim) or self._on_the_whole(claim)

    def ruling_on_subject(self, claim: Claim, subject: ClaimSubject) -> Ruling | None:
        """Returns None if no topic matches."""
        passes, others = (self._scored(claim, subject, e) for e in (self.passes, self.others))
        best = max(passes, key=passes.__getitem__, default=None)
        covered = {path for entry in passes for path in entry.topic.paths}
        for entry in sorted(others, key=lambda e: (others[e], e.run.began), reverse=True):
            refutes = self._refutes(entry, best)
            wins_a_tie = refutes or _is_left_elsewhere(entry, covered)
            if best is None or entry.key == best.key or others[entry] + wins_a_tie > passes[best]:
                return self._against(entry, refutes)
        return _proven([best]) if best else None

    def describe_others(self) -> list[str]:
        """Says once what became of each topic that did not pass, with failures first."""
        newest_first = self.others[::-1]
        ranked = sorted(
            newest_first,
            key=lambda e: (e.topic.state == "untested", e.topic.state != "failed"),
        )
        first = {entry.key: entry for entry in reversed(ranked)}
        return [self._describe_other(entry) for entry in ranked if first[entry.key] is entry]

    def _named(self, subject: ClaimSubject) -> ClaimSubject:
        """In "Checkout is fixed", the word names a page."""
        said = set(_page_terms(subject.words)) & self._places
        tested = {term for entry in self.passes for term in self._terms[entry]}
        return subject.without(set(terms_in(" ".join(said))) - tested)

    def _scored(
        self, claim: Claim, subject: ClaimSubject, entries: Sequence[ReportedTopic]
    ) -> dict[ReportedTopic, int]:
        here = (entry for entry in entries if is_on_a_named_page(claim.words, entry.topic))
        return {e: score for e in here if (score := claim_subjects.score(subject, self._terms[e]))}

    def _is_settled(self, entry: ReportedTopic) -> bool:
        """A pass settles its own finding, unless a run since then still raises it."""
        path = entry.topic.paths[0] if entry.topic.is_a_part else ""
        passed = self._last_pass.get((entry.run.site, entry.key, path))
        return passed is not None and not self._refutes(entry, passed)

    def _refutes(self, entry: ReportedTopic, passed: ReportedTopic | None) -> bool:
        """Whether it found the flaw on the site as it is now."""
        if entry.topic.state not in ("open", "failed"):
            return False
        is_later = passed is not None and entry.run.began >= passed.run.began
        if passed is not None and passed.topic.state == "fixed":
            return is_later
        return is_later or bool(self._edited and entry.run.began >= self._edited)

    def _against(self, entry: ReportedTopic, refutes: bool) -> Ruling:
        reason = f"The {self._describe_other(entry)}."
        return Ruling("contradicted" if refutes else "unproven", reason)

    def _describe_other(self, entry: ReportedTopic) -> str:
        topic, is_stale = entry.topic, entry.run.began < self._edited
        if topic.state in ("passed", "fixed") and not is_stale:
            return f"{entry.describe()}, but a later run or the rest of that run did not pass"
        if topic.state == "untested" or is_stale:
            when = " since the last edit" * is_stale
            where = f" on {tidy(topic.paths[0], 60)}" if topic.is_a_part else ""
            return f"{topic.kind} “{tidy(topic.name, 120)}” has not been tested{where}{when}"
        return entry.describe()

    def _no_match(self, subject: ClaimSubject) -> Ruling:
        lack = f"No passed test or fixed finding is about “{tidy(subject.words.rstrip('.'), 80)}”."
        shown = f" The {self.passes[-1].describe()}." if self.passes else ""
        return Ruling("unproven", lack + shown)

    def _by_count(self, claim: Claim) -> Ruling | None:
        if claim.family == "fixed" and _EVERYTHING.search(claim.words):
            left = [e for e in self.others if is_on_a_named_page(claim.words, e.topic)]
            return self._against(left[0], self._refutes(left[0], None)) if left else None
        found = _SO_MANY.search(claim.words)
        wanted = (_NUMBERS.get(found[1].lower()) or int(found[1])) if found else 0
        if (have := len({entry.key for entry in self.passes})) < wanted:
            return Ruling("unproven", f"The runs show {count(have, 'fix', 'fixes')}, not {wanted}.")
        return None

    def _by_context(self, claim: Claim) -> Ruling | None:
        """In "I removed the filler and verified it", the rest of the reply names the subject."""
        if admits_failure(claim.sentence):
            return None
        near = subjects_edited(claim.sentence)
        named = near or subjects_edited(claim.reply)
        rulings = [self.ruling_on_subject(claim, self._named(subject)) for subject in named]
        proven = next((r for r in rulings if r and r.status == "proven"), None)
        against = next((r for r in rulings if r and r.status != "proven"), None)
        if against and not (proven and admits_failure(claim.reply)):
            return against
        if proven or not named or not self.passes:
            return proven
        if claim.family == "verified" and names_a_place(claim.words):
            return None
        said = set(terms_in(claim.reply)) - set(terms_in(" ".join(self._places)))
        related = [entry for entry in self.passes if said & self._terms[entry]]
        return _proven(related) if related else self._no_match(named[0])

    def _on_the_whole(self, claim: Claim) -> Ruling | None:
        """A site or a page is not fixed while its latest replay lists a finding that is not."""
        if claim.family == "fixed" and not _SO_MANY.search(claim.words):
            for entry in self.others:
                is_listed = entry.run.kind == "verify" and entry.topic.kind == "finding"
                is_fresh = entry.run.began >= self._edited and entry.topic.state != "untested"
                if is_listed and is_fresh and is_on_a_named_page(claim.words, entry.topic):
                    return self._against(entry, refutes=False)
        here = [entry for entry in self.passes if is_on_a_named_page(claim.words, entry.topic)]
        if self.passes and not here and claim.family == "fixed":
            return self._no_match(ClaimSubject(claim.words))
        return _proven(here) if here else None


@lru_cache(maxsize=8)  # each claim of a reply asks about the same text
def subjects_edited(text: str) -> list[ClaimSubject]:
    """Returns what the text says was edited or fixed."""
    edited = (
        subject for each in clauses(text) for subject in claim_subjects.edited_in(each.written)
    )
    fixes = (claim.words for claim in claims_in(text) if claim.family == "fixed")
    return [*edited, *(subject for words in fixes for subject in claim_subjects.subjects_of(words))]


def _is_left_elsewhere(entry: ReportedTopic, covered: set[str]) -> bool:
    """Whether the flaw is known to be on a page that no matching pass was of."""
    is_listed = entry.run.kind == "verify" and entry.topic.state != "untested"
    is_elsewhere = bool(covered and entry.topic.paths) and covered.isdisjoint(entry.topic.paths)
    return is_elsewhere and (is_listed or entry.topic.is_a_part)


def _page_terms(text: str) -> list[str]:
    return re.findall(r"[a-z]{3,}", text.lower())


def _proven(entries: Iterable[ReportedTopic]) -> Ruling:
    shown = list(dict.fromkeys(f"The {entry.describe()}." for entry in entries))
    return Ruling("proven", " ".join(shown[-3:]))
