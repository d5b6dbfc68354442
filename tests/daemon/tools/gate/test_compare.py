"""Changes that the gate must not miss, and variation that it must not mistake for a change."""

import itertools

import pytest

from tests.support.gate import PLANS, STYLE, Project, changes, flaws, standing
from tests.support.web import page


@pytest.fixture
def project(evident, tmp_path):
    return Project(evident, tmp_path)


def test_a_counter_of_any_width_hides_no_change_on_its_line(project, serve):
    counts = itertools.cycle(["7", "1,234,567,890,123", "85", "41111"])
    price = ["$29"]
    body = """<h1>Plans</h1><p style="width: 330px; text-align: center">Join {} teams on Pro at
    <b>{}</b></p><p><button>Buy</button></p>""".format
    site = serve(lambda _: page(body(next(counts), price[0]), head=STYLE))

    def look():
        return project.run("gate", site.url(), "--checks", "visual")

    [counter] = look()["unstable"]
    assert counter["width"] < 20
    assert standing(look()) == ("PASS", "compared")
    price[0] = "$39"
    assert changes(look()) == ["“Join 7 teams on Pro at $29” became “Join 7 teams on Pro at $39”"]


def test_text_over_a_canvas_that_varies_is_still_compared(evident, project):
    body = """<canvas id="c" width="1280" height="800" style="position: fixed; inset: 0; z-index: -1">
    </canvas><script>for (let dot = 0; dot < 40; dot++) {
    const [x, y] = crypto.getRandomValues(new Uint32Array(2));
    c.getContext("2d").fillRect(x % 1280, y % 800, 3, 3) }</script>
    <style>h1::after { content: " from $9" }</style><input id="tick" type="checkbox" checked>
    <svg id="icon" width="40" height="40"><circle r="40" fill="green"/></svg> <img id="logo"
    width="40" height="40" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle
    r='40' fill='green'/></svg>">"""
    assert standing(project.look(PLANS + body)) == ("PASS", "created")
    passed = project.look(PLANS + body)
    assert standing(passed) == ("PASS", "compared")
    replayed = evident.json("verify", passed["run_id"], "--change", "None")
    assert replayed["detail"].startswith("That run is a gate")
    changed = PLANS.replace("$29", "$39").replace("monthly", "<s>monthly</s>")
    changed += body.replace("$9", "$8").replace("green", "red").replace(" checked", "")
    generated, price, note, *others = changes(project.look(changed))
    assert {each.partition(" from ")[0] for each in others} == {
        "The field #tick changed its state",
        "The image #icon changed its checksum",
        "The image #logo changed its checksum",
    }
    assert generated == "“from $9” became “from $8”"
    assert price == "“$29” became “$39”"
    assert note.startswith("“Billed monthly.” changed its inner styles")


def test_pale_surfaces_and_field_values_are_compared_and_no_secret_is_stored(evident, project):
    body = """<h1>Plans</h1><div id="card" style="height: 40px; background: {pale}"></div><br>
    <div id="rule" style="border-bottom: 1px dashed {pale}"></div>
    <form><p><label>Install <input readonly value="npm i {word}"></label></p>
    <p><select disabled aria-label="Plan"><option>{word}</select></p>
    <p><textarea aria-label="Note">Dear Ada {word}</textarea></p>
    <p><input readonly aria-label="Yours" value="sk_live_0123456789abcdef{word}"></p>
    <p><input type="password" aria-label="Sign in" value="hunter2"></p></form>""".format
    project.look(body(pale="#fefefe", word="acme"))
    failed = project.look(body(pale="#ffffff", word="undefined"))
    assert changes(failed) == [
        "In the field “Install”, “npm i acme” became “npm i undefined”",
        "In the field “Plan”, “acme” became “undefined”",
        "The field “Note” holds another value",
        "The field “Yours” holds another value",
        "The box #card changed its background-color from #fefefe to #ffffff",
        "The box #rule changed its border-bottom from 1px dashed #fefefe to 1px dashed #ffffff",
    ]
    files = [*project.shelf.rglob("*.*"), *(evident.home / "runs" / failed["run_id"]).iterdir()]
    stored = b"".join(file.read_bytes() for file in files)
    assert [each for each in (b"hunter2", b"sk_live", b"Dear Ada") if each in stored] == []


