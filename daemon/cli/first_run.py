"""Making sure that there is a browser. The set-up scripts run this module."""

import os
import sys

from daemon import config, home
from daemon.cli import output
from evidence.problem import Problem, Unavailable
from sandbox.browsers import find_browser, install_browser

_CHOOSE_A_BROWSER = ("browser_path", "browser_server_url", "hosted_browser_url")


def ensure_browser() -> None:
    settings = config.load(home.data_folder(), os.environ)
    if any(settings.get(name) for name in _CHOOSE_A_BROWSER):
        return
    try:
        _say(f"Using the browser at {find_browser()}.")
    except Unavailable:
        _say("No Chrome, Chromium or Edge was found.")
        _say(f"Using the browser at {install_browser(_say)}.")


def _say(message: str) -> None:
    output.line(f"evident: {message}", err=True)


if __name__ == "__main__":
    try:
        ensure_browser()
    except Problem as problem:
        _say(problem.detail)
        sys.exit(2)
