"""Running the `evident` command for this profile, and lending it the chat's model.

Evident lives in an environment of its own. The command finds or starts the daemon, and passes the
daemon's questions for a model up to us, as JSON lines on a socket pair.
"""

import asyncio
import base64
import contextvars
import json
import math
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hermes_cli.config import load_config
from hermes_constants import get_hermes_home

NAME = "evident-evidence"
_POLL_SECONDS = 0.2


class NotInstalled(Exception):
    def __str__(self) -> str:
        return (
            "Evident's own program was not found; in a clone of the repository that this plugin "
            "came from, run `bin/evident install hermes`."
        )


def run(
    ctx: Any,
    words: Sequence[str],
    *,
    stdin: str | None,
    wait: float | None = None,
    seconds: float = math.inf,
) -> subprocess.CompletedProcess[str]:
    """With `stdin` None, the command has the terminal. `wait` marks a tool call.

    A command that takes more than `seconds` is killed.
    """
    command = [*_evident(), *words]
    pipe = None if stdin is None else subprocess.PIPE
    ours, theirs = socket.socketpair()
    lent = {"EVIDENT_PROFILE": str(get_hermes_home()), "EVIDENT_HOST_FD": str(theirs.fileno())}
    # Hermes's own import path must not reach another Python.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    with ours:
        with theirs:
            process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=inherited | lent,
                pass_fds=[theirs.fileno()],
                encoding="utf-8",
                errors="replace",
            )
        _in_background(_lend, ctx, ours, {"config": _config(), "wait": wait})
        stdout, stderr = _finish(process, stdin, time.monotonic() + seconds)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def setting(name: str, default: str = "") -> str:
    """As the environment or else the profile has it, in lower case and unchecked."""
    said = os.environ.get(f"EVIDENT_{name.upper()}") or _settings().get(name) or default
    return str(said).strip().lower()


def _settings() -> dict[str, Any]:
    entry = _config()["plugins"]["entries"][NAME]
    said = entry.get("settings") if isinstance(entry, dict) else None
    return said if isinstance(said, dict) else {}


def _evident() -> list[str]:
    with suppress(OSError, ValueError, KeyError):
        installed = json.loads(Path(__file__).with_name("installed.json").read_text())
        recorded: list[str] = installed["command"]
        if os.access(recorded[0], os.X_OK):
            return recorded
    if found := shutil.which("evident") or shutil.which("evident", path=Path.home() / ".local/bin"):
        return [found]
    raise NotInstalled


def _config() -> dict[str, Any]:
    """Only Evident's own entry, the blocklist and what the model takes: the rest holds keys."""
    config = load_config()
    entries = (config.get("plugins") or {}).get("entries") or {}
    blocklist = (config.get("security") or {}).get("website_blocklist")
    model = said if isinstance(said := config.get("model"), dict) else {}
    return {
        "model": {name: model.get(name) for name in ("supports_vision", "context_length")},
        "plugins": {"entries": {NAME: entries.get(NAME)}},
        "security": {"website_blocklist": blocklist},
    }


def _finish(process: subprocess.Popen[str], stdin: str | None, deadline: float) -> tuple[str, str]:
    """An interrupt is passed on once, and the command then returns what the run had finished."""
    from tools.interrupt import is_interrupted

    has_told = False
    while True:
        try:
            return process.communicate(stdin, timeout=_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                process.kill()
            elif is_interrupted() and not has_told:
                process.send_signal(signal.SIGINT)
                has_told = True
        except KeyboardInterrupt:  # the terminal has told the command too
            has_told = True
        stdin = None


def _lend(ctx: Any, channel: socket.socket, lent: dict[str, Any]) -> None:
    sending = threading.Lock()

    def send(message: dict[str, Any]) -> None:
        with sending, suppress(OSError):
            channel.sendall(json.dumps(message, default=str).encode() + b"\n")

    def answer(question: dict[str, Any]) -> None:
        completion = asyncio.run(_complete(ctx, question["prompt"]))
        send({"type": "model_answer", "id": question["id"], "completion": completion})

    send(lent)
    with suppress(OSError), channel.makefile("rb") as questions:
        for line in questions:
            _in_background(answer, json.loads(line))


async def _complete(ctx: Any, prompt: dict[str, Any]) -> dict[str, Any]:
    images = (
        {"type": "image", "data": base64.b64decode(image["data"]), "mime_type": image["mime_type"]}
        for image in prompt["images"]
    )
    try:
        # With no schema, or a mismatch would lose the text and its usage. Hermes's own `timeout`
        # would send the request three times.
        async with asyncio.timeout(prompt["seconds"]):
            result = await ctx.llm.acomplete_structured(
                system_prompt=prompt["system"],
                instructions="The input follows.",
                input=[{"type": "text", "text": prompt["text"]}, *images],
                json_mode=True,
                max_tokens=prompt["max_tokens"],
                timeout=prompt["seconds"] + 5,
                purpose=f"evident.{prompt['purpose']}",
            )
    except TimeoutError:
        return {"error": f"timeout: no reply within {prompt['seconds']} s", "timed_out": True}
    except Exception as error:  # each provider has its own, and its message may hold a key
        status = code if isinstance(code := getattr(error, "status_code", None), int) else None
        cause = f"HTTP {status}" if status else type(error).__name__
        return {"error": f"Hermes's model failed with {cause}", "status": status, "raw": cause}
    return {
        "text": result.text or "",
        "model": result.model or "",
        "input_tokens": result.usage.input_tokens or None,
        "output_tokens": result.usage.output_tokens or None,
        # Hermes says 0 for a provider that said nothing, too.
        "cached_tokens": result.usage.cache_read_tokens or None,
        "cost": result.usage.cost_usd,
    }


def _in_background(work: Any, *arguments: object) -> None:
    """A plain thread would fall back to the default model instead of the chat's."""
    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(work, *arguments), daemon=True).start()
