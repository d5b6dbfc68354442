"""Each kind of fault is injected once into a real daemon, in the middle of real runs."""

from random import Random

import pytest

from tests.support.faults.trials import FAULTS, open_trials


@pytest.fixture(scope="module")
def trials():
    with open_trials() as opened:
        yield opened
        assert opened.close() == []


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_loses_nothing_leaves_nothing_and_the_next_command_works(trials, name):
    assert trials.run(FAULTS[name], Random(name)).problems == []
