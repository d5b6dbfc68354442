"""Lists the errors of the pages that a verification or a checks file opened."""

from evident.evidence.capture.page_errors import ErrorOnPage
from evident.evidence.capture.urls import short_name
from evident.evidence.run import Run


def list_page_errors(run: Run) -> tuple[ErrorOnPage, ...]:
    """Each error is listed once, with the first page that has it."""
    listed: dict[str, ErrorOnPage] = {}
    for step in run.steps if run.plan.kind in ("verify", "check") else ():
        for error in step.errors:
            doubt = (
                ", which may follow from something that Evident did not load" * error.may_be_ours
            )
            message = f"{error.describe()}{doubt}"
            listed.setdefault(message, ErrorOnPage(short_name(step.url), error.kind, message))
    return tuple(sorted(listed.values(), key=lambda error: error.kind == "console"))
