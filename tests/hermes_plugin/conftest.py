import pytest

from tests.support.hermes import Profile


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
