"""The hooks that have verifiers review a turn, and tell the agent of their blockers.

A turn is reviewed at most twice, and continued at most once. A turn that a blocker started is not
reviewed, so the agent and the verifiers cannot keep answering each other without the user.
"""

import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from ..background import run_in_background
from ..chat_hooks import register_chat_hooks
from ..settings import is_setting_on
from .command import run_verify_command
from .feedback import TAG, pop_feedback, save_feedback, write_feedback
from .log import VerifierDecision
from .phase_gate import gate_tool_call, is_phase_gate_on
from .review import are_reviews_on, review_turn
from .turns import CurrentTurns, RecordedTurn

_HOOK_SECONDS = 24  # Hermes abandons a hook after 30 s. A slower review finishes in the background.
_INJECT_DELAY_SECONDS = 1.0  # A message that arrives before the turn has ended would interrupt it.
_SUBAGENT = "subagent"  # It has no next turn, and its result is reviewed with its parent's turn.


class VerifierHooks:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._turns = CurrentTurns()
        self._last_in_terminal: dict[Path, RecordedTurn] = {}  # By the profile's folder.

    def register(self) -> None:
        register_chat_hooks(
            self._ctx,
            pre_llm_call=self.start_turn,
            pre_tool_call=self.check_call,
            post_tool_call=self.record_call,
            pre_verify=self.review_before_stopping,
            transform_llm_output=self.record_reply,
            post_llm_call=self.review_finished_turn,
        )
        self._ctx.register_command("verify", self.run_command, "Show or ask for a second opinion")

    def run_command(self, typed: str) -> str:
        return run_verify_command(self._ctx, typed, self._last_in_terminal.get(get_hermes_home()))

    def start_turn(
        self,
        session_id: str = "",
        user_message: Any = "",
        conversation_history: Sequence[dict[str, Any]] | None = None,
        turn_id: str = "",
        **_: object,
    ) -> dict[str, str] | None:
        """Starts recording the turn, and returns any feedback that an earlier turn left."""
        self._turns.end(session_id)
        if not (are_reviews_on() or is_phase_gate_on()):
            return None
        self._turns.start(session_id, turn_id, user_message, conversation_history or ())
        feedback = pop_feedback(session_id)
        return {"context": feedback} if feedback else None

    def check_call(
        self,
        session_id: str = "",
        tool_name: str = "",
        args: Any = None,
        turn_id: str = "",
        **_: object,
    ) -> dict[str, str] | None:
        turn = self._turns.get(session_id, turn_id)
        return gate_tool_call(self._ctx, turn, tool_name, args) if turn else None

    def record_call(
        self,
        session_id: str = "",
        tool_name: str = "",
        args: Any = None,
        result: Any = "",
        turn_id: str = "",
        **_: object,
    ) -> None:
        if turn := self._turns.get(session_id, turn_id):
            turn.add_call(tool_name, args, result)

    def review_before_stopping(
        self, session_id: str = "", final_response: str = "", platform: str = "", **_: object
    ) -> dict[str, str] | None:
        """Continues the turn if it gets a blocker. Hermes calls this only if files were edited."""
        turn = self._turns.get(session_id)
        if not turn or turn.reviewed_at or not _is_due(turn):
            return None
        review = self._start_review_and_wait(turn, final_response)
        if review.done() and review.result()["verdict"] == "blocked":
            turn.was_continued = True
            return {"action": "continue", "message": write_feedback(review.result())}
        review.add_done_callback(partial(self._deliver_feedback, turn, platform))
        return None

    def record_reply(self, session_id: str = "", response_text: str = "", **_: object) -> None:
        if turn := self._turns.get(session_id):
            turn.reply = response_text

    def review_finished_turn(
        self,
        session_id: str = "",
        assistant_response: str = "",
        platform: str = "",
        turn_id: str = "",
        **_: object,
    ) -> None:
        """Reviews the finished turn, unless it has not changed since its last review."""
        if not (turn := self._turns.end(session_id, turn_id)) or platform == _SUBAGENT:
            return
        turn.reply = turn.reply or assistant_response
        if platform == "cli":
            self._last_in_terminal[get_hermes_home()] = turn
        if _is_due(turn) and turn.reviewed_at != (turn.call_count, turn.reply):
            review = self._start_review_and_wait(turn, turn.reply)
            review.add_done_callback(partial(self._deliver_feedback, turn, platform))

    def _start_review_and_wait(self, turn: RecordedTurn, reply: str) -> Future[VerifierDecision]:
        """Starts a review, and waits for as long as a hook may."""
        turn.reviewed_at = turn.call_count, reply
        review = run_in_background(partial(review_turn, self._ctx, turn, reply), delays_exit=True)
        wait([review], _HOOK_SECONDS)
        return review

    def _deliver_feedback(
        self, turn: RecordedTurn, platform: str, review: Future[VerifierDecision]
    ) -> None:
        if platform == _SUBAGENT:
            return
        decision = review.result()
        save_feedback(turn.session_id, write_feedback(decision))
        if decision["verdict"] == "blocked" and platform == "cli" and not turn.was_continued:
            run_in_background(partial(self._start_turn_with_feedback, turn.session_id))

    def _start_turn_with_feedback(self, session_id: str) -> None:
        """The feedback stays saved if a turn is in progress, or the terminal takes no input."""
        time.sleep(_INJECT_DELAY_SECONDS)
        if self._turns.get(session_id):
            return
        if (message := pop_feedback(session_id)) and not self._ctx.inject_message(message):
            save_feedback(session_id, message)


def _is_due(turn: RecordedTurn) -> bool:
    is_covered = turn.used_evident or is_setting_on("review_every_turn")
    return is_covered and are_reviews_on() and not turn.request.startswith(TAG)
