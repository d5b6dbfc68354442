"""Tracks which document each frame of a page got."""

from typing import NamedTuple

from evident.actors.browser.network.load_record import LoadRecord
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Refusal
from evident.sandbox.addresses import is_loopback

_MOST_DOCUMENTS = 40


class FrameDocument(NamedTuple):
    url: Url
    load: LoadRecord
    status: int = 200
    problem: str = ""  # If the frame was left empty, this is the code of the reason.


class FrameDocuments:
    """The frames of one tab. A `srcdoc` or blank frame has a parent, and no document here.

    A frame is remembered after it has been removed, because it may still make requests as it goes.
    """

    def __init__(self) -> None:
        self.are_held = False  # While a page is being read, its frames keep their documents.
        self._parents: dict[str, str] = {}
        self._attached: dict[str, None] = {}
        self.documents: dict[str, FrameDocument] = {}
        self._public: set[str] = set()
        self._requested = 0

    def attach(self, frame_id: str, parent_id: str) -> None:
        self._parents[frame_id], self._attached[frame_id] = parent_id, None

    def detach(self, frame_id: str) -> None:
        self._attached.pop(frame_id, None)

    def begin_page(self) -> None:
        self._requested, self.are_held = 0, False

    def find_document(self, frame_id: str | None) -> FrameDocument | None:
        """Returns the frame's document, or else that of the nearest frame around it."""
        return next(filter(None, map(self.documents.get, self._list_lineage(frame_id))), None)

    def is_public(self, frame_id: str) -> bool:
        return not self._public.isdisjoint(self._list_lineage(frame_id))

    def list_running(self) -> list[str]:
        """Returns the frames that were not left empty."""
        return [
            id
            for id in self._attached
            if id not in self.documents or not self.documents[id].problem
        ]

    def note_request(self, frame_id: str, url: Url) -> None:
        """Notes that the frame asks for a document, and raises if the page has had too many."""
        if not is_loopback(url.host):
            self._public.add(frame_id)
        self._requested += 1
        if self._requested > _MOST_DOCUMENTS:
            raise Refusal("too_many_frames", f"A page gets {_MOST_DOCUMENTS} frames at most.")

    def _list_lineage(self, frame_id: str | None) -> list[str]:
        return [frame_id, *self._list_lineage(self._parents.get(frame_id))] if frame_id else []
