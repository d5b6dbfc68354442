"""Tells apart the projects whose baselines and gates share one data folder."""

import hashlib

from evident.evidence.gate.records import Location, Project


def project_of(site: str, directory: str, *, is_local_server: bool = False) -> Project:
    """Many projects are served at localhost:3000, so the directory tells those apart."""
    return Project(_digest(site, directory if is_local_server else ""), site, directory)


def series_of(location: Location, name: str) -> str:
    """Identifies the gates of one baseline, which expire together."""
    return _digest(location.folder, location.project.id if location.project else "", name)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]
