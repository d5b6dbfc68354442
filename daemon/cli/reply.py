"""Holds a result in two forms: decoded for the terminal, and as it was sent for `--json`."""

from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import to_json
from evident.evidence.errors import Fault, problem_of
from evident.evidence.report.view import ReportView

Typed = TypeVar("Typed", bound=Struct, covariant=True)
_Result = TypeVar("_Result", bound=Struct)


class ExitFields(ToolResult, frozen=True, kw_only=True):
    """The fields of any result that decide a command's exit code."""

    outcome: str | None = None


class Reply(NamedTuple, Generic[Typed]):
    result: Typed
    json: dict[str, Any]  # It may have more fields than the result's type does.
    view: ReportView | None = None  # It is set if the call asked for the view of its run.

    @property
    def exit_fields(self) -> ExitFields:
        return msgspec.convert(self.json, ExitFields)

    def with_fields(self, **fields: object) -> "Reply[Typed]":
        """Returns the reply with these fields added to its JSON."""
        return Reply(self.result, self.json | fields, self.view)


def decode_reply(
    json: dict[str, Any], kind: type[_Result], view: ReportView | None = None
) -> Reply[_Result]:
    """Decodes the daemon's result. If that is only a fault, it is raised as a Problem."""
    if json.keys() == set(ToolResult.__struct_fields__):
        raise problem_of(msgspec.convert(json, Fault))
    return Reply(msgspec.convert(json, kind), json, view)


def make_reply(result: _Result) -> Reply[_Result]:
    """Wraps a result that the command made by itself."""
    return Reply(result, to_json(result))
