"""A saved page must not carry the files beside it into a run."""

import tomllib
from pathlib import Path

import pytest

from tests.support.web import page

SAVED = """<link rel=stylesheet href="site.css"><h1>Acme</h1><p class=styled>Hidden by style</p>
<p>Lorem ipsum dolor sit amet.</p><p id=out></p><a href="plans.html">Plans</a> <a href="notes.txt">Notes</a>
<script src="site.js"></script><script src="keys.txt"></script><script type=module>
const show = (text) => { out.textContent += ` ${text}`; };
show(window.key ?? "");
for (const file of ["credentials.json", "private.html"]) fetch(file).then((r) => r.text()).then(show, () => {});
import("./credentials.json", {with: {type: "json"}}).then((m) => show(m.default.key), () => {});
document.body.insertAdjacentHTML("beforeend", '<a href="private.html">Pricing</a>');
</script>"""


@pytest.fixture
def downloads(tmp_path):
    files = {
        "index.html": page(SAVED),
        "site.css": ".styled { display: none }",
        "site.js": "out.textContent = 'Drawn by script.'",
        "plans.html": page("<h1>Plans</h1><p>Pro costs $9.</p>"),
        "private.html": page("<h1>CODEWORD</h1>"),
        "credentials.json": '{"key": "CODEWORD"}',
        "keys.txt": "key = 'CODEWORD'",
        "notes.txt": "CODEWORD",
        "robots.txt": "Sitemap: /CODEWORD.xml",
        "sitemap.xml": "<urlset><url><loc>/CODEWORD</loc></url></urlset>",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return tmp_path


def stored(result):
    files = (file for file in Path(result["report_path"]).parent.rglob("*") if file.is_file())
    return b"".join(file.read_bytes() for file in files)


def says_to_name_the_folder(result):
    return any("name the folder" in suggestion for suggestion in result["suggestions"])


def test_a_scan_of_a_file_its_replay_and_its_test_read_no_data_beside_it(evident, downloads):
    scan = evident.json("scan", "index.html", "--visit", "/notes.txt", cwd=downloads)
    steps = evident.record(scan)["steps"]
    assert {step["url"].rpartition("/")[2] for step in steps} == {"index.html", "plans.html"}
    assert "Drawn by script." in steps[0]["text"] and "Hidden by style" not in steps[0]["text"]
    replay = evident.call("evident_verify", {"run_id": scan["run_id"], "change_context": "None"})
    criteria = [{"step": 0, "element": 1, "expected_text": "Rotas in minutes."}]
    saving = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
    test_id = evident.call("evident_save_test", saving)["test_id"]
    fixed = SAVED.replace("Lorem ipsum dolor sit amet.", "Rotas in minutes.")
    (downloads / "index.html").write_text(page(fixed))
    tested = evident.json("verify", test_id, "--saved", "--change", "Wrote it")
    assert tested["outcome"] == "passed"
    for result in (scan, replay, tested):
        assert b"CODEWORD" not in stored(result)
        assert says_to_name_the_folder(result)
    exported = tomllib.loads(evident.json("export-checks", "index.html", cwd=downloads)["toml"])
    assert (exported["site"], exported["check"][0]["page"]) == ("./index.html", "/index.html")

    # Another file of the folder may be another client's page.
    assert evident.json("export-checks", "private.html", cwd=downloads)["code"] == "no_tests"
    assert not evident.record(evident.json("scan", "private.html", cwd=downloads)).get("history")


def test_a_gate_and_a_check_read_data_only_if_the_folder_is_named(evident, downloads):
    (downloads / "checks.toml").write_text('site = "./index.html"\n[[check]]\nsays = "CODEWORD"')
    gate = evident.json("gate", "index.html", "--checks", "a11y", cwd=downloads)
    assert b"CODEWORD" not in stored(gate)
    check = evident.json("check", "checks.toml", cwd=downloads)
    assert check["outcome"] != "passed"
    assert says_to_name_the_folder(gate) and says_to_name_the_folder(check)
    assert evident.json("check", "checks.toml", "--site", ".", cwd=downloads)["outcome"] == "passed"
