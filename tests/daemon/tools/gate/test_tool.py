"""The gate, as a user meets it: real pages in Chromium, and baselines on disk."""

import itertools
import json
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.support.gate import FAINT, PLANS, STYLE, Project, changes, flaws, standing
from tests.support.web import Reply, page


@pytest.fixture
def project(evident, tmp_path):
    return Project(evident, tmp_path)


def test_a_changed_price_fails_until_it_is_approved(project):
    dearer = PLANS.replace("$29", "$39")
    assert standing(project.gate(PLANS)) == ("PASS", "created")
    same = project.gate(PLANS)
    assert (*standing(same), same["score"]) == ("PASS", "compared", 100)

    failed = project.gate(dearer)
    assert standing(failed) == ("FAIL", "compared")
    assert changes(failed) == ["“$29” became “$39”"]
    assert failed["regions"][0]["elements"] == ["#price"]
    assert f"`{failed['approve_command']}`" in " ".join(failed["reasons"])
    assert standing(project.gate(PLANS)) == ("PASS", "compared")

    project.run("baselines", "approve", failed["run_id"][:8])
    assert standing(project.gate(dearer)) == ("PASS", "compared")


def test_baselines_are_listed_compared_and_deleted(project):
    first, second = project.look(PLANS), project.look(PLANS.replace("monthly", "yearly"))
    assert [each["name"] for each in project.run("baselines", "list")["baselines"]] == ["plans"]
    for before in ("plans", first["run_id"]):
        found = project.run("baselines", "diff", before, second["run_id"])
        assert changes(found) == ["“Billed monthly.” became “Billed yearly.”"]

    project.run("baselines", "delete", "plans")
    assert project.run("baselines", "list")["baselines"] == []
    assert project.run("baselines", "delete", "plans")["code"] == "unknown_baseline"


@pytest.mark.usefixtures("plans_baseline")
def test_the_report_shows_three_pictures_and_fetches_nothing(project, viewer):
    failed = project.gate(PLANS.replace("$29", "$39") + FAINT)
    asked = []
    viewer.on("request", lambda request: asked.append(request.url))
    viewer.goto(report := Path(failed["report_path"]).as_uri())
    text = viewer.inner_text("body").lower()
    for said in ("fail", "“$29” became “$39”", "#faint", "baseline", "now", "difference"):
        assert said in text
    assert [url for url in asked if not url.startswith("data:")] == [report]


@pytest.mark.usefixtures("plans_baseline")
def test_each_kind_of_change_is_one_named_region(project):
    moved = project.look(PLANS + "<style>#buy { margin-left: 14px }</style>")
    assert changes(moved) == ["The button “Buy” moved 14 px right"]
    pushed = project.look(PLANS.replace("</h1>", "</h1><p>Sale ends Friday</p>"))
    [said] = changes(pushed)
    assert said.startswith("“Sale ends Friday” was added, and what follows moved ")
    recoloured = project.look(PLANS + "<style>#note { color: #b00000 }</style>")
    assert changes(recoloured) == ["“Billed monthly.” changed its color from #000000 to #b00000"]


@pytest.mark.usefixtures("plans_baseline")
def test_only_a_shift_of_up_to_two_pixels_is_aligned(project):
    shifted = "<style>body {{ position: relative; left: {}px }}</style>".format
    slight = project.look(PLANS + shifted(2))
    assert slight["verdict"] == "PASS"
    assert "aligned" in " ".join(slight["reasons"])
    assert project.look(PLANS + shifted(3))["verdict"] == "FAIL"


def test_a_digit_fails_at_the_foot_of_a_tall_page(project):
    tall = '<h1>Plans</h1><div style="height: 7000px"></div><p>{} seats</p>'.format
    project.look(tall(5))
    failed = project.look(tall(6))
    assert changes(failed) == ["“5 seats” became “6 seats”"]
    assert failed["regions"][0]["y"] > 7000


