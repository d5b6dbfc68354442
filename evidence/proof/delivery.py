"""The reply as it is delivered, once it has its verdict."""

import re
from collections.abc import Iterable

from evidence.proof.records import Family, Proof

_ATTACHMENT = re.compile(r"""MEDIA:[ \t]{0,4}(?:"[^"\n]{1,1000}"|\S+)""")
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


def delivered(reply: str, proof: Proof) -> str:
    """Hermes finds an attachment anywhere in a reply, so those of a withheld one are kept."""
    doubted = [claim for claim in proof.claims if claim.status != "proven"]
    if proof.error:
        return f"{reply}\n\nUnverified: Evident could not check this reply. {proof.error}"
    if proof.verdict == "BLOCK":
        missing = _list(f"It said that {_IT_SAID[c.family]}. {c.reason}" for c in doubted)
        notice = f"Evident withheld this reply, because proof is missing.\n{missing}"
        return "\n\n".join([notice, *_ATTACHMENT.findall(reply)])
    if proof.verdict == "DOWNGRADE":
        missing = _list(f"“{claim.words}” {claim.reason}" for claim in doubted)
        return f"{reply}\n\nUnverified: Evident found no proof of these claims.\n{missing}"
    count = len(proof.claims)
    return f"{reply}\n\nEvident: {count} claim{'s' * (count != 1)} proven." if count else reply


def _list(lines: Iterable[str]) -> str:
    """What is quoted here must attach nothing."""
    return "\n".join(f"- {line}" for line in dict.fromkeys(lines)).replace("MEDIA:", "MEDIA :")
