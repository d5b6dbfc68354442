"""Whatever a parser is given, it accepts something sound or refuses by name."""

import copy
import json
import re

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evident.daemon.cli.inputs import checks_file
from evident.daemon.cli.inputs.site_list.targets import read_list
from evident.daemon.ipc.protocol import Call, Cancel, Greeting, Leave, ModelAnswer, decode
from evident.daemon.tools import catalogue
from evident.evidence.capture.actions import Open, Scroll
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import as_read
from evident.sandbox.urls import requested_url

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)
NEARLY = st.sampled_from(
    ["", " ", "open", "scroll", "http", "top", "url_equals", "x" * 9000, 0, -1, 319, 10**30, []]
)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@st.composite
def altered(draw, *sound):
    """Wholly random input is refused at its first field, so these are a change or two away."""
    value = copy.deepcopy(draw(st.sampled_from(sound)))
    for _ in range(draw(st.integers(0, 2))):
        holder, key = draw(st.sampled_from(list(places(value)) or [({0: 0}, 0)]))
        if draw(st.integers(0, 3)):
            holder[key] = copy.deepcopy(draw(NEARLY | JSON))
        else:
            del holder[key]
    return value


def pieced(*pieces, most=8):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=most).map("".join)


def assert_named(refusal, *codes):
    assert refusal.code in codes
    assert 0 < len(refusal.detail.encode()) < 2000


BROWSING = {
    "mode": "browser",
    "objective": "Look",
    "viewport": {"width": 320, "height": 800},
    "limits": {"seconds": 5, "resources": 9, "bytes_per_resource": 256},
    "steps": [
        {"action": "open", "url": "a", "assertions": [{"kind": "visible_text", "expected": "A"}]},
        {"action": "scroll", "offset": 5},
        {"action": "activate_control", "control": {"kind": "tab", "selector": "a", "text": ""}},
    ],
}
OBSERVING = {
    "mode": "http",
    "objective": "Look",
    "limits": {"seconds": 5, "bytes_per_page": 256},
    "steps": [{"url": "a", "assertions": [{"kind": "http_status", "expected": 200}]}],
}


def parsed_plan(tool, plan):
    try:
        accepted = catalogue.arguments_of(catalogue.TOOLS[tool], {"plan": plan}).plan
    except Unavailable as refusal:
        return assert_named(refusal, "bad_arguments")
    # It is stored as JSON, sent to a worker as msgpack, and must come back the same.
    for codec in (msgspec.json, msgspec.msgpack):
        assert codec.decode(codec.encode(accepted), type=type(accepted)) == accepted
    assert accepted.objective
    assert accepted.steps
    return accepted


@settings(max_examples=300)
@given(altered(BROWSING))
@example(BROWSING | {"limits": {"resources": 10**30}})
@example(BROWSING | {"limits": {"bytes_per_resource": 10**30}})
def test_a_browser_plan(plan):
    if accepted := parsed_plan("evident_browse", plan):
        assert isinstance(accepted.steps[0], Open)
        assert not accepted.viewport or 320 <= accepted.viewport.width <= 1600
        for step in accepted.steps:
            assert not isinstance(step, Scroll) or (step.offset is None) != (step.position is None)
            assert all(str(assertion.expected).strip() for assertion in step.assertions)


@settings(max_examples=200)
@given(altered(OBSERVING))
@example(OBSERVING | {"limits": {"bytes_per_page": 10**30}})
def test_a_source_plan(plan):
    if accepted := parsed_plan("evident_observe", plan):
        assert 1 <= accepted.limits.seconds <= 30
        for step in accepted.steps:
            assert step.assertions
            for wanted in step.assertions:
                assert (wanted.kind == "http_status") == (wanted.expected in range(100, 600))


MESSAGES = altered(
    {"type": "greeting", "settings": {"offline": True}, "operator": False, "result_limit": 9000},
    {"type": "call", "tool": "evident_status", "arguments": {"a": [1]}, "wait": 1.5},
    {"type": "model_answer", "id": 1, "completion": {"text": "Yes"}},
    {"type": "cancel"},
).map(lambda message: json.dumps(message).encode())
SPLICED = st.builds(
    lambda line, at, junk: line[:at] + junk + line[at:],
    MESSAGES,
    st.integers(0, 80),
    st.binary(max_size=3)
    | st.sampled_from([b"\\ud800", b"\xed\xa0\x80", b"[" * 9999, b"9" * 5000]),
)


