"""Whatever a list of sites holds, it is read as valid targets or refused by name."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evident.daemon.cli.inputs.site_list.targets import read_list
from evident.evidence.errors import Unavailable
from evident.sandbox.urls import requested_url
from tests.support.fuzzing import SAVED_AS, assert_named, pieced


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("parsed")
    (made / "dist").mkdir()
    (made / "dist" / "index.html").write_text("Hello")
    (made / "loop").symlink_to("loop")
    return made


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
def test_any_list_gives_valid_targets_or_is_refused(folder, heading, lines, encoding):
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
