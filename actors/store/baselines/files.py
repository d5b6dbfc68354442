"""Reads and writes the gate's baselines. They are plain files, so a repository can keep them.

NAME/PLATFORM.png and .json are a picture and what it shows. NAME/accepted.json holds the known
violations, and NAME/health.json the known problems and the links, for every platform.
"""

import hashlib
import os
import platform
import re
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import json
from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.baselines.projects import (
    OWNER_FILE,
    Owner,
    find_folder_to_read,
    find_folder_to_write,
    read_owner,
)
from evident.actors.store.run_folder import refuse_symlinks
from evident.evidence.gate.baseline_listing import BaselineListing
from evident.evidence.gate.health.records import HealthBaseline
from evident.evidence.gate.records import BASELINE_FORMAT, AcceptedViolations, Baseline

PLATFORM = f"{sys.platform}-{platform.machine().lower()}"
_ACCEPTED = "accepted.json"
_HEALTH = "health.json"
_BASELINE_FILE = re.compile(
    r"(?:(?:accepted|health|project)\.json|[a-z0-9]+-[a-z0-9_]+\.(?:png|json))(?:\.part)?"
)


def serve(request: m.BaselineRequest) -> object:
    """Carries out one of the store's requests about baselines."""
    root = Path(request.root)
    if isinstance(request, m.ListBaselines):
        folders = sorted(root.iterdir()) if root.is_dir() else []
        return tuple(filter(None, (_build_listing(f) for f in folders if not f.is_symlink())))
    refuse_symlinks(folder := root / request.name)
    match request:
        case m.LoadBaseline():
            refuse_symlinks(folder := find_folder_to_read(root, request.name, request.project))
            owner = read_owner(folder)
            return replace(_load(folder), path=str(folder), owner=owner.project if owner else None)
        case m.SaveBaseline():
            return _save(root, request)
        case m.DeleteBaseline():
            baseline_files = [
                file for file in _list_files(folder) if _BASELINE_FILE.fullmatch(file.name)
            ]
            for file in baseline_files:
                file.unlink()
            with suppress(OSError):  # The folder also contains a file of the user's.
                folder.rmdir()
            return bool(baseline_files)


def _list_files(folder: Path) -> list[Path]:
    return (
        sorted(file for file in folder.iterdir() if not file.is_symlink())
        if folder.is_dir()
        else []
    )


def _load(folder: Path) -> m.StoredBaseline:
    files = {file.name: file for file in _list_files(folder)}
    stored = m.StoredBaseline()
    try:
        if _ACCEPTED in files:
            accepted = json.decode(files[_ACCEPTED].read_bytes(), type=AcceptedViolations)
            stored = replace(stored, accepted=accepted)
        if _HEALTH in files:
            stored = replace(
                stored, health=json.decode(files[_HEALTH].read_bytes(), type=HealthBaseline)
            )
        else:
            stored = replace(stored, predates_health=any(map(_BASELINE_FILE.fullmatch, files)))
        if not (json_file := files.get(f"{PLATFORM}.json")):
            return stored
        baseline = json.decode(json_file.read_bytes(), type=Baseline)
    except msgspec.DecodeError as error:
        return m.StoredBaseline(damage=f"A file in {folder} cannot be read ({error}).")
    picture = files[f"{PLATFORM}.png"].read_bytes() if f"{PLATFORM}.png" in files else b""
    if baseline.format > BASELINE_FORMAT:
        return replace(stored, damage=f"{json_file} was written by a newer Evident.")
    if hashlib.sha256(picture).hexdigest() != baseline.sha256:
        damage = (
            f"{json_file.with_suffix('.png')} is missing, or is not the picture that was saved."
        )
        return replace(stored, damage=damage)
    return replace(stored, baseline=baseline, picture=picture)


def _save(root: Path, request: m.SaveBaseline) -> bool:
    source = find_folder_to_read(root, request.name, request.project)
    folder = find_folder_to_write(root, request.name, request.project, adopts=request.adopts)
    refuse_symlinks(source)
    refuse_symlinks(folder)
    if not request.replaces and request.baseline and (source / f"{PLATFORM}.json").exists():
        return False
    if not (request.replaces or request.baseline):  # Only an approval makes a project's own copy.
        folder = source if source.is_dir() else folder
    is_new = not any(_BASELINE_FILE.fullmatch(file.name) for file in _list_files(source))
    # The user may approve only the picture or only the violations, so a project's own baseline
    # starts as a copy of the one that it was compared with.
    copied = _list_files(source) if source != folder else []
    files = {file.name: file.read_bytes() for file in copied if _BASELINE_FILE.fullmatch(file.name)}
    folder.mkdir(parents=True, exist_ok=True)
    if request.project and (request.replaces or request.baseline or is_new):
        files[OWNER_FILE] = json.encode(Owner(request.name, request.project))
    if request.baseline:
        files[f"{PLATFORM}.png"] = request.picture
        files[f"{PLATFORM}.json"] = json.encode(request.baseline)
    if request.accepted is not None:
        files[_ACCEPTED] = json.format(json.encode(request.accepted)) + b"\n"
    if request.health or is_new:  # A baseline without this file predates the health check.
        files[_HEALTH] = json.format(json.encode(request.health or HealthBaseline())) + b"\n"
    _replace_files(folder, files)
    return True


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """Writes all the files before replacing any, so a full disk leaves the old baseline whole."""
    parts = {name: folder / f"{name}.part" for name in files}
    try:
        for name, part in parts.items():
            part.unlink(missing_ok=True)
            with part.open("xb") as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
        for name, part in parts.items():
            part.replace(folder / name)
    finally:
        for part in parts.values():
            part.unlink(missing_ok=True)


def _build_listing(folder: Path) -> BaselineListing | None:
    names = [file.name for file in _list_files(folder) if _BASELINE_FILE.fullmatch(file.name)]
    if not names:
        return None
    stored, owner = _load(folder), read_owner(folder)
    return BaselineListing(
        name=folder.name,
        platforms=tuple(name.removesuffix(".png") for name in names if name.endswith(".png")),
        url=(stored.baseline or stored.health or HealthBaseline()).url,
        saved_at=stored.baseline.saved_at if stored.baseline else None,
        accepted_violations=len(stored.accepted.violations),
        path=str(folder),
        copy_of=owner.name if owner and owner.name != folder.name else None,
        project=owner.project if owner else None,
    )
