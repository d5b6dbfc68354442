"""Errors, with one class for each party that can be at fault.

A problem has a stable `code`, a `cause` that says what went wrong, and often `advice` on what the
operator can do about it. Its `detail` is both together. Its class decides the `state` of the result
that reports it.
"""

from typing import ClassVar, Literal, Self

from msgspec import Struct

from evident.evidence.audience import Diagnosis, Public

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

    A fault from release 0.1.0 has no `cause`, so nothing tells which part of its detail is advice.
    """

    state: RunState
    code: Public[str]
    detail: Diagnosis[str]

    @classmethod
    def of(cls, state: RunState, code: str, cause: str, advice: str = "") -> Self:
        return cls(state, code, describe(cause, advice))


def describe(cause: str, advice: str) -> str:
    """Joins a cause and its advice. Advice that starts with a capital stays its own sentence."""
    if not advice:
        return cause
    advice = advice.replace(EVIDENT, "evident")
    return f"{cause} {advice}" if advice[0].isupper() else f"{cause.removesuffix('.')}; {advice}"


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
    """The request, the settings or the machine rule the work out before it begins.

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
