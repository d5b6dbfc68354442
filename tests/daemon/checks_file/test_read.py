"""Reads checks files as people type them. A mistake is refused with its line number."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evident.daemon.checks_file.read import read_checks_file
from evident.daemon.checks_file.write import to_toml
from evident.daemon.settings.load import decode_toml
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import as_read
from evident.evidence.verify.records import FileCheck
from tests.support.fuzzing import SAVED_AS, assert_named, pieced

FILE = """site = "https://example.com"

[[check]]
name = "Annual Pro price"
page = "/pricing"
open = ["Annual"]          # controls, by label
within = "Pro"
says = ["$24 / month"]
never_says = ["$29"]
"""
CHECK = FileCheck(
    name="Annual Pro price",
    page="/pricing",
    open=("Annual",),
    within="Pro",
    says=("$24 / month",),
    never_says=("$29",),
)


def read_typed(tmp_path, content):
    (path := tmp_path / "checks.toml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return read_checks_file(str(path), decode_toml(path.read_bytes()))


@pytest.mark.parametrize(
    "typed",
    [
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        f"```toml\n{FILE}```".replace(" = ", "\u00a0=\u00a0"),
        FILE.replace('["$29"]', '"$29"').replace('["Annual"]', "'Annual'"),
        FILE.replace("site", "Site")
        .replace("[check]", "[CHECKS]")
        .replace("never_says", "Never-Says"),
        FILE.replace("[[check]]", "[check]")
        .replace("never_says", "neverSays")
        .replace("$24 /", "$24\u00a0 /"),
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, typed):
    written = read_typed(tmp_path, typed)
    assert (written.site, [entry.check for entry in written.entries]) == (
        "https://example.com",
        [CHECK],
    )


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (
            FILE.replace("within", "withn"),
            "line 7: there is no key `withn` here; did you mean `within`?",
        ),
        (FILE + "\n[[Check]]\npage = '/'\nsayz = 'x'", "line 13: there is no key `sayz`"),
        (FILE + "\n[[check]]\npage = '/'", "line 11: this check has no `says`"),
        (FILE.replace('"Pro"', "“Pro”"), "line 7: text goes between straight quotes"),
        (FILE.replace('"Pro"', "Pro"), "line 7: text goes between quotes"),
        (FILE.replace('"$29"', "29.90"), "line 9: `never_says` takes text"),
        (FILE.replace('"$29"', '" "'), "line 9: `never_says` holds a blank"),
        (FILE + 'says = "Again"', "line 10: this key is given twice"),
        (FILE + 'title = " "', "line 10: `title` is blank"),
        (FILE + 'json_ld = "29"', "line 10: `json_ld` takes a table"),
        (FILE + 'json_ld = { "offers..price" = 29 }', "line 10: “offers..price” is not a field"),
        (FILE + 'links = { Guide = "#" }', "line 10: “#” is not an address"),
        (FILE + 'site = "x"', "line 10: `site` goes at the top"),
        (
            FILE.replace("[[check]]", ""),
            "line 4: there is no key `name` here; put a line [[check]] above it",
        ),
        (FILE.replace('["$29"]', '["$29"'), "line 9: unclosed array"),
        ("", "line 1: it has no checks"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, typed, names):
    with pytest.raises(Unavailable) as refusal:
        read_typed(tmp_path, typed)
    assert names in refusal.value.detail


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
        read = read_checks_file(str(file), decode_toml(file.read_bytes()))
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
    written = to_toml(read.site, checks, mobile=read.mobile)
    file.write_text(written, encoding="utf-8")
    assert [
        entry.check for entry in read_checks_file(str(file), decode_toml(file.read_bytes())).entries
    ] == checks


def test_views_multiply_a_check_and_budgets_are_read_as_people_write_them(tmp_path):
    read = read_typed(
        tmp_path,
        'color_scheme = ["light", "Dark"]\n[[check]]\nviewport = "390 x 844"\ngate = "health"\nbaseline = "home"\n'
        'max-bytes = "1.5 MiB"\nmax_requests = "1,200"\n[[check]]\nnowhere_says = "beta"',
    )
    light, dark, site_wide = (entry.check for entry in read.entries)
    assert (light.baseline, dark.baseline, dark.color_scheme, dark.viewport.width) == (
        "home light",
        "home dark",
        "dark",
        390,
    )
    assert (dark.budget.bytes, dark.budget.requests, site_wide.color_scheme) == (
        1_572_864,
        1200,
        None,
    )
    with pytest.raises(Unavailable, match="line 2: `max_bytes` takes an amount"):
        read_typed(tmp_path, "[[check]]\nmax_bytes = -5")
