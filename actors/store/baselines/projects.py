"""Keeps apart the baselines of projects that share the data folder and use the same name.

The first project to store NAME owns it, and NAME/project.json says so. Another project is compared
with that baseline until it approves a run. It then gets a copy of its own, NAME-ID, so that
approving never changes what the first project is compared with.
"""

import glob
from pathlib import Path

import msgspec
from msgspec import Struct, json

from evident.evidence.gate.baseline_names import slugify
from evident.evidence.gate.project_identity import identify_project
from evident.evidence.gate.records import Project

OWNER_FILE = "project.json"
_UNCUT_PREFIX = 12  # `slugify` keeps this many letters of a name, however long it is.


class Owner(Struct, frozen=True):
    name: str  # The name that the project's gates use for the baseline.
    project: Project


def read_owner(folder: Path) -> Owner | None:
    """Reads the record of which project owns the baseline.

    There is none in a repository's folder, or for a baseline from Evident 0.1.0.
    """
    if (folder / OWNER_FILE).is_symlink():
        return None
    try:
        return json.decode((folder / OWNER_FILE).read_bytes(), type=Owner)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def get_copy_folder(root: Path, name: str, project: Project) -> Path:
    """Returns the folder for the project's own copy of a baseline."""
    return root / slugify(f"{name}-{project.id}")


def find_folder_to_read(root: Path, name: str, project: Project | None) -> Path:
    """Returns the folder of the baseline that the project is compared with.

    That is its own baseline if it has one. Otherwise it is the one last approved from its
    directory, or else the first that was stored under the name.
    """
    original = root / name
    if project is None:
        return original
    if (own := get_copy_folder(root, name, project)).exists():
        return own
    if not (owner := read_owner(original)) or owner.project.id == project.id:
        return original
    # A preview has a new address each time, so it uses the last approval from the same directory.
    from_same_directory = [
        folder
        for folder in root.glob(f"{glob.escape(name[:_UNCUT_PREFIX])}*")
        if (each := read_owner(folder))
        and (each.name, each.project.directory) == (name, project.directory)
    ]
    return max(
        from_same_directory,
        key=lambda folder: (folder / OWNER_FILE).stat().st_mtime_ns,
        default=original,
    )


def find_folder_to_write(root: Path, name: str, project: Project | None, *, adopts: bool) -> Path:
    """Returns the folder in which the project may store the baseline.

    With `adopts`, a baseline that has no recorded owner becomes this project's.
    """
    original = root / name
    if project is None:
        return original
    own, owner = get_copy_folder(root, name, project), read_owner(original)
    is_free = adopts or not original.exists()
    may_replace = owner.project.id == project.id if owner else is_free
    return original if may_replace and not own.exists() else own


def transfer_baselines(root: Path, old: str, new: str) -> None:
    """Gives the baselines of a site's folder to the folder to which it has moved."""
    for folder in list(root.glob("*/")):
        if not (owner := read_owner(folder)) or owner.project.site != old:
            continue
        project, name = identify_project(new, owner.project.directory), folder.name
        if folder == get_copy_folder(root, owner.name, owner.project):
            if get_copy_folder(root, name := owner.name, project).exists():
                continue
            folder = folder.rename(get_copy_folder(root, name, project))
        (folder / OWNER_FILE).write_bytes(json.encode(Owner(name, project)))
