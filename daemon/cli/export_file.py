"""Saves an export as a file. A file of the user's is replaced only with `--force`."""

import itertools
import os
import sys
from pathlib import Path

import click

from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.inputs.paths import STANDARD_STREAM, require_streams, resolve_path
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.cli.reply import make_reply
from evident.daemon.results.cli_only import ExportSaved
from evident.daemon.results.stored import Export, HtmlPage
from evident.evidence.errors import Unavailable
from evident.evidence.report.table_sheet import Sheet

FORMATS = ("html", "pdf", "md", "csv", "json")
# A saved sheet ends with this, so that a later sheet knows that it may replace the file.
_SHEET_MARKER = b"<!-- evident:sheet -->\n"
_FOOTER_OF_0_1_0 = "Made with Evident 0.1.0 · This file".encode()  # Its sheets have no marker.
_SUFFIX_FORMATS = {**{f".{name}": name for name in FORMATS}, ".htm": "html", ".markdown": "md"}


def choose_format(requested: str | None, to: str | None) -> str:
    """Returns the format that was asked for, or else the one that the file's name implies."""
    if to is not None and not to.strip():
        raise click.UsageError("--output is empty, and takes a file, a folder or -")
    if to == STANDARD_STREAM:
        require_streams()
    suffix = (
        "" if to is None or to == STANDARD_STREAM or _is_folder(to) else Path(to).suffix.lower()
    )
    if suffix and not (requested or suffix in _SUFFIX_FORMATS):
        raise click.UsageError(f"“{suffix}” is not a format, so add --format {'|'.join(FORMATS)}")
    format = requested or _SUFFIX_FORMATS.get(suffix, "html")
    if to == STANDARD_STREAM and terminal.wants_json() and format != "json":
        raise click.UsageError("--json and --output - cannot both use standard output")
    # HTML and PDF are written unescaped, and may hold control characters.
    if to == STANDARD_STREAM and sys.stdout.isatty() and format in ("html", "pdf"):
        raise click.UsageError(
            f"{format.upper()} cannot be shown in a terminal, so pipe it or name a file"
        )
    return format


def export_run(run_id: str, format: str, to: str | None, *, for_client: bool, force: bool) -> int:
    """Exports a run to a file, a folder or standard output, and returns the exit code."""
    arguments = {"run_id": run_id, "format": format, "for_client": for_client}
    exported = call_tool("export", arguments, Export).result
    for note in exported.notes:
        print_line(note, err=True)
    if to == STANDARD_STREAM:
        click.echo(exported.content, nl=False)
        return 0
    path = _save(exported.content, to or os.curdir, exported.name, force=force)
    saved = ExportSaved(run_id=run_id, format=format, path=str(path))
    return report_result(make_reply(saved), lambda _: print_line(saved.path))


def save_report(run_id: str, folder: Path) -> Path:
    exported = call_tool("export", {"run_id": run_id, "format": "html"}, Export).result
    return _save(exported.content, str(folder), exported.name, force=False)


def save_sheet(sheet: Sheet, to: str, name: str) -> Path:
    """Saves the sheet as a page of HTML. It replaces a file only if that is an earlier sheet."""
    page = call_tool("sheet", {"sheet": sheet}, HtmlPage).result
    path = resolve_path(to)
    is_earlier_sheet = path.is_file() and _is_sheet(path.read_bytes())
    if path.is_file() and not is_earlier_sheet:
        raise Unavailable("file_exists", f"{path} already holds something else; name another file.")
    return _save(page.html.encode() + _SHEET_MARKER, to, name, force=is_earlier_sheet)


def _is_sheet(content: bytes) -> bool:
    return content.endswith(_SHEET_MARKER) or _FOOTER_OF_0_1_0 in content


def _is_folder(typed: str) -> bool:
    return os.path.isdir(resolve_path(typed)) or typed.endswith(os.sep)


def _save(content: bytes, to: str, name: str, *, force: bool) -> Path:
    """Writes the file and returns its path. In a folder, a name that is taken gets a number."""
    is_folder = _is_folder(to)
    path = resolve_path(resolve_path(to) / name if is_folder else to)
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
