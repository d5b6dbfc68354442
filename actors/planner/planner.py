import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

import anyio
import httpcore2
from msgspec.structs import replace

from evident.actors.planner import endpoint
from evident.actors.planner.messages import AskClientModel, CallModel, Endpoint
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.store.messages import LoadModelCalls, SaveCompletion, SaveModelRequest
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.llm.calls import INTERRUPTED, Completion, ModelCall, ModelRequest
from evident.evidence.run import now
from evident.sandbox.network import Network

_NO_IMAGES = "no_images"
_ABOUT_IMAGES = re.compile(r"image|\bvision|multi-?modal|mmproj", re.IGNORECASE)


@asynccontextmanager
async def planner(store: Mailbox, hosts: Mailbox, network: Network) -> AsyncIterator[Handler]:
    async with httpcore2.AsyncConnectionPool(ssl_context=network.tls, max_connections=64) as pool:
        yield Planner(store, hosts, pool).consult


class Planner:
    def __init__(self, store: Mailbox, hosts: Mailbox, pool: httpcore2.AsyncConnectionPool) -> None:
        self._store = store
        self._hosts = hosts
        self._pool = pool
        self._adapted: dict[str, tuple[str, ...]] = {}
        self._turns: WeakValueDictionary[object, anyio.Semaphore] = WeakValueDictionary()

    async def consult(self, request: CallModel) -> ModelCall:
        if not request.consented:
            raise Unavailable(
                "model_not_allowed",
                "Tools may not send a site's text to a model until the operator sets "
                "allow_model_interpretation; run `evident config set "
                "allow_model_interpretation true`.",
            )
        purpose = request.prompt.purpose
        turn = self._turn((request.run_id, purpose), 1)
        is_shared = turn.value == 0
        async with turn:
            stored = await self._store.ask(LoadModelCalls(request.run_id))
            earlier = [call for call in stored if call.request.prompt.purpose == purpose]
            # One who asks while the same question is out shares its fate, good or bad.
            if earlier and (is_shared or earlier[-1].completion.text is not None):
                return earlier[-1]
            async with self._turn((request.route, request.at_once), request.at_once):
                return await self._call(request)

    async def _call(self, request: CallModel) -> ModelCall:
        """Never repeated, except without a field that the server refused; that is on record too."""
        budget, route = Budget(request.lease), request.route
        budget.spend("tokens", request.prompt.most_tokens)
        server = f"{route.url} {route.model}" if isinstance(route, Endpoint) else ""
        deadline = anyio.current_time() + request.prompt.seconds
        adapted = self._adapted.get(server, ())
        while True:
            budget.spend("model_calls")
            sent = ModelRequest(
                route=route.kind,
                model=route.model if isinstance(route, Endpoint) else "",
                server=parse(route.url).origin if isinstance(route, Endpoint) else "",
                prompt=replace(request.prompt, images=())
                if _NO_IMAGES in adapted
                else request.prompt,
                adapted=adapted,
                sent_at=now(),
            )
            number = await self._store.ask(SaveModelRequest(request.run_id, sent, request.ceiling))
            attempt = endpoint.Attempt(INTERRUPTED)
            try:
                attempt = await self._attempt(request, sent, deadline)
            finally:
                with anyio.CancelScope(shield=True):
                    await self._store.ask(
                        SaveCompletion(request.run_id, number, attempt.completion)
                    )
            is_blind = sent.prompt.images and _refuses_images(attempt)
            if not (adaptation := _NO_IMAGES if is_blind else attempt.adaptation):
                # Only what worked, and not of a host, whose model may be another by the next call.
                if server and attempt.completion.text is not None:
                    self._adapted[server] = tuple({*self._adapted.get(server, ()), *adapted})
                return ModelCall(sent, attempt.completion)
            adapted = (*adapted, adaptation)

    async def _attempt(
        self, request: CallModel, sent: ModelRequest, deadline: float
    ) -> endpoint.Attempt:
        route = request.route
        with anyio.CancelScope(deadline=deadline):
            if isinstance(route, Endpoint):
                return await endpoint.complete(self._pool, route, sent.prompt, sent.adapted)
            return endpoint.Attempt(
                await self._hosts.ask(AskClientModel(route.connection, sent.prompt))
            )
        return endpoint.Attempt(
            Completion(error=f"timeout: no reply within {sent.prompt.seconds} s")
        )

    def _turn(self, key: object, at_once: int) -> anyio.Semaphore:
        return self._turns.setdefault(key, anyio.Semaphore(at_once))


def _refuses_images(attempt: endpoint.Attempt) -> bool:
    """Not every text-only server says why it cannot read a request."""
    completion = attempt.completion
    if completion.text is not None or completion.is_too_long or completion.status == 429:
        return False
    is_unexplained = completion.status in (400, 415, 422) and not attempt.adaptation
    return is_unexplained or bool(_ABOUT_IMAGES.search(completion.error))
