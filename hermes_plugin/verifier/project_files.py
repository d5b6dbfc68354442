"""The verifiers' file tools. They only read, and only what is in the project."""

import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from agent.file_safety import get_read_block_error

from ..redaction.secrets import redacted

_LARGEST_FILE = 1_000_000  # In bytes.
_LONGEST_ANSWER, _LONGEST_MATCH = 8000, 300
_MOST_MATCHES, _SEARCH_SECONDS = 30, 3
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "venv"}


def find_project(working_folder: Path) -> Path:
    """Returns the top of the repository, or the working folder if that is in none."""
    folders = (working_folder, *working_folder.parents)
    return next((folder for folder in folders if (folder / ".git").exists()), working_folder)


def use_file_tool(working_folder: Path, request: dict[str, str]) -> str:
    """Runs `read_file` or `search_files`, and returns the redacted text or why there is none."""
    project = find_project(working_folder)
    try:
        path = (working_folder / request["path"]).resolve()
        if refusal := _find_refusal(project, path):
            return refusal
        if request["tool"] == "read_file":
            return _read_part(path, request["text"])
        return _search(project, path, request["text"])
    except OSError as error:
        return f"It could not be read ({error.strerror})."
    except (ValueError, RuntimeError):  # It has a null character, or a loop of links.
        return "That is not a valid path."


def _find_refusal(project: Path, resolved: Path) -> str | None:
    if not resolved.is_relative_to(project):
        return "Refused: that is outside the project."
    if get_read_block_error(str(resolved)):
        return "Refused: Hermes does not let an agent read that file."
    if any(part[0] == "." and part != ".github" for part in resolved.relative_to(project).parts):
        return "Refused: hidden files and folders may hold secrets."
    return None


def _is_readable(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= _LARGEST_FILE


def _read_part(path: Path, wanted: str) -> str:
    """Returns the file's start, or the part around the first `wanted` text if the file is long."""
    if not path.exists():
        return "There is no such file."
    if not _is_readable(path):
        return "That is not a file of at most 1 MB."
    text = redacted(path.read_text(encoding="utf-8", errors="replace"))
    is_long = len(text) > _LONGEST_ANSWER
    start = max(0, text.find(wanted) - _LONGEST_ANSWER // 4) if is_long else 0
    end = start + _LONGEST_ANSWER
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _search(project: Path, start: Path, wanted: str) -> str:
    if not start.exists():
        return "There is no such file or folder."
    deadline, matches = time.monotonic() + _SEARCH_SECONDS, list[str]()
    for path in _list_files(start):
        if len(matches) >= _MOST_MATCHES or time.monotonic() > deadline:
            return "\n".join([*matches, "The search stopped early, so there may be more."])
        if not _find_refusal(project, path.resolve()) and _is_readable(path):
            found = _find_lines(path, wanted.casefold())
            name = path.relative_to(project)
            matches += (f"{name}:{line}" for line in itertools.islice(found, _MOST_MATCHES))
    return "\n".join(matches) or "No line has that text. Hidden files were not searched."


def _list_files(start: Path) -> Iterator[Path]:
    if start.is_file():
        yield start
    for folder, subfolders, names in os.walk(start):
        subfolders[:] = sorted(n for n in subfolders if n[0] != "." and n not in _SKIPPED_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names))


def _find_lines(path: Path, wanted: str) -> Iterator[str]:
    text = path.read_text(encoding="utf-8", errors="replace")
    if wanted in text.casefold():
        # The redacted text is searched, so that a secret cannot be guessed piece by piece.
        for number, line in enumerate(redacted(text).splitlines(), start=1):
            if wanted in line.casefold():
                yield f"{number}: {line.strip()[:_LONGEST_MATCH]}"
