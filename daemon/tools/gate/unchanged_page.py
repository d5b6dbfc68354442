"""Recognises a page that its base serves byte for byte, with everything that the page loaded.

Such a page cannot have changed, so it needs no picture, no audit and no render of the base. Most
pages of most pull requests are of this kind.
"""

from functools import partial

from evident.actors.runtime.gather import together
from evident.daemon.tools.gate.page_side import PageSide
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.gate.health.records import ServedResponse


async def is_unchanged(head: PageSide, step: Step) -> bool:
    """`step` is the head's open page. Whatever cannot be told counts as a change."""
    builds = head.builds
    assert builds.base
    base = builds.base.addresses

    async def is_served_alike(response: ServedResponse) -> bool:
        url = builds.find_in_base(parse(response.url))
        return response.fingerprint == await base.fingerprint(url, response.accept)

    served = await head.browser.list_served()
    if not (served and all(await together(partial(is_served_alike, each) for each in served))):
        return False
    # A page or a place that it links to may have been removed.
    dead_ends, unchecked = await head.find_dead_ends([link.href for link in step.links], step)
    in_base = [builds.find_in_base(parse(link)).href for link in dead_ends]
    dead_in_base, _ = await base.find_dead_ends(in_base, step)
    return not unchecked and len(dead_in_base) == len(dead_ends)
