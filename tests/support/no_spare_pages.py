"""Stops a test daemon's browser workers from preparing a spare page after each run.

A spare page shortens a user's wait, but it adds an eighth to the CPU time of a short run. So the
daemons that serve many runs go without it. Those that a command starts still use it.
"""

import sys
from importlib import import_module

from evident.sandbox import network


async def _prepare_nothing(*_, **__):
    pass


def _turn_off():
    if contexts := sys.modules.get("evident.actors.browser.contexts"):
        assert contexts.EmptyPages.prepare_spare  # If it is renamed, the tests fail.
        contexts.EmptyPages.prepare_spare = _prepare_nothing


# Each worker calls its network's factory as it starts, so the factory can change the worker.
def build_network():
    _turn_off()
    return network.build_system_network()


def build_scripted_network():
    _turn_off()
    return import_module("tests.support.scripted_network").scripted()  # It is slow to import.
