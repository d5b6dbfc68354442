"""Keeps apart the baselines of projects that share the data folder and use the same name.

The first project to store NAME owns it, and NAME/project.json says so. Another project is compared
with that baseline until it approves a run. It then gets a copy of its own, NAME-ID, so that
approving never changes what the first project is compared with.
"""

import glob
from pathlib import Path

import msgspec
from msgspec import Struct, json

from evident.evidence.gate.baseline_names import slug
from evident.evidence.gate.project_identity import project_of
from evident.evidence.gate.records import Project

OWNER_FILE = "project.json"
_UNCUT_PREFIX = 12  # `slug` keeps this many letters of a name, however long it is.


class Owner(Struct, frozen=True):
    name: str  # the baseline's name in the project's gates
    project: Project


def owner_of(folder: Path) -> Owner | None:
    """Returns None if there is no record, as in a repository's folder or from Evident 0.1.0."""
    if (folder / OWNER_FILE).is_symlink():
        return None
    try:
        return json.decode((folder / OWNER_FILE).read_bytes(), type=Owner)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def copy_folder(root: Path, name: str, project: Project) -> Path:
    """Returns the folder for the project's own copy of a baseline."""
    return root / slug(f"{name}-{project.id}")


def folder_to_read(root: Path, name: str, project: Project | None) -> Path:
    """Returns the project's own baseline of that name, or else the nearest one."""
    first = root / name
    if project is None:
        return first
    if (own := copy_folder(root, name, project)).exists():
        return own
    if not (owner := owner_of(first)) or owner.project.id == project.id:
        return first
    # A preview has a new address each time, so it uses the last approval from the same directory.
    nearby = [
        folder
        for folder in root.glob(f"{glob.escape(name[:_UNCUT_PREFIX])}*")
        if (each := owner_of(folder))
        and (each.name, each.project.directory) == (name, project.directory)
    ]
    return max(nearby, key=lambda folder: (folder / OWNER_FILE).stat().st_mtime_ns, default=first)


def folder_to_write(root: Path, name: str, project: Project | None, *, adopts: bool) -> Path:
    """Returns the folder in which the project may store the baseline.

    With `adopts`, a baseline that has no recorded owner becomes this project's.
    """
    first = root / name
    if project is None:
        return first
    own, owner = copy_folder(root, name, project), owner_of(first)
    is_free = adopts or not first.exists()
    may_replace = owner.project.id == project.id if owner else is_free
    return first if may_replace and not own.exists() else own


def transfer_baselines(root: Path, old: str, new: str) -> None:
    """Gives the baselines of a site's folder to the folder to which it has moved."""
    for folder in list(root.glob("*/")):
        if not (owner := owner_of(folder)) or owner.project.site != old:
            continue
        project, name = project_of(new, owner.project.directory), folder.name
        if folder == copy_folder(root, owner.name, owner.project):
            if copy_folder(root, name := owner.name, project).exists():
                continue
            folder = folder.rename(copy_folder(root, name, project))
        (folder / OWNER_FILE).write_bytes(json.encode(Owner(name, project)))
