"""Asks the verifiers for opinions. Each reads each case without seeing the others' replies."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import anyio
from msgspec.structs import replace

from evident.actors.runtime.gather import together
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.model.prompts import Prompter, PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.settings.verifiers import read_verifier_config
from evident.evidence.errors import Problem, Unavailable, problem_of
from evident.evidence.llm.records import Prompt, estimate_tokens
from evident.evidence.report.order import number_findings
from evident.evidence.run import Run
from evident.evidence.second_opinion.cases import (
    FindingCase,
    Turn,
    VerifierReply,
    build_finding_case,
    build_turn_case,
    read_opinion,
)
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, Verifier, VerifierConfig
from evident.evidence.text.normalize import clip

VERIFY_FINDING = PromptSpec("verify_finding", VerifierReply, max_tokens=1000, seconds=60)
# A turn gets less time, because a user is waiting for the agent's reply.
VERIFY_TURN = PromptSpec("verify_turn", VerifierReply, max_tokens=1000, seconds=25)
MOST_FINDINGS = 40
_LARGEST_CASE, _SMALLEST_CASE = 12_000, 500  # In tokens.
_MOST_FAILURES = 3  # After this many in a row, a verifier is not asked again.


async def load_verifier_config(caller: Caller) -> VerifierConfig:
    """Reads the verifiers' configuration, and checks that it leaves room for evidence.

    It is read for each tool call, so that a mistake in it is refused before anything is spent.
    """
    config = await anyio.to_thread.run_sync(read_verifier_config, caller.daemon.home)
    prompter = Prompter.of(caller.settings)
    rooms = (_room_for_case(prompter, spec, config) for spec in (VERIFY_FINDING, VERIFY_TURN))
    if min(rooms) < _SMALLEST_CASE:
        raise Unavailable(
            "bad_roster",
            "The verifiers' briefs and priorities leave the model no room for evidence; shorten "
            "them, or raise model_context_tokens.",
        )
    return config


def count_most_calls(config: VerifierConfig) -> int:
    """Returns the most model calls that a second opinion on a run's findings can need."""
    return MOST_FINDINGS * len(config.verifiers)


class SecondOpinionRunner:
    def __init__(self, session: ModelSession, config: VerifierConfig) -> None:
        self._session = session
        self._config = config
        self._failures_in_a_row: Counter[Verifier] = Counter()
        self._last_failure: dict[Verifier, Problem] = {}
        self.failure_codes: set[str] = set()  # The error codes of the calls that failed.

    async def ask_about_findings(self, run: Run, *, by_host: bool) -> SecondOpinion:
        """Asks about the calling agent's findings if `by_host` is set, and else about the others.

        The most urgent go first, so that a budget that runs out costs only the least urgent.
        """
        room = _room_for_case(self._session.prompter, VERIFY_FINDING, self._config)
        listed = [
            each for each in number_findings(run) if (each.finding.author == "host") == by_host
        ]
        cases = [
            (e.index, build_finding_case(e.finding, run.steps, room))
            for e in listed[:MOST_FINDINGS]
        ]
        second_opinion = await self._ask_all(VERIFY_FINDING, cases)
        if len(listed) > MOST_FINDINGS:
            caveat = f"Verifiers read only the first {MOST_FINDINGS} findings."
            return replace(second_opinion, caveats=(*second_opinion.caveats, caveat))
        return second_opinion

    async def ask_about_turn(self, turn: Turn) -> SecondOpinion:
        room = _room_for_case(self._session.prompter, VERIFY_TURN, self._config)
        case = await anyio.to_thread.run_sync(build_turn_case, turn, room)
        return await self._ask_all(VERIFY_TURN, [(None, case)])

    async def _ask_all(
        self, spec: PromptSpec, cases: Sequence[tuple[int | None, FindingCase | Turn]]
    ) -> SecondOpinion:
        opinions = await together(
            partial(self._ask_one, spec, verifier, index, case)
            for index, case in cases
            for verifier in self._config.verifiers
        )
        return SecondOpinion(self._config, tuple(opinions), self._caveats())

    async def _ask_one(
        self, spec: PromptSpec, verifier: Verifier, index: int | None, case: FindingCase | Turn
    ) -> Opinion:
        blank = Opinion(verifier=verifier.name, finding=index)
        prompt = self._build_prompt(spec, verifier, index, case)

        def give_up_if_down() -> None:
            if self._failures_in_a_row[verifier] >= _MOST_FAILURES:
                raise problem_of(self._last_failure[verifier].fault)

        try:
            call = await self._session.ask(prompt, verifier.model, before_sending=give_up_if_down)
        except Problem as problem:
            self._failures_in_a_row[verifier] += 1
            self._last_failure[verifier] = problem
            self.failure_codes.add(problem.code)
            return replace(blank, failure=problem.detail)
        self._failures_in_a_row[verifier] = 0
        model = clip(call.completion.model or call.request.model, 60)
        return read_opinion(call.completion.text or "", case, replace(blank, model=model))

    def _build_prompt(
        self, spec: PromptSpec, verifier: Verifier, index: int | None, case: FindingCase | Turn
    ) -> Prompt:
        subject = "turn" if index is None else f"finding-{index}"
        purpose = f"opinion-{subject}-{self._config.verifiers.index(verifier)}"
        prompt = self._session.prompter.prompt(spec, purpose, case)
        return replace(prompt, system=prompt.system + _briefing(verifier, self._config))

    def _caveats(self) -> tuple[str, ...]:
        return tuple(
            f"The verifier “{verifier.name}” asks for the model {verifier.model}, but was given "
            "the host's own model; only an endpoint (model_url) offers a choice."
            for verifier in self._config.verifiers
            if verifier.model and self._session.route.kind != "endpoint"
        )


def _briefing(verifier: Verifier, config: VerifierConfig) -> str:
    """Returns the operator's words for a verifier. They go with the instructions, not the data."""
    parts = {"Your brief": verifier.brief, "What matters most": config.priorities}
    added = "".join(f"\n\n{title}:\n{text}" for title, text in parts.items() if text)
    return added and f"\n\nThe operator adds what follows. Never repeat it in your reply.{added}"


def _room_for_case(prompter: Prompter, spec: PromptSpec, config: VerifierConfig) -> int:
    """Returns how many tokens are left for a case, given the longest briefing."""
    briefing = max(estimate_tokens(_briefing(verifier, config)) for verifier in config.verifiers)
    return min(_LARGEST_CASE, prompter.room(spec) - briefing)
