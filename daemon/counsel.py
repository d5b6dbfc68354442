"""A run's use of a model: whose turn it is, what it may spend, and why there was no reply."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from msgspec.structs import replace

from actors.planner.messages import Consult, Endpoint, Host
from daemon.prompting import Prompter
from daemon.settings import Settings
from daemon.work import Work
from evidence.budget import Amounts, Budget, exhaustion
from evidence.model import Completion, ModelCall, Prompt
from evidence.problem import Overdue, OwnFault, Problem
from evidence.text import clip

# One call, and one more for each thing that a server may refuse before it generates anything.
SENDS_PER_CALL = 4
_SAMPLED_AT_ONCE = 2  # clients ration sampling, and some ask their user about each request


class Counsel:
    def __init__(
        self, work: Work, route: Endpoint | Host, settings: Settings, budget: Budget
    ) -> None:
        self.prompter = Prompter.of(settings)
        self.route = route
        self.budget = budget
        self._work = work
        self._at_once = settings.model_concurrency
        is_sampled = route.kind == "sampling"
        self._turns = anyio.CapacityLimiter(
            min(self._at_once, _SAMPLED_AT_ONCE) if is_sampled else self._at_once
        )

    async def ask(self, prompt: Prompt, model: str = "") -> ModelCall:
        """A call with a reply, or a Problem. `model` names another one at the same endpoint."""
        async with self._turns, self._reached(model) as route:
            call = await self._paid_for(prompt, route)
        completion = call.completion
        if completion.status in (429, 503) or completion.error.startswith("timeout"):
            self._turns.total_tokens = 1  # it may be queueing our calls, or counting them
        if completion.text is None:
            raise no_reply(completion)
        return call

    @asynccontextmanager
    async def _reached(self, model: str) -> AsyncIterator[Endpoint | Host]:
        if isinstance(self.route, Endpoint):
            yield replace(self.route, model=model or self.route.model)
        else:
            async with self._work.attendance.host() as host:
                yield host

    async def _paid_for(self, prompt: Prompt, route: Endpoint | Host) -> ModelCall:
        """Usage that nobody reports is charged at the most it could have been."""
        spent = Amounts(model_calls=1, tokens=prompt.most_tokens)
        for meter in ("model_calls", "tokens"):
            if self.budget.left(meter) < spent[meter]:
                raise exhaustion(meter)
        lease = self.budget.lease(spent)
        try:
            request = Consult(
                run_id=self._work.plan.run_id,
                prompt=prompt,
                route=route,
                consented=True,
                lease=replace(spent, model_calls=SENDS_PER_CALL),
                at_once=self._at_once,
            )
            call = await self._work.actors.planner.ask(request)
            used = call.completion.input_tokens, call.completion.output_tokens
            if used[0] is not None and used[1] is not None:
                spent = replace(spent, tokens=used[0] + used[1])
            return call
        finally:
            lease.report(spent)
            lease.settle()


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
