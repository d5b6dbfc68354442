"""Saving an export as a file. A file of the user's is replaced only when they say so."""

import itertools
import os
import sys
from pathlib import Path

import click

from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.inputs.paths import STANDARD_STREAM, host_path, require_streams
from evident.daemon.cli.output import terminal
from evident.daemon.cli.reply import make_reply
from evident.daemon.results.local import ExportSaved
from evident.daemon.results.stored import Export, HtmlPage
from evident.evidence import __version__
from evident.evidence.errors import Unavailable
from evident.evidence.report.tables import Sheet

FORMATS = ("html", "pdf", "md", "csv", "json")
_SHEET_FOOTER = f"Made with Evident {__version__} · This file".encode()  # No report has it.
_FORMAT_OF = {**{f".{name}": name for name in FORMATS}, ".htm": "html", ".markdown": "md"}


def choose_format(asked: str | None, to: str | None) -> str:
    """Returns the format that was asked for, or else the one that the file's name implies."""
    if to is not None and not to.strip():
        raise click.UsageError("--output is empty, and takes a file, a folder or -")
    if to == STANDARD_STREAM:
        require_streams()
    suffix = (
        "" if to is None or to == STANDARD_STREAM or _is_folder(to) else Path(to).suffix.lower()
    )
    if suffix and not (asked or suffix in _FORMAT_OF):
        raise click.UsageError(f"“{suffix}” is not a format, so add --format {'|'.join(FORMATS)}")
    format = asked or _FORMAT_OF.get(suffix, "html")
    if to == STANDARD_STREAM and terminal.wants_json() and format != "json":
        raise click.UsageError("--json and --output - both want standard output")
    # HTML and PDF are written unescaped, and may hold control characters.
    if to == STANDARD_STREAM and sys.stdout.isatty() and format in ("html", "pdf"):
        raise click.UsageError(f"{format.upper()} is not for a terminal, so pipe it or name a file")
    return format


def export(run_id: str, format: str, to: str | None, *, for_client: bool, force: bool) -> int:
    arguments = {"run_id": run_id, "format": format, "for_client": for_client}
    exported = ask("export", arguments, Export).result
    for note in exported.notes:
        terminal.line(note, err=True)
    if to == STANDARD_STREAM:
        click.echo(exported.content, nl=False)
        return 0
    path = _save(exported.content, to or os.curdir, exported.name, force=force)
    saved = ExportSaved(run_id=run_id, format=format, path=str(path))
    return terminal.finish(make_reply(saved), lambda _: terminal.line(saved.path))


def save_report(run_id: str, folder: Path) -> Path:
    exported = ask("export", {"run_id": run_id, "format": "html"}, Export).result
    return _save(exported.content, str(folder), exported.name, force=False)


def save_sheet(sheet: Sheet, to: str, name: str) -> Path:
    """Saves the sheet as a page of HTML. It replaces a file only if that is an earlier sheet."""
    page = ask("sheet", {"sheet": sheet}, HtmlPage).result
    path = host_path(to)
    is_ours = path.is_file() and _SHEET_FOOTER in path.read_bytes()
    if path.is_file() and not is_ours:
        raise Unavailable("file_exists", f"{path} already holds something else; name another file.")
    return _save(page.html.encode(), to, name, force=is_ours)


def _is_folder(typed: str) -> bool:
    return os.path.isdir(host_path(typed)) or typed.endswith(os.sep)


def _save(content: bytes, to: str, name: str, *, force: bool) -> Path:
    is_folder = _is_folder(to)
    path = host_path(host_path(to) / name if is_folder else to)
    if os.path.lexists(path.parent) and not path.parent.is_dir():
        raise Unavailable("file_unusable", f"{path.parent} is not a folder; name another.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if force or path.is_char_device() or path.is_fifo():
        path.write_bytes(content)
        return path
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    for candidate in itertools.chain([path], numbered if is_folder else ()):
        if _create_unless_different(candidate, content):
            return candidate
    raise Unavailable(
        "file_exists", f"{path} already holds something else; name another file, or add --force."
    )


def _create_unless_different(path: Path, content: bytes) -> bool:
    """Creates the file if there is none, and tells whether it now holds this content."""
    try:
        file = path.open("xb")
    except FileExistsError:
        has_same_size = path.is_file() and path.stat().st_size == len(content)
        return has_same_size and path.read_bytes() == content
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()  # Half of a report must not be mistaken for a whole one.
        raise
    return True
