"""A second opinion as a client may see it: the objections, and nothing of how it was set up."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.report.client_redaction import WITHHELD
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, VerifierConfig
from evident.evidence.text.normalize import split_sentences, split_words

_COPIED_WORDS = 4  # A sentence is withheld if it shares this many words in a row with a brief.


def anonymize_opinions(second_opinion: SecondOpinion, config: VerifierConfig) -> SecondOpinion:
    """Numbers the verifiers in place of their names, and withholds what repeats their briefs."""
    aliases = {verifier.name: f"Verifier {n}" for n, verifier in enumerate(config.verifiers, 1)}
    briefs = "\n".join([config.priorities, *(verifier.brief for verifier in config.verifiers)])
    phrases = {phrase for line in briefs.splitlines() for phrase in _list_phrases(line)}

    def withhold_if_copied(sentence: str) -> str:
        padded = f" {' '.join(split_words(sentence))} "
        return WITHHELD if any(f" {phrase} " in padded for phrase in phrases) else sentence

    def anonymize(opinion: Opinion) -> Opinion:
        reason = " ".join(map(withhold_if_copied, split_sentences(opinion.reason)))
        return replace(opinion, verifier=aliases[opinion.verifier], reason=reason)

    return replace(second_opinion, opinions=tuple(map(anonymize, second_opinion.opinions)))


def renumber_opinions(second_opinion: SecondOpinion, kept: Sequence[int]) -> SecondOpinion:
    """Returns the opinions for a run that has only the findings at the `kept` indexes."""
    indexes = {old: new for new, old in enumerate(kept)}
    opinions = (
        replace(opinion, finding=indexes[opinion.finding])
        for opinion in second_opinion.opinions
        if opinion.finding in indexes
    )
    return replace(second_opinion, opinions=tuple(opinions))


def _list_phrases(line: str) -> list[str]:
    all_words = split_words(line)
    starts = range(max(1, len(all_words) - _COPIED_WORDS + 1)) if all_words else ()
    return [" ".join(all_words[start : start + _COPIED_WORDS]) for start in starts]
