"""A command starts fast only if it imports little."""

import subprocess
import sys

import pytest

IMPORT_AND_LIST = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    module = importlib.import_module(name)
    for inner in pkgutil.walk_packages(getattr(module, "__path__", ()), f"{name}."):
        if not inner.name.endswith("full_record"):  # Commands read it as RunWithEvidence.
            importlib.import_module(inner.name)
print(*sys.modules)
"""
HEAVY = ("anyio", "snowballstemmer", "evident.daemon.runs", "evident.evidence.rules")


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        (["evident.daemon.results", "evident.daemon.cli.output"], HEAVY),
        (
            ["evident.daemon.cli.commands.status", "evident.daemon.cli.output.status_views.daemon"],
            (*HEAVY, "evident.daemon.results.run", "evident.evidence.findings"),
        ),
    ],
    ids=["result types", "evident status"],
)
def test_the_cli_imports_nothing_heavy(modules, unwanted):
    command = [sys.executable, "-P", "-c", IMPORT_AND_LIST, *modules]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert set(loaded) & set(unwanted) == set()
