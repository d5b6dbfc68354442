"""The `--fast` option, on a small suite of its own."""

import subprocess
import sys

from evident.daemon.settings.paths import CODE

SUITE = """
import subprocess

def test_pure():
    assert 1 + 1 == 2

def test_with_a_daemon(evident):
    raise AssertionError("It ran.")

def test_that_starts_a_program():
    subprocess.run(["touch", __file__ + ".started"])
"""


def test_the_fast_tier_runs_pure_tests_and_lets_none_start_a_program(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    plugin = ["--disable-plugin-autoload", "-p", "tests.support.fast_tier"]
    command = [sys.executable, "-m", "pytest", *plugin, "--fast", "--rootdir", tmp_path, tmp_path]
    done = subprocess.run(command, cwd=CODE, capture_output=True, text=True)
    assert "1 passed, 1 skipped, 1 deselected" in done.stdout, done.stdout + done.stderr
    assert not list(tmp_path.glob("*.started"))
