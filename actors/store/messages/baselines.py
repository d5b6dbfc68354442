"""The store's messages about the gate's baselines."""

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.gate.baseline_listing import BaselineListing
from evident.evidence.gate.health.records import HealthBaseline
from evident.evidence.gate.records import AcceptedViolations, Baseline, Project


class StoredBaseline(Struct, frozen=True):
    baseline: Baseline | None = None  # The baseline for this platform.
    picture: bytes = b""
    accepted: AcceptedViolations = AcceptedViolations(())
    damage: str = ""
    path: str = ""
    owner: Project | None = None
    health: HealthBaseline | None = None
    predates_health: bool = False  # It was stored before Evident checked health.


class LoadBaseline(Request[StoredBaseline], frozen=True):
    root: str
    name: str
    project: Project | None = None  # This is set if several projects share the folder.


class SaveBaseline(Request[bool], frozen=True):
    """Replies with False, and saves nothing, if that would replace a picture without `replaces`."""

    root: str
    name: str
    baseline: Baseline | None
    picture: bytes
    accepted: AcceptedViolations | None = None
    replaces: bool = False
    project: Project | None = None
    adopts: bool = True  # Take over a baseline of this name that has no recorded owner.
    health: HealthBaseline | None = None


class DeleteBaseline(Request[bool], frozen=True):
    root: str
    name: str


class ListBaselines(Request[tuple[BaselineListing, ...]], frozen=True):
    root: str


BaselineRequest = LoadBaseline | SaveBaseline | DeleteBaseline | ListBaselines
