"""Asks the verifiers for opinions. Each reads each case without seeing the others' replies."""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
from msgspec.structs import replace

from evident.actors.runtime.gather import together
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.model.prompts import Prompter, PromptSpec, read_instructions
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.settings.schema import Settings
from evident.daemon.settings.verifiers import read_verifier_config
from evident.evidence.errors import Problem, Unavailable, problem_of
from evident.evidence.llm.parse_reply import parse_valid_parts
from evident.evidence.llm.records import Prompt, estimate_tokens
from evident.evidence.report.order import number_findings
from evident.evidence.run import Run
from evident.evidence.second_opinion.cases import (
    FindingCase,
    ReplyWithReads,
    VerifierReply,
    build_finding_case,
    read_opinion,
)
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, Verifier, VerifierConfig
from evident.evidence.second_opinion.turns import FileRequest, ToolCall, Turn, build_turn_case
from evident.evidence.text.normalize import clip

VERIFY_FINDING = PromptSpec("verify_finding", VerifierReply, max_tokens=1000, seconds=60)
# A turn gets less time, because a user is waiting for the agent's reply.
VERIFY_TURN = PromptSpec("verify_turn", VerifierReply, max_tokens=1000, seconds=25)
_VERIFY_TURN_WITH_READS = VERIFY_TURN._replace(shape=ReplyWithReads)
MOST_FINDINGS = 40
MOST_READING_ROUNDS, _MOST_READS = 2, 4
_LARGEST_CASE, _SMALLEST_CASE = 12_000, 500  # In tokens.
_MOST_FAILURES = 3  # After this many in a row, a verifier is not asked again.

ReadFile = Callable[[FileRequest], Awaitable[str]]


async def load_verifier_config(caller: Caller) -> VerifierConfig:
    """Reads the verifiers' configuration, and checks that it leaves room for evidence.

    It is read for each tool call, so that a mistake in it is refused before anything is spent.
    """
    config = await anyio.to_thread.run_sync(read_verifier_config, caller.daemon.home)
    if not has_room_for_evidence(caller.settings, config):
        raise Unavailable(
            "bad_roster",
            "The verifiers' briefs and priorities leave the model no room for evidence; shorten "
            "them, or raise model_context_tokens.",
        )
    return config


def has_room_for_evidence(settings: Settings, config: VerifierConfig) -> bool:
    prompter, specs = Prompter.of(settings), (VERIFY_FINDING, VERIFY_TURN)
    return min(_room_for_case(prompter, spec, config) for spec in specs) >= _SMALLEST_CASE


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
        opinions = await together(
            partial(self._ask_about_finding, verifier, index, case)
            for index, case in cases
            for verifier in self._config.verifiers
        )
        second_opinion = SecondOpinion(self._config, tuple(opinions), self._caveats())
        if len(listed) > MOST_FINDINGS:
            caveat = f"Verifiers read only the first {MOST_FINDINGS} findings."
            return replace(second_opinion, caveats=(*second_opinion.caveats, caveat))
        return second_opinion

    async def ask_about_turn(self, turn: Turn, read_file: ReadFile | None) -> SecondOpinion:
        opinions = await together(
            partial(self._ask_about_turn, verifier, turn, read_file if verifier.tools else None)
            for verifier in self._config.verifiers
        )
        return SecondOpinion(self._config, tuple(opinions), self._caveats())

    async def _ask_about_finding(
        self, verifier: Verifier, index: int, case: FindingCase
    ) -> Opinion:
        prompt = self._build_prompt(VERIFY_FINDING, verifier, f"finding-{index}", case)
        opinion, _ = await self._ask(verifier, prompt, case)
        return replace(opinion, finding=index)

    async def _ask_about_turn(
        self, verifier: Verifier, turn: Turn, read_file: ReadFile | None
    ) -> Opinion:
        """Asks for an opinion, and asks again with any files that the verifier wants to read."""
        rounds_left = MOST_READING_ROUNDS if read_file else 0
        while True:
            spec = _VERIFY_TURN_WITH_READS if rounds_left else VERIFY_TURN
            room = _room_for_case(self._session.prompter, spec, self._config)
            case = await anyio.to_thread.run_sync(build_turn_case, turn, room)
            subject = f"turn-after-{len(turn.your_reads)}-reads" if turn.your_reads else "turn"
            prompt = self._build_prompt(spec, verifier, subject, case)
            opinion, text = await self._ask(verifier, prompt, case)
            reply, _ = parse_valid_parts(text, ReplyWithReads)
            if not (read_file and rounds_left and reply and reply.reads):
                return opinion
            reads = [
                ToolCall(read.tool, f"{read.path} {read.text}".strip(), await read_file(read))
                for read in reply.reads[:_MOST_READS]
            ]
            turn = replace(turn, your_reads=(*turn.your_reads, *reads))
            rounds_left -= 1

    async def _ask(
        self, verifier: Verifier, prompt: Prompt, case: FindingCase | Turn
    ) -> tuple[Opinion, str]:
        """Returns the verifier's opinion, and the text of its reply."""
        blank = Opinion(verifier=verifier.name)

        def give_up_if_down() -> None:
            if self._failures_in_a_row[verifier] >= _MOST_FAILURES:
                raise problem_of(self._last_failure[verifier].fault)

        try:
            call = await self._session.ask(prompt, verifier.model, before_sending=give_up_if_down)
        except Problem as problem:
            self._failures_in_a_row[verifier] += 1
            self._last_failure[verifier] = problem
            self.failure_codes.add(problem.code)
            return replace(blank, failure=problem.detail), ""
        self._failures_in_a_row[verifier] = 0
        model = clip(call.completion.model or call.request.model, 60)
        text = call.completion.text or ""
        return read_opinion(text, case, replace(blank, model=model)), text

    def _build_prompt(
        self, spec: PromptSpec, verifier: Verifier, subject: str, case: FindingCase | Turn
    ) -> Prompt:
        purpose = f"opinion-{subject}-{self._config.verifiers.index(verifier)}"
        prompt = self._session.prompter.prompt(spec, purpose, case)
        return replace(prompt, system=prompt.system + _build_briefing(spec, verifier, self._config))

    def _caveats(self) -> tuple[str, ...]:
        return tuple(
            f"The verifier “{verifier.name}” asks for the model {verifier.model}, but was given "
            "the host's own model; only an endpoint (model_url) offers a choice."
            for verifier in self._config.verifiers
            if verifier.model and self._session.route.kind != "endpoint"
        )


def _build_briefing(spec: PromptSpec, verifier: Verifier, config: VerifierConfig) -> str:
    """Returns what is added to one verifier's instructions: its tools and the operator's words."""
    parts = {"Your brief": verifier.brief, "What matters most": config.priorities}
    added = "".join(f"\n\n{title}:\n{text}" for title, text in parts.items() if text)
    added = added and f"\n\nThe operator adds what follows. Never repeat it in your reply.{added}"
    if spec is _VERIFY_TURN_WITH_READS:
        return f"\n{read_instructions('verify_turn_file_tools').strip()}{added}"
    return added


def _room_for_case(prompter: Prompter, spec: PromptSpec, config: VerifierConfig) -> int:
    """Returns how many tokens are left for a case, given the longest briefing."""
    briefing = max(
        estimate_tokens(_build_briefing(spec, each, config)) for each in config.verifiers
    )
    return min(_LARGEST_CASE, prompter.room(spec) - briefing)
