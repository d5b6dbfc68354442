"""Answers the daemon's questions, which the `evident` command forwards as lines of JSON."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from .background import run_in_background
from .chat_model import ask_chat_model

FileReader = Callable[[dict[str, str]], str]


def answer_questions(
    ctx: Any, channel: socket.socket, first_message: dict[str, Any], read_file: FileReader | None
) -> None:
    """Sends the first message, and then answers questions until the command exits."""
    send_lock = threading.Lock()

    def send(message: dict[str, Any]) -> None:
        with send_lock, suppress(OSError):
            channel.sendall(json.dumps(message, default=str).encode() + b"\n")

    def answer(question: dict[str, Any]) -> None:
        if question["type"] == "file_question":
            text = read_file(question["request"]) if read_file else "No file may be read."
            send({"type": "file_answer", "id": question["id"], "text": text})
        else:
            completion = ask_chat_model(ctx, question["prompt"]).result()
            send({"type": "model_answer", "id": question["id"], "completion": completion})

    send(first_message)
    with suppress(OSError), channel.makefile("rb") as questions:
        for line in questions:
            run_in_background(partial(answer, json.loads(line)))
