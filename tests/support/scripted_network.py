"""Scripted DNS and scripted dialling, so that the public path runs with no network at all.

The script is a folder, because the daemon and its workers each build their Network from it. The
dialer records the address it is given and connects to 127.0.0.1, whatever that was.
"""

import json
import os
import socket
import ssl
from pathlib import Path

import httpcore2
import trustme

from evident.sandbox.network import Network

VARIABLE = "SCRIPTED_INTERNET"


class ScriptedInternet:
    def __init__(self, folder: Path):
        self.folder = folder
        self.authority = trustme.CA()
        self.authority.cert_pem.write_to_path(folder / "ca.pem")
        self.reset()

    def reset(self):
        self._script = {"names": {}, "ports": {}}
        self._save()
        for log in ("lookups", "dials"):
            (self.folder / log).write_text("")

    def name(self, host, *answers):
        """Each lookup gets the next list of addresses, and the last one repeats."""
        self._script["names"][host] = answers
        self._save()

    def route(self, address, port):
        self._script["ports"][address] = port
        self._save()

    def tls(self, *hosts, authority=None):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (authority or self.authority).issue_cert(*hosts).configure_cert(context)
        return context

    @property
    def lookups(self):
        return (self.folder / "lookups").read_text().split()

    @property
    def dials(self):
        return (self.folder / "dials").read_text().split()

    def _save(self):
        (self.folder / "script.json").write_text(json.dumps(self._script))


def scripted(folder=None):
    folder = Path(folder or os.environ[VARIABLE])

    def note(log, entry):
        with (folder / log).open("a") as file:
            print(entry, file=file)
        return json.loads((folder / "script.json").read_text())

    async def lookup(host):
        earlier = (folder / "lookups").read_text().split().count(host)
        if not (answers := note("lookups", host)["names"].get(host)):
            raise socket.gaierror(socket.EAI_NONAME, "scripted: no such name")
        return answers[min(earlier, len(answers) - 1)]

    async def dial(address, port):
        if not (local_port := note("dials", f"{address}:{port}")["ports"].get(address)):
            raise httpcore2.ConnectError("scripted: nothing listens there")
        return await httpcore2.AnyIOBackend().connect_tcp("127.0.0.1", local_port)

    return Network(lookup, dial, ssl.create_default_context(cafile=folder / "ca.pem"))
