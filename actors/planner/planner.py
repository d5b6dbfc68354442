"""Sends a model call, and stores its request before it is sent and its reply before it is used.

Whether a call may be made, and when, is decided before it gets here: see
`daemon/runs/model/session.py`. Requests for the search models are passed on to `local_models/`.
"""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import anyio
from msgspec.structs import replace

from evident.actors.planner.endpoint import send_request
from evident.actors.planner.local_models.messages import LocalModelRequest
from evident.actors.planner.local_models.supervisor import supervise_local_models
from evident.actors.planner.messages import (
    AskClientModel,
    CallModel,
    ClientModel,
    Endpoint,
    SearchWeb,
)
from evident.actors.planner.request_bodies import find_adaptation
from evident.actors.planner.searxng import search_web
from evident.actors.planner.service_client import ServiceClient
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.store.messages import FindModelCall, SaveCompletion, SaveModelRequest
from evident.evidence.capture.urls import parse
from evident.evidence.llm.records import INTERRUPTED, Completion, ModelCall, ModelRequest
from evident.evidence.run import now
from evident.sandbox.network import Network

_NO_IMAGES = "no_images"
_MOST_RETRIES = 4


@asynccontextmanager
async def planner(
    store: Mailbox, client_models: Mailbox, network: Network
) -> AsyncIterator[Handler]:
    async with (
        aclosing(ServiceClient(network.tls)) as client,
        supervise_local_models() as ask_local_models,
    ):
        call_model = Planner(store, client_models, client).call_model

        async def handle(request: CallModel | SearchWeb | LocalModelRequest) -> object:
            if isinstance(request, CallModel):
                return await call_model(request)
            if isinstance(request, SearchWeb):
                return await search_web(client, request)
            return await ask_local_models(request)

        yield handle


class Planner:
    def __init__(self, store: Mailbox, client_models: Mailbox, client: ServiceClient) -> None:
        self._store = store
        self._client_models = client_models
        self._client = client
        # For each endpoint and model, the changes that it needed before it accepted a request.
        self._adaptations: dict[str, tuple[str, ...]] = {}

    async def call_model(self, request: CallModel) -> ModelCall:
        """Returns the run's stored reply for this purpose if it has one, or else asks the model."""
        earlier = await self._store.ask(FindModelCall(request.run_id, request.prompt.purpose))
        if earlier and earlier.completion.text is not None:
            return earlier
        return await self._send_until_accepted(request)

    async def _send_until_accepted(self, request: CallModel) -> ModelCall:
        """Repeats the request only if the server refused a field, or said how long to wait.

        Each change is tried once. Every request is stored.
        """
        route = request.route
        server = f"{route.url} {route.model}" if isinstance(route, Endpoint) else ""
        deadline = anyio.current_time() + request.prompt.seconds
        adapted, retries = self._adaptations.get(server, ()), 0
        while True:
            sent = _build_request(request, adapted, retries)
            completion = await self._send_and_store(request, sent, deadline)
            wait = completion.retry_after
            if (
                wait is not None
                and retries < _MOST_RETRIES
                and anyio.current_time() + wait < deadline
            ):
                await anyio.sleep(wait)
                retries += 1
            elif adaptation := _choose_adaptation(completion, sent):
                adapted = (*adapted, adaptation)
            else:
                # Nothing is remembered for a client, whose model may change before the next call.
                if server and completion.text is not None:
                    known = self._adaptations.get(server, ())
                    self._adaptations[server] = tuple({*known, *adapted})
                return ModelCall(sent, completion)

    async def _send_and_store(
        self, request: CallModel, sent: ModelRequest, deadline: float
    ) -> Completion:
        number = await self._store.ask(SaveModelRequest(request.run_id, sent, request.ceiling))
        completion = INTERRUPTED
        try:
            completion = await self._send(request.route, sent, deadline)
        finally:
            with anyio.CancelScope(shield=True):
                await self._store.ask(SaveCompletion(request.run_id, number, completion))
        return completion

    async def _send(
        self, route: Endpoint | ClientModel, sent: ModelRequest, deadline: float
    ) -> Completion:
        with anyio.CancelScope(deadline=deadline):
            if isinstance(route, Endpoint):
                return await send_request(self._client, route, sent)
            return await self._client_models.ask(AskClientModel(route.connection, sent.prompt))
        return Completion.for_timeout(sent.prompt)


def _build_request(request: CallModel, adapted: tuple[str, ...], retries: int) -> ModelRequest:
    route, prompt = request.route, request.prompt
    return ModelRequest(
        route=route.kind,
        model=route.model if isinstance(route, Endpoint) else "",
        server=parse(route.url).origin if isinstance(route, Endpoint) else "",
        prompt=replace(prompt, images=()) if _NO_IMAGES in adapted else prompt,
        adapted=adapted,
        sent_at=now(),
        retries=retries,
    )


def _choose_adaptation(completion: Completion, sent: ModelRequest) -> str | None:
    """Returns the change to try next, if there is one.

    After an unexplained refusal the pictures are dropped, as some text-only servers give no reason.
    """
    if completion.text is not None or completion.status == 429:
        return None
    adaptation = find_adaptation(completion, sent)
    is_unexplained = completion.status in (400, 415, 422) and not adaptation
    is_text_only = (is_unexplained or completion.blames_images) and not completion.is_too_long
    return _NO_IMAGES if sent.prompt.images and is_text_only else adaptation
