"""The routes under `/api/plugins/evident-evidence`. Hermes authenticates each request first.

They are plain functions, so FastAPI runs each in a thread and the dashboard's loop is not blocked.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException

from ..overview.costs import build_costs_view
from ..overview.exposure import build_exposure_view
from ..overview.profile_scope import NotInProfile, use_profile
from ..overview.quality import build_quality_view
from ..overview.quality.ratings import BEST_RATING, rate_reply
from ..overview.sites import build_sites_view, read_report
from ..overview.view import ProfileView, UnreadableRecords

_VIEWS = {
    "sites": build_sites_view,
    "costs": build_costs_view,
    "quality": build_quality_view,
    "exposure": build_exposure_view,
}


@dataclass
class ViewResponse:
    profile: str
    view: ProfileView


@dataclass
class ReportResponse:
    # A report travels inside JSON, so that no browser runs it as a page of the dashboard's origin.
    html: str


@dataclass
class RatingResponse:
    rating: int | None


def get_view(name: str, profile: str = "") -> ViewResponse:
    if name not in _VIEWS:
        raise HTTPException(404, f"The views are {', '.join(_VIEWS)}.")
    with _answer_for(profile) as profile_name:
        return ViewResponse(profile_name, _VIEWS[name]())


def get_report(run_id: str, profile: str = "") -> ReportResponse:
    with _answer_for(profile):
        return ReportResponse(read_report(run_id))


def put_rating(
    reply_id: str,
    rating: Annotated[int, Body(embed=True, strict=True, ge=1, le=BEST_RATING)],
    profile: str = "",
) -> RatingResponse:
    with _answer_for(profile):
        rate_reply(reply_id, rating)
    return RatingResponse(rating)


def delete_rating(reply_id: str, profile: str = "") -> RatingResponse:
    with _answer_for(profile):
        rate_reply(reply_id, None)
    return RatingResponse(None)


@contextmanager
def _answer_for(profile: str) -> Iterator[str]:
    """Uses the profile, and turns the overview's errors into HTTP ones."""
    try:
        with use_profile(profile) as name:
            yield name
    except NotInProfile as error:
        raise HTTPException(404, str(error)) from None
    except (UnreadableRecords, OSError, sqlite3.Error) as error:
        raise HTTPException(503, str(error)) from None


router = APIRouter()
router.get("/views/{name}")(get_view)
router.get("/reports/{run_id}")(get_report)
router.put("/ratings/{reply_id}")(put_rating)
router.delete("/ratings/{reply_id}")(delete_rating)
