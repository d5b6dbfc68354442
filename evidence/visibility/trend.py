"""Lays out the chart of the brands' shares over comparable runs."""

from typing import NamedTuple

from evident.evidence.visibility.records import BrandShare, TrendPoint

_MOST_LINES = 5
_LEFT, _WIDTH, _TOP, _HEIGHT = 60, 600, 15, 220


class ChartPoint(NamedTuple):
    x: int
    y: int
    low: int  # `low` and `high` are the y coordinates of the ends of its interval.
    high: int
    text: str


class ChartLine(NamedTuple):
    name: str
    is_own: bool
    points: list[ChartPoint]


def draw_trend(runs: list[TrendPoint]) -> list[ChartLine]:
    """Returns a line for the business, and for the brands that the last run names most."""
    brands = sorted(runs[-1].shares, key=lambda share: not share.is_own)[:_MOST_LINES]
    return [
        ChartLine(
            brand.name,
            brand.is_own,
            [_build_point(brand, run, n / (len(runs) - 1)) for n, run in enumerate(runs)],
        )
        for brand in brands
    ]


def _build_point(brand: BrandShare, run: TrendPoint, across: float) -> ChartPoint:
    same = (
        s
        for s in run.shares
        if (s.is_own if brand.is_own else s.name.lower() == brand.name.lower())
    )
    share, of = next(same, None), run.shares[0].of
    values = (share.mentions / of, share.low, share.high) if share else (0, 0, 0)
    y, low, high = (round(_TOP + _HEIGHT * (1 - value)) for value in values)
    return ChartPoint(
        round(_LEFT + _WIDTH * across), y, low, high, f"{share.mentions if share else 0} of {of}"
    )
