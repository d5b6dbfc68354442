import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

import anyio
import apsw
from msgspec import json
from msgspec.structs import replace

from actors.message import Handler
from actors.store import messages as m
from actors.store.folder import RunFolder, refuse_symlinks, run_folder
from actors.store.index import Index
from actors.store.layout import DATABASE, run_dir
from evidence.finding import HostReview, ModelReview, Review
from evidence.model import Completion, ModelCall, ModelRequest
from evidence.planning import Planning
from evidence.problem import OwnFault, Unavailable
from evidence.run import FORMAT, Listing, Plan, Receipt, Run
from evidence.step import Step
from evidence.survey import Survey
from evidence.text import clip

Record = TypeVar("Record")
_SHORTEST_ID = 4
_PNG = b"\x89PNG"


@asynccontextmanager
async def store(home: Path) -> AsyncIterator[Handler]:
    shelves = Store(home)

    async def handle(request: m.StoreRequest) -> object:
        try:
            return await anyio.to_thread.run_sync(shelves.serve, request)
        except OSError as error:
            raise OwnFault(
                "storage_failed",
                f"The data folder could not be used ({error.strerror}: {error.filename or home}); "
                "check its free space and permissions.",
            ) from error
        except apsw.Error as error:
            raise OwnFault(
                "database_failed",
                f"{home / DATABASE} could not be used ({error}); check the disk, or restore the "
                "file from a backup.",
            ) from error

    try:
        yield handle
    finally:
        shelves.close()


class Store:
    """Blocking work, called from threads."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._turn = threading.RLock()
        self._opened: Index | None = None

    @property
    def _index(self) -> Index:
        with self._turn:
            self._opened = self._opened or Index(self._home / DATABASE)
            return self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def serve(self, request: m.StoreRequest) -> object:
        match request:
            case m.FindRun():
                return self._find(request.run_id)
            case m.ListRuns():
                return self._index.listings(request)
            case m.CreateRun():
                with self._turn:
                    self._create(request.plan, request.max_runs)
            case m.DeleteRun():
                self._delete(request.run_id)
            case _:
                # Only a run itself writes its steps, but any caller may add to it once it has
                # ended.
                is_contested = isinstance(request, m.SaveHostReview | m.SaveModelRequest)
                with (
                    self._turn if is_contested else nullcontext(),
                    run_folder(run_dir(self._home, request.run_id)) as folder,
                ):
                    return self._serve_in(folder, request)
        return None

    def _serve_in(self, folder: RunFolder, request: m.StoreRequest) -> object:
        match request:
            case m.LoadRun():
                return _load(folder)
            case m.LoadPictures():
                return {name: folder.read(name) for name in request.names}
            case m.HasReport():
                return request.name in folder.hashes and bool(folder.read(request.name))
            case m.LoadModelCalls():
                return _model_calls(folder)
            case m.SaveModelRequest():
                number = len(_model_requests(folder))
                _save(folder, {f"model-{number:03}-request": request.request})
                return number
            case m.SaveCompletion():
                _save(folder, {f"model-{request.number:03}-reply": request.completion})
            case m.SaveHostReview():
                _save_host_review(folder, request.review)
            case m.SaveStep():
                return _save_step(folder, request)
            case m.SaveWalk():
                _save(folder, {"execution-plan": request.expanded_plan, "survey": request.survey})
            case m.SaveRecord():
                _save(folder, {request.name: request.record})
            case m.FinishRun():
                _save(folder, {"review": request.review, "receipt": request.receipt})
                self._index.finish(request.run_id, request.receipt.state, request.summary)
            case m.SaveReport():
                folder.write({request.name: request.html})
        return None

    def _create(self, plan: Plan, max_runs: int) -> None:
        if self._index.count() >= max_runs:
            raise Unavailable(
                "too_many_runs",
                f"The data folder has reached max_runs ({max_runs:,}); remove old runs with "
                "`evident prune`, or raise the setting.",
            )
        path = run_dir(self._home, plan.run_id)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        refuse_symlinks(path)
        path.mkdir(mode=0o700)
        with run_folder(path) as folder:
            _save(folder, {"plan": plan})
        self._index.add(plan)

    def _find(self, typed: str) -> Listing:
        prefix = typed.strip().lower()
        found = self._index.starting_with(prefix) if len(prefix) >= _SHORTEST_ID else []
        if len(found) > 1:
            raise Unavailable(
                "ambiguous_run", f"Several runs begin with “{prefix}”; give more of the id."
            )
        if not found:
            raise Unavailable(
                "unknown_run",
                f"There is no run with the id “{clip(typed, 40)}”; give at least "
                f"{_SHORTEST_ID} characters of one that `evident runs` lists.",
            )
        return found[0]

    def _delete(self, run_id: str) -> None:
        with suppress(FileNotFoundError), run_folder(run_dir(self._home, run_id)) as folder:
            folder.delete()
        self._index.remove(run_id)


def _save(folder: RunFolder, records: dict[str, object]) -> None:
    """Records that an interrupted attempt already wrote stay as they are."""
    named = {f"{name}.json": record for name, record in records.items() if record is not None}
    folder.write({n: json.encode(r) for n, r in named.items() if n not in folder.hashes})


def _save_step(folder: RunFolder, request: m.SaveStep) -> Step:
    stem = f"step-{request.index:03}"
    pictures = {
        f"{stem}-{number}.{'png' if content.startswith(_PNG) else 'jpg'}": content
        for number, content in enumerate(request.pictures)
    }
    images = zip(request.step.images, pictures, strict=True)
    step = replace(request.step, images=tuple(replace(image, path=name) for image, name in images))
    folder.write({**pictures, f"{stem}.json": json.encode(step)})
    return step


def _save_host_review(folder: RunFolder, review: HostReview) -> None:
    _save(folder, {"host-review": review})
    if folder.read("host-review.json") != json.encode(review):
        raise Unavailable(
            "review_exists",
            "This run has its review, which cannot be changed; scan again for another.",
        )


def _model_requests(folder: RunFolder) -> list[str]:
    return sorted(name for name in folder.hashes if name.endswith("-request.json"))


def _model_calls(folder: RunFolder) -> tuple[ModelCall, ...]:
    def call(name: str) -> ModelCall:
        request, reply = (
            json.decode(folder.read(name), type=ModelRequest),
            name.replace("request", "reply"),
        )
        if reply not in folder.hashes:
            return ModelCall(request)
        return ModelCall(request, json.decode(folder.read(reply), type=Completion))

    return tuple(map(call, _model_requests(folder)))


def _load(folder: RunFolder) -> Run:
    def optional(name: str, kind: type[Record]) -> Record | None:
        return json.decode(folder.read(name), type=kind) if name in folder.hashes else None

    stored_plan = folder.read("plan.json")
    if json.decode(stored_plan)["format"] > FORMAT:
        raise Unavailable(
            "data_from_newer_version", f"{folder.path} was written by a newer Evident; upgrade."
        )
    steps = sorted(name for name in folder.hashes if name.startswith("step-") and "json" in name)
    plannings = sorted(name for name in folder.hashes if name.startswith("planning-"))
    return Run(
        plan=json.decode(stored_plan, type=Plan),
        steps=tuple(json.decode(folder.read(name), type=Step) for name in steps),
        survey=optional("survey.json", Survey),
        review=optional("review.json", Review),
        receipt=optional("receipt.json", Receipt),
        plannings=tuple(json.decode(folder.read(name), type=Planning) for name in plannings),
        model_review=optional("model-review.json", ModelReview),
        host_review=optional("host-review.json", HostReview),
        model_calls=_model_calls(folder),
    )
