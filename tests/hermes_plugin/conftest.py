from contextlib import closing

import pytest

from tests.support.hermes import Profile
from tests.support.web import Site


@pytest.fixture
def profile(tmp_path):
    made = []

    def make(name="work", model_url="http://127.0.0.1:1/v1"):
        made.append(Profile(tmp_path / "hermes", name, model_url))
        assert made[-1].evident("install", "hermes")["state"] == "complete"
        return made[-1]

    yield make
    for each in made:
        each.daemon.stop()


@pytest.fixture(scope="session")
def _warm_profile(tmp_path_factory):
    with closing(Site({})) as model:
        shared = Profile(tmp_path_factory.mktemp("hermes"), "work", model.url("/v1"))
        shared.model = model
        assert shared.evident("install", "hermes")["state"] == "complete"
        yield shared
        shared.daemon.stop()


@pytest.fixture
def warm(_warm_profile, monkeypatch):
    """A profile whose daemon is shared. A test may change only its environment and its model."""
    monkeypatch.setattr(_warm_profile, "environment", dict(_warm_profile.environment))
    monkeypatch.setattr(_warm_profile.model, "routes", {})
    monkeypatch.setattr(_warm_profile.model, "seen", [])
    return _warm_profile