def test_what_is_ignored_may_change_and_nothing_else(project):
    ignoring = ("--ignore", "#note")
    project.look(PLANS, *ignoring)
    reworded = PLANS.replace("monthly", "every four weeks")
    assert standing(project.look(reworded, *ignoring)) == ("PASS", "compared")
    dearer = project.look(reworded.replace("$29", "$39"), *ignoring)
    assert changes(dearer) == ["“$29” became “$39”"]


def test_an_element_has_a_baseline_and_an_audit_of_its_own(project):
    team = ("--selector", "#team")
    assert standing(project.gate(PLANS, *team)) == ("PASS", "created")
    assert standing(project.gate(PLANS + FAINT, *team)) == ("PASS", "compared")
    assert changes(project.gate(PLANS.replace("$29", "$39"), *team)) == ["“$29” became “$39”"]
    assert standing(project.gate(PLANS)) == ("INCONCLUSIVE", "incomparable")


@pytest.mark.parametrize("selector", ["#absent", "p", "p["])
def test_a_selector_must_name_one_element(project, selector):
    refused = project.gate(PLANS, "--selector", selector)
    assert (refused["code"], refused.get("verdict")) == ("bad_selector", None)
    assert not project.shelf.exists()


def test_animations_are_frozen_and_what_changes_by_itself_is_disclosed(project, serve):
    visits = itertools.count(1)
    spinner = """<style>@keyframes turn { to { rotate: 360deg } }</style>
    <div style="width: 40px; height: 40px; background: teal; animation: turn 3s infinite"></div>"""
    site = serve(lambda _: page(f"{PLANS}{spinner}<p>Visitor {next(visits)}</p>", head=STYLE))
    first, second = (project.run("gate", site.url(), "--checks", "visual") for _ in range(2))
    assert [standing(first), standing(second)] == [("PASS", "created"), ("PASS", "compared")]
    assert len(second["unstable"]) == 1
    assert "unstable" in " ".join(second["reasons"])


def test_an_error_page_gets_no_verdict_and_writes_no_baseline(project, serve):
    site = serve(Reply(page("<h1>Broken</h1>"), 500))
    broken = project.run("gate", site.url())
    assert broken["state"] != "complete"
    assert "500" in broken["detail"]
    assert "verdict" not in broken
    assert not project.shelf.exists()
    assert standing(project.run("gate", site.url(), "--allow-error-status")) == ("PASS", "created")


def test_a_required_baseline_that_is_missing_is_inconclusive(project):
    assert standing(project.look(PLANS, "--require-baseline")) == ("INCONCLUSIVE", "missing")
    assert standing(project.look(PLANS, environment={"CI": "true"})) == ("INCONCLUSIVE", "missing")
    assert not project.shelf.exists()
    project.run("baselines", "approve", "plans")
    assert standing(project.look(PLANS, "--require-baseline")) == ("PASS", "compared")


@pytest.mark.usefixtures("plans_baseline")
def test_a_baseline_from_other_conditions_or_a_damaged_one_is_not_compared(project):
    assert standing(project.look(PLANS, "--viewport", "800x600")) == (
        "INCONCLUSIVE",
        "incomparable",
    )

    [described] = project.shelf.glob("plans/*-*.json")
    baseline = json.loads(described.read_text())
    baseline["capture"]["conditions"]["browser"] = "Chromium 90"
    described.write_text(json.dumps(baseline))
    older = project.look(PLANS)
    assert older["verdict"] == "INCONCLUSIVE"
    assert "Chromium 90" in older["reasons"][0]

    described.with_suffix(".png").write_bytes(b"not a picture")
    assert standing(project.look(PLANS)) == ("INCONCLUSIVE", "incomparable")


