"""Changes that the gate must not miss, and variation that it must not mistake for a change."""

import pytest

from tests.support.gate import PLANS, Project, flaws


@pytest.fixture
def project(evident, tmp_path):
    return Project(evident, tmp_path)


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
