"""Where the gate could mislead: what it cannot see or compare, and valid markup that looks wrong."""

import json

import pytest

from tests.support.gate import PLANS, Project, changes, flaws, standing


@pytest.fixture
def project(evident, tmp_path):
    return Project(evident, tmp_path)


def unverified(result):
    return [(each["rule"], each["selector"]) for each in result["unverified"]]


@pytest.mark.usefixtures("plans_baseline")
def test_a_baseline_from_another_font_set_is_compared_only_by_its_words(project):
    [described] = project.shelf.glob("plans/*-*.json")
    baseline = json.loads(described.read_text())
    assert list(baseline["capture"]["conditions"]["used_fonts"]) == ["sans-serif", "Arial"]
    baseline["capture"]["conditions"]["used_fonts"]["sans-serif"] += 1
    described.write_text(json.dumps(baseline))
    found = project.look(PLANS.replace("$29", "$39"))
    assert (*standing(found), changes(found)) == (
        "INCONCLUSIVE",
        "incomparable",
        ["“$29” became “$39”"],
    )
    assert "other fonts" in found["reasons"][0]


def test_a_degraded_capture_is_inconclusive_and_never_a_baseline(project):
    lacking = f'{PLANS}<script src="/absent.js"></script>'
    first = project.look(lacking)
    assert standing(first) == ("INCONCLUSIVE", "missing")
    assert "script missing from the folder" in first["reasons"][0]
    assert project.run("baselines", "approve", "plans")["code"] == "capture_degraded"
    assert not project.shelf.exists()
    project.look(PLANS)
    assert standing(project.look(lacking)) == ("INCONCLUSIVE", "incomparable")


def test_a_frame_is_audited_if_it_is_loaded_and_is_no_trap(project):
    (project.site / "form.html").write_text("<p><button id=send aria-label=Submit>Send it</button>")
    frames = """<iframe id=own title=Form src=/form.html></iframe>
    <iframe id=map title=Map src=https://maps.example/></iframe>
    <iframe id=still title=Offers sandbox srcdoc='<a href=/a>One</a>'></iframe>"""
    found = project.audit(PLANS + frames)
    assert flaws(found) == {("label-content-name-mismatch", "#own |> #send")}
    assert unverified(found) == [("frame-content", "#map"), ("frame-content", "#still")]


def test_a_frame_that_fails_to_load_is_a_doubt_unless_it_is_ignored(project):
    failing = f'{PLANS}<iframe title="Offers" src="/.private.html"></iframe>'
    assert standing(project.look(failing)) == ("INCONCLUSIVE", "missing")
    assert standing(project.look(failing, "--ignore", "iframe")) == ("PASS", "created")


@pytest.mark.usefixtures("plans_baseline")
def test_each_colour_scheme_has_its_own_baseline_and_a_named_one_is_not_compared(project):
    dark = project.look(PLANS, "--color-scheme", "dark")
    assert standing(dark) == ("INCONCLUSIVE", "incomparable")
    assert "this picture with dark" in dark["reasons"][0]
    unnamed = ("gate", str(project.site), "--checks", "visual", "--color-scheme")
    states = [project.run(*unnamed, scheme)["baseline_state"] for scheme in ("light", "dark")]
    assert states == ["created", "created"]


def test_a_frame_is_compared_by_its_words_or_else_by_its_host(project):
    def look(words, host="pay.example", colour="#fff"):
        (project.site / "inner.html").write_text(f"<body style='background:{colour}'>{words}")
        frames = f'<iframe src="/inner.html"></iframe><iframe src="https://{host}/"></iframe>'
        return project.look(PLANS + frames)

    assert standing(look("Add-on: $5")) == ("PASS", "created")
    restyled = look("Add-on: $5", colour="#ccc")
    assert standing(restyled) == ("PASS", "compared")
    assert any("Only the words in 2 frames" in reason for reason in restyled["reasons"])
    assert changes(look("Add-on: $6")) == ["“Add-on: $5” became “Add-on: $6”"]
    assert "other.example" in changes(look("Add-on: $5", "other.example"))[0]


def test_a_baseline_from_before_frames_were_loaded_does_not_blame_the_site(project):
    (project.site / "inner.html").write_text("Add-on: $5")
    framed = f'<iframe src="/inner.html" height=100></iframe>{PLANS}'
    project.look(framed.replace("/inner.html", "https://www.youtube.com/embed/a"))
    [described] = project.shelf.glob("plans/*-*.json")
    baseline = json.loads(described.read_text())
    baseline["capture"] |= {"format": 1, "frames": [], "clock": ""}
    described.write_text(json.dumps(baseline))
    same = project.look(framed)
    assert (same["verdict"], "now loads frames" in same["reasons"][1]) == ("PASS", True)
    assert changes(project.look(framed.replace("$29", "$39"))) == ["“$29” became “$39”"]
    (project.site / "inner.html").write_text("<script>frameElement.height = 400</script>")
    grown = project.look(framed)
    assert standing(grown) == ("INCONCLUSIVE", "incomparable")
    assert "Evident now loads frames" in grown["reasons"][0]


