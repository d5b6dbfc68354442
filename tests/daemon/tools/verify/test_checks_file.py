"""Checks files: reading them as people type them, and running them in real Chromium."""

from xml.etree import ElementTree

import pytest

from evident.daemon.cli.inputs import checks_file
from evident.evidence.errors import Unavailable
from evident.evidence.verify.records import FileCheck
from tests.support.web import page, unused_port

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


def read(tmp_path, content):
    (path := tmp_path / "checks.toml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return checks_file.read_checks_file(path)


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
    written = read(tmp_path, typed)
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
        read(tmp_path, typed)
    assert names in refusal.value.detail


PRICING = page(
    """<h1>Pricing</h1><button onclick="pro.innerHTML='<s>$29</s> $24/month'">Annual (save 20%)</button><button>Buy now</button>
    <div><div><div>Solo</div><p>$9 / month</p><p>One seat</p></div><div><div>Pro</div><p id="pro">$29/month</p><p>Five seats</p></div>
    <div><div>Team</div><p>$79.50 / month</p><p>Phone &lt;support&gt;</p></div></div>
    <h2>Limits</h2><table><tr><th>Kind</th><th>Small</th><th>Large</th></tr><tr><th>Storage</th><td>5 GB</td><td>50 GB</td></tr></table>
    <h2>Help</h2><p hidden>Secret</p><p>Write to us.</p><footer>Made in Oslo</footer>"""
)
CASES = {
    'open = "annual"\nwithin = "Pro"\nsays = "$24 / month"\nnever_says = "$29"': ("passed", ""),
    'within = "Pro"\nsays = "$24 / month"': ("failed", "It says “$29/month”"),
    'within = "Solo"\nsays = "$29"': ("failed", "It says “$9 / month”"),
    'within = "Pro"\nsays = "Five seats"\nnever_says = ["One seat", "Phone"]': ("passed", ""),
    'says = "$79"': ("failed", "$79.50"),
    'never_says = "phone <support>"': ("failed", "Phone <support>"),
    'within = "Small"\nsays = "5 GB"\nnever_says = "50 GB"': ("passed", ""),
    'within = "Help"\nsays = "Write to us"\nnever_says = ["Secret", "Oslo", "5 GB"]': (
        "passed",
        "",
    ),
    'says = "Secret"': ("failed", "does not say"),
    'within = "Limit"\nsays = "5 GB"': ("inconclusive", "“Limits”"),
    'open = "Yearly"\nsays = "Pro"': ("inconclusive", "Annual (save 20%)"),
    'open = "Buy now"\nsays = "Pro"': ("inconclusive", "never used"),
}


def test_each_check_says_what_the_page_says_instead_and_junit_has_them_all(
    evident, serve, tmp_path
):
    site, file, junit = (
        serve({"/pricing": PRICING}),
        tmp_path / "checks.toml",
        tmp_path / "out" / "junit.xml",
    )
    entries = [f'[[check]]\npage = "https://www.example.com/pricing"\n{case}' for case in CASES]
    file.write_text(
        "\n".join(['site = "example.com"', *entries, '[[check]]\npage = "gone"\nnever_says = "x"'])
    )
    result = evident.json("check", str(file), "--site", site.origin, "--junit", str(junit))
    expected = [*CASES.values(), ("inconclusive", "HTTP 404")]
    for check, (outcome, names) in zip(result["checks"], expected, strict=True):
        assert (check["outcome"], names in check["detail"]) == (outcome, True), check
    suite = ElementTree.parse(junit).find("testsuite")
    assert (result["outcome"], suite.get("tests"), suite.get("failures"), suite.get("errors")) == (
        "failed",
        "13",
        "5",
        "4",
    )
    assert "Phone <support>" in "".join(suite.itertext())


def test_exit_codes_and_a_folder_named_from_where_the_file_is(fresh, tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "pricing.html").write_text(PRICING)
    (tmp_path / "dist" / "index.html").write_text(page("Home"))
    file, junit = tmp_path / "checks.toml", tmp_path / "junit.xml"

    def exit_code(text, *options):
        file.write_text(text)
        return fresh.cli(
            "check",
            str(file),
            "--junit",
            str(junit),
            *options,
            environment={"EVIDENT_KEEP_SHOTS": "2", "EVIDENT_MAX_RUNS": "1"},
        ).returncode

    passing = 'site = "dist"\n[[check]]\npage = "/pricing"\nsays = "Five seats"'
    assert exit_code(passing) == 0
    assert exit_code(passing.replace("Five", "Six")) == 1
    assert exit_code(passing, "--site", f"localhost:{unused_port()}") == 3
    assert exit_code(passing.replace("/pricing", "https://other.example/")) == 2
    assert "line 3" in ElementTree.parse(junit).find(".//error").text
    assert len(fresh.json("runs")["runs"]) == 2
