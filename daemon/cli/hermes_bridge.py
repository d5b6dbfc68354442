"""Being run by the Hermes plugin, which lends the command its configuration and its model.

The plugin hands down one end of a socket pair. It sends a Lent, and then an answer to each
question that we pass up from the daemon.
"""

import os
import socket
import threading
from functools import cache
from typing import Any

from msgspec import Struct, json

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import ModelAnswer, ModelQuestion

DESCRIPTOR = "EVIDENT_HOST_FD"


class Lent(Struct, frozen=True):
    config: dict[str, Any]
    wait: float | None = None  # set for a tool call, whose result goes to a model


class HermesHost:
    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._lines = self._socket.makefile("rb")
        self.lent = json.decode(self._lines.readline(), type=Lent)
        self.client: Client | None = None
        threading.Thread(target=self._pass_answers_down, daemon=True).start()

    def ask(self, question: ModelQuestion) -> None:
        self._socket.sendall(json.encode(question) + b"\n")

    def _pass_answers_down(self) -> None:
        try:
            for line in self._lines:
                if self.client:
                    self.client.send(json.decode(line, type=ModelAnswer))
        finally:
            os._exit(3)  # Hermes has gone, and a run carries on in the daemon without us


@cache
def host() -> HermesHost | None:
    return HermesHost(int(os.environ.pop(DESCRIPTOR))) if DESCRIPTOR in os.environ else None
