"""Tells apart the projects whose baselines and gates share one data folder."""

import hashlib

from evident.evidence.gate.records import BaselineLocation, Project


def identify_project(site: str, directory: str, *, is_local_server: bool = False) -> Project:
    """Identifies the project that a site belongs to.

    Many projects are served at localhost:3000, so a local server's id includes the directory.
    """
    return Project(_hash_parts(site, directory if is_local_server else ""), site, directory)


def make_series_id(location: BaselineLocation, name: str) -> str:
    """Returns the id that all gates of one baseline share, by which the oldest are deleted."""
    return _hash_parts(location.folder, location.project.id if location.project else "", name)


def _hash_parts(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]
