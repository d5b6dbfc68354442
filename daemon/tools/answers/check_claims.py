"""Having a model class an answer's claims and judge them by that answer's sources."""

from collections.abc import Callable, Mapping, Sequence

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.prompts import PromptSpec
from evident.evidence.answers.claims import Own, classed, rejudged
from evident.evidence.answers.records import Answer, FollowUp, Span
from evident.evidence.answers.reply_schemas import Classed, Rechecked
from evident.evidence.answers.sources import Excerpt, ListedLink, excerpts, follow_ups, links_of
from evident.evidence.llm.calls import tokens_of
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import sentences

CLAIMS = PromptSpec("claims", Classed, max_tokens=5000, seconds=90)
RECHECK = PromptSpec("recheck", Rechecked, max_tokens=4000, seconds=90)
_EVIDENCE_TOKENS = 9000


class _Unclassed(Struct):
    question: str
    answer: str
    sources: Sequence[Excerpt] = ()
    links: Sequence[ListedLink] = ()


class _Claim(Struct):
    claim: int
    text: str
    verdict: str | None


class _Classed(Struct):
    answer: int
    question: str
    claims: Sequence[_Claim]
    sources: Sequence[int]
    followed: Sequence[int]


class _Followed(Struct):
    answers: Sequence[_Classed]
    sources: Sequence[Excerpt] = ()


async def checked(
    counsel: ModelSession, number: int, answer: Answer, own: Own, drops: list[Drop]
) -> tuple[Answer, list[FollowUp]]:
    given = _Unclassed(answer.question, answer.text)
    room = min(_EVIDENCE_TOKENS, counsel.prompter.room(CLAIMS) - tokens_of(given))
    claims = [sentence for line in answer.text.splitlines() for sentence in sentences(line)]
    offered, given.links = await anyio.to_thread.run_sync(links_of, claims, own, room // 4)
    room -= tokens_of(given.links)
    given.sources = await anyio.to_thread.run_sync(excerpts, claims, own, room)
    reply = await counsel.ask_for(CLAIMS, f"claims-{number}", given, Classed, drops)
    spans = await anyio.to_thread.run_sync(
        classed, f"answer {number}", answer.text, reply.spans, own, drops
    )
    answer = replace(answer, spans=spans)
    return answer, list(follow_ups(number, answer, reply.follow, offered))


async def rechecked(
    counsel: ModelSession,
    batch: Mapping[int, Answer],
    own: Callable[[Answer], Own],
    drops: list[Drop],
) -> dict[int, tuple[Span, ...]]:
    """The answers share a call, and each is held to its own sources."""
    given = _Followed(
        [_Classed(n, a.question, _facts(a), a.sources, a.followed) for n, a in batch.items()]
    )
    room = min(_EVIDENCE_TOKENS * len(batch), counsel.prompter.room(RECHECK) - tokens_of(given))
    claims = list(dict.fromkeys(claim.text for answer in given.answers for claim in answer.claims))
    sources = {number: source for a in batch.values() for number, source in own(a).items()}
    given.sources = await anyio.to_thread.run_sync(excerpts, claims, sources, room)
    reply = await counsel.ask_for(RECHECK, f"recheck-{min(batch)}", given, Rechecked, drops)
    drops += [
        Drop("a verdict", "It names no answer.") for v in reply.verdicts if v.answer not in batch
    ]

    def bound(number: int, answer: Answer) -> tuple[Span, ...]:
        verdicts = [verdict for verdict in reply.verdicts if verdict.answer == number]
        return rejudged(f"answer {number}", answer.spans, verdicts, own(answer), drops)

    return await anyio.to_thread.run_sync(lambda: {n: bound(n, a) for n, a in batch.items()})


def _facts(answer: Answer) -> list[_Claim]:
    return [_Claim(n, s.text, s.verdict) for n, s in enumerate(answer.spans) if s.kind == "fact"]
