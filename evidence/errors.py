"""Errors, split by whose fault they are.

A problem has a stable `code` and one sentence that names the cause and the fix. Its class decides
the `state` of the result that reports it.
"""

from typing import ClassVar, Literal, Self

from msgspec import Struct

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


class Fault(Struct, frozen=True):
    """A problem as it is stored and sent."""

    state: RunState
    code: str
    detail: str


class Problem(Exception):
    state: ClassVar[RunState] = "error"

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail

    @property
    def fault(self) -> Fault:
        return Fault(self.state, self.code, self.detail)


class Unavailable(Problem):
    """The request, the settings or the machine rule the work out before it begins."""

    state = "unavailable"

    @classmethod
    def for_file(cls, error: OSError) -> Self:
        name = error.filename or "A file"
        advice = "its permissions" if isinstance(error, PermissionError) else "the path"
        return cls("file_unusable", f"{name} could not be used ({error.strerror}); check {advice}.")


class Refusal(Problem):
    """Our policy forbids it."""

    state = "policy_stop"


class Blocked(Problem):
    """The site turns us away."""

    state = "blocked"


class SiteFault(Problem):
    """The site, or the way to it, is broken."""


class OwnFault(Problem):
    """Evident or its machine failed; it says nothing about the site."""


class Overdue(Problem):
    """A deadline passed."""

    state = "timeout"


class Exhausted(Problem):
    """What the work may spend is spent, and it is not done."""

    state = "incomplete"


class Cancelled(Problem):
    state = "cancelled"


def problem_of(fault: Fault) -> Problem:
    """To raise what was stored, or sent from another process."""
    kind = next(kind for kind in Problem.__subclasses__() if kind.state == fault.state)
    return kind(fault.code, fault.detail)


def first_problem(error: BaseException) -> Problem | None:
    """The problem inside an error that task groups may have wrapped."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(first_problem, error.exceptions)), None)
    return error if isinstance(error, Problem) else None
