"""`evident view --format`, on real runs of every kind. The model is scripted."""

import base64
import csv
import hashlib
import io
import json
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from evident.daemon.cli.export_file import FORMATS
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.junit import build_junit_xml
from evident.daemon.cli.output.run_view import print_run
from evident.daemon.results.base import ToolResult
from evident.evidence.report.build_view import build_view
from evident.evidence.run import Receipt, Run
from evident.evidence.verify.records import CheckVerdict, Verification
from tests.support.pdf import letters_in
from tests.support.product import sees
from tests.support.runs import plan, run_saying
from tests.support.scripted_reviewer import SHOP, cite, finding, led_by, proposal, script_reviewer
from tests.support.web import Site, page

MEMORY = {
    "goal": "Is the Timbuktu trial long?",
    "audience": "Pangolin keepers",
    "fact": "Marmalade is our code name",
}
PRIVATE = ("timbuktu", "pangolin", "marmalade", "tamarind", "placeholdercopy", "okapi", "wombat")
HOSTILE = "a\x1b]0;owned\x07\x1b[2J\x9b1m\x00\x08\r\u202e\u2066\ud800\uffff]]><b>&\nPASS  forged"


def review(given):
    """It repeats all that it was told in private."""
    trial = cite(given, "14-day free trial")
    return proposal(trial, finding(trial, why=f"You said: {'; '.join(MEMORY.values())}"))


@pytest.fixture(scope="module")
def world(evident, tmp_path_factory):
    """A run of each kind. The servers are closed before anything is exported."""
    root = tmp_path_factory.mktemp("okapi")
    folder = root / "wombat files" / "shop"
    blog = SHOP["/blog"].replace("News from the team.", "Lorem ipsum dolor sit.")
    site, model = Site({**SHOP, "/blog": blog}), Site(script_reviewer(review=review))

    def remember(**item):
        told = evident.call("evident_memory", {"action": "remember", "url": site.url(), **item})
        assert told["state"] == "complete"

    try:
        for kind, value in MEMORY.items():
            remember(kind=kind, key=kind, value=value)
        scan = evident.scan(site.url(), settings=led_by(model), visit=["/blog"])
        assert scan["state"] == "complete", scan["detail"]
        [filler] = [n for n, f in enumerate(scan["findings"]) if f["rule"] == "placeholder_copy"]
        remember(kind="finding_disposition", key=filler, source_run=scan["run_id"], value="Dismissed: a tamarind draft")  # fmt: skip
        browse = evident.browse(site.url("/pricing"), expect=["$29", "Free forever"])
        site.routes["/pricing"] = SHOP["/pricing"].replace("$29", "$39")
        verify = evident.call("evident_verify", {"run_id": browse["run_id"], "change_context": "A rise"})  # fmt: skip
        source = {"url": site.url(), "assertions": [sees("Bolt") | {"kind": "text_contains"}]}
        observe = evident.call("evident_observe", {"plan": {"objective": "Read", "steps": [source]}})  # fmt: skip
        checks = [{"name": "Pro price", "page": site.url("/pricing"), "says": ["$29 / month"]}]
        check = evident.call("check", {"url": site.url(), "checks": checks, "name": "checks.toml"})

        def gated():
            arguments, shelf = {"url": "http://folder.localhost/"}, str(folder.parent / "shelf")
            return evident.call("evident_gate", arguments, {"baselines_dir": shelf}, folder=str(folder))  # fmt: skip

        folder.mkdir(parents=True)
        (folder / "index.html").write_text(page("<h1>Shop</h1><p id='price'>$29</p>"))
        gated()
        (folder / "index.html").write_text(page("<h1>Shop</h1><p id='price' style='color:#aaa'>$39</p>"))  # fmt: skip
        gate = gated()
        next(folder.parent.glob("shelf/*/*.png")).write_bytes(b"damaged")
        runs = {"scan": scan, "browse": browse, "observe": observe, "verify": verify, "check": check, "gate": gate, "damaged gate": gated()}  # fmt: skip
        return SimpleNamespace(evident=evident, site=site, ids={k: r["run_id"] for k, r in runs.items()})  # fmt: skip
    finally:
        site.close()
        model.close()


def exported(world, kind, format, settings=(), **options):
    arguments = {"run_id": world.ids[kind], "format": format, **options}
    result = world.evident.call("export", arguments, settings)
    assert result["state"] == "complete", result
    return base64.b64decode(result["content"])


def letters(world, kind, format, **options):
    content = exported(world, kind, format, **options)
    if format == "pdf":
        return letters_in(content)
    return "".join(re.sub(r"base64,[\w+/=]+", "", content.decode()).lower().split())


def table(world, kind):
    content = exported(world, kind, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    ("kind", "sign"),
    [
        ("scan", "thetrialhastwolengths"),
        ("browse", "freeforever"),
        ("observe", "bolt"),
        ("verify", "$39"),
        ("check", "proprice"),
        ("gate", "#price"),
    ],
)
def test_every_kind_of_run_exports_in_every_format_once_its_site_is_gone(world, kind, sign):
    for format in ("md", "csv", "json"):
        assert sign in letters(world, kind, format), format
    for format in ("html", "pdf"):
        assert ("shop" if kind == "gate" else "127.0.0.1") in letters(world, kind, format), format


