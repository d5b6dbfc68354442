"""Has a model split an answer into claims and judge them against that answer's sources."""

from collections.abc import Callable, Mapping, Sequence

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.runs.model.prompts import PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.evidence.answers.claims import AnswerSources, bind_claims, bind_new_verdicts
from evident.evidence.answers.model_reply_schemas import ClaimsReply, RecheckReply
from evident.evidence.answers.records import Answer, FollowUp, Span
from evident.evidence.answers.sources import (
    Excerpt,
    ListedLink,
    bind_follow_ups,
    build_excerpts,
    list_links,
)
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.text.normalize import split_sentences

CLAIMS = PromptSpec("claims", ClaimsReply, max_tokens=5000, seconds=90)
RECHECK = PromptSpec("recheck", RecheckReply, max_tokens=4000, seconds=90)
_EVIDENCE_TOKENS = 9000


class _ClaimsInput(Struct):
    question: str
    answer: str
    sources: Sequence[Excerpt] = ()
    links: Sequence[ListedLink] = ()


class _Claim(Struct):
    claim: int
    text: str
    verdict: str | None


class _CheckedAnswer(Struct):
    answer: int
    question: str
    claims: Sequence[_Claim]
    sources: Sequence[int]
    followed: Sequence[int]


class _RecheckInput(Struct):
    answers: Sequence[_CheckedAnswer]
    sources: Sequence[Excerpt] = ()


async def check_answer(
    session: ModelSession, number: int, answer: Answer, sources: AnswerSources, drops: list[Drop]
) -> tuple[Answer, list[FollowUp]]:
    """Returns the answer with its claims judged, and the links that the model asked to follow."""
    given = _ClaimsInput(answer.question, answer.text)
    room = min(_EVIDENCE_TOKENS, session.prompter.room(CLAIMS) - estimate_tokens(given))
    claims = [sentence for line in answer.text.splitlines() for sentence in split_sentences(line)]
    offered, given.links = await anyio.to_thread.run_sync(list_links, claims, sources, room // 4)
    room -= estimate_tokens(given.links)
    given.sources = await anyio.to_thread.run_sync(build_excerpts, claims, sources, room)
    reply = await session.ask_for(CLAIMS, f"claims-{number}", given, ClaimsReply, drops)
    spans = await anyio.to_thread.run_sync(
        bind_claims, f"answer {number}", answer.text, reply.spans, sources, drops
    )
    answer = replace(answer, spans=spans)
    return answer, list(bind_follow_ups(number, answer, reply.follow, offered))


async def recheck_answers(
    session: ModelSession,
    batch: Mapping[int, Answer],
    sources_of: Callable[[Answer], AnswerSources],
    drops: list[Drop],
) -> dict[int, tuple[Span, ...]]:
    """Judges claims again after links were followed, and returns each answer's new spans.

    The answers share one call, but each may cite only its own sources.
    """
    given = _RecheckInput(
        [
            _CheckedAnswer(n, a.question, _factual_claims(a), a.sources, a.followed)
            for n, a in batch.items()
        ]
    )
    room = min(
        _EVIDENCE_TOKENS * len(batch), session.prompter.room(RECHECK) - estimate_tokens(given)
    )
    claims = list(dict.fromkeys(claim.text for answer in given.answers for claim in answer.claims))
    sources = {number: source for a in batch.values() for number, source in sources_of(a).items()}
    given.sources = await anyio.to_thread.run_sync(build_excerpts, claims, sources, room)
    reply = await session.ask_for(RECHECK, f"recheck-{min(batch)}", given, RecheckReply, drops)
    drops += [
        Drop("a verdict", "It names no answer.") for v in reply.verdicts if v.answer not in batch
    ]

    def bind(number: int, answer: Answer) -> tuple[Span, ...]:
        verdicts = [verdict for verdict in reply.verdicts if verdict.answer == number]
        return bind_new_verdicts(
            f"answer {number}", answer.spans, verdicts, sources_of(answer), drops
        )

    return await anyio.to_thread.run_sync(lambda: {n: bind(n, a) for n, a in batch.items()})


def _factual_claims(answer: Answer) -> list[_Claim]:
    return [_Claim(n, s.text, s.verdict) for n, s in enumerate(answer.spans) if s.kind == "fact"]
