"""The real daemon, with a fuse in each actor: `python -m benchmarks.mishaps.rigged`.

Everything is in its working folder, which its children share. A file in `fuses/` makes the actor
of that name raise once, just before or just after it next serves a request.
"""

import pkgutil
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from evident.actors.runtime.message import Handler
from evident.actors.runtime.process import Child, in_process
from evident.sandbox import temp_profiles

HOME = "home"
FUSES = "fuses"
Behaviour = Callable[..., AbstractAsyncContextManager[Handler]]


def _fused(name: str, behaviour: Behaviour) -> Behaviour:
    def blow() -> None:
        with suppress(FileNotFoundError):
            Path(FUSES, name).unlink()
            raise RuntimeError(f"The {name}'s fuse blew")

    @asynccontextmanager
    async def fused(*arguments: object) -> AsyncIterator[Handler]:
        async with behaviour(*arguments) as handle:

            async def handle_or_raise(request: object) -> object:
                blow()
                reply = await handle(request)
                blow()
                return reply

            yield handle_or_raise

    return fused


def __getattr__(name: str) -> Child:
    """The children that `_in_fused_process` names, each imported only in its own process."""
    if not name.startswith("actors_"):
        raise AttributeError(name)
    child: Child = pkgutil.resolve_name(f"{name.replace('_', '.')}:CHILD")
    temp_profiles._PARENT = Path.cwd()
    return Child(child.accepts, _fused(name.split("_")[1], child.behaviour))


def _in_fused_process(child: str, *arguments: Any, **options: Any) -> Any:
    name = child.removesuffix(":CHILD").replace(".", "_")
    return in_process(f"{__spec__.name}:{name}", *arguments, **options)


def main() -> None:
    from evident.actors import system
    from evident.daemon.ipc import client
    from evident.daemon.server import main as server
    from evident.evidence.errors import Unavailable

    # Where no other daemon's sweep can hide what this one leaves behind.
    temp_profiles._PARENT = Path.cwd()
    for name in ("resolver", "planner", "fetcher", "store"):
        setattr(system, name, _fused(name, getattr(system, name)))
    for module in ("evident.actors.system", "evident.actors.browser.pool"):
        patch(f"{module}.in_process", _in_fused_process).start()
    try:
        server.run(Path.cwd() / HOME)
    except Unavailable:
        raise SystemExit(client.ALREADY_RUNNING) from None


if __name__ == "__main__":
    main()
