"""Front ends that send nonsense, say nothing or never read, to a daemon of the tests' own."""

import json
import socket
from contextlib import ExitStack, contextmanager, suppress

import pytest

from evident.daemon.ipc.protocol import MAX_LINE
from tests.support.product import eventually
from tests.support.web import Reply, page

DAEMON = {}
GREETING = b'{"type":"greeting","settings":{"offline":true},"operator":true,"result_limit":null}\n'
STATUS = b'{"type":"call","tool":"evident_status"}\n'


def nested(depth):
    return b"[" * depth + b"]" * depth


def calling(tool, **arguments):
    return json.dumps({"type": "call", "tool": tool, "arguments": arguments}).encode() + b"\n"


def greeting(**settings):
    return json.dumps({"type": "greeting", "settings": settings}).encode() + b"\n"


def observing(url):
    step = {"url": url, "assertions": [{"kind": "http_status", "expected": 200}]}
    return calling("evident_observe", plan={"mode": "http", "objective": "Look", "steps": [step]})


@contextmanager
def connected(daemon, sent=b""):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(60)
        connection.connect(str(daemon.socket))
        with suppress(ConnectionError):  # it may be refused before it has finished
            connection.sendall(sent)
        yield connection


def result_on(connection):
    with connection.makefile("rb") as lines:
        return next((m["result"] for m in map(json.loads, lines) if m["type"] == "result"), None)


REFUSED = {
    "not JSON": (b"not json\n", "bad_message"),
    "an empty line": (b"\n", "bad_message"),
    "no greeting": (STATUS, "bad_message"),
    "two greetings": (GREETING * 2, "bad_message"),
    "not UTF-8": (GREETING + b'{"type":"call","tool":"\xff"}\n', "bad_message"),
    "a lone surrogate": (GREETING + calling("\ud800"), "bad_message"),
    "a raw surrogate": (GREETING + b'{"type":"call","tool":"\xed\xa0\x80"}\n', "bad_message"),
    "no newline": (b"x" * (MAX_LINE + 70_000), "bad_message"),
    "too long": (GREETING + calling("evident_status", x="x" * 2 * MAX_LINE), "bad_message"),
    "too deep": (b'{"type":"greeting","settings":{"a":%s}}\n' % nested(100_000), "bad_message"),
    "a wrong type": (b'{"type":"greeting","operator":"yes"}\n', "bad_message"),
    "a huge number": (GREETING + b'{"type":"call","tool":"x","wait":1e999}\n', "bad_message"),
    "a wrong argument": (GREETING + calling("evident_scan", url=[{}]), "bad_arguments"),
    "a wrong setting": (greeting(max_steps={"a": []}) + STATUS, "bad_setting"),
    "JSON too deep in a setting": (
        greeting(origin_headers='{"a":' + nested(100_000).decode()) + STATUS,
        "bad_setting",
    ),
    "a surrogate in a setting's JSON": (
        greeting(origin_headers='{"localhost:1":{"a":"\\ud800"},"\\ud800":{}}') + STATUS,
        "bad_setting",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_message_is_refused_by_name(watched, name):
    sent, code = REFUSED[name]
    with connected(watched, sent) as connection:
        result = result_on(connection)
    assert (result["state"], result["code"]) == ("unavailable", code)
    assert len(result["detail"]) < 1000


def test_half_a_message_is_never_acted_on(watched):
    with connected(watched, GREETING + b'{"type":"call","tool":"stop"}') as connection:
        connection.shutdown(socket.SHUT_WR)
        assert result_on(connection) is None


def test_nonsense_after_a_call_lets_go_of_its_run_and_unasked_answers_are_not_kept(watched, serve):
    site = serve(Reply(page("Fine"), hangs=True))
    answer = b'{"type":"model_answer","id":%d,"completion":{"text":"%s"}}\n'
    with connected(watched, GREETING + observing(site.url())) as connection:
        eventually(lambda: site.seen)
        for id in range(350):
            connection.sendall(answer % (id, b"x" * 1_000_000))
        connection.sendall(b"nonsense\n")
        result = result_on(connection)
    assert result["state"] == "running"
    site.closing.set()
    assert watched.call("evident_finish", {"run_id": result["run_id"]})["state"] == "complete"


def test_those_who_say_nothing_or_never_read_keep_nobody_waiting_and_are_let_go(fresh, serve):
    waits = {
        "evident.daemon.server.connection._GREETING_SECONDS": 3,
        "evident.daemon.server.connection._UNREAD_SECONDS": 1,
    }
    daemon = fresh.start(patch=waits)
    site = serve(page("word " * 50_000))
    step = {"url": site.url(), "assertions": [{"kind": "http_status", "expected": 200}]}
    plan = {"mode": "http", "objective": "Look", "steps": [step] * 8}
    run_id = fresh.call("evident_observe", {"plan": plan})["run_id"]
    with ExitStack() as held:
        silent = [held.enter_context(connected(fresh)) for _ in range(50)]
        deaf = held.enter_context(connected(fresh, GREETING + calling("record", run_id=run_id)))
        assert deaf.recv(1) == b"{"
        assert fresh.call("evident_status")["pid"] == daemon.pid
        assert [connection.recv(1) for connection in silent] == [b""] * 50
        # A daemon that is outdated leaves once it has no calls.
        held.enter_context(connected(fresh, b'{"type":"greeting","build":"newer"}\n' + STATUS))
        assert daemon.wait(60) == 0
        assert not deaf.makefile("rb").read().endswith(b"\n")
