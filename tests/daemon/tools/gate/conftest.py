import shutil

import pytest

from tests.support.gate import PLANS, Project, standing


@pytest.fixture(scope="session")
def _plans_baselines(evident, tmp_path_factory):
    first = Project(evident, tmp_path_factory.mktemp("plans"))
    assert standing(first.look(PLANS)) == ("PASS", "created")
    return first.shelf


@pytest.fixture
def plans_baseline(project, _plans_baselines):
    """Gives the project a copy of the baseline that `project.look(PLANS)` would create."""
    shutil.copytree(_plans_baselines, project.shelf)