def test_contrast_is_computed_from_any_colour_form_and_through_transparency(project):
    found = project.audit(
        f"""<h1>Plans</h1>{FAINT}<p style="color: #767676">Just enough</p>
        <p id="modern" style="color: oklch(0.8 0 0)">In oklch</p>
        <p id="mixed" style="color: color-mix(in srgb, black 30%, white)">Mixed</p>
        <div style="background: black">
        <p id="veiled" style="color: white; background: rgb(255 255 255 / 0.6)">Veiled</p></div>"""
    )
    assert found["verdict"] == "FAIL"
    assert found["score"] < 100
    ratios = {each["selector"]: each["ratio"] for each in found["violations"]}
    expected = {"#faint": 2.84, "#modern": 1.86, "#mixed": 2.1, "#veiled": 2.84}
    assert ratios == pytest.approx(expected, abs=0.03)


def test_text_over_a_gradient_is_measured_from_pixels(project):
    over = '<p id="{}" style="color: white; background: linear-gradient({})">Start today</p>'.format
    found = project.audit(over("pale", "#ccc, #ddd") + over("dark", "#003, #030"))
    assert flaws(found) == {("color-contrast", "#pale")}
    assert 1.3 < found["violations"][0]["ratio"] < 1.65
    assert not found.get("unverified")


def test_what_cannot_be_measured_is_named_as_unverified(project):
    found = project.audit(
        """<div style="background: linear-gradient(#eee, #ddd); padding: 40px">
        <input id="mail" aria-label="Email" style="border: 1px solid #ccc"></div>"""
    )
    assert [(each["rule"], each["selector"]) for each in found["unverified"]] == [
        ("control-boundary", "#mail")
    ]
    assert "#mail" in found["reasons"][-1]


def test_flaws_of_markup_are_reported_under_their_criteria(project):
    (project.site / "index.html").write_text(
        """<!doctype html><h1>Plans</h1><h2></h2><img src="data:," width="40" height="40">
        <p><input id="mail" style="border: 1px solid #ddd"></p><p><a href="/a">Click here</a></p>
        <p><button style="width: 40px; height: 40px"></button></p>
        <p><a href="/b" style="position: absolute; left: -999px">Away</a></p>
        <style>.tiny { width: 12px; height: 12px; padding: 0 }</style>
        <div><button class="tiny" aria-label="Up"></button
        ><button class="tiny" aria-label="Down"></button></div>"""
    )
    found = project.run("gate", str(project.site), "--checks", "a11y")
    criteria = {criterion for each in found["violations"] for criterion in each["criteria"]}
    wanted = "1.1.1 1.3.1 1.4.11 2.4.2 2.4.3 2.4.4 2.4.6 2.5.8 3.1.1 3.3.2 4.1.2"
    assert criteria >= set(wanted.split())


def test_fixed_spacing_fails_only_where_it_reaches_text(project):
    tight = 'style="letter-spacing: 0.05em !important"'
    found = project.audit(
        f"""<div id="tight" {tight}><p>Cramped words</p></div><div {tight}></div>
        <div {tight}><p style="letter-spacing: 0.2em !important">Roomy words</p></div>"""
    )
    assert flaws(found) == {("avoid-inline-spacing", "#tight")}


def test_the_keyboard_walk_finds_what_is_unreachable_unmarked_or_covered(project):
    found = project.audit(
        """<p><button>Fine</button></p><p id="mouse" role="button" onclick="">Mouse only</p>
        <p><a id="plain" href="/a" style="outline: none">No ring</a></p>
        <p style="position: fixed; bottom: 0"><button id="under">Hidden</button></p>
        <div style="position: fixed; inset: auto 0 0; height: 120px; background: #eee"></div>"""
    )
    assert flaws(found) == {
        ("keyboard-unreachable", "#mouse"),
        ("focus-invisible", "#plain"),
        ("focus-covered", "#under"),
    }


def test_a_keyboard_trap_fails(project):
    found = project.audit(
        """<p><button>Before</button></p>
        <p><button id="trap" onkeydown="event.preventDefault()">Stuck</button></p>
        <p><button>After</button></p>"""
    )
    assert (found["verdict"], flaws(found)) == ("FAIL", {("keyboard-trap", "#trap")})


