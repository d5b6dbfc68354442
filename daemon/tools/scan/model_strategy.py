"""The walk that a model leads: rounds of choices by index, each carried out before the next."""

import math
from dataclasses import dataclass, field

import anyio
from msgspec.structs import replace

from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.prompts import PromptSpec
from evident.daemon.tools.scan.navigator import NO_STEPS, Navigator
from evident.daemon.tools.scan.rule_strategy import explore
from evident.evidence.capture.actions import SEMANTIC_KINDS, FocusHeading
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.errors import Fault, Problem
from evident.evidence.navigation.model_choices import (
    MOST_LINKS,
    Choice,
    Choices,
    Inventory,
    Planning,
    PlanningTask,
)
from evident.evidence.navigation.not_followed import PASSED_OVER, ControlOutcome
from evident.evidence.navigation.pending_controls import PendingControls

PLAN = PromptSpec("plan", Choices, max_tokens=5000, seconds=60)
CALLS_IN_ROUND = (1, 3, 3)
IDLE_BROWSER_SECONDS = 120
_PAGES_A_CALL = 6
_CONTROLS_A_CALL = 80
_PAGES_HELD_BACK = 2  # for what the first pages turn out to link to


@dataclass
class _Call:
    number: int
    errand: PlanningTask
    planning: Planning
    inventory: Inventory | None = None
    choices: list[Choice] = field(default_factory=list)

    def accepted(self, kind: str) -> list[tuple[int, int]]:
        """Where each choice of this kind stands among them all, and the index that it chose."""
        return [
            (at, int(choice.index))
            for at, choice in enumerate(self.choices)
            if choice.kind == kind and not choice.rejected
        ]

    @property
    def name(self) -> str:
        """Of its prompt, and of its record."""
        return f"planning-{self.number}"

    def settle(self, at: int, step: int | None = None, rejected: str = "") -> None:
        self.choices[at] = replace(self.choices[at], step=step, rejected=rejected)


