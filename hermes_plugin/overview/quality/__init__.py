"""The view of whether the agent's work is good: tests, verdicts, ratings and skill changes."""

from ..view import PERIOD, ProfileView, build_sections
from .ratings import build_replies
from .skill_changes import build_skill_changes
from .verdicts import build_proof_verdicts, build_saved_tests, build_verifier_verdicts


def build_quality_view() -> ProfileView:
    builders = {
        "Recent replies": build_replies,
        "Saved tests": build_saved_tests,
        "Verifier verdicts": build_verifier_verdicts,
        "Proof verdicts": build_proof_verdicts,
        "Skill changes": build_skill_changes,
    }
    note = f"Replies, verifier verdicts and skill changes are those of {PERIOD}."
    return ProfileView(note, build_sections(builders))
