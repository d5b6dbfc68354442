"""The fixtures that all tests share."""

import os
import sys
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from evident.actors.runtime.fast_import import pause_collector
from evident.daemon.settings.paths import CODE
from tests.support.hostile import WatchedEvident
from tests.support.product import Evident
from tests.support.scripted_network import VARIABLE, ScriptedInternet
from tests.support.viewing_browser import ViewingBrowser
from tests.support.web import Site

pytest_plugins = ["tests.support.fast_tier", "tests.support.scheduling"]
pytest.register_assert_rewrite("tests.support.pixels")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    # The tests start Python hundreds of times, and some environments tell it to cache no bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    os.environ["NODE_COMPILE_CACHE"] = str(config.cache.mkdir("node"))  # for Playwright's driver


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with pause_collector():
        return (yield)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def evident(tmp_path_factory):
    """One warm daemon that many tests share. A test must not stop it or change its settings."""
    shared = Evident(tmp_path_factory.mktemp("warmhome")).start_without_spare_pages()
    yield shared
    shared.stop()


@pytest.fixture(scope="session")
def demo(evident):
    """The result of the demo, as an agent with no model gets it."""
    settings = {"browser_enabled": True}
    return evident.call("evident_demo", {}, settings, operator=False, result_limit=7500)


@pytest.fixture
def fresh(tmp_path):
    """A new data folder and daemon. Starting one with a browser costs as much as six runs."""
    own = Evident(tmp_path / "home")
    yield own
    own.stop()


@pytest.fixture(scope="module")
def module_evident(tmp_path_factory):
    """A data folder and daemon that only one module's tests share."""
    own = Evident(tmp_path_factory.mktemp("module"))
    yield own
    own.stop()


@pytest.fixture
def serve():
    """A function that starts a site on loopback. The sites are closed after the test."""
    sites = []

    def start(routes, **options):
        sites.append(Site({"/": routes} if not isinstance(routes, dict) else routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def importable_tests(monkeypatch):
    """Lets a child process import `tests.support`."""
    monkeypatch.setenv("PYTHONPATH", str(CODE))


@pytest.fixture(scope="session")
def _scripted_internet(tmp_path_factory):
    return ScriptedInternet(tmp_path_factory.mktemp("internet"))


@pytest.fixture
def internet(_scripted_internet):
    _scripted_internet.reset()
    return _scripted_internet


@pytest.fixture(scope="session")
def online(tmp_path_factory, _scripted_internet):
    """A daemon whose DNS and dialling are scripted, with `offline` off.

    It remembers each site, so two test files must not use the same host name.
    """
    scripted = Evident(tmp_path_factory.mktemp("online"), offline=False)
    scripted.start(
        {VARIABLE: str(_scripted_internet.folder)},
        network="tests.support.no_spare_pages:build_scripted_network",
    )
    yield scripted
    scripted.stop()


@pytest.fixture(scope="session")
def _viewing_browser():
    with closing(ViewingBrowser()) as browser:
        yield browser


@pytest.fixture
def viewer(_viewing_browser):
    """A browser page for opening reports, with no network."""
    with _viewing_browser.open_page() as page:
        yield page


@pytest.fixture(scope="session")
def shared_data():
    folder = CODE.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return folder


@pytest.fixture(scope="module")
def _watched(tmp_path_factory, request):
    daemon = WatchedEvident(tmp_path_factory.mktemp("watched"))
    daemon.start(**request.module.DAEMON)
    yield daemon
    daemon.stop()


@pytest.fixture
def watched(_watched):
    """A daemon started with the module's DAEMON options.

    The test fails if one of its actors restarts or uses too much memory.
    """
    yield _watched
    _watched.assert_healthy()
