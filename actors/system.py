"""Creates the daemon's actors, connects them and supervises them."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio

from evident.actors.browser.pool import BrowserPool
from evident.actors.fetcher.fetcher import fetcher
from evident.actors.planner.planner import planner
from evident.actors.resolver.resolver import resolver
from evident.actors.runtime.actor import Actor
from evident.actors.runtime.message import Mailbox
from evident.actors.runtime.process import run_in_child_process
from evident.actors.store.store import store
from evident.sandbox.network import Network

SYSTEM_NETWORK = "evident.sandbox.network:build_system_network"


@dataclass(frozen=True)
class Actors:
    resolver: Actor
    browsers: BrowserPool
    planner: Actor
    fetcher: Actor
    store: Actor
    renderer: Actor

    @property
    def all(self) -> list[Actor]:
        return [
            self.resolver,
            *self.browsers.workers,
            self.planner,
            self.fetcher,
            self.store,
            self.renderer,
        ]


@asynccontextmanager
async def start_actors(
    home: Path, network_name: str, client_models: Mailbox
) -> AsyncIterator[Actors]:
    """Runs the actors for as long as the context is open.

    `network_name` is the import path of a Network factory, so that child processes can build it
    too.
    """
    network: Network = pkgutil.resolve_name(network_name)()
    resolver_actor = Actor("resolver", partial(resolver, network.lookup))
    store_actor = Actor("store", partial(store, home))
    actors = Actors(
        resolver=resolver_actor,
        browsers=BrowserPool(resolver_actor, network_name),
        fetcher=Actor("fetcher", partial(fetcher, resolver_actor, network)),
        store=store_actor,
        planner=Actor("planner", partial(planner, store_actor, client_models, network)),
        renderer=Actor(
            "renderer",
            partial(run_in_child_process, "evident.actors.renderer.renderer:CHILD", [str(home)]),
        ),
    )
    async with anyio.create_task_group() as supervisors:
        for actor in actors.all:
            supervisors.start_soon(actor.supervise)
        supervisors.start_soon(actors.browsers.recycle)
        for actor in (actors.resolver, actors.planner, actors.fetcher, actors.store):
            actor.wake()
        yield actors
        supervisors.cancel_scope.cancel()
