"""Finds a browser, or installs one. The set-up scripts run this module."""

import os
import sys

from evident.daemon.cli.output.terminal import print_notice
from evident.daemon.settings import paths
from evident.daemon.settings.load import load_settings
from evident.evidence.errors import Problem, Unavailable
from evident.sandbox.find_browser import find_browser, install_browser

_BROWSER_SETTINGS = ("browser_path", "browser_server_url", "hosted_browser_url")


def ensure_browser() -> None:
    """Installs Chromium, unless the settings choose a browser or one is found."""
    settings = load_settings(paths.data_folder(), os.environ)
    if any(settings.get(name) for name in _BROWSER_SETTINGS):
        return
    try:
        print_notice(f"Using the browser at {find_browser()}.")
    except Unavailable:
        print_notice("No Chrome, Chromium or Edge was found.")
        print_notice(f"Using the browser at {install_browser(print_notice)}.")


if __name__ == "__main__":
    try:
        ensure_browser()
    except Problem as problem:
        print_notice(problem.detail)
        sys.exit(2)
