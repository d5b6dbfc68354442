"""The search models' process. It loads each model at its first use."""

import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from evident.actors.planner.local_models import messages as m
from evident.actors.planner.local_models.catalogue import PAIRS, LocalModel, name_install_command
from evident.actors.planner.local_models.encoder import Encoder
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.runtime.process import ChildActor
from evident.evidence.errors import OwnFault, Problem
from evident.evidence.text.normalize import tidy

_RETRY_SECONDS = 300  # After a failed download, runs in this time do not wait for another.


class _Models:
    def __init__(self) -> None:
        self._encoders: dict[Path, Encoder] = {}
        self._loading = threading.Lock()
        self._failures: dict[m.ModelChoice, tuple[float, Problem]] = {}

    def serve(self, request: m.LocalModelRequest) -> object:
        embedder, reranker, close_reranker = PAIRS[request.models.pair]
        match request:
            case m.InstallModels():
                self._install(request.models)
                return None
            case m.LoadModels():
                for model in PAIRS[request.models.pair]:
                    self._load(model, request.models)
                return None
            case m.EmbedTexts():
                encoder = self._load(embedder, request.models)
                return encoder.embed(request.texts, on_one_core=request.on_one_core)
            case m.CompareTexts():
                return self._load(embedder, request.models).compare(request.question, request.texts)
            case m.RerankTexts():
                model = close_reranker if request.closely else reranker
                return self._load(model, request.models).score(request.question, request.texts)

    def _install(self, models: m.ModelChoice) -> None:
        # This is imported here because it is slow to import, and seldom needed.
        from evident.actors.planner.local_models.install import install_pair

        if (failure := self._failures.get(models)) and time.monotonic() < failure[0]:
            raise failure[1]
        try:
            install_pair(models.pair, Path(models.folder), lambda _: None)
        except Problem as problem:
            self._failures[models] = time.monotonic() + _RETRY_SECONDS, problem
            raise

    def _load(self, model: LocalModel, models: m.ModelChoice) -> Encoder:
        with self._loading:
            if (folder := model.folder_in(Path(models.folder))) not in self._encoders:
                try:
                    self._encoders[folder] = Encoder(folder)
                except Exception as error:  # The runtime's errors share no narrower type.
                    raise OwnFault(
                        "model_damaged",
                        f"The search model {model.repository} could not be loaded "
                        f"({tidy(str(error), 120) or type(error).__name__}).",
                        f"if it is damaged, delete {folder} and run "
                        f"`{name_install_command(models.pair)}`.",
                    ) from error
            return self._encoders[folder]


@asynccontextmanager
async def search_models(_: Mailbox) -> AsyncIterator[Handler]:
    models = _Models()

    async def handle(request: m.LocalModelRequest) -> object:
        return await anyio.to_thread.run_sync(models.serve, request, abandon_on_cancel=True)

    yield handle


CHILD = ChildActor(m.LocalModelRequest, search_models)
