"""The hooks that send a session's tool calls and replies to Evident, which checks their claims.

The hooks only pass data on; the daemon redacts, records and judges it. Tool calls are queued and
sent with the next request, so that an ordinary turn starts only one process.
"""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from .chat_hooks import register_chat_hooks
from .run_evident import NotInstalled, run_evident
from .settings import read_setting
from .streaming_terminal import describe_change, is_streaming_terminal, print_after_reply
from .tool_handler import call_tool
from .truncate import truncate_to_text, truncate_value

_BATCH_SIZE = 20  # With the limits below, this many calls fit in one message to the daemon.
_LONGEST_RESULT, _LONGEST_ARGUMENTS = 24_000, 8_000
_MOST_QUEUED = 1000
_HOOK_SECONDS, _RETEST_SECONDS = 27, 20  # Hermes allows a hook 30 seconds.
# Only Evident can tell whether a turn edited a site, so any turn that it cannot check gets this.
_NO_RECEIPTS = (
    "Evident: the receipts could not be read. Verified: nothing. "
    "Not verified: any edit in this turn."
)


class EvidentUnreachable(Exception):
    """Evident could not be run, or it refused the request."""


def _read_proof_mode() -> str:
    """Returns proof_mode. An invalid value counts as `enforce`, so a typo disables no check."""
    mode = read_setting("proof_mode", "off")
    return mode if mode in ("off", "warn") else "enforce"


class ProofHooks:
    """Each public method but `register` and `check_draft` is the Hermes hook of that name."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._lock = threading.Lock()
        # Each profile has its own queue of calls, under the path of its folder.
        self._queues: defaultdict[Path, list[dict[str, Any]]] = defaultdict(list)
        self._unseen_verdicts: dict[str, str] = {}  # By the session of a terminal that streams.

    def register(self) -> None:
        register_chat_hooks(
            self._ctx,
            pre_llm_call=self.pre_llm_call,
            post_tool_call=self.post_tool_call,
            transform_llm_output=self.transform_llm_output,
            pre_verify=self.pre_verify,
            on_session_end=self.on_session_end,
        )

    def pre_llm_call(
        self, session_id: str = "", user_message: Any = "", is_first_turn: bool = False, **_: object
    ) -> dict[str, str] | None:
        """Queues the user's message as evidence, and briefs the model on the first turn."""
        if _read_proof_mode() == "off":
            return None
        self.post_tool_call("user", {}, user_message, "ok", session_id)
        briefing = Path(__file__).with_name("proof_briefing.md")
        return {"context": briefing.read_text(encoding="utf-8")} if is_first_turn else None

    def post_tool_call(
        self,
        tool_name: str = "",
        args: Any = None,
        result: Any = "",
        status: str | None = None,
        session_id: str = "",
        duration_ms: float = 0,
        **_: object,
    ) -> None:
        """Queues a tool call. `evident_proof` is skipped, or a draft would be its own evidence."""
        if _read_proof_mode() == "off" or tool_name == "evident_proof":
            return
        ended = datetime.now(UTC)
        call = {
            "session": session_id or "",
            "tool": tool_name,
            "began": _format_timestamp(ended - timedelta(milliseconds=duration_ms or 0)),
            "ended": _format_timestamp(ended),
            "status": status or "",
            "arguments": truncate_value(args if isinstance(args, dict) else {}, _LONGEST_ARGUMENTS),
            "result": truncate_to_text(result, _LONGEST_RESULT),
        }
        with self._lock:
            queue = self._queues[get_hermes_home()]
            queue.append(call)
            del queue[:-_MOST_QUEUED]
            is_full = len(queue) % _BATCH_SIZE == 0
        if is_full:
            self._flush_queue()

    def transform_llm_output(
        self, response_text: str = "", session_id: str = "", platform: str = "", **_: object
    ) -> str | None:
        """Has the reply checked. In `enforce` mode, it returns any text that replaces the reply."""
        if (mode := _read_proof_mode()) == "off":
            return None
        try:
            reply: str = self._send_with_queue(
                "check_reply", session=session_id, text=response_text
            )["reply"]
        except Exception as error:  # Hermes delivers the reply unchanged if a hook raises.
            cause = error if isinstance(error, EvidentUnreachable) else type(error).__name__
            notice = f"Unverified: Evident could not check this reply. {cause}"
            reply = f"{response_text}\n\n{notice}\n\n{_NO_RECEIPTS}"
        if mode != "enforce" or reply == response_text:
            return None
        if is_streaming_terminal(platform):
            self._unseen_verdicts[session_id] = describe_change(response_text, reply)
        return reply

    def pre_verify(
        self, session_id: str = "", coding: bool = False, **_: object
    ) -> dict[str, str] | None:
        """Runs the saved tests after an edit, and keeps the turn going if Evident objects."""
        if _read_proof_mode() != "enforce":
            return None
        try:
            objection = self._send_with_queue(
                "retest_turn", _RETEST_SECONDS, session=session_id, coding=coding
            )
        except EvidentUnreachable:  # The check of the reply will report this.
            return None
        message = objection["message"]
        return {"action": "continue", "message": message} if message else None

    def on_session_end(self, session_id: str = "", **_: object) -> None:
        """Sends the calls that an interrupted turn left queued. It is each turn's last hook."""
        self._flush_queue()
        if verdict := self._unseen_verdicts.pop(session_id, None):
            print_after_reply(verdict)

    def check_draft(self, arguments: dict[str, Any], session_id: str = "", **_: object) -> Any:
        """Handles `evident_proof`. The session's calls count as evidence if they are recorded."""
        text = arguments.get("text")
        if _read_proof_mode() != "off" and session_id and text and isinstance(text, str):
            with suppress(EvidentUnreachable):
                result = self._send_with_queue(
                    "check_draft", _RETEST_SECONDS, session=session_id, text=text
                )
                return json.dumps(result, ensure_ascii=False)
        return call_tool(self._ctx, "evident_proof", arguments)

    def _flush_queue(self) -> None:
        if self._queues.get(get_hermes_home()):
            with suppress(EvidentUnreachable):
                self._send_with_queue("record_calls")

    def _send_with_queue(
        self, hook: str, wait: float | None = None, **arguments: object
    ) -> dict[str, Any]:
        """Sends the queued calls with a request. Calls that could not be sent stay queued."""
        home = get_hermes_home()
        with self._lock:
            calls = self._queues.pop(home, [])
        try:
            while len(calls) > _BATCH_SIZE:
                self._run_hook_command("record_calls", None, {"calls": calls[:_BATCH_SIZE]})
                calls = calls[_BATCH_SIZE:]
            return self._run_hook_command(hook, wait, {"calls": calls, **arguments})
        except EvidentUnreachable:
            with self._lock:
                self._queues[home][:0] = calls
            raise

    def _run_hook_command(
        self, hook: str, wait: float | None, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        # Half of a surrogate pair in one result would make Evident refuse the whole batch.
        payload = json.dumps(arguments, ensure_ascii=False).encode(errors="replace").decode()
        command = ["proof", "--hook", hook, "--json"]
        try:
            process = run_evident(
                self._ctx, command, stdin=payload, wait=wait, timeout=_HOOK_SECONDS
            )
            result: dict[str, Any] = json.loads(process.stdout)
        except NotInstalled as error:
            raise EvidentUnreachable(str(error)) from None
        except (OSError, ValueError):
            raise EvidentUnreachable(
                "Its command gave no answer; run `hermes evident doctor`."
            ) from None
        if result["state"] != "complete":
            raise EvidentUnreachable(result["detail"])
        return result


def _format_timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
