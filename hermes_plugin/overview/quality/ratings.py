"""Stores the user's ratings of replies, and builds the section in which they are given."""

import fcntl
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import TypedDict

from ...settings import get_data_folder
from ..profile_scope import NotInProfile
from ..view import (
    PERIOD,
    Figure,
    UnreadableRecords,
    ViewCell,
    ViewSection,
    describe_count,
    get_period_start,
)
from .replies import read_replies

BEST_RATING = 5
_LISTED_REPLIES = 20


class StoredRating(TypedDict):
    rating: int
    replied_at: float


def rate_reply(reply_id: str, rating: int | None) -> None:
    """Stores the rating of one of this profile's recent replies. None removes it."""
    reply = next((reply for reply in read_replies() if reply.id == reply_id), None)
    if not reply:
        raise NotInProfile("This profile has no recent reply with that id.")
    path = _get_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        ratings = _read_ratings()
        if rating is None:
            ratings.pop(reply.id, None)
        else:
            ratings[reply.id] = {"rating": rating, "replied_at": reply.time}
        draft = path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(ratings), encoding="utf-8")
        draft.replace(path)


def build_replies(title: str) -> ViewSection:
    ratings = _read_ratings()
    rows = [
        [
            ViewCell(reply.text, f"In reply to: {reply.request}" if reply.request else ""),
            ViewCell(time=reply.time),
            ViewCell(
                reply=reply.id, rating=ratings[reply.id]["rating"] if reply.id in ratings else None
            ),
        ]
        for reply in read_replies()[:_LISTED_REPLIES]
    ]
    start = get_period_start()
    in_period = [each["rating"] for each in ratings.values() if each["replied_at"] >= start]
    return ViewSection(
        title,
        ("Reply", "When", "Your rating"),
        rows,
        empty=f"Hermes has given no reply in {PERIOD}.",
        note="Ratings stay in this profile, and Evident sends them to no model." if rows else "",
        figures=[_make_figure(in_period)] if rows else (),
    )


def _make_figure(ratings: Sequence[int]) -> Figure:
    if not ratings:
        return Figure("Average rating", "none", "No reply has been rated.")
    average = f"{mean(ratings):.1f} of {BEST_RATING}"
    return Figure("Average rating", average, describe_count(len(ratings), "rating"))


def _read_ratings() -> dict[str, StoredRating]:
    try:
        stored = json.loads(_get_path().read_text(encoding="utf-8"))
        return {
            reply_id: {"rating": int(each["rating"]), "replied_at": float(each["replied_at"])}
            for reply_id, each in stored.items()
        }
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UnreadableRecords(f"{_get_path()} is damaged; delete it to rate again.") from None


def _get_path() -> Path:
    return get_data_folder() / "ratings.json"
