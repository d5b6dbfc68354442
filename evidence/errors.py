"""Errors, with one class for each party that can be at fault.

A problem has a stable `code`, a `cause` that says what went wrong, and often `advice` on what the
operator can do about it. Its `detail` is both together. Its class decides the `state` of the result
that reports it.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Private, Public

RunState = Literal[
    "complete",
    "running",
    "policy_stop",
    "blocked",
    "timeout",
    "error",
    "cancelled",
    "incomplete",
    "unavailable",
]
# Advice names Evident's command with this placeholder, as in f"run `{EVIDENT} prune`.". In a Hermes
# profile the command is another one, and a bare `evident config set` would change other settings.
EVIDENT = "<evident>"


class Fault(Struct, frozen=True, omit_defaults=True):
    """A problem as it is stored and sent between processes. Results show its first three fields.

    `cause` is the part of `detail` that a client may see. The faults that Evident 0.1.0 stored
    have none.
    """

    state: RunState
    code: Public[str]
    detail: Diagnostic[str]
    cause: Private[str] = ""
    advice: Private[str] = ""

    @classmethod
    def of(cls, state: RunState, code: str, cause: str, advice: str = "") -> Self:
        return cls(state, code, describe(cause, advice), cause, advice)

    def with_command(self, command: str) -> "Fault":
        """Returns the fault with advice for a user who runs Evident as `command`."""
        if EVIDENT not in self.advice:
            return self
        return Fault.of(self.state, self.code, self.cause, self.advice.replace(EVIDENT, command))

    def without_parts(self) -> "Fault":
        """Returns the fault as a result shows it."""
        return Fault(self.state, self.code, self.detail)


def describe(cause: str, advice: str) -> str:
    """Joins a cause and its advice. Advice that starts with a capital stays its own sentence."""
    if not advice:
        return cause
    advice = advice.replace(EVIDENT, "evident")
    return f"{cause} {advice}" if advice[0].isupper() else f"{cause.removesuffix('.')}; {advice}"


def join_faults(faults: Sequence[Fault]) -> Fault:
    """Returns one fault that has the state and code of the first, and the text of them all."""
    distinct = {fault.detail: fault for fault in faults}.values()
    if len(distinct) == 1:
        return faults[0]
    causes = (fault.cause for fault in distinct if fault.state != "unavailable")
    details = (fault.detail for fault in distinct)
    return Fault(faults[0].state, faults[0].code, " ".join(details), " ".join(filter(None, causes)))


class Problem(Exception):
    """`cause` is one or more sentences. A client may see it, so put what to do in `advice`."""

    state: ClassVar[RunState] = "error"

    def __init__(self, code: str, cause: str, advice: str = "") -> None:
        self.fault = Fault.of(self.state, code, cause, advice)
        super().__init__(self.detail)

    @property
    def code(self) -> str:
        return self.fault.code

    @property
    def detail(self) -> str:
        return self.fault.detail


class Unavailable(Problem):
    """The work cannot start, because of the request, the settings or the machine.

    A client never sees its text, so the advice needs to be separate only if it names `EVIDENT`.
    """

    state = "unavailable"

    @classmethod
    def for_file(cls, error: OSError) -> Self:
        name = error.filename or "A file"
        suspect = "its permissions" if isinstance(error, PermissionError) else "the path"
        cause = f"{name} could not be used ({error.strerror})."
        return cls("file_unusable", cause, f"check {suspect}.")


class Refusal(Problem):
    """Evident's policy forbids the request."""

    state = "policy_stop"


class Blocked(Problem):
    """The site refuses to serve Evident."""

    state = "blocked"


class SiteFault(Problem):
    """The site, or the connection to it, is broken."""


class OwnFault(Problem):
    """Evident or its machine failed. This says nothing about the site."""


class Overdue(Problem):
    """A deadline passed."""

    state = "timeout"


class Exhausted(Problem):
    """A budget ran out before the work was done."""

    state = "incomplete"


class Cancelled(Problem):
    state = "cancelled"


def problem_of(fault: Fault) -> Problem:
    """Returns the exception for a fault that was stored, or sent from another process."""
    kind = next(kind for kind in Problem.__subclasses__() if kind.state == fault.state)
    problem = kind(fault.code, fault.detail)
    problem.fault = fault
    return problem


def first_problem(error: BaseException) -> Problem | None:
    """Returns the problem inside an error that task groups may have wrapped."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(first_problem, error.exceptions)), None)
    return error if isinstance(error, Problem) else None
