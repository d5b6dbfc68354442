"""Records what a tab shows after an action as a step, with its pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from evident.actors.browser.capture.page import CaptureOptions, capture_step
from evident.actors.browser.capture.screenshots import Screenshotter
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.interact.controls import ControlUse
from evident.actors.browser.messages import OpenSession, PictureFocus
from evident.actors.browser.network.navigation import Navigation
from evident.actors.browser.network.shared import SharedResources
from evident.actors.browser.prepare_page import Document
from evident.actors.browser.reveal_page import wait_for_slow_start
from evident.actors.browser.tab import Tab
from evident.evidence.capture import actions as plan
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.step import ControlChange, Element, Link, Step
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import OwnFault
from evident.evidence.run import now
from evident.evidence.search.select_page_content import find_newly_shown
from evident.evidence.wrong_page.records import PageFeatures, PageVerdict
from evident.evidence.wrong_page.verdict import shows_content
from evident.sandbox.urls import without_secrets


@dataclass
class StepProgress:
    """What is known of a step so far, which is recorded even if the step fails."""

    requested_url: str
    on_read: Callable[[bool], None]
    navigation: Navigation = field(default_factory=Navigation)
    used: ControlUse | None = None
    has_left_page: bool = False  # A control has opened another page.
    notes: list[str] = field(default_factory=list)


class StepRecorder:
    """Captures steps, and remembers the last page so that each page is prepared only once."""

    def __init__(self, options: OpenSession, resources: SharedResources, budget: Budget) -> None:
        self.document: Document | None = None  # The page that was last prepared for reading.
        self.is_altered = False  # True once the page is no longer as it loaded.
        self.links: tuple[Link, ...] = ()  # Those of the last step.
        self._options = options
        self._resources = resources
        self._budget = budget

    async def capture(
        self, tab: Tab, action: plan.BrowserAction, progress: StepProgress, focus: PictureFocus
    ) -> tuple[Step, tuple[bytes, ...]]:
        """Captures the page. A new page that is not ready gets more time and a second capture."""
        earlier = self.document
        step, pictures = await self._capture_steadily(tab, action, progress, focus)
        if self.document is earlier or not (self.document and self.document.is_unready):
            return step, pictures
        with tab.interceptor.allow_navigation(progress.navigation):
            await wait_for_slow_start(tab)
        self.document = None
        return await self._capture_steadily(tab, action, progress, focus)

    async def _capture_steadily(
        self, tab: Tab, action: plan.BrowserAction, progress: StepProgress, focus: PictureFocus
    ) -> tuple[Step, tuple[bytes, ...]]:
        """Captures the page, and does so again without its frames if one was replaced meanwhile."""
        earlier, before = self.document, tab.count_documents()
        try:
            return await self._capture_once(tab, action, progress, focus)
        except (PageMoved, OwnFault):
            if (
                tab.broken
                or tab.count_documents()[0] != before[0]
                or tab.count_documents() == before
            ):
                raise
        await tab.tell("release")
        self.document, tab.skips_frames = earlier, True
        return await self._capture_once(tab, action, progress, focus)

    async def _capture_once(
        self, tab: Tab, action: plan.BrowserAction, progress: StepProgress, focus: PictureFocus
    ) -> tuple[Step, tuple[bytes, ...]]:
        height = self._options.pictured_height
        if not (response := tab.interceptor.document) or not web_url(tab.url):
            raise OwnFault("no_page", "The browser showed no page.", "check the address.")
        screenshotter = Screenshotter(tab, self._budget, compacts=self._options.compacts_pictures)
        if (document := self.document) and document.is_shown_in(tab):
            await document.overlays.check_after_control(tab)
        else:
            document = Document(tab, response)
            self.is_altered = progress.used is not None and not progress.has_left_page
            await document.prepare(
                screenshotter, self._resources, progress.notes, is_for_gate=not height
            )
        is_new, self.document = document is not self.document, document
        empty = replace(build_empty_step(action, progress), text_truncated=document.is_endless)

        def judge(title: str, elements: Sequence[Element], signs: PageFeatures) -> PageVerdict:
            verdict = document.judge(empty.requested_url, title, elements, signs)
            progress.on_read(not verdict.fault)
            return verdict

        # A page that the run returns to has been pictured already.
        whole = is_new and (not isinstance(action, plan.ReturnTo) or bool(action.assertions))
        whole &= not focus.is_brief
        options = CaptureOptions(
            objective=self._options.objective,
            expected=[
                *(str(a.expected) for a in action.assertions if a.kind == "visible_text"),
                *focus.phrases,
            ],
            pictured_height=height if whole else None,
            # A screenshot beyond the viewport ends phone emulation.
            in_bands=not self._options.setup.mobile,
            source=document.source,
            judge=judge,
            overlay_text=document.overlays.elements,
            earlier_text=progress.used.earlier_text if progress.used else None,
            notes=progress.notes,
        )
        with tab.hold_frames():
            step = await capture_step(tab, screenshotter, options, empty)
        change = _describe_change(action, progress.used, step)
        if change and change.leads_to:
            control, href = change.control, change.leads_to
            document.scripted_links.append(Link(href, control.text, control.selector, opens=href))
        self.links = (
            *[await self._localize(link) for link in step.links],
            *document.scripted_links,
        )
        step = replace(
            step,
            links=self.links,
            http_status=response.status,
            transfer=response.transfer,
            head=step.head.with_headers(
                response.header("x-robots-tag"), response.header("link"), step.url
            ),
            altered=self.is_altered,
            change=change,
        )
        return step, tuple(screenshotter.pictures)

    async def _localize(self, link: Link) -> Link:
        """Points a link to the published site at the same page of the folder that is being read."""
        url = web_url(link.href)
        in_folder = url and await self._resources.transport.localize(url)
        return replace(link, opens=in_folder.href) if in_folder else link


def build_empty_step(action: plan.BrowserAction, progress: StepProgress) -> Step:
    """Returns a step that records the action and its redirects, and nothing of the page."""
    return Step(
        action=action.name,
        purpose=action.purpose,
        requested_url=without_secrets(progress.requested_url),
        url=without_secrets(progress.requested_url),
        redirects=tuple(progress.navigation.hops),
        taken_at=now(),
    )


def _describe_change(
    action: plan.BrowserAction, used: ControlUse | None, step: Step
) -> ControlChange | None:
    if used is None or not isinstance(action, plan.ActivateControl):
        return None
    if not used.was_used:
        return ControlChange(action.control, used.before, used.after, "already_active")
    now_shown = [element.text for element in step.elements if element.landmark != "overlay"]
    shown = tuple(find_newly_shown(used.earlier_text, now_shown))
    declared = action.control.kind in plan.SEMANTIC_KINDS and bool(used.after)
    changed = declared or used.text_changed
    new_texts = [step.elements[index].text for index in shown]
    # A select shows the option that was chosen, whether or not the choice had any effect.
    effects = [text for text in new_texts if text != action.control.text]
    is_stopped = used.refusal and not shows_content(effects)
    return ControlChange(
        action.control,
        used.before,
        used.after,
        "changed" if changed else "no_change",
        shown,
        "\n".join(new_texts),
        stopped_by=used.refusal if is_stopped else "",
        leads_to=used.leads_to if is_stopped else "",
    )
