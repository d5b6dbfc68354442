"""Each kind of fault is injected once into a real daemon, in the middle of real runs.

To save time, one check that the next runs work serves all the faults before it.
"""

from random import Random

import pytest

from tests.support.faults.kinds import FAULTS
from tests.support.faults.trials import open_trials

DAEMON_KILLS = [name for name, fault in FAULTS.items() if fault.victim == "daemon"]


@pytest.fixture(scope="module")
def trials():
    with open_trials() as opened:
        yield opened
        assert opened.close() == []


@pytest.mark.parametrize("name", [name for name in FAULTS if name not in DAEMON_KILLS])
def test_a_fault_loses_nothing_and_leaves_nothing(trials, name):
    # A killed idle process ends no call, so only the next run can show any harm.
    checks_next = FAULTS[name].when_idle and FAULTS[name].subject == "runs"
    assert trials.run(FAULTS[name], Random(name), checks_next=checks_next).problems == []


def test_the_daemon_that_had_those_faults_still_works(trials):
    assert trials.check_next_runs() == []


@pytest.mark.parametrize("name", DAEMON_KILLS)
def test_killing_the_daemon_loses_nothing_and_leaves_nothing(trials, name):
    assert trials.run(FAULTS[name], Random(name), checks_next=False).problems == []


def test_the_next_daemon_works(trials):
    assert trials.check_next_runs() == []
