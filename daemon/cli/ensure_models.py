"""Installs the search models, with a progress bar. The set-up scripts run this module."""

import os
import sys
from collections.abc import Iterable

from evident.actors.planner.local_models.catalogue import find_models_dir, list_missing
from evident.daemon.cli.output.terminal import print_notice
from evident.daemon.settings import paths
from evident.daemon.settings.load import load_settings
from evident.evidence.errors import Problem
from evident.evidence.questions.records import ModelPair


def ensure_models(pairs: Iterable[ModelPair]) -> None:
    settings = load_settings(paths.data_folder(), os.environ)
    folder = find_models_dir(settings.get("local_models_dir", ""))
    for pair in pairs:
        if list_missing(pair, folder):
            from evident.actors.planner.local_models.install import install_pair  # It is slow.

            install_pair(pair, folder, print_notice)


if __name__ == "__main__":
    try:
        if sys.argv[1:] == ["all"]:
            ensure_models(["english", "multilingual"])
        elif load_settings(paths.data_folder(), os.environ).get("local_models", True):
            ensure_models(["english"])
    except Problem as problem:
        print_notice(problem.fault.with_command("evident").detail)
        sys.exit(2)
