"""Stops a test daemon's browser workers from preparing a spare page after each run.

A spare page shortens a user's wait, but it adds an eighth to the CPU time of a short run. So the
daemons that serve many runs go without it. Those that a command starts still use it.
"""

import sys

from evident.sandbox import network


async def _prepare_nothing(*_, **__):
    pass


def build_network():
    """Returns the real network. Each worker calls this as it starts, so it can change the worker."""
    if contexts := sys.modules.get("evident.actors.browser.contexts"):
        assert contexts.EmptyPages.prepare_spare  # If it is renamed, the tests fail.
        contexts.EmptyPages.prepare_spare = _prepare_nothing
    return network.build_system_network()
