"""Starts the daemon for the data folder that the first argument names."""

import sys
from pathlib import Path

from evident.actors.runtime.fast_import import pause_collector

if __name__ == "__main__":
    with pause_collector():
        from evident.daemon.ipc.client import ALREADY_RUNNING
        from evident.daemon.server.main import run
        from evident.evidence.errors import Unavailable
    try:
        run(Path(sys.argv[1]))
    except Unavailable as refusal:
        sys.exit(ALREADY_RUNNING if refusal.code == "daemon_running" else refusal.detail)
