"""Names a run's site, and the file that the run is exported to."""

from evident.evidence.capture.urls import parse, site_of
from evident.evidence.gate.baseline_names import slugify
from evident.evidence.report.run_kinds import get_view_kind
from evident.evidence.run_plan import Plan


def name_site(plan: Plan, *, keep_www: bool = False) -> str:
    """Returns the site's host, its folder's name, or the names of two compared pictures."""
    if plan.compared:
        return " and ".join(plan.compared)
    if plan.folder:
        return plan.folder.rpartition("/")[2]
    url = parse(plan.url)
    return url.origin.partition("//")[2] if keep_www else site_of(url)


def file_name(plan: Plan, extension: str, *, for_client: bool) -> str:
    """Marks a client's copy in its name, so that the full copy is not sent by mistake."""
    kind = get_view_kind(plan)
    parts = (
        slugify(name_site(plan)) or "site",
        plan.created_at[:10],
        "" if kind == "scan" else kind,
        "client" if for_client else "",
    )
    return f"{'-'.join(filter(None, parts))}.{extension}"
