"""Approving takes the run that was shown, and leaves every other project's baseline alone."""

import html
import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

from tests.support.gate import FAINT, PLANS, Project, standing
from tests.support.web import page


def projects(evident, tmp_path, *names):
    for name in names:
        (tmp_path / name).mkdir()
    return [Project(evident, tmp_path / name) for name in names]


def test_a_run_is_approved_only_into_its_own_folder_by_the_printed_command(evident, tmp_path):
    shop, blog = projects(evident, tmp_path, "Ada's  $shop", "blog")
    keep_one = {"EVIDENT_KEEP_SHOTS": "1"}
    shown = shop.audit(PLANS + FAINT, environment=keep_one)
    other = blog.audit(PLANS + FAINT.replace("Small", "Other"), environment=keep_one)
    advice = f"`{shown['approve_command']}` accepts 1 new violation (color-contrast at #faint)."
    assert advice in shown["reasons"]
    assert shown["approve_command"] in html.unescape(Path(shown["report_path"]).read_text())
    exported = evident.cli("view", shown["run_id"], "--format", "md", "--for-client", "-o", "-")
    assert "#faint" in exported.stdout
    assert "baselines approve" not in exported.stdout

    assert shop.run("baselines", "approve", other["run_id"])["code"] == "other_project"
    assert evident.json("baselines", "approve", "plans")["code"] == "unknown_run"
    assert shop.run("baselines", "approve", "plans")["approved_run"] == shown["run_id"]

    (shop.shelf / "plans" / "accepted.json").unlink()
    shop.audit(PLANS)
    done = evident.cli(*shlex.split(" ".join(shown["approve_command"].split()))[1:])
    assert "Accepted color-contrast at #faint" in done.stdout
    assert (shop.shelf / "plans" / "accepted.json").exists()
    assert not blog.shelf.exists()


def test_projects_that_share_the_data_folder_and_a_name_keep_their_own(evident, tmp_path, serve):
    site = serve("")
    directories = {name: str(tmp_path / name) for name in ("shop", "blog", "idle")}

    def call(name, tool, /, **arguments):
        return evident.call(tool, arguments, {"keep_shots": 1}, project_directory=directories[name])

    def gate(name, text):
        site.routes["/"] = page(f"<h1>{name}</h1><p style='color: #999'>{text}</p>")
        return call(name, "evident_gate", url=site.url(), baseline="home", checks=["a11y"])

    def approve(name):
        return call(name, "evident_baselines", action="approve", name="home", confirm=True)

    shop, blog = gate("shop", "Prices"), gate("blog", "Posts")
    assert approve("idle")["code"] == "unknown_run"
    directories["both"] = str(tmp_path)
    assert approve("both")["code"] == "ambiguous_run"
    assert approve("shop")["approved_run"] == shop["run_id"]
    assert approve("blog")["approved_run"] == blog["run_id"]
    assert [gate("shop", "Prices")["verdict"], gate("blog", "Posts")["verdict"]] == ["PASS"] * 2

    call("blog", "evident_baselines", action="delete", name="home", confirm=True)
    [left] = call("shop", "evident_baselines", action="list", name="home")["baselines"]
    assert (left["name"], left["project"]["directory"]) == ("home", directories["shop"])


def test_check_says_when_it_only_created_a_baseline_and_how_to_approve(evident, tmp_path):
    [project] = projects(evident, tmp_path, "shop")
    (checks := tmp_path / "shop" / "checks.toml").write_text(
        'site = "./site"\nbaselines = "baselines"\n[[check]]\ngate = true\nbaseline = "plans"\n'
    )
    project.write(PLANS)
    first = evident.cli("check", str(checks), "--junit", str(tmp_path / "junit.xml"))
    assert "Nothing was compared" in first.stdout
    assert "1 check only created a baseline" in first.stdout
    case = ElementTree.parse(tmp_path / "junit.xml").find(".//testcase")
    assert case.find("properties/property").attrib == {"name": "baseline", "value": "created"}
    assert "Nothing was compared" in case.findtext("system-out")

    project.write(PLANS.replace("$29", "$39"))
    [failed] = json.loads(evident.cli("check", str(checks), "--json").stdout)["checks"]
    assert failed["baseline_state"] == "compared"
    assert failed["approve_command"] in failed["detail"]
    evident.cli(*shlex.split(failed["approve_command"])[1:])
    assert standing(project.look(PLANS.replace("$29", "$39"))) == ("PASS", "compared")
