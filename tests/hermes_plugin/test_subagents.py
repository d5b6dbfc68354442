"""The verifiers' hooks in a subagent. They run in Hermes's Python, and the review is scripted."""

import json

from evident.daemon.settings.paths import CODE
from tests.support.hermes import Profile

PLAY = """
import json, sys
sys.path.append(sys.argv[1])
from hermes_plugin.verifier import hooks

reviewed, passed_on = [], []
hooks.are_reviews_on = hooks.is_setting_on = lambda *_: True
hooks.review_turn = lambda _, turn, reply: reviewed.append(reply) or {"verdict": "passed"}
hooks.write_feedback = lambda decision: ""
hooks.save_feedback = lambda session, feedback: passed_on.append(session)
verifier = hooks.VerifierHooks(None)
for platform in ("subagent", "telegram"):
    verifier.start_turn(platform, "Lower the price.")
    verifier.review_finished_turn(platform, f"Done by {platform}.", platform)
    verifier.start_turn(platform, "Edit the page.")
    verifier.review_before_stopping(platform, "Edited.", platform)
print(json.dumps([reviewed, sorted(set(passed_on))]))
"""


def test_a_subagents_finished_turn_is_not_reviewed_and_it_is_left_no_feedback(tmp_path):
    done = Profile(tmp_path, "work", "http://127.0.0.1:1/v1").run("python", "-c", PLAY, CODE)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [["Edited.", "Done by telegram.", "Edited."], ["telegram"]]
