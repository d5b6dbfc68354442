"""Stores a run's model calls, and finds an earlier call by its purpose.

Call N of a run is the file `model-N-request.json`, written before the request is sent, and the
file `model-N-reply.json`, written when the call ends.
"""

import threading
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.daily_charges import DailyCharges
from evident.actors.store.run_folder import RunFolder
from evident.evidence.llm.records import Completion, ModelCall, ModelRequest
from evident.evidence.run import PARTS

_MOST_RUNS_CACHED = 64


class ModelCallLog:
    """Serves the planner's requests without reading a run's earlier calls again for each one."""

    def __init__(self, home: Path) -> None:
        self._charges = DailyCharges(home)
        self._lock = threading.Lock()
        # For each run, the number of its latest call for each purpose. Least recently used first.
        self._latest: dict[str, dict[str, int]] = {}

    def save_request(self, folder: RunFolder, request: m.SaveModelRequest) -> int:
        """Stores a request if the daily ceiling allows it, and returns the call's number."""
        with self._lock:
            latest = self._index(folder, request.run_id)
            number = _count(latest)
            self._charges.reserve(request, number)
            folder.write({_request_file(number): json.encode(request.request)})
            latest[request.request.prompt.purpose] = number
            return number

    def save_completion(self, folder: RunFolder, request: m.SaveCompletion) -> None:
        with self._lock:
            folder.write({_reply_file(request.number): json.encode(request.completion)})
            self._charges.settle(request)

    def find_latest(self, folder: RunFolder, request: m.FindModelCall) -> ModelCall | None:
        with self._lock:
            number = self._index(folder, request.run_id).get(request.purpose)
        return None if number is None else _load_call(folder, number)

    def _index(self, folder: RunFolder, run_id: str) -> dict[str, int]:
        """Returns the run's cached index, after adding any stored calls that it lacks."""
        latest = self._latest[run_id] = self._latest.pop(run_id, {})
        if len(self._latest) > _MOST_RUNS_CACHED:
            del self._latest[next(iter(self._latest))]
        number = _count(latest)
        while (name := _request_file(number)) in folder.hashes:
            latest[folder.read_record(name, ModelRequest).prompt.purpose] = number
            number += 1
        return latest


def load_model_calls(folder: RunFolder) -> tuple[ModelCall, ...]:
    """Returns all of a run's calls, in the order in which they were sent."""
    numbers = (int(name.split("-")[1]) for name in folder.hashes if name.endswith("-request.json"))
    return tuple(_load_call(folder, number) for number in sorted(numbers))


def _load_call(folder: RunFolder, number: int) -> ModelCall:
    request = folder.read_record(_request_file(number), ModelRequest)
    if _reply_file(number) not in folder.hashes:
        return ModelCall(request)
    completion = folder.read_record(_reply_file(number), Completion)
    # The first release had no `timed_out` field, and marked a timeout by this prefix alone.
    if completion.error.startswith("timeout: "):
        completion = replace(completion, timed_out=True)
    return ModelCall(request, completion)


def _count(latest: dict[str, int]) -> int:
    return max(latest.values(), default=-1) + 1


def _request_file(number: int) -> str:
    return PARTS["model_calls"].file_name(number)


def _reply_file(number: int) -> str:
    return PARTS["model_calls"].stored_as.also.format(number=number)
