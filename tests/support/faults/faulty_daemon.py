"""Runs the real daemon so that a fault can be aimed at any request to any of its actors.

The daemon keeps everything in its working folder, which its children share.
"""

import pkgutil
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from evident.actors.runtime.message import Handler
from evident.actors.runtime.process import ChildActor, run_in_child_process
from evident.sandbox import temp_profiles
from tests.support.faults.aims import serve_with_faults, watch_writes

HOME = "home"
_CHILDREN = {
    "browser": "evident.actors.browser.worker:CHILD",
    "renderer": "evident.actors.renderer.renderer:CHILD",
}
Behaviour = Callable[..., AbstractAsyncContextManager[Handler]]


def _add_trigger(name: str, behaviour: Behaviour) -> Behaviour:
    @asynccontextmanager
    async def faulty(*arguments: object) -> AsyncIterator[Handler]:
        async with behaviour(*arguments) as handle:
            yield partial(serve_with_faults, name, handle)

    return faulty


def __getattr__(name: str) -> ChildActor:
    """Returns the faulty form of a child actor. Each is imported only in its own process."""
    if name not in _CHILDREN:
        raise AttributeError(name)
    child: ChildActor = pkgutil.resolve_name(_CHILDREN[name])
    temp_profiles._PARENT = Path.cwd()
    return ChildActor(child.accepts, _add_trigger(name, child.behaviour))


def _in_faulty_process(child: str, *arguments: Any, **options: Any) -> Any:
    [name] = (name for name in _CHILDREN if _CHILDREN[name] == child)
    return run_in_child_process(f"{__spec__.name}:{name}", *arguments, **options)


def main() -> None:
    from evident.actors import system
    from evident.actors.runtime import actor
    from evident.daemon.ipc import client
    from evident.daemon.server import main as server
    from evident.evidence.errors import Unavailable

    # In the usual folder, another daemon could sweep away the profiles that this one leaves behind.
    temp_profiles._PARENT = Path.cwd()
    # The trials crash an actor so often that it would otherwise be kept down.
    actor.RESTART_WINDOW = 1
    watch_writes()
    for name in ("resolver", "planner", "fetcher", "store"):
        setattr(system, name, _add_trigger(name, getattr(system, name)))
    for module in ("evident.actors.system", "evident.actors.browser.pool"):
        patch(f"{module}.run_in_child_process", _in_faulty_process).start()
    try:
        server.run(Path.cwd() / HOME)
    except Unavailable:
        raise SystemExit(client.ALREADY_RUNNING) from None


if __name__ == "__main__":
    main()
