"""Runs the daemon with changes that no setting can make.

Its argument holds the data folder, the constants to change, the options of `main.run` and a socket.
Each message on that socket changes more constants, and is answered with their earlier values.
"""

import socket
import sys
import threading
from ast import literal_eval
from pathlib import Path
from pkgutil import resolve_name

from evident.actors.runtime.fast_import import pause_collector


def set_constants(values):
    """Returns their earlier values. A constant that was renamed raises an error."""
    earlier = {}
    for name, value in values.items():
        module, _, constant = name.rpartition(".")
        earlier[name] = getattr(resolve_name(module), constant)
        setattr(resolve_name(module), constant, value)
    return earlier


def serve_changes(descriptor):
    with socket.socket(fileno=descriptor) as tests:
        while request := tests.recv(4096):
            tests.sendall(repr(set_constants(literal_eval(request.decode()))).encode())


if __name__ == "__main__":
    with pause_collector():
        from evident.daemon.server.main import run
    home, patch, options, descriptor = literal_eval(sys.argv[1])
    set_constants(patch)
    threading.Thread(target=serve_changes, args=[descriptor], daemon=True).start()
    run(Path(home), **options)
