"""The proof hooks. They only carry: Evident redacts, records and judges.

Calls wait here and travel with the next question, so an ordinary turn costs one process.
"""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from . import bridge, tools
from .shortening import result_text, shortened

_BATCH = 20  # calls, which with the limits below fit in one of the daemon's messages
_LONGEST_RESULT, _LONGEST_ARGUMENTS = 24_000, 8_000
_MOST_WAITING = 1000
_HOOK_SECONDS, _RETEST_SECONDS = 27, 20  # Hermes gives a hook 30
# Only Evident can tell whether a turn edited a site, so without it every turn ends with this.
_NO_RECEIPTS = (
    "Evident: the receipts could not be read. Verified: nothing. "
    "Not verified: any edit in this turn."
)


class Unreachable(Exception):
    pass


def mode() -> str:
    """A value that Evident will refuse counts as `enforce`, so that a typo lets nothing by."""
    said = bridge.setting("proof_mode", "off")
    return said if said in ("off", "warn") else "enforce"


class Hooks:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._lock = threading.Lock()
        self._waiting: defaultdict[Path, list[dict[str, Any]]] = defaultdict(list)  # by profile

    def register(self) -> None:
        self._ctx.register_hook("pre_llm_call", self.pre_llm_call)
        self._ctx.register_hook("post_tool_call", self.post_tool_call)
        self._ctx.register_hook("transform_llm_output", self.transform_llm_output)
        self._ctx.register_hook("pre_verify", self.pre_verify)
        self._ctx.register_hook("on_session_end", self.on_session_end)

    def pre_llm_call(
        self, session_id: str = "", user_message: Any = "", is_first_turn: bool = False, **_: object
    ) -> dict[str, str] | None:
        if mode() == "off":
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
        if mode() == "off" or tool_name == "evident_proof":  # a draft must not prove itself
            return
        ended = datetime.now(UTC)
        call = {
            "session": session_id or "",
            "tool": tool_name,
            "began": _stamp(ended - timedelta(milliseconds=duration_ms or 0)),
            "ended": _stamp(ended),
            "status": status or "",
            "arguments": shortened(args if isinstance(args, dict) else {}, _LONGEST_ARGUMENTS),
            "result": result_text(result, _LONGEST_RESULT),
        }
        with self._lock:
            waiting = self._waiting[get_hermes_home()]
            waiting.append(call)
            del waiting[:-_MOST_WAITING]
            is_full = len(waiting) % _BATCH == 0
        if is_full:
            self._hand_over()

    def transform_llm_output(
        self, response_text: str = "", session_id: str = "", **_: object
    ) -> str | None:
        if (current := mode()) == "off":
            return None
        try:
            reply: str = self._ask("check_reply", session=session_id, text=response_text)["reply"]
        except Exception as error:  # Hermes delivers the reply untouched if a hook raises
            cause = error if isinstance(error, Unreachable) else type(error).__name__
            notice = f"Unverified: Evident could not check this reply. {cause}"
            reply = f"{response_text}\n\n{notice}\n\n{_NO_RECEIPTS}"
        return reply if current == "enforce" and reply != response_text else None

    def pre_verify(
        self, session_id: str = "", coding: bool = False, **_: object
    ) -> dict[str, str] | None:
        if mode() != "enforce":
            return None
        try:
            objection = self._ask("retest_turn", _RETEST_SECONDS, session=session_id, coding=coding)
        except Unreachable:  # the reply's own check will say so
            return None
        message = objection["message"]
        return {"action": "continue", "message": message} if message else None

    def on_session_end(self, **_: object) -> None:
        """Hermes calls this after every turn, and an interrupted one has had no reply checked."""
        self._hand_over()

    def check_draft(self, arguments: dict[str, Any], session_id: str = "", **_: object) -> Any:
        """`evident_proof`, with the session in sight where it is being recorded."""
        text = arguments.get("text")
        if mode() != "off" and session_id and text and isinstance(text, str):
            with suppress(Unreachable):
                found = self._ask("check_draft", _RETEST_SECONDS, session=session_id, text=text)
                return json.dumps(found, ensure_ascii=False)
        return tools.call(self._ctx, "evident_proof", arguments)

    def _hand_over(self) -> None:
        if self._waiting.get(get_hermes_home()):
            with suppress(Unreachable):
                self._ask("record_calls")

    def _ask(self, hook: str, wait: float | None = None, **arguments: object) -> dict[str, Any]:
        """Calls that could not be handed over go on waiting."""
        home = get_hermes_home()
        with self._lock:
            calls = self._waiting.pop(home, [])
        try:
            while len(calls) > _BATCH:
                self._send("record_calls", None, {"calls": calls[:_BATCH]})
                calls = calls[_BATCH:]
            return self._send(hook, wait, {"calls": calls, **arguments})
        except Unreachable:
            with self._lock:
                self._waiting[home][:0] = calls
            raise

    def _send(self, hook: str, wait: float | None, arguments: dict[str, Any]) -> dict[str, Any]:
        # Half of a surrogate pair in one result would have the whole batch refused.
        sent = json.dumps(arguments, ensure_ascii=False).encode(errors="replace").decode()
        words = ["proof", "--hook", hook, "--json"]
        try:
            done = bridge.run(self._ctx, words, stdin=sent, wait=wait, seconds=_HOOK_SECONDS)
            result: dict[str, Any] = json.loads(done.stdout)
        except bridge.NotInstalled as error:
            raise Unreachable(str(error)) from None
        except (OSError, ValueError):
            raise Unreachable("Its program gave no answer; run `hermes evident doctor`.") from None
        if result["state"] != "complete":
            raise Unreachable(result["detail"])
        return result


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
