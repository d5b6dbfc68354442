"""Builds the reply that the user gets, from the agent's reply and its verdict."""

import re
from collections.abc import Iterable, Iterator

from evident.evidence.proof.records import ClaimFamily, Proof
from evident.evidence.text.normalize import count, to_one_line

_ATTACHMENT = re.compile(r"""MEDIA:[ \t]{0,4}(?:"[^"\n]{1,1000}"|\S+)""")
# Hermes also attaches a file whose bare path is in a reply, and fetches a Markdown or HTML image.
_WOULD_ATTACH = re.compile(
    r"(?<=MEDIA)(?=:)|(?<=\])(?=\()|(?<=<)(?=\w)|(?<=(?<![/:\w.])/)(?=[\w./-]{0,300}\.\w)"
    r"|(?<=(?<!\w)[a-z]:)(?=[/\\])",
    re.IGNORECASE,
)
_CLAIM_SUMMARIES: dict[ClaimFamily, str] = {
    "file": "a file was written",
    "message": "a message was sent",
    "command": "a command ran",
    "tests": "tests passed",
    "figure": "a figure is correct",
    "reviewed": "something was reviewed",
    "fixed": "something was fixed",
    "verified": "something was verified",
    "gate": "the gate passed",
}


def annotate_reply(reply: str, proof: Proof, summary: str = "") -> str:
    """Adds notes about unproven claims to the reply, or replaces the reply if it is blocked.

    `summary` is the closing line of a turn that edited a site.
    """
    return "\n\n".join(
        filter(None, [*_build_paragraphs(reply, proof), _escape_attachments(summary)])
    )


def _build_paragraphs(reply: str, proof: Proof) -> Iterator[str]:
    """Yields the paragraphs to deliver. A blocked reply keeps its attachments.

    Hermes finds an attachment anywhere in a reply, so they can follow the notice.
    """
    unproven = [claim for claim in proof.claims if claim.status != "proven"]
    if proof.verdict == "BLOCK":
        missing = _format_list(
            f"It said that {_CLAIM_SUMMARIES[c.family]}. {c.reason}" for c in unproven
        )
        yield f"Evident withheld this reply, because proof is missing.\n{missing}"
        yield from _ATTACHMENT.findall(reply)
        return
    yield reply
    if proof.error:
        yield f"Unverified: Evident could not check this reply. {_escape_attachments(proof.error)}"
    if unproven:
        missing = _format_list(f"“{claim.words}” {claim.reason}" for claim in unproven)
        yield f"Unverified: Evident found no proof of these claims.\n{missing}"
    elif proof.claims and not proof.error:
        yield f"Evident: {count(len(proof.claims), 'claim')} proven."


def _format_list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_escape_attachments(line)}" for line in dict.fromkeys(lines))


def _escape_attachments(line: str) -> str:
    """Puts a zero-width space wherever quoted page text could attach a file or embed a picture."""
    return _WOULD_ATTACH.sub("\u200b", to_one_line(line))
