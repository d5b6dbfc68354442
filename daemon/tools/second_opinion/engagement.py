"""The engagement gate: one small model call that decides whether a turn is worth a review."""

import anyio
from msgspec import Struct

from evident.daemon.runs.model.prompts import PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.evidence.errors import Problem
from evident.evidence.llm.parse_reply import parse_valid_parts
from evident.evidence.second_opinion.turns import Turn, digest_turn
from evident.evidence.text.normalize import tidy


class EngagementReply(Struct, frozen=True, kw_only=True):
    reason: str = ""
    review: bool


_ENGAGE = PromptSpec("engage", EngagementReply, max_tokens=200, seconds=10)


async def find_reason_to_skip(session: ModelSession, turn: Turn) -> str:
    """Returns why the turn needs no review, or nothing. If the gate fails, the turn is reviewed."""
    digest = await anyio.to_thread.run_sync(digest_turn, turn)
    try:
        call = await session.ask(session.prompter.prompt(_ENGAGE, "engagement", digest))
    except Problem:
        return ""
    reply, _ = parse_valid_parts(call.completion.text or "", EngagementReply)
    if reply is None or reply.review:
        return ""
    return tidy(reply.reason, 200) or "The engagement gate found nothing to check."
