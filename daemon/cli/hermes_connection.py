"""The connection to the Hermes plugin, which lets a command use Hermes's configuration and model.

The plugin gives the command one end of a socket pair. It sends a HermesContext first, and then an
answer to each of the daemon's questions that the command forwards.
"""

import os
import socket
import threading
from functools import cache
from typing import Any

from msgspec import Struct, json

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import FileAnswer, FileQuestion, ModelAnswer, ModelQuestion

_DESCRIPTOR_VARIABLE = "EVIDENT_HOST_FD"


class HermesContext(Struct, frozen=True):
    config: dict[str, Any]
    wait: float | None = None  # It is set for a tool call, whose result goes to a model.


class HermesConnection:
    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._lines = self._socket.makefile("rb")
        self.context = json.decode(self._lines.readline(), type=HermesContext)
        self.client: Client | None = None
        threading.Thread(target=self._forward_answers, daemon=True).start()

    def forward_question(self, question: ModelQuestion | FileQuestion) -> None:
        self._socket.sendall(json.encode(question) + b"\n")

    def _forward_answers(self) -> None:
        try:
            for line in self._lines:
                if self.client:
                    self.client.send(json.decode(line, type=ModelAnswer | FileAnswer))
        finally:
            os._exit(3)  # Hermes has exited. Any run continues in the daemon.


@cache
def get_hermes_connection() -> HermesConnection | None:
    """Returns the connection, or None if the Hermes plugin did not start this command."""
    return (
        HermesConnection(int(os.environ.pop(_DESCRIPTOR_VARIABLE)))
        if _DESCRIPTOR_VARIABLE in os.environ
        else None
    )
