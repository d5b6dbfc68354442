from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from evident.sandbox.find_browser import find_browser
from tests.support.hostile import Watched
from tests.support.internet import VARIABLE, ScriptedInternet
from tests.support.product import Evident
from tests.support.web import Site

pytest.register_assert_rewrite("tests.support.pixels")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def evident(tmp_path_factory):
    """One warm daemon, for tests that leave it as they found it."""
    shared = Evident(tmp_path_factory.mktemp("home"))
    yield shared
    shared.stop()


@pytest.fixture
def fresh(tmp_path):
    """A data folder, and so a daemon, of the test's own."""
    own = Evident(tmp_path / "home")
    yield own
    own.stop()


@pytest.fixture
def serve():
    sites = []

    def start(routes, **options):
        sites.append(Site({"/": routes} if not isinstance(routes, dict) else routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture(scope="session")
def _scripted_internet(tmp_path_factory):
    return ScriptedInternet(tmp_path_factory.mktemp("internet"))


@pytest.fixture
def internet(_scripted_internet):
    _scripted_internet.reset()
    return _scripted_internet


@pytest.fixture(scope="module")
def online(tmp_path_factory, _scripted_internet):
    """A daemon whose DNS and dialling are scripted, with `offline` off."""
    scripted = Evident(tmp_path_factory.mktemp("online"), offline=False)
    scripted.start(
        {VARIABLE: str(_scripted_internet.folder)}, network="tests.support.internet:scripted"
    )
    yield scripted
    scripted.stop()


@pytest.fixture
def viewer():
    """A browser page for opening reports, with no network."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_browser(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield browser.new_page()
        browser.close()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return folder


@pytest.fixture(scope="module")
def _watched(tmp_path_factory, request):
    daemon = Watched(tmp_path_factory.mktemp("watched"))
    daemon.start(**request.module.DAEMON)
    yield daemon
    daemon.stop()


@pytest.fixture
def watched(_watched):
    """A daemon started as the module's DAEMON says. No actor of it may restart or swell."""
    yield _watched
    _watched.assert_unharmed()
