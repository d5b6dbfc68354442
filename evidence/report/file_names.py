"""What an export is called."""

from evident.evidence.capture.urls import parse, site_of
from evident.evidence.gate.verdict import slug
from evident.evidence.run import Plan


def site_name(plan: Plan) -> str:
    if plan.compared:
        return " and ".join(plan.compared)
    return plan.folder.rpartition("/")[2] if plan.folder else site_of(parse(plan.url))


def file_name(plan: Plan, extension: str, *, for_client: bool) -> str:
    """The client's copy is told apart by its name, so that the other is not sent by mistake."""
    parts = (
        slug(site_name(plan)) or "site",
        plan.created_at[:10],
        "diff" if plan.compared else "" if plan.kind == "scan" else plan.kind,
        "client" if for_client else "",
    )
    return f"{'-'.join(filter(None, parts))}.{extension}"
