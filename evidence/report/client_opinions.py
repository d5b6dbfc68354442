"""A second opinion as a client may see it: the objections, and nothing of the operator's roster."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.report.client_redaction import WITHHELD
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, VerifierConfig
from evident.evidence.text.normalize import sentences, words

_ECHO = 4  # words in a row that a reason shares with a brief


def anonymous(hearing: SecondOpinion) -> SecondOpinion:
    verifiers = hearing.roster.verifiers
    aliases = {verifier.name: f"Verifier {n}" for n, verifier in enumerate(verifiers, 1)}
    briefs = "\n".join([hearing.roster.priorities, *(verifier.brief for verifier in verifiers)])
    phrases = {phrase for line in briefs.splitlines() for phrase in _phrases(line)}

    def discreet(sentence: str) -> str:
        said = f" {' '.join(words(sentence))} "
        return WITHHELD if any(f" {phrase} " in said for phrase in phrases) else sentence

    def unsigned(opinion: Opinion) -> Opinion:
        return replace(
            opinion,
            verifier=aliases[opinion.verifier],
            model="",
            reason=" ".join(map(discreet, sentences(opinion.reason))),
            failure=opinion.failure and "No usable reply was had.",
        )

    return SecondOpinion(VerifierConfig(()), tuple(map(unsigned, hearing.opinions)))


def renumbered(hearing: SecondOpinion, kept: Sequence[int]) -> SecondOpinion:
    """For a run that has only the findings at these places."""
    places = {place: number for number, place in enumerate(kept)}
    opinions = (
        replace(o, finding=places[o.finding]) for o in hearing.opinions if o.finding in places
    )
    return replace(hearing, opinions=tuple(opinions))


def _phrases(line: str) -> list[str]:
    said = words(line)
    starts = range(max(1, len(said) - _ECHO + 1)) if said else ()
    return [" ".join(said[start : start + _ECHO]) for start in starts]
