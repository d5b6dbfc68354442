"""The reply as it is delivered, once it has its verdict."""

import re

from evidence.proof.records import JudgedClaim, Proof

_ATTACHMENT = re.compile(r"""MEDIA:[ \t]{0,4}(?:"[^"\n]{1,1000}"|\S+)""")


def delivered(reply: str, proof: Proof) -> str:
    """Hermes finds an attachment anywhere in a reply, so those of a withheld one are kept."""
    doubted = "\n".join(_line(claim) for claim in proof.claims if claim.status != "proven")
    if proof.error:
        return f"{reply}\n\nUnverified: Evident could not check this reply. {proof.error}"
    if proof.verdict == "BLOCK":
        notice = f"Evident withheld this reply, because proof is missing:\n{doubted}"
        return "\n\n".join([notice, *_ATTACHMENT.findall(reply)])
    if proof.verdict == "DOWNGRADE":
        return f"{reply}\n\nUnverified: Evident found no proof of these claims.\n{doubted}"
    count = len(proof.claims)
    return f"{reply}\n\nEvident: {count} claim{'s' * (count != 1)} proven." if count else reply


def _line(claim: JudgedClaim) -> str:
    return f"- “{claim.words}” ({claim.status}): {claim.reason}".replace("MEDIA:", "MEDIA :")
