"""Taking what is private out of a run's sentences. What the site itself says is never private."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.answers import records as context
from evident.evidence.answers.changes import AnswerCounts
from evident.evidence.capture.request_log import LoggedRequest
from evident.evidence.capture.scan_survey import ControlAccount, Scouted, Survey
from evident.evidence.capture.step import Step
from evident.evidence.errors import Fault
from evident.evidence.findings.records import (
    CheckOutcome,
    Exhibit,
    Finding,
    HostReview,
    JourneyOutcome,
    ModelReview,
    Panel,
)
from evident.evidence.gate.records import Gate
from evident.evidence.history.records import FindingProgress
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.run import Plan, Run
from evident.evidence.second_opinion.records import Opinion
from evident.evidence.text.normalize import fold
from evident.evidence.verify.records import Checked, Replayed, Verification

WITHHELD = "[withheld]"
# Written by a model, an agent or the operator, any of whom may repeat what was remembered.
_PROSE: dict[type, tuple[str, ...]] = {
    Plan: ("objective", "change_context"),
    Step: ("purpose",),
    Finding: ("title", "why", "change", "acceptance", "priority_reason", "wording", "restates"),
    Exhibit: ("title",),
    Panel: ("label", "proposed"),
    CheckOutcome: ("detail",),
    JourneyOutcome: ("task", "summary"),
    ModelReview: ("headline", "standfirst", "summary"),
    HostReview: ("summary",),
    Opinion: ("reason", "quote"),
    FindingProgress: ("title",),
    ControlAccount: ("reason",),
    Drop: ("piece", "reason"),
    AnswerCounts: ("text",),
    context.QuestionSet: ("category",),
    context.AiQuestion: ("text",),
    context.Answer: ("question", "text"),
    context.Span: ("text", "reason"),
    context.Comparison: ("answer_quote", "note"),
    context.FollowUp: ("requested_claim",),
    context.Contrast: ("topic", "note"),
    context.Competitor: ("why", "change"),
}
# Written by Evident for its operator: a cause, and often a file's path or what to do next.
_DIAGNOSES: dict[type, tuple[str, ...]] = {
    Fault: ("detail",),
    Step: ("notes", "degraded", "doubt", "script_errors"),
    LoggedRequest: ("reason",),
    Survey: ("scout_note",),
    Scouted: ("reason",),
    Gate: ("reasons", "degraded"),
    Checked: ("detail",),
    Replayed: ("detail",),
    Verification: ("doubts",),
    context.AiAnswers: ("detail", "notes"),
    context.Answer: ("error",),
    context.Reference: ("detail",),
    context.FollowUp: ("rejected",),
    context.Competitor: ("detail",),
}
# Of use to the operator alone, and with paths in them.
_OMITTED: dict[type, dict[str, object]] = {
    Gate: {"location": None, "approve_command": "", "approval_advice": ""},
    Checked: {"approve_command": ""},
}
_NAME = r"[^\s/“”\"`<>]*[^\s/“”\"'`<>.,;:()]"
# Two names or more. A folder's name may have spaces in it.
_PATH = re.compile(rf"(?<![\w/:.%)\]-])(?:file://)?(?:~|/{_NAME})(?:(?: {_NAME}){{0,3}}/{_NAME})+")
# In prose, /docs/pricing may be a page that someone proposes. These never are.
_ON_A_DISK = re.compile(r"file:|~|/(?:Users|Volumes|home|root|tmp|var|private|opt|srv|mnt|usr)/")
_CLAUSE = re.compile(r"(?:“[^”]*”|`[^`]*`|[^.;]|[.;](?!\s|$))+[.;]?")
_QUOTED = re.compile("“[^”]*”")
_OUR_TOOLS = re.compile(r"`evident |evident baselines approve |\bevident_[a-z]+|daemon\.log")
_ORDER = re.compile(
    r"\s*(?:add|allow|approve|ask|check|choose|confirm|export|give|grant|install|name|pass"
    r"|raise|remove|renew|restore|run|save|scan|see|set|start|try|turn|unset|use|wait)\s",
    re.IGNORECASE,
)


def redacted(run: Run, secrets: Iterable[str]) -> Run:
    edited: Run = _Redactor(run, secrets).within(run)
    return edited


class _Redactor:
    def __init__(self, run: Run, secrets: Iterable[str]) -> None:
        self._public = fold("\n".join(_published(run)))
        self._folders = tuple(filter(None, (run.plan.folder, run.plan.moved_from)))
        private = {secret for secret in secrets if fold(secret) not in self._public}
        spelled = (r"\s+".join(map(re.escape, s.split())) for s in sorted(private, key=len)[::-1])
        either = "|".join(spelled) or "(?!)"
        self._secret = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)

    def within(self, value: Any) -> Any:
        if type(value) is tuple:  # a named one holds no prose, and must keep its names
            return tuple(map(self.within, value))
        if not isinstance(value, Struct):
            return value
        kind = type(value)
        edits = {
            **dict.fromkeys(_PROSE.get(kind, ()), self._prose),
            **dict.fromkeys(_DIAGNOSES.get(kind, ()), self._diagnosis),
        }
        fields: dict[str, Any] = {}
        for name in value.__struct_fields__:
            field, edit = getattr(value, name), edits.get(name)
            if edit and isinstance(field, tuple):
                fields[name] = tuple(filter(None, map(edit, field)))
            elif field:
                fields[name] = (edit or self.within)(field)
        edited = replace(value, **fields | _OMITTED.get(kind, {}))
        return _realigned(edited) if isinstance(edited, context.Answer) else edited

    def _prose(self, text: str) -> str:
        return self._without_paths(self._secret.sub(WITHHELD, text), of_any_shape=False)

    def _diagnosis(self, text: str) -> str:
        text = self._secret.sub(WITHHELD, text)
        return _without_advice(self._without_paths(text, of_any_shape=True))

    def _without_paths(self, text: str, *, of_any_shape: bool) -> str:
        def shown(found: re.Match[str]) -> str:
            path = found[0]
            if fold(path.rstrip("…")) in self._public:
                return path
            is_in_folder = path.startswith(self._folders)
            return WITHHELD if of_any_shape or is_in_folder or _ON_A_DISK.match(path) else path

        return _PATH.sub(shown, text)


def _published(run: Run) -> Iterator[str]:
    """The site's words and addresses, and those that it was expected to have."""
    urls = [run.plan.url, *run.plan.visit, *(check.page for check in run.plan.checks)]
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


def _without_advice(text: str) -> str:
    kept = "".join(
        clause
        for place, clause in enumerate(_CLAUSE.findall(text))
        if not (_OUR_TOOLS.search(_QUOTED.sub("", clause)) or (place and _ORDER.match(clause)))
    )
    return text if kept == text else re.sub(r";(?=$| [A-Z])", ".", kept.strip())


def _realigned(answer: context.Answer) -> context.Answer:
    """A span says where it starts in its answer, which may just have become shorter."""
    if WITHHELD not in answer.text:
        return answer
    spans, at = [], 0
    for span in answer.spans:
        if (start := answer.text.find(span.text, at)) >= 0:
            spans.append(replace(span, start=start))
            at = start + len(span.text)
    return replace(answer, spans=tuple(spans))
