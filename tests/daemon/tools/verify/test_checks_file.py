"""Runs checks files in real Chromium."""

from xml.etree import ElementTree

from tests.support.web import page, unused_port

PRICING = page(
    """<h1>Pricing</h1><button onclick="pro.innerHTML='<s>$29</s> $24/month'">Annual (save 20%)</button><button>Buy now</button><button>Compare</button>
    <div><div><div>Solo</div><p>$9 / month</p><p>One seat</p></div><div><div>Pro</div><p id="pro">$29/month</p><p>Five seats</p></div>
    <div><div>Team</div><p>$79.50 / month</p><p>Phone &lt;support&gt;</p></div></div>
    <h2>Limits</h2><table><tr><th>Kind</th><th>Small</th><th>Large</th></tr><tr><th>Storage</th><td>5 GB</td><td>50 GB</td></tr></table>
    <h2>Help</h2><p hidden>Secret</p><p>Write to us.</p><footer>Made in Oslo</footer>"""
)
CASES = {
    'open = "annual"\nwithin = "Pro"\nsays = "$24 / month"\nnever_says = "$29"': ("passed", ""),
    'within = "Small"\nsays = "5 GB"\nnever_says = "50 GB"': ("passed", ""),
    'within = "Help"\nsays = "Write to us"\nnever_says = ["Secret", "Oslo"]': ("passed", ""),
    'never_says = "phone <support>"': ("failed", "Phone <support>"),
    'open = "Buy now"\nsays = "Pro"': ("inconclusive", "never used"),
    'open = "Compare"\nsays = "Pro"': ("inconclusive", "changed nothing"),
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
        "7",
        "1",
        "3",
    )
    assert "Phone <support>" in "".join(suite.itertext())


def test_the_exit_code_gives_the_outcome_and_a_folder_is_relative_to_the_file(evident, tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "pricing.html").write_text(PRICING)
    (tmp_path / "dist" / "index.html").write_text(page("Home"))
    file, junit = tmp_path / "checks.toml", tmp_path / "junit.xml"

    def exit_code(text, *options):
        file.write_text(text)
        return evident.cli(
            "check",
            str(file),
            "--junit",
            str(junit),
            *options,
            environment={"EVIDENT_KEEP_SHOTS": "2", "EVIDENT_MAX_RUNS": "1"},
        ).returncode

    def stored():
        return {run["run_id"] for run in evident.call("runs")["runs"]}

    others = stored()
    passing = 'site = "dist"\n[[check]]\npage = "/pricing"\nsays = "Five seats"'
    assert exit_code(passing) == 0
    assert exit_code(passing.replace("Five", "Six")) == 1
    assert exit_code(passing, "--site", f"localhost:{unused_port()}") == 3
    assert exit_code(passing.replace("/pricing", "https://other.example/")) == 2
    assert "line 3" in ElementTree.parse(junit).find(".//error").text
    assert len(stored() - others) == 2


def test_every_page_and_link_of_a_preview_is_under_its_folder(evident, serve, tmp_path):
    declared = '<script type="application/ld+json">{"offers": {"price": "29"}}</script>'
    home = page("<h1>Kettle</h1><p>$29</p><a href='/pr/help'>Our guide</a>", head=declared)
    site = serve({"/pr/": home, "/pr/help": page("<h1>New guide</h1>"), "/help": page("Old guide")})
    (file := tmp_path / "checks.toml").write_text(
        'site = "example.com"\n[[check]]\njson-ld.offers.price = 29\n'
        '[[check]]\nlinks = { "Our guide" = "https://example.com/help" }\n'
        '[[check]]\nsays = "$29"\nnever_links_to = "/help"\n'
        '[[check]]\npage = "/help"\nsays = "New guide"\n'
        '[[check]]\npage = "/pr/help"\nsays = "New guide"'
    )
    checks = evident.json("check", str(file), "--site", site.url("/pr/"))["checks"]
    assert [check["outcome"] for check in checks] == [
        "passed",
        "passed",
        "failed",
        "passed",
        "passed",
    ]
    assert checks[0]["name"] == "/ gives offers.price as “29” in its JSON-LD"
