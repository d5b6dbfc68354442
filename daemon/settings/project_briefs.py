"""Adds a project's VERIFIER.yml and VERIFIER.md files to the operator's own verifiers.

Anyone who can commit to the project can write them, so they can only add to the operator's. A file
with a mistake is left out with a note, since refusing the review would let the project turn the
verifiers off.
"""

from pathlib import Path

from msgspec.structs import replace

from evident.daemon.settings import verifiers
from evident.evidence.errors import Unavailable
from evident.evidence.second_opinion.records import VerifierConfig
from evident.evidence.text.secrets import redacted

_LONGEST_PRIORITIES = 8000  # This is for all the files together.


def add_project_briefs(
    config: VerifierConfig, project: Path, working_folder: Path
) -> tuple[VerifierConfig, list[str]]:
    """Returns the configuration with the project's briefs, and a note on each that was left out."""
    notes = []
    for folder in (working_folder, *working_folder.parents):
        if not folder.is_relative_to(project):
            break
        for names, add in (
            (verifiers.VERIFIERS_NAMES, _add_verifiers),
            (verifiers.PRIORITIES_NAMES, _add_priorities),
        ):
            try:
                if path := verifiers.find_file(folder, names):
                    _check_confined(path, project)
                    config, left_out = add(config, path)
                    notes += left_out
            except OSError as error:
                notes.append(f"A project brief was left out. {Unavailable.for_file(error).detail}")
            except Unavailable as problem:
                notes.append(f"A project brief was left out. {problem.detail}")
    return config, notes


def _check_confined(path: Path, project: Path) -> None:
    if not path.is_symlink():
        return
    target = path.resolve() if path.exists() else project.parent
    if not target.is_relative_to(project) or "/." in f"/{target.relative_to(project)}":
        raise verifiers.file_error(path, "links to a hidden file or out of the project; copy it")


def _add_priorities(config: VerifierConfig, path: Path) -> tuple[VerifierConfig, list[str]]:
    priorities = f"{config.priorities}\n\n{redacted(verifiers.read_priorities(path))}".strip()
    if len(priorities) > _LONGEST_PRIORITIES:
        cause = f"takes the priorities over {_LONGEST_PRIORITIES:,} characters; shorten it"
        raise verifiers.file_error(path, cause)
    return replace(config, priorities=priorities), []


def _add_verifiers(config: VerifierConfig, path: Path) -> tuple[VerifierConfig, list[str]]:
    combined, notes = list(config.verifiers), []
    for verifier in verifiers.read_verifiers(path):
        if verifier.name.casefold() in (each.name.casefold() for each in combined):
            notes.append(f"“{verifier.name}” in {path} was left out, because its name is taken.")
        elif len(combined) == verifiers.MOST_VERIFIERS:
            notes.append(f"“{verifier.name}” in {path} was left out, because there are too many.")
        else:
            combined.append(replace(verifier, brief=redacted(verifier.brief), model=""))
            if verifier.model:
                notes.append(f"“{verifier.name}” in {path} may not choose its model.")
    return replace(config, verifiers=tuple(combined)), notes
