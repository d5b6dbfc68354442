"""Each fault of `benchmarks.faults` once, to a real daemon in the middle of real runs."""

from random import Random

import pytest

from benchmarks.mishaps.trials import MISHAPS, open_trials


@pytest.fixture(scope="module")
def trials():
    with open_trials() as opened:
        yield opened
        assert opened.close() == []


@pytest.mark.parametrize("name", MISHAPS)
def test_a_fault_loses_nothing_leaves_nothing_and_the_next_command_works(trials, name):
    assert trials.run(MISHAPS[name], Random(name)).breaches == []
