"""Reads the header in which a server asks for a pause."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def parse_retry_after(header: str) -> float | None:
    """Returns the seconds that a Retry-After header asks for, as a number or as a date."""
    if header.strip().replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
