"""Has a model read the whole site's passages for the contradictions that code cannot find."""

from collections.abc import Sequence

import anyio
from msgspec.structs import replace

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.model.prompts import PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.errors import Problem
from evident.evidence.facts.records import Contradiction
from evident.evidence.findings.merge import restates_rule
from evident.evidence.findings.records import ModelReview, Priority
from evident.evidence.llm.parse_reply import Drop, parse_valid_parts
from evident.evidence.questions.model_audit import (
    ProposedAudit,
    offer_passages,
    read_contradictions,
)
from evident.evidence.rules.contradictions import build_contradiction_finding
from evident.evidence.rules.site_evidence import Site
from evident.evidence.snapshot.records import PageWithContent

AUDIT = PromptSpec("audit", ProposedAudit, max_tokens=4000, seconds=120)
_MOST_TOKENS = 80_000
_FEWEST_PASSAGES = 40  # The review itself reads all of a smaller site.


class ModelAudit:
    """Audits the site while the model writes its review, and then adds findings to that review."""

    def __init__(self, active_run: ActiveRun, session: ModelSession) -> None:
        self._run, self._session = active_run, session
        self._priorities: dict[Contradiction, Priority] = {}
        self._drops: list[Drop] = []

    @property
    def contradictions(self) -> list[Contradiction]:
        return list(self._priorities)

    async def ask(self, pages: Sequence[PageWithContent]) -> None:
        prompter, sheet = self._session.prompter, self._run.stored.facts
        # The review and the AI answers must still have their tokens.
        room = min(prompter.room(AUDIT), _MOST_TOKENS, self._run.budget.left("tokens") // 3)
        if not sheet:
            return
        evidence, offered = await anyio.to_thread.run_sync(offer_passages, pages, sheet, room)
        if len(offered) < _FEWEST_PASSAGES:
            return
        try:
            call = await self._session.ask(prompter.prompt(AUDIT, "audit", evidence))
        except Problem as problem:
            self._drops.append(
                Drop("audit", f"The model did not read the whole site. {problem.detail}")
            )
            return
        proposal, self._drops = parse_valid_parts(call.completion.text or "", ProposedAudit)
        if proposal is None:
            self._drops.append(Drop("audit", "The reply was not a list of contradictions."))
            return
        found, drops = read_contradictions(proposal.contradictions, offered)
        self._priorities = {contradiction: proposed.priority for contradiction, proposed in found}
        self._drops += drops

    def add_findings(self, review: ModelReview) -> ModelReview:
        """Adds the contradictions that the browser has shown, and that no other finding raises."""
        run = self._run.stored
        site, findings, unshown = Site(run.steps, Survey()), list(review.findings), []
        for contradiction, priority in self._priorities.items():
            if not (finding := build_contradiction_finding(site, contradiction)):
                unshown.append(
                    Drop("audit", f"The browser did not show both sides of: {contradiction.title}")
                )
                continue
            raised = (*findings, *(run.review.findings if run.review else ()))
            if not any(restates_rule(run.steps, finding, other) for other in raised):
                findings.append(replace(finding, rule="", author="model", priority=priority))
        return replace(
            review,
            findings=tuple(findings),
            dropped=(*review.dropped, *(d for d in self._drops if not d.is_correction)),
            mended=(*review.mended, *(d for d in self._drops if d.is_correction), *unshown),
        )