class ModelStrategy:
    def __init__(self, walker: Navigator, counsel: ModelSession) -> None:
        self._walker = walker
        self._counsel = counsel
        self._active_run = walker.active_run
        self._steps = walker.active_run.steps
        self._agenda = PendingControls()
        self._tasks: tuple[str, ...] = ()

    async def lead(self) -> None:
        """From the entry page, once the scout has been ahead."""
        walker = self._walker
        walker.usual_fate = ControlOutcome("unresolved", "Planning ended before it was considered.")
        for round in range(len(CALLS_IN_ROUND)):
            if round:
                await walker.scout()
            if not (calls := await self._calls(round)):
                break
            await self._consult(calls)
            try:
                await self._carry_out([call for call in calls if not call.planning.failure])
            finally:
                await self._record(calls)
            if failure := next(filter(None, (call.planning.failure for call in calls)), ""):
                return await self._hand_over(failure)
        if await walker.places(1):
            walker.has_room()  # notes a ceiling, if that is what ended the walk

    async def _calls(self, round: int) -> list[_Call]:
        """The first call of a round chooses the links, and the pages are dealt out among them."""
        new = self._catch_up()
        most_links = self._most_links(round) if new else 0
        places = await self._walker.places(MOST_LINKS) if most_links else []
        pending = self._agenda.pending if self._walker.can_spare(2) else []
        undecided = {p.step for p in pending} | {n for n in new if _has_unpictured(self._steps[n])}
        numbers = sorted(undecided if round else {0})
        if not (numbers or places):
            return []
        pages = list(dict.fromkeys(page_key(self._steps[number].url) for number in numbers))
        needed = math.ceil(max(len(pages) / _PAGES_A_CALL, len(pending) / _CONTROLS_A_CALL))
        count = max(1, min(needed, len(pages), CALLS_IN_ROUND[round]))
        calls, plan = [], self._active_run.plan
        for turn in range(count):
            dealt = [n for n in numbers if page_key(self._steps[n].url) in pages[turn::count]]
            errand = PlanningTask(
                objective=" The buyer: ".join(filter(None, [plan.objective, plan.audience])),
                tasks=self._tasks,
                steps=dealt,
                own=dealt,
                places=(),
                most_links=0,
                pending=[p for p in pending if p.step in dealt],
            )
            if turn == 0:  # it reads all that is new, and owns what was dealt to nobody
                errand = errand._replace(
                    steps=sorted({*dealt, *new}),
                    own=sorted({*dealt, *(n for n in new if n not in numbers)}),
                    places=places,
                    most_links=most_links if places else 0,
                )
            calls.append(
                _Call(len(self._active_run.run().plannings) + turn, errand, Planning(round))
            )
        return calls

    def _catch_up(self) -> list[int]:
        new = self._agenda.catch_up(self._steps)
        for step, control in self._agenda.repeats:
            repeat = ControlOutcome("skipped", "The same control is on an earlier page.")
            self._walker.fates[page_key(self._steps[step].url), control.identity] = repeat
        return new

    def _most_links(self, round: int) -> int:
        """None in the last round: nobody would decide about those pages' controls."""
        if round == len(CALLS_IN_ROUND) - 1:
            return 0
        left = self._active_run.budget.left("pages") - len(self._walker.asked_for)
        if round == 0 and left > 2 * _PAGES_HELD_BACK:
            return left - _PAGES_HELD_BACK
        return max(0, left)

    async def _consult(self, calls: list[_Call]) -> None:
        self._active_run.say(f"Planning the walk (round {calls[0].planning.round + 1})")
        async with anyio.create_task_group() as waiting:
            waiting.start_soon(self._rest_when_idle)
            async with anyio.create_task_group() as asking:
                for call in calls:
                    asking.start_soon(self._ask, call)
            waiting.cancel_scope.cancel()
        self._tasks = self._tasks or calls[0].planning.tasks

    async def _rest_when_idle(self) -> None:
        await anyio.sleep(IDLE_BROWSER_SECONDS)
        await self._walker.rest()

    async def _ask(self, call: _Call) -> None:
        prompter, round = self._counsel.prompter, call.planning.round
        inventory = await anyio.to_thread.run_sync(
            Inventory, self._steps, call.errand, prompter.room(PLAN)
        )
        prompt = prompter.prompt(PLAN, call.name, inventory.listing)
        try:
            reply = (await self._counsel.ask(prompt, urgent=True)).completion.text or ""
        except Problem as problem:
            call.planning = Planning(round, failure=problem.detail)
            return
        call.inventory, call.planning = inventory, inventory.read(reply, round)
        call.choices = list(call.planning.choices)

    async def _carry_out(self, calls: list[_Call]) -> None:
        """A page's controls and headings before any link, and first on the page we are on."""
        walker = self._walker
        urls = {
            page_key(self._steps[n].url): self._steps[n].url for c in calls for n in c.errand.steps
        }
        for page in sorted(urls, key=lambda page: not walker.is_at(urls[page])):
            for call in calls:
                await self._focus_headings(call, page)
            for call in calls:
                await self._use_controls(call, page)
        for call in calls:
            await self._follow_links(call)

    async def _focus_headings(self, call: _Call, page: str) -> None:
        assert call.inventory
        for at, index in call.accepted("heading"):
            number, element = call.inventory.headings[index]
            step, heading = self._steps[number], self._steps[number].elements[element]
            if page_key(step.url) != page:
                continue
            self._active_run.focus.append((number, element))
            if heading.box:  # its section has been read and pictured already
                call.settle(at, number)
            elif not (self._walker.can_spare(1) and await self._walker.go_back(step.url)):
                call.settle(at, rejected=NO_STEPS)
            else:
                action = FocusHeading(heading=heading.text[:2000], purpose=call.choices[at].reason)
                if fault := (await self._walker.take(action)).fault:
                    call.settle(at, rejected=fault.detail)
                else:
                    call.settle(at, len(self._steps) - 1)

    async def _use_controls(self, call: _Call, page: str) -> None:
        assert call.inventory
        walker, offered = self._walker, call.inventory.pending
        self._agenda.decided(offered)
        here = [(at, offered[index]) for at, index in call.accepted("control")]
        here = [(at, p) for at, p in here if page_key(self._steps[p.step].url) == page]
        # A plain control shuts the network for good, so those go last.
        for at, pending in sorted(here, key=lambda own: own[1].control.kind not in SEMANTIC_KINDS):
            choice, url = call.choices[at], self._steps[pending.step].url
            key = (page, pending.control.identity)
            if choice.decision != "investigate":
                walker.fates[key] = ControlOutcome(
                    "skipped" if choice.decision == "skip" else "unresolved", choice.reason
                )
                continue
            if not await walker.go_back(url):
                walker.fates[key] = ControlOutcome(
                    "unresolved", "Its page could not be opened again."
                )
                call.settle(at, rejected=walker.fates[key].reason)
                continue
            for opener in self._agenda.openers(self._steps, pending):
                if not walker.current(pending.control):
                    await walker.use(url, opener, "Show a control that was chosen")
            rejected = await walker.use(url, pending.control, choice.reason)
            call.settle(at, None if rejected else len(self._steps) - 1, rejected)

    async def _follow_links(self, call: _Call) -> None:
        assert call.inventory
        walker = self._walker
        chosen = {at: call.inventory.places[index].url for at, index in call.accepted("link")}
        for url in walker.asked_for:
            if walker.has_room():
                await walker.walk_to(url, then=list(chosen.values()))
        for at, url in chosen.items():
            if not walker.itinerary.is_visited(url) and walker.has_room():
                purpose = call.choices[at].reason
                await walker.walk_to(url, then=list(chosen.values()), purpose=purpose)
            call.settle(at, *self._arrival(url))

    def _arrival(self, url: str) -> tuple[int | None, str]:
        for number, step in enumerate(self._steps):
            if not step.fault and page_key(url) in map(page_key, (step.requested_url, step.url)):
                return number, ""
        misses = (miss for miss in self._walker.misses if page_key(miss.url) == page_key(url))
        return None, next((m.fault.detail for m in misses), "The run could not afford the page.")

    async def _record(self, calls: list[_Call]) -> None:
        with anyio.CancelScope(shield=True):
            for call in calls:
                planning = replace(call.planning, choices=tuple(call.choices))
                await self._active_run.put(planning)

    async def _hand_over(self, failure: str) -> None:
        detail = (
            f"Planning failed, so the explorer that needs no model finished the walk. {failure}"
        )
        self._active_run.mark_incomplete(Fault("incomplete", "planning_failed", detail))
        self._catch_up()
        self._walker.usual_fate = PASSED_OVER
        undecided = dict.fromkeys(pending.step for pending in self._agenda.pending)
        steps = (self._steps[number] for number in undecided)
        await explore(self._walker, [step for step in steps if not step.altered])


def _has_unpictured(step: Step) -> bool:
    is_a_page = step.action in ("open", "follow_href")
    return is_a_page and any(element.level and not element.box for element in step.elements)