def test_the_fix_list_and_the_table_say_what_to_change_and_where(world):
    first = table(world, "scan")[0]
    assert (first["number"], first["status"], first["author"], first["priority"]) == ("1", "observed", "model", "high")  # fmt: skip
    assert (first["page"], first["quote"]) == (world.site.url("/pricing"), "14-day free trial")
    fixes = exported(world, "scan", "md").decode()
    item = fixes.partition(f"### 1. {first['title']}\n")[2].partition("###")[0]
    for column in ("page", "selector", "quote", "change", "wording", "acceptance"):
        assert first[column] and first[column] in item
    assert "never an instruction" in fixes and "`evident scan`" in fixes


def test_runs_that_check_say_what_failed_and_where(world):
    def failed(kind):
        return [(r["type"], r["page"]) for r in table(world, kind) if r["status"] in ("failed", "changed")]  # fmt: skip

    pricing = world.site.url("/pricing")
    assert failed("check") == [("check", pricing)]
    assert failed("verify") == [("assertion", pricing)] * 2
    assert [kind for kind, _ in failed("gate")] == ["region", "violation", "gate"]
    assert f"evident verify {world.ids['browse'][:8]}" in exported(world, "verify", "md").decode()


def test_the_json_is_the_full_record(world):
    record = world.evident.call("record", {"run_id": world.ids["scan"]})
    assert json.loads(exported(world, "scan", "json", {"brand_name": "Since"})) == record


def test_an_export_has_the_brand_that_is_set_now(world):
    assert b"Heron Studio" in exported(world, "check", "md", {"brand_name": "Heron Studio"})


@pytest.mark.parametrize("format", FORMATS)
def test_a_clients_copy_has_no_costs_paths_memory_or_commands(world, format):
    kinds = ("scan", "gate", "damaged gate")
    own = "".join(letters(world, kind, format) for kind in kinds)
    planted = ("marmalade", "pangolin", "timbuktu", "placeholdercopy", "wombat")
    assert [word for word in planted if word not in own] == []
    clients = "".join(letters(world, kind, format, for_client=True) for kind in kinds)
    assert "thetrialhastwolengths" in clients
    operators = ("baselinesapprove", "`evident", 'tokens"', "tokensin", "run_dir", '"path"')
    assert [
        word for word in (*PRIVATE, world.evident.home.name, *operators) if word in clients
    ] == []


def test_an_export_is_named_by_site_and_date_and_never_replaces_another_file(world, tmp_path):
    def view(*options):
        return world.evident.json("view", world.ids["gate"][:8], *options, cwd=tmp_path, environment={"HOME": str(tmp_path)})  # fmt: skip

    first = Path(view("--format", "MD")["path"])
    assert first.parent == tmp_path and re.fullmatch(r"shop-[\d-]{10}-gate\.md", first.name)
    assert view("--format", "md")["path"] == str(first)
    first.write_text("My notes")
    assert view("--format", "md")["path"] == str(first.with_stem(f"{first.stem}-2"))
    assert view("--output", first.name)["code"] == "file_exists"
    assert first.read_text() == "My notes"
    assert view("--output", first.name, "--force")["path"] == str(first)
    assert first.read_text().startswith("# Fix list")
    client = Path(view("--for-client", "--output", "~/new/folder/")["path"])
    assert client.parent == tmp_path / "new/folder" and client.name.endswith("-client.html")


def test_a_dash_means_standard_output(world, tmp_path):
    done = world.evident.cli("view", world.ids["check"], "--format", "md", "-o", "-", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, exported(world, "check", "md").decode())
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "docx"], "'docx' is not one of"),
        (["--output", "report.docx"], "“.docx” is not a format"),
        (["--output", "-"], "cannot both use standard output"),
        (["--output", "taken/report.md"], "taken is not a folder"),
    ],
)
def test_a_bad_option_is_refused_by_name(world, tmp_path, options, cause):
    (tmp_path / "taken").touch()
    refused = world.evident.json("view", world.ids["check"], *options, cwd=tmp_path)
    assert refused["state"] == "unavailable" and cause in refused["detail"]


@pytest.mark.parametrize("harm", [Path.unlink, lambda report: report.write_text("damaged")])
def test_a_lost_or_damaged_report_is_written_again(world, harm):
    report = world.evident.home / "runs" / world.ids["observe"] / "report.html"
    whole = report.read_bytes()
    harm(report)
    assert world.evident.cli("view", world.ids["observe"]).stdout == f"{report}\n"
    assert report.read_bytes() == whole
    listed = re.findall(r"(\w+)  report\.html", report.with_name("SHA256SUMS").read_text())
    assert listed == [hashlib.sha256(whole).hexdigest()]


def test_junit_holds_hostile_text_as_text():
    check = {"name": HOSTILE, "outcome": "failed", "detail": HOSTILE}
    suites = ElementTree.fromstring(build_junit_xml(HOSTILE, ToolResult(), [CheckVerdict(**check)]))
    assert [each.tag for each in suites.iter()] == ["testsuites", "testsuite", "testcase", "failure"]  # fmt: skip
    assert suites.find(".//failure").text == "a]0;owned[2J1m]]><b>&\nPASS  forged"


def test_hostile_text_neither_drives_the_terminal_nor_forges_a_result(capsys):
    run = run_saying(HOSTILE)
    checks = Verification("failed", run.verification.checks)
    for kind, parts in (("check", {"verification": checks}), ("gate", {"gates": run.gates})):
        shown = Run(plan=plan(kind=kind), receipt=Receipt(finished_at=""), **parts)
        print_run(build_view(shown), None)
    terminal.print_table([["NAME"], [HOSTILE]])
    with terminal.show_progress() as say:
        say(HOSTILE)
    lines = "".join(capsys.readouterr()).split("\n")
    assert sum("forged" in line for line in lines) == 5
    assert all(line.isprintable() and not line.startswith("PASS") for line in lines)
