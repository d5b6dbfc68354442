"""Runs the GitHub Action's script as a runner would. It has not been run on GitHub itself."""

import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from evident.daemon.settings.paths import CODE
from tests.support.web import page


def test_the_action_gates_a_site_and_writes_its_summary_and_outputs(evident, tmp_path):
    for name, price in (("the base", "$29"), ("dist", "$39")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "index.html").write_text(page(f"<h1>Plans</h1><p>{price}</p>"))
    action = YAML(typ="safe").load(CODE / "action.yml")
    [step] = [each for each in action["runs"]["steps"] if each.get("id") == "gate"]
    inputs = {name: each.get("default") for name, each in action["inputs"].items()}
    inputs |= {"site": "./dist", "against": "./the base", "checks": "visual"}
    variables = {
        name: inputs[value.split()[1].removeprefix("inputs.")]
        for name, value in step["env"].items()
        if "inputs." in value
    }
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(CODE),
        "EVIDENT_VENV": sys.prefix,
    }
    environment = evident.environment | variables | files | runner
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    outputs = dict(
        line.split("=", 1) for line in Path(files["GITHUB_OUTPUT"]).read_text().splitlines()
    )
    assert (done.returncode, outputs["verdict"]) == (1, "FAIL")
    assert {"report.html", "junit.xml"} < {file.name for file in Path(outputs["results"]).iterdir()}
    assert "“$29” became “$39”" in Path(files["GITHUB_STEP_SUMMARY"]).read_text()
