"""Copies a record for a client, treating each field as its mark in `evidence/audience.py` says.

What the site itself says is never private.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.advice import remove_advice
from evident.evidence.audience import Audience, ClientSees
from evident.evidence.capture.request_log import NOT_LOADED, LoggedRequest
from evident.evidence.errors import Fault
from evident.evidence.nested_records import find_nested
from evident.evidence.report.client_fields import FieldAudience, field_audiences
from evident.evidence.run import Run
from evident.evidence.text.normalize import fold

Record = TypeVar("Record", bound=Struct)

WITHHELD = "[withheld]"
_NAME = r"[^\s/“”\"`<>]*[^\s/“”\"'`<>.,;:()]"
# A path has two names or more. A folder's name may contain spaces.
_PATH = re.compile(rf"(?<![\w/:.%)\]-])(?:file://)?(?:~|/{_NAME})(?:(?: {_NAME}){{0,3}}/{_NAME})+")
# In prose, /docs/pricing may be a page that someone proposes. A path that starts like this is not.
_ON_A_DISK = re.compile(r"file:|~|/(?:Users|Volumes|home|root|tmp|var|private|opt|srv|mnt|usr)/")


class Redactor:
    """Redacts the records of one run. `secrets` are the values in the site's private memory."""

    def __init__(self, run: Run, secrets: Iterable[str]) -> None:
        self._public = fold("\n".join(_public_texts(run)))
        self._folders = tuple(filter(None, (run.plan.folder, run.plan.moved_from)))
        private = {secret for secret in secrets if fold(secret) not in self._public}
        spelled = (r"\s+".join(map(re.escape, s.split())) for s in sorted(private, key=len)[::-1])
        either = "|".join(spelled) or "(?!)"
        self._secret = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)
        self._rewordings = sorted(_texts_with_advice(run).items(), key=lambda pair: -len(pair[0]))
        self._edits: dict[Audience, Callable[[str], str]] = {
            Audience.PROSE: self._redact_prose,
            Audience.DIAGNOSTIC: self._redact_diagnostic,
            Audience.LOCAL_PATH: lambda path: path.rpartition("/")[2],
        }

    def redact(self, record: Record) -> Record:
        values = {
            field.name: self._redact_field(field, getattr(record, field.name))
            for field in field_audiences(type(record))
        }
        return replace(record, **values)

    def _redact_field(self, field: FieldAudience, value: Any) -> Any:
        if field.mark is None or field.mark is Audience.PRIVATE:
            return field.empty
        if not value:
            return value
        if isinstance(field.mark, ClientSees):
            return field.mark.text
        if edit := self._edits.get(field.mark):
            return edit(value) if isinstance(value, str) else tuple(filter(None, map(edit, value)))
        return self._redact_records(value) if field.has_records else value

    def _redact_records(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._redact_records(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return tuple(map(self._redact_records, value))
        return self.redact(value) if isinstance(value, Struct) else value

    def _redact_prose(self, text: str) -> str:
        return self._withhold_paths(self._secret.sub(WITHHELD, text), of_any_shape=False)

    def _redact_diagnostic(self, text: str) -> str:
        for whole, shown in self._rewordings:
            text = text.replace(whole, shown)
        text = self._secret.sub(WITHHELD, remove_advice(text).strip())
        return self._withhold_paths(text, of_any_shape=True)

    def _withhold_paths(self, text: str, *, of_any_shape: bool) -> str:
        def replacement(found: re.Match[str]) -> str:
            path = found[0]
            if fold(path.rstrip("…")) in self._public:
                return path
            is_in_folder = path.startswith(self._folders)
            return WITHHELD if of_any_shape or is_in_folder or _ON_A_DISK.match(path) else path

        return _PATH.sub(replacement, text)


def _texts_with_advice(run: Run) -> dict[str, str]:
    """Maps each text of the run that may hold advice to what a client sees in its place.

    Other texts quote these: a check on a page that failed to load repeats the page's fault.
    """
    texts = {request.reason: NOT_LOADED for request in find_nested(run, LoggedRequest)}
    texts |= {gate.approval_advice: "" for gate in run.gates}
    texts |= {run.site_coverage.approval_advice: ""} if run.site_coverage else {}
    texts |= {fault.detail: _cause_for_client(fault) for fault in find_nested(run, Fault)}
    return {whole: shown for whole, shown in texts.items() if whole}


def _cause_for_client(fault: Fault) -> str:
    if fault.state == "unavailable":
        return f"An error occurred ({fault.code})."
    # Evident 0.1.0 stored one text, in which the advice follows the first clause.
    return fault.cause or re.split(r"[.;] ", fault.detail)[0].removesuffix(".") + "."


def _public_texts(run: Run) -> Iterator[str]:
    """Yields the site's words and addresses, and the words that checks expected it to have."""
    urls = [run.plan.url, *run.plan.visit, *(check.page for check in run.file_checks)]
    urls += [gate.url for gate in run.gates]
    for step in run.steps:
        yield from (step.title, step.text)
        urls += [step.url, step.requested_url, *(link.href for link in step.links)]
    if run.receipt:
        urls += [request.url for request in run.receipt.traffic.requests]
    if run.survey:
        urls += [*run.survey.unvisited, *(page.url for page in run.survey.scouted)]
    for url in urls:
        if url.startswith("http"):
            yield from (url, unquote(url))
    yield from (check.expected for check in (run.verification.checks if run.verification else ()))
