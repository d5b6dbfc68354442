"""A run's use of a model: whose turn it is, what it may spend, and why there was no reply."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.actors.planner.messages import CallModel, ClientModel, Endpoint
from evident.actors.runtime.notifier import Notifier
from evident.daemon.runs.prompts import Prompter, PromptSpec
from evident.daemon.runs.run_task import RunTask
from evident.daemon.settings.schema import Settings
from evident.evidence.capture.budget import Amounts, Budget, Lease, exhaustion
from evident.evidence.errors import Exhausted, Overdue, OwnFault, Problem
from evident.evidence.llm.calls import Completion, ModelCall, Prompt
from evident.evidence.llm.parse_reply import Drop, ReplyShape, salvage
from evident.evidence.text.normalize import clip, tidy

# One call, and one more for each thing that a server may refuse before it generates anything.
SENDS_PER_CALL = 4
_SAMPLED_AT_ONCE = 2  # clients ration sampling, and some ask their user about each request


class ModelSession:
    def __init__(
        self, work: RunTask, route: Endpoint | ClientModel, settings: Settings, budget: Budget
    ) -> None:
        self.prompter = Prompter.of(settings)
        self.route = route
        self.budget = budget
        self._work = work
        self._ceiling = settings.ceiling
        self._calls_out = 0
        self._settled = Notifier()
        self._set_aside: dict[str, Lease] = {}
        self._at_once = settings.model_concurrency
        at_once = min(
            self._at_once, _SAMPLED_AT_ONCE if route.kind == "sampling" else self._at_once
        )
        self._turns = anyio.CapacityLimiter(at_once)
        # Calls that the walk is not waiting for queue here first, so that it never waits long.
        self._unhurried = anyio.CapacityLimiter(at_once)

    def set_aside(self, purpose: str, tokens: int) -> None:
        """So that no other call can spend what this one will need."""
        self._set_aside[purpose] = self.budget.lease(Amounts(tokens=tokens))

    async def ask(self, prompt: Prompt, model: str = "", *, urgent: bool = False) -> ModelCall:
        """A call with a reply, or a Problem. `model` names another one at the same endpoint."""
        async with (
            nullcontext() if urgent else self._unhurried,
            self._turns,
            self._reached(model) as route,
        ):
            call = await self._paid_for(prompt, route)
        completion = call.completion
        if completion.status in (429, 503) or completion.error.startswith("timeout"):
            # It may be queueing our calls, or counting them.
            self._turns.total_tokens = self._unhurried.total_tokens = 1
        if completion.text is None:
            raise no_reply(completion)
        return call

    async def read(
        self,
        request: PromptSpec,
        purpose: str,
        given: Struct,
        shape: type[ReplyShape],
        drops: list[Drop],
    ) -> ReplyShape:
        """What can be salvaged of the reply. `drops` gets the rest."""
        reply = (
            await self.ask(self.prompter.prompt(request, purpose, given))
        ).completion.text or ""
        salvaged, lost = salvage(reply, shape)
        if salvaged is None:
            detail = f"The model's reply was not the JSON asked for (“{tidy(reply, 80)}”)."
            raise Exhausted("model_reply_invalid", detail)
        drops += [replace(drop, piece=f"{purpose}: {drop.piece}") for drop in lost]
        return salvaged

    @asynccontextmanager
    async def _reached(self, model: str) -> AsyncIterator[Endpoint | ClientModel]:
        if isinstance(self.route, Endpoint):
            yield replace(self.route, model=model or self.route.model)
        else:
            async with self._work.attendance.host() as host:
                yield host

    async def _paid_for(self, prompt: Prompt, route: Endpoint | ClientModel) -> ModelCall:
        """Usage that nobody reports is charged at the most it could have been."""
        if reserve := self._set_aside.pop(prompt.purpose, None):
            reserve.settle()
        spent = Amounts(model_calls=1, tokens=prompt.most_tokens)
        while self._calls_out and self.budget.left("tokens") < spent.tokens:
            await self._settled.wait()  # most of what a call reserves comes back
        for meter in ("model_calls", "tokens"):
            if self.budget.left(meter) < spent[meter]:
                raise exhaustion(meter)
        lease = self.budget.lease(spent)
        self._calls_out += 1
        try:
            request = CallModel(
                run_id=self._work.plan.run_id,
                prompt=prompt,
                route=route,
                consented=True,
                lease=replace(spent, model_calls=SENDS_PER_CALL),
                at_once=self._at_once,
                ceiling=self._ceiling,
            )
            call = await self._work.actors.planner.ask(request)
            used = call.completion.input_tokens, call.completion.output_tokens
            if used[0] is not None and used[1] is not None:
                spent = replace(spent, tokens=used[0] + used[1])
            return call
        except Exhausted:  # refused before it was sent
            spent = Amounts()
            raise
        finally:
            lease.report(spent)
            lease.settle()
            self._calls_out -= 1
            self._settled.announce()


def no_reply(completion: Completion) -> Problem:
    cause = f"The model gave no reply ({clip(completion.error, 300)})"
    if completion.error.startswith("timeout"):
        return Overdue("model_timeout", f"{cause}; raise model_seconds if it is just slow.")
    if completion.status == 429:
        advice = "try again later, or lower model_concurrency"
    elif completion.is_too_long:
        advice = "set model_context_tokens to what it can hold"
    else:
        advice = "try again once it can"
    return OwnFault("model_failed", f"{cause}; {advice}.")
