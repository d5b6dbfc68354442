"""The `--fast` option, which runs only the tests that start no program.

No test is marked by hand. A test that uses a daemon or a browser fixture is deselected. Any other
test is stopped and reported as skipped when it tries to start a process, so it cannot reach a
browser by another way.
"""

import sys

import pytest

from tests.support import small_actor

_SLOW_FIXTURES = {"evident", "fresh", "online", "watched", "viewer", "profile", "warm", "dashboard"}
# The actor runtime's tests run this small child, which starts nothing itself.
_ALLOWED_CHILD = f"{small_actor.__name__}:CHILD"
_PROCESS_EVENTS = {"subprocess.Popen", "os.posix_spawn", "os.exec", "os.system", "os.fork"}
_REASON = "it starts a program, so --fast leaves it out"


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="run only the tests that start no program")


def pytest_configure(config):
    if config.getoption("fast"):
        config.pluginmanager.register(FastTier())


class FastTier:
    def __init__(self):
        self._is_testing = False

    def pytest_collection_modifyitems(self, config, items):
        slow = [item for item in items if _SLOW_FIXTURES.intersection(item.fixturenames)]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not _SLOW_FIXTURES.intersection(item.fixturenames)]
        sys.addaudithook(self._refuse_process)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self._is_testing = True
        try:
            return (yield)
        finally:
            self._is_testing = False

    def _refuse_process(self, event, arguments):
        if (
            event in _PROCESS_EVENTS
            and self._is_testing
            and _ALLOWED_CHILD not in str(arguments[:2])
        ):
            pytest.skip(_REASON)
