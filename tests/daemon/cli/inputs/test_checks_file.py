"""Whatever a checks file holds, it is read as valid checks or refused with a line number."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evident.daemon.cli.inputs import checks_file
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import as_read
from tests.support.fuzzing import SAVED_AS, assert_named, pieced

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("checks")


@settings(max_examples=400)
@given(st.lists(TOML_LINES, max_size=2), st.lists(TOML_LINES, max_size=3), SAVED_AS)
@example([], ["name = " + "[" * 5000], "utf-8")
@example([], ["name = " + "9" * 5000], "utf-8")
@example([], ["name = 0x" + "f" * 5000], "utf-8")
@example([], ["x" * 5000 + " = 1"], "utf-8")
@example(['"a (at line 99" = {}', '["a (at line 99"]'], [], "utf-8")
def test_a_checks_file_is_valid_or_refused_with_its_line(folder, above, below, encoding):
    text = "\n".join([*above, "[[check]]", 'never_says = "Soon"', *below])
    (file := folder / "checks.toml").write_bytes(text.encode(encoding, errors="replace"))
    lines = range(1, len(re.split("\r\n|[\r\n]", text)) + 1)
    try:
        read = checks_file.read_checks_file(file)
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
    written = checks_file.to_toml(read.site, checks, mobile=read.mobile)
    file.write_text(written, encoding="utf-8")
    assert [entry.check for entry in checks_file.read_checks_file(file).entries] == checks
