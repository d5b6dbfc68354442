"""Decides which process runs each test file, and in which order."""

import pytest
from xdist.scheduler import LoadFileScheduling

# One process runs all the files that use such a fixture, so that it is made only once.
_FILES_BY_SHARED_FIXTURE = {
    "online": (
        "tests/actors/browser/capture/test_frames.py",
        "tests/daemon/runs/test_public_sites.py",
        "tests/daemon/tools/answers/test_stages.py",
        "tests/daemon/tools/verify/test_tool.py",
    ),
    "warm": ("tests/hermes_plugin/test_chat_paths.py", "tests/hermes_plugin/test_hermes.py"),
    "demo": (
        "tests/actors/renderer/html/test_render.py",
        "tests/daemon/tools/demo/test_tool.py",
    ),
}
_GROUPS = {file: name for name, files in _FILES_BY_SHARED_FIXTURE.items() for file in files}
_SLOWEST_FIRST = ["mcp_server", "hermes_plugin", "daemon", "actors", None, "evidence"]


class _GroupedFileScheduling(LoadFileScheduling):
    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        return _GROUPS.get(file, file)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return _GroupedFileScheduling(config, log) if config.getvalue("dist") == "loadfile" else None


def pytest_collection_modifyitems(items):
    """Runs the slowest folders first, so that no process is left alone with a long file."""

    def rank(item):
        folder = item.nodeid.removeprefix("tests/").partition("/")[0]
        return _SLOWEST_FIRST.index(folder if folder in _SLOWEST_FIRST else None)

    items.sort(key=rank)