def test_once_violations_are_accepted_only_new_ones_fail(project):
    assert project.audit(PLANS + FAINT)["verdict"] == "FAIL"
    project.run("baselines", "approve", "plans", "--only", "a11y")
    assert project.audit(FAINT + PLANS)["verdict"] == "PASS"
    worse = project.audit(f'{FAINT}{PLANS}<p id="new" style="color: #aaa">More print</p>')
    assert worse["verdict"] == "FAIL"
    assert [each["selector"] for each in worse["violations"] if not each.get("accepted")] == [
        "#new"
    ]


def test_two_image_files_are_compared(evident, tmp_path):
    picture = Image.new("RGB", (300, 200), "white")
    picture.save(tmp_path / "before.png")
    ImageDraw.Draw(picture).rectangle((40, 50, 69, 69), "red")
    picture.save(tmp_path / "after.png")
    (tmp_path / "notes.png").write_text("no picture")

    def diff(other, *flags):
        return evident.cli("baselines", "diff", "before.png", other, *flags, cwd=tmp_path)

    [region] = json.loads(diff("after.png", "--json").stdout)["regions"]
    assert [region[key] for key in ("x", "y", "width", "height")] == [40, 50, 30, 20]
    assert [diff(name).returncode for name in ("before.png", "after.png", "notes.png")] == [0, 1, 2]


def test_a_checks_file_gates_a_page_in_a_control_state(evident, project, tmp_path):
    annual = "<h1>Plans</h1><details><summary>Annual</summary><p>{} a year</p></details>".format
    (checks := tmp_path / "checks.toml").write_text(
        'site = "./site"\nbaselines = "baselines"\n'
        '[[check]]\nopen = "Annual"\nsays = "a year"\ngate = true\nbaseline = "annual"\n'
    )
    project.write(annual("$290"))
    assert evident.cli("check", str(checks), "--require-baseline").returncode == 3
    assert evident.cli("check", str(checks)).returncode == 0
    assert list(project.shelf.glob("annual/*.png"))

    project.write(annual("$390"))
    failed = evident.cli("check", str(checks))
    assert failed.returncode == 1
    assert "“$290 a year” became “$390 a year”" in failed.stdout
    project.run("baselines", "approve", "annual")
    assert evident.cli("check", str(checks)).returncode == 0


def test_a_gated_step_shows_the_picture_of_its_own_page(evident, project, tmp_path):
    project.write(PLANS)
    (project.site / "long.html").write_text(page("<h1 style='height: 1200px'>Terms</h1>"))
    (checks := tmp_path / "checks.toml").write_text(
        'site = "./site"\nbaselines = "baselines"\n'
        '[[check]]\ngate = true\n[[check]]\npage = "/long.html"\ngate = true\n'
    )
    run = evident.json("check", str(checks))
    first, last = (
        evident.call("evident_screenshot", {"run_id": run["run_id"], "step": step})
        for step in (0, len(run["steps"]) - 1)
    )
    assert last["url"].endswith("/long.html")
    assert first["height"] < 1200 < last["height"]


def test_an_agent_approves_and_deletes_only_with_confirmation(evident, serve):
    site = serve({"/": page(PLANS, head=STYLE), "/terms": page("<h1>Terms</h1>")})
    settings = {"local_origins": [site.origin], "browser_enabled": True}

    def call(tool, **arguments):
        return evident.call(tool, arguments, settings, operator=False)

    assert standing(call("evident_gate", url=site.url(), baseline="Shop")) == ("PASS", "created")
    for action in ("approve", "delete"):
        assert call("evident_baselines", action=action, name="shop")["code"] == "not_confirmed"
        assert call("evident_baselines", action=action, name="shop", confirm=True)["name"] == "shop"
    assert call("evident_baselines", action="list", name="shop")["baselines"] == []


def test_only_the_newest_gates_of_a_baseline_are_kept(project):
    runs = [project.audit(PLANS, environment={"EVIDENT_KEEP_SHOTS": "2"}) for _ in range(3)]
    assert [Path(run["report_path"]).exists() for run in runs] == [False, True, True]
