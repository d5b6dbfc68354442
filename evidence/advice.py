"""The advice that a check, a gate or a step can give the operator, where there is no `Fault`.

A fault keeps its advice in a field. These results have only one text, so their advice comes from
this table, and a client's copy leaves out exactly these words. Stored runs contain them: if you
reword one, move its old words to `_NO_LONGER_GIVEN`.
"""

import re
from enum import Enum

from evident.evidence.errors import describe


class Advice(Enum):
    """`{}` is filled with a name."""

    APPROVE_TO_COMPARE = "approve a run to compare them."
    CHECK_SCRIPTS = "check that its scripts load and run."
    CHECK_SERVER_AND_BUILD = "check the server and the build."
    CONFIRM_TEST_AGAIN = (
        "confirm it again with the command `save-test` or the tool evident_save_test."
    )
    GATE_PARTS = "Gate its parts with `selector`."
    GIVE_MORE_OF_LABEL = "give more of the label, or write “{} [2]” for the second."
    IGNORE_LESS = "name less in `ignore`."
    IGNORE_VARYING_PART = "Name that part in `ignore`, or gate one element."
    NAME_UNIQUE_SECTION = "name one that is unique."
    RESTORE_BASELINE = "Restore it, or approve a run."
    RESTORE_PAGE = "restore the page, or name its new address."


_NO_LONGER_GIVEN = (
    "`evident baselines approve {}` makes this run the baseline.",
    "To judge the rest of the page, name the frame in `ignore`.",
    "confirm it again with evident_save_test.",
    "scan again for a new baseline.",
)


def advise(cause: str, advice: Advice, *names: str) -> str:
    """Returns the cause followed by the advice."""
    return describe(cause, advice.value.format(*names))


def remove_advice(text: str) -> str:
    known = (*(advice.value for advice in Advice), *_NO_LONGER_GIVEN)
    either = "|".join(re.escape(advice).replace(r"\{\}", ".{1,200}?") for advice in known)
    return re.sub(f"(;)? ?(?:{either})", lambda found: "." if found[1] else "", text)