def test_an_open_modal_dialog_is_no_focus_fault_and_a_closed_one_hides_none(project):
    dialog = """<div id=v style="position:fixed;inset:0;background:#0009"><div role=dialog
      aria-modal=true aria-label=Newsletter style="background:#fff"><button id=a>Join</button></div>
      <div tabindex=0 aria-hidden=true onfocus=a.focus()></div></div>
      <script>addEventListener('keyup', (e) => e.key == 'Escape' && v.remove()); FOCUS</script>"""
    assert flaws(project.audit(PLANS + dialog.replace("FOCUS", "a.focus()"))) == set()
    assert flaws(project.audit(PLANS + dialog.replace("FOCUS", ""))) == set()
    native = "<dialog id=d><button>Join</button></dialog><script>d.showModal()</script>"
    closed = (
        "<div aria-modal=true role=dialog aria-label=Cart style='visibility: hidden'>Cart</div>"
    )
    found = project.audit(PLANS + native)
    assert (flaws(found), unverified(found)) == (set(), [])
    assert flaws(
        project.audit(f"{closed}<p><a id=plain href=/ style='outline: none'>Home</a>")
    ) == {("focus-invisible", "#plain")}


def test_a_pages_clock_and_random_numbers_are_those_of_its_baseline(project):
    said = "[new Date().toISOString().slice(0, 16), Intl.DateTimeFormat('sv').format(), document.cookie, Math.random()]"
    keeps = "document.cookie = 'a=1; expires=' + new Date(Date.now() + 9e6).toUTCString()"
    body = f"{PLANS}<script>{keeps}; document.body.append({said}.join(' '))</script>"
    assert project.look(body)["unstable"] == []
    assert standing(project.look(body)) == ("PASS", "compared")
    [described] = project.shelf.glob("plans/*-*.json")
    baseline = json.loads(described.read_text())
    baseline["capture"]["clock"] = "2020-02-03T04:05:00+00:00"
    described.write_text(json.dumps(baseline))
    assert "became “2020-02-03T04:05 2020-02-03 a=1 0." in changes(project.look(body))[0]


def test_a_gate_of_accessibility_alone_needs_no_baseline_and_has_no_state_for_one(project):
    found = project.audit(PLANS, "--require-baseline")
    assert (found["verdict"], "baseline_state" in found) == ("PASS", False)
    assert not project.shelf.exists()


def test_a_page_with_nothing_to_judge_does_not_pass(project):
    crashed = project.gate('<div id="app"></div><script>start()</script>')
    assert standing(crashed) == ("FAIL", "missing")
    assert "start is not defined" in crashed["reasons"][0]
    assert standing(project.look('<div id="app"></div>')) == ("INCONCLUSIVE", "missing")
    assert standing(project.look(PLANS, "--ignore", "body")) == ("INCONCLUSIVE", "missing")
    assert not project.shelf.exists()


def test_what_the_picture_cannot_hold_is_compared_by_words_and_styles_or_disclosed(project):
    body = """<h1>Plans</h1><p style="width: 2000px; text-align: right">{}</p>
    <div style="height: 60px; overflow: auto"><p style="margin-top: 200px; color: {}">Terms</p></div>
    <input aria-label="Card PIN" value="5">""".format
    said = " ".join(project.look(body("$29", "#000000"))["reasons"])
    assert "scrolled out of view" in said
    assert "Passwords are never stored" in said
    assert changes(project.look(body("$29", "#b00000"))) == [
        "“Terms” changed its color from #000000 to #b00000"
    ]
    assert changes(project.look(body("$39", "#000000"))) == ["“$29” became “$39”"]


def test_focus_may_be_shown_by_what_is_around_a_control_or_in_it(project):
    found = project.audit(
        """<style>a, button { outline: none } .card:focus-within { outline: 3px solid }
        button:focus rect { fill: red } #clear:focus { box-shadow: 0 0 0 3px transparent }</style>
        <div class="card"><h1><a href="/a">A card</a></h1></div>
        <p><button aria-label="Stop"><svg width="30" height="30"><rect width="30" height="30"/></svg>
        </button></p><p class="card" style="position: relative">English
        <select aria-label="Language" style="position: absolute; inset: 0; opacity: 0">
        <option>English</option></select></p><p><a id="clear" href="/b">A clear ring</a></p>"""
    )
    assert flaws(found) == {("focus-invisible", "#clear")}


def test_a_control_that_drops_the_focus_fails_and_does_not_end_the_walk(project):
    found = project.audit(
        """<p><button>Before</button></p><p><button id="shy" onfocus="this.blur()">Buy</button></p>
        <p><button id="plain" style="outline: none">After</button></p>"""
    )
    assert flaws(found) == {("keyboard-unreachable", "#shy"), ("focus-invisible", "#plain")}


def test_a_field_is_judged_by_its_placeholder_and_by_whatever_marks_it_out(project):
    found = project.audit(
        """<style>#faint::placeholder { color: #999 } #floating::placeholder { opacity: 0 }
        #lined { border: 0; background: linear-gradient(#000, #000) bottom / 100% 2px no-repeat }
        </style><p><input aria-label="Name" placeholder="Ada"></p>
        <p><input id="faint" aria-label="Email" placeholder="ada@example.com"></p>
        <p><input id="floating" aria-label="Town" placeholder="Town"></p>
        <p><input id="lined" aria-label="Code"></p>
        <p><select aria-label="Size" style="border: 0; background: white"><option>S</select></p>"""
    )
    assert flaws(found) == {("placeholder-contrast", "#faint")}
    assert (found["violations"][0]["ratio"], found["violations"][0]["required"]) == (2.84, 4.5)
    assert unverified(found) == [("control-boundary", "#lined")]