@settings(max_examples=400)
@given(MESSAGES | SPLICED)
@example(b'{"type":"%s"}' % (b"x" * 9000))
def test_a_message(line):
    kinds = Greeting | Call | Cancel | Leave | ModelAnswer
    try:
        message = decode(line, kinds)
    except Unavailable as refusal:
        return assert_named(refusal, "bad_message")
    assert decode(msgspec.json.encode(message), kinds) == message
    if isinstance(message, Greeting) and message.operator:
        assert json.loads(line)["operator"] is True


TOML_VALUES = st.sampled_from(
    ['"Pro"', '"a11y"', '["a", "b"]', "true", "false", "24", '""', '"\u00ad"', "[]", "[[1]]", "{}"]
) | pieced('"', "'''", "“", "[", "]", "{", "\\ud800", "\\", "1.50", "2026-01-01", "\n", most=4)
TOML_KEYS = st.sampled_from(
    ["says", "never says", "neverSays", "page", "gate", "name", "open", "ignore", "site", "check"]
)
TOML_LINES = st.one_of(
    st.sampled_from(["[[check]]", "[Check]", "[[checks]]", "[check.a]", "```toml", "# a", ""]),
    st.sampled_from(['says = "Pro"', "gate = true", 'page = "/a"', 'never-says = ["x", 1]']),
    st.builds("{} = {}".format, TOML_KEYS, TOML_VALUES),
)
SAVED_AS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("parsed")
    (made / "dist").mkdir()
    (made / "dist" / "index.html").write_text("Hello")
    (made / "loop").symlink_to("loop")
    return made


@settings(max_examples=400)
@given(st.lists(TOML_LINES, max_size=2), st.lists(TOML_LINES, max_size=3), SAVED_AS)
@example([], ["name = " + "[" * 5000], "utf-8")
@example([], ["name = " + "9" * 5000], "utf-8")
@example([], ["name = 0x" + "f" * 5000], "utf-8")
@example([], ["x" * 5000 + " = 1"], "utf-8")
@example(['"a (at line 99" = {}', '["a (at line 99"]'], [], "utf-8")
def test_a_checks_file(folder, above, below, encoding):
    text = "\n".join([*above, "[[check]]", 'never_says = "Soon"', *below])
    (file := folder / "checks.toml").write_bytes(text.encode(encoding, errors="replace"))
    lines = range(1, len(re.split("\r\n|[\r\n]", text)) + 1)
    try:
        read = checks_file.read(file)
    except Unavailable as refusal:
        assert_named(refusal, "bad_checks_file")
        assert int(re.search(r", line (\d+): ", refusal.detail)[1]) in lines
        return
    checks = [entry.check for entry in read.entries]
    assert checks
    for check, line in read.entries:
        assert check.gate or check.says or check.never_says
        assert all(map(as_read, [*check.says, *check.never_says]))
        assert check.page
        assert line in lines
    written = checks_file.written(read.site, msgspec.to_builtins(checks), mobile=read.mobile)
    file.write_text(written, encoding="utf-8")
    assert [entry.check for entry in checks_file.read(file).entries] == checks


LIST_LINES = st.sampled_from(
    ["a.example", "- [A](https://b.example/a)", "dist", "# a", ""]
) | pieced(
    *("a.example", "https://", "file:", "//[", "dist", "loop", "./", "~", "/", ".html", "%00"),
    *(",", ";", "\t", '"', "\0", "\r", "#", "x" * 300),
    most=4,
)


@settings(max_examples=400)
@given(
    st.sampled_from(["", "url", "Name;Website;Goal"]), st.lists(LIST_LINES, max_size=3), SAVED_AS
)
@example("url", ["x" * 200_000], "utf-8")
@example("", ["file://["], "utf-8")
@example("", ["~\0"], "utf-8")
@example("", ["./" + "x" * 5000], "utf-8")
def test_a_list_of_targets(folder, heading, lines, encoding):
    text = "\n".join([heading, *lines])
    (file := folder / "sites.csv").write_bytes(text.encode(encoding, errors="replace"))
    try:
        entries = read_list(str(file)).entries
    except Unavailable as refusal:
        return assert_named(refusal, "bad_list")
    assert entries
    for entry in entries:
        assert requested_url(entry.target.url).href == entry.target.url
        assert entry.target.folder in (None, str((folder / "dist").resolve()))
