"""Whatever a front end sends, it is decoded to a message or refused by name."""

import json

import msgspec
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evident.daemon.ipc.protocol import Call, Cancel, Greeting, Leave, ModelAnswer, decode
from evident.evidence.errors import Unavailable
from tests.support.fuzzing import altered, assert_named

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
def test_a_line_is_a_message_or_is_refused(line):
    kinds = Greeting | Call | Cancel | Leave | ModelAnswer
    try:
        message = decode(line, kinds)
    except Unavailable as refusal:
        return assert_named(refusal, "bad_message")
    assert decode(msgspec.json.encode(message), kinds) == message
    if isinstance(message, Greeting) and message.operator:
        assert json.loads(line)["operator"] is True
