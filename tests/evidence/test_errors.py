"""A fault's cause and advice stay apart, and its detail has both."""

import ast
import re
from pathlib import Path

from msgspec import msgpack

from evident.evidence.errors import EVIDENT, Fault, Problem, Refusal, join_faults, problem_of

ROOT = Path(__file__).parents[2]
REFUSAL = Refusal("denied", "It says “`evident x`”.", f"run `{EVIDENT} authorize`.")


def test_only_the_advice_names_the_users_command():
    assert REFUSAL.detail == "It says “`evident x`”; run `evident authorize`."
    fault = REFUSAL.fault.with_command("hermes -p work evident")
    assert fault.detail == "It says “`evident x`”; run `hermes -p work evident authorize`."


def test_a_problem_from_another_process_keeps_its_class_cause_and_advice():
    problem = problem_of(msgpack.decode(msgpack.encode(REFUSAL.fault), type=Fault))
    assert (type(problem), problem.fault) == (Refusal, REFUSAL.fault)


def test_joined_faults_have_every_detail_once_and_only_the_causes_that_a_client_may_see():
    slow = Fault.of("timeout", "slow", "It was slow.", "Try again.")
    missing = Fault.of("unavailable", "no_browser", "Set browser_path.")
    detail = "It was slow. Try again. Set browser_path."
    assert join_faults([slow, missing, slow]) == Fault("timeout", "slow", detail, "It was slow.")


def test_no_cause_in_the_daemons_source_has_advice_in_it():
    shown_to_clients = {kind.__name__ for kind in Problem.__subclasses__()} - {"Unavailable"}
    advice = re.compile(r"[;.] (?:check|give|grant|raise|restore|run|see|set|try|use) ", re.I)
    folders = ("actors", "daemon/runs", "daemon/tools", "evidence", "sandbox")
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        if "evidence.errors" not in (source := path.read_text()):
            continue
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            name = getattr(call.func, "id", "")
            if name in {*shown_to_clients, "Unavailable"} and len(call.args) > 1:
                assert "`evident " not in ast.unparse(call), f"{path}: write {{EVIDENT}}"
                assert name == "Unavailable" or not advice.search(ast.unparse(call.args[1])), path