def test_accepted_violations_survive_new_generated_ids_and_a_twin_does_not(project):
    body = """<h1>Plans</h1><div id="radix-{0}" class="Card_root__{1}">
    <p id="tab-{1}" style="color: #aaa">Old note</p><input id="{0}" name="{0}">
    <p><a href="#{0}" style="color: #aaa">Skip ahead</a></p>{2}</div>""".format
    assert len(project.audit(body(":r1:", "0PyHjy4", ""))["violations"]) == 3
    project.run("baselines", "approve", "plans")
    twin = project.audit(body(":r7:", "NWXL_yt", '<input id="twin">'))
    assert [each["selector"] for each in twin["violations"] if not each.get("accepted")] == [
        "#twin"
    ]


def test_small_print_is_measured_however_much_text_comes_before_it(project):
    found = project.audit(
        f"""{PLANS}<div style="font-size: 11px"><p>Plain print</p>
        <p id="faint" style="color: #999">Faint</p><p id="faded" style="opacity: 0.3">Faded</p>
        <div style="position: relative">
        <div style="position: absolute; inset: 0; background: #222"></div>
        <p id="layered" style="position: relative">On another element</p></div>
        <div style="height: 16000px"></div>
        <p id="deep" style="color: white; background: linear-gradient(#ccc, #ddd)">Far down</p>
        </div>""",
        environment={"EVIDENT_MAX_TEXT_NODES": "2"},
    )
    assert flaws(found) == {
        ("color-contrast", id) for id in ("#faint", "#faded", "#layered", "#deep")
    }
    assert not found["unverified"]


def test_the_audit_waits_for_what_a_script_fades_in_and_out_as_the_page_scrolls(project):
    found = project.audit(
        f"""{PLANS}<div style="height: 2000px"></div><p><a href="/a">Far down</a></p>
        <a id="up" href="#" style="display: none; opacity: 0; padding: 20px"></a>
        <script>let fade; addEventListener("scroll", () => {{
          clearInterval(fade);
          const began = Date.now();
          if (scrollY > 200) up.style.display = "block";
          else fade = setInterval(() => {{
            if (Date.now() - began > 900) up.style.display = "none";
          }}, 13);
        }})</script>"""
    )
    assert flaws(found) == {("focus-hidden", "#up")}


def test_a_tall_picture_starts_no_transition_that_would_move_the_text_it_measures(project):
    found = project.audit(
        f"""<style>#gap {{ height: 2000px; transition: height 9s }}
        @media (max-width: 600px) {{ #gap {{ height: 1000px; transition: none }} }}</style>
        {PLANS}<div id="gap"></div>
        <p id="pale" style="color: white; background: linear-gradient(#ccc, #ddd)">Far down</p>
        <p style="background: linear-gradient(#ccc, #ddd)">Dark enough</p>"""
    )
    assert (flaws(found), found["unverified"]) == ({("color-contrast", "#pale")}, [])


def test_a_tall_page_with_code_and_a_counter_keeps_its_fonts(evident, serve, tmp_path):
    visits = itertools.count(98)
    rest = "<p><code>pip install anvil</code></p><div style='height: 1200px'></div><p>The end</p>"
    site = serve(lambda _: page(f"<h1>Anvil</h1><p>Visitor {next(visits)} today</p>{rest}"))
    gate = ("gate", site.url(), "--checks", "visual", "--baselines", tmp_path)
    assert [evident.json(*gate)["verdict"] for _ in range(2)] == ["PASS"] * 2
