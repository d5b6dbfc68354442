"""Two ways to leave a daemon no room: a small disk of its own, and a limit that needs no mount."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest


class SmallDisk:
    def __init__(self, folder):
        self._ballast = folder / "ballast"

    def fill(self, pid):
        with suppress(OSError), self._ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    def free(self, pid):
        self._ballast.unlink()

    def fill_for_a_start(self):
        self.fill(None)
        return []


class SizeLimit:
    def fill(self, pid):
        self._limit(psutil.Process(pid), 0)

    def free(self, pid):
        self._limit(psutil.Process(pid), psutil.RLIM_INFINITY)

    def fill_for_a_start(self):
        """Words to put before a command, so that the daemon which it starts has no room either."""
        return ["sh", "-c", 'ulimit -S -f 0 && exec "$@"', "sh"]

    def _limit(self, process, size):
        process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


@contextmanager
def disk(kind, folder):
    if sys.platform != "linux":
        pytest.skip("only Linux has tmpfs and prlimit")
    if kind == "size limit":
        yield SizeLimit()
        return
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if os.geteuid() or not shutil.which("mount") or subprocess.run(mount).returncode:
        pytest.skip("this machine allows no mounts")
    try:
        yield SmallDisk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
