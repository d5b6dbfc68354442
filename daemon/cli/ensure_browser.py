"""Making sure that there is a browser. The set-up scripts run this module."""

import os
import sys

from evident.daemon.cli.output import terminal
from evident.daemon.settings import paths
from evident.daemon.settings.load import load_settings
from evident.evidence.errors import Problem, Unavailable
from evident.sandbox.find_browser import find_browser, install_browser

_CHOOSE_A_BROWSER = ("browser_path", "browser_server_url", "hosted_browser_url")


def ensure_browser() -> None:
    settings = load_settings(paths.data_folder(), os.environ)
    if any(settings.get(name) for name in _CHOOSE_A_BROWSER):
        return
    try:
        _say(f"Using the browser at {find_browser()}.")
    except Unavailable:
        _say("No Chrome, Chromium or Edge was found.")
        _say(f"Using the browser at {install_browser(_say)}.")


def _say(message: str) -> None:
    terminal.line(f"evident: {message}", err=True)


if __name__ == "__main__":
    try:
        ensure_browser()
    except Problem as problem:
        _say(problem.detail)
        sys.exit(2)
