"""Works out a run's limits from the settings and from what its call asks for."""

import math
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from evident.daemon.settings.schema import MIB, Settings
from evident.evidence.capture.budget import METERS, Amounts, Meter, estimate_crawl
from evident.evidence.run_specs import DemoSpec, RunSpec, ScanSpec, TurnSpec
from evident.sandbox.grant import Grant

_MOST_MODEL_CALLS = 400  # This is a backstop. Each stage limits its own calls.
_STEPS_PER_BUDGET = 8  # How many steps the settings' requests and bytes are meant for.
_PAGES_PER_BUDGET = 12  # How many pages of a scan they are meant for.
_SECONDS_FOR_A_VIEW = 20
_RESERVED_AT_ONCE = 4  # Browsers that are open side by side each reserve all that they may read.
_FOR_A_PAGE = Amounts(steps=4, requests=120, body_bytes=10 * MIB, image_bytes=3 * MIB // 2)
MOST_PAGES_WITH_EVIDENCE = 30
FOR_A_COMPETITOR = Amounts(
    seconds=180, pages=12, steps=40, requests=1200, body_bytes=128 * MIB, image_bytes=12 * MIB
)


class AskedLimits(NamedTuple):
    # These can lower the limits in the settings, and can never raise them.
    seconds: int | None = None
    pages: int | None = None
    requests: int | None = None
    # A run that checks something must take all its steps, so its other limits grow with them.
    required_steps: int | None = None
    reads_site: bool = False  # A check about the whole site needs a scan's limits too.
    gated_views: int = 0  # The most views of pages that it may render for a gate or a pattern.
    extra_calls: int = 0  # Model calls beyond the usual limit, such as for a second opinion.
    # A scan's limits grow for its crawl and its evidence, except for those that the operator set.
    operator_set: Collection[str] | None = None
    competitors: int = 0  # They grow for these too.


def limits_for(spec: RunSpec, settings: Settings, grant: Grant, asked: AskedLimits) -> Amounts:
    if isinstance(spec, TurnSpec):
        return Amounts(model_calls=asked.extra_calls, tokens=settings.max_model_tokens)
    is_review = isinstance(spec, ScanSpec | DemoSpec)
    limits = Amounts(
        seconds=_lower(settings.review_seconds, asked.seconds),
        pages=_lower(settings.review_max_pages if is_review else settings.max_steps, asked.pages),
        steps=settings.max_steps,
        requests=_lower(get_usual_share(settings, grant).requests, asked.requests),
        body_bytes=settings.max_body_bytes,
        image_bytes=settings.max_image_bytes,
        model_calls=_MOST_MODEL_CALLS + asked.extra_calls,
        tokens=settings.max_model_tokens,
    )
    if asked.operator_set is not None:
        return _grow_for_whole_site(limits, settings, grant, asked, asked.operator_set)
    scaled = limits if asked.required_steps is None else _scale(limits, asked.required_steps)
    scaled += _estimate_views(settings, asked.gated_views)
    if asked.reads_site:
        return scaled + replace(_grow_for_whole_site(limits, settings, grant, asked, ()), seconds=0)
    return scaled


def get_usual_share(settings: Settings, grant: Grant) -> Amounts:
    """Returns what a run of one page may read. A gate of many pages allows that for each."""
    requests = settings.max_local_requests if grant.local else settings.max_requests
    return Amounts(
        requests=requests, body_bytes=settings.max_body_bytes, image_bytes=settings.max_image_bytes
    )


def _estimate_views(settings: Settings, views: int) -> Amounts:
    """Returns room for a run of its own for each view, and for that of its base."""
    if not views:
        return Amounts()
    runs = 2 * (views + _RESERVED_AT_ONCE)
    return Amounts(
        seconds=views * _SECONDS_FOR_A_VIEW,
        pages=views,
        steps=views * _STEPS_PER_BUDGET,
        requests=runs * max(settings.max_requests, settings.max_local_requests),
        body_bytes=runs * settings.max_body_bytes,
        image_bytes=runs * MIB,
    )


def _grow_for_whole_site(
    limits: Amounts, settings: Settings, grant: Grant, asked: AskedLimits, is_set: Collection[str]
) -> Amounts:
    has_page_limit = asked.pages or "review_max_pages" in is_set
    pages = limits.pages if has_page_limit else MOST_PAGES_WITH_EVIDENCE
    more_pages = max(0, pages - _PAGES_PER_BUDGET)
    added = estimate_crawl(settings.read_pages) + Amounts(
        **{meter: more_pages * _FOR_A_PAGE[meter] for meter in METERS}
    )
    added = sum([FOR_A_COMPETITOR.for_reading] * asked.competitors, added)
    setting_of: dict[Meter, str] = {
        "steps": "max_steps",
        "requests": "max_local_requests" if grant.local else "max_requests",
        "body_bytes": "max_body_bytes",
        "image_bytes": "max_image_bytes",
    }
    growth = {meter: added[meter] for meter, name in setting_of.items() if name not in is_set}
    return replace(limits, pages=pages) + Amounts(**growth)


def _lower(most: int, asked: int | None) -> int:
    return min(most, asked or most)


def _scale(limits: Amounts, steps: int) -> Amounts:
    times = max(1, math.ceil(steps / _STEPS_PER_BUDGET))
    return replace(
        limits,
        steps=steps,
        pages=steps,
        requests=limits.requests * times,
        body_bytes=limits.body_bytes * times,
        image_bytes=max(limits.image_bytes, steps * MIB),
    )
