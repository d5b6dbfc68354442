"""The reply as it is delivered, once it has its verdict."""

import re
from collections.abc import Iterable, Iterator

from evident.evidence.proof.records import Family, Proof
from evident.evidence.text.normalize import count, one_line

_ATTACHMENT = re.compile(r"""MEDIA:[ \t]{0,4}(?:"[^"\n]{1,1000}"|\S+)""")
# Hermes also attaches a file whose bare path is in a reply, and fetches a Markdown or HTML image.
_WOULD_ATTACH = re.compile(
    r"(?<=MEDIA)(?=:)|(?<=\])(?=\()|(?<=<)(?=\w)|(?<=(?<![/:\w.])/)(?=[\w./-]{0,300}\.\w)"
    r"|(?<=(?<!\w)[a-z]:)(?=[/\\])",
    re.IGNORECASE,
)
_IT_SAID: dict[Family, str] = {
    "file": "a file was written",
    "message": "a message was sent",
    "command": "a command ran",
    "tests": "tests passed",
    "figure": "a figure is so",
    "reviewed": "something was reviewed",
    "fixed": "something was fixed",
    "verified": "something was verified",
    "gate": "the gate passed",
}


def delivered(reply: str, proof: Proof, summary: str = "") -> str:
    """`summary` is the line that ends a turn which edited a site."""
    return "\n\n".join(filter(None, [*_paragraphs(reply, proof), _as_text(summary)]))


def _paragraphs(reply: str, proof: Proof) -> Iterator[str]:
    """Hermes finds an attachment anywhere in a reply, so those of a withheld one are kept."""
    doubted = [claim for claim in proof.claims if claim.status != "proven"]
    if proof.verdict == "BLOCK":
        missing = _list(f"It said that {_IT_SAID[c.family]}. {c.reason}" for c in doubted)
        yield f"Evident withheld this reply, because proof is missing.\n{missing}"
        yield from _ATTACHMENT.findall(reply)
        return
    yield reply
    if proof.error:
        yield f"Unverified: Evident could not check this reply. {_as_text(proof.error)}"
    if doubted:
        missing = _list(f"“{claim.words}” {claim.reason}" for claim in doubted)
        yield f"Unverified: Evident found no proof of these claims.\n{missing}"
    elif proof.claims and not proof.error:
        yield f"Evident: {count(len(proof.claims), 'claim')} proven."


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_as_text(line)}" for line in dict.fromkeys(lines))


def _as_text(line: str) -> str:
    """Puts a zero-width space wherever quoted page text could attach a file or embed a picture."""
    return _WOULD_ATTACH.sub("\u200b", one_line(line))
