"""The real dashboard of Hermes on loopback, and session records for it to read."""

import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection

from tests.support.product import HERMES, eventually
from tests.support.web import Site

TOKEN = "the-dashboards-token"


class Dashboard:
    """It runs in one profile and can show the others. Its outside requests end at `proxy`."""

    def __init__(self, profile):
        self.proxy = Site({})
        self._log = profile.home / "dashboard.out"
        variables = {
            "HERMES_DASHBOARD_SESSION_TOKEN": TOKEN,
            "HTTP_PROXY": self.proxy.origin,
            "HTTPS_PROXY": self.proxy.origin,
            "NO_PROXY": "127.0.0.1",
        }
        options = ["--port", "0", "--no-open", "--skip-build", "--isolated"]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [HERMES / "hermes", "dashboard", *options],
                env=profile.environment | variables,
                cwd=profile.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_until_ready(self):
        def find_port():
            assert self._process.poll() is None, self._log.read_text()
            return re.search(r"READY port=(\d+)\n", self._log.read_text())

        self.port = int(eventually(find_port, seconds=120)[1])
        self.origin = f"http://127.0.0.1:{self.port}"

    def stop(self):
        self._process.kill()
        self._process.wait()
        self.proxy.close()

    def request(self, path, method="GET", body=None, token=TOKEN):
        """Calls one of Evident's routes, and returns the status and the JSON."""
        headers = {"X-Hermes-Session-Token": token, "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            sent = body and json.dumps(body)
            connection.request(method, f"/api/plugins/evident-evidence{path}", sent, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def view(self, name, profile=""):
        status, body = self.request(f"/views/{name}?profile={profile}")
        assert status == 200, body
        return ShownView(body["view"])


class ShownView:
    def __init__(self, view):
        self.text = json.dumps(view, ensure_ascii=False)
        self.sections = {section["title"]: section for section in view["sections"]}
        figures = [figure for section in view["sections"] for figure in section["figures"]]
        self.figures = {figure["label"]: (figure["value"], figure["detail"]) for figure in figures}

    def cells(self, title, column):
        section = self.sections[title]
        return [row[section["columns"].index(column)] for row in section["rows"]]

    def table(self, title, *columns):
        """Returns the text of these columns, row by row."""
        texts = ([cell["text"] for cell in self.cells(title, column)] for column in columns)
        return list(zip(*texts, strict=True))


class SessionRecords:
    """Fills a profile's session database, whose tables are copied from one that Hermes made."""

    def __init__(self, profile, like):
        self.path = profile.home / "state.db"
        self.path.unlink(missing_ok=True)
        self._database = sqlite3.connect(self.path)
        with closing(sqlite3.connect(like.home / "state.db")) as original:
            for (statement,) in original.execute(
                "SELECT sql FROM sqlite_master WHERE type != 'trigger' AND sql IS NOT NULL "
                "AND tbl_name IN ('sessions', 'messages', 'session_model_usage')"
            ):
                self._database.execute(statement)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._database.commit()
        self._database.close()

    def add(self, table, **values):
        marks = ", ".join("?" * len(values))
        statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        self._database.execute(statement, list(values.values()))

    def add_session(self, name, days_ago=0, **values):
        started = time.time() - days_ago * 86400
        values = {"source": "cli", "api_call_count": 1, **values}
        self.add("sessions", id=name, started_at=started, **values)

    def add_message(self, session, role, days_ago=0, **values):
        sent = time.time() - days_ago * 86400
        self.add("messages", session_id=session, role=role, timestamp=sent, **values)

    def add_call(self, session, tool, arguments, result=None, days_ago=0):
        call = {"id": "call", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        self.add_message(session, "assistant", days_ago, tool_calls=json.dumps([call]))
        answer = {"tool_call_id": "call", "tool_name": tool, "content": json.dumps(result)}
        self.add_message(session, "tool", days_ago, **answer)
