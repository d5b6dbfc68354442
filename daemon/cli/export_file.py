"""Where an export goes. A file of the user's is replaced only when they say so."""

import base64
import itertools
import os
import sys
from pathlib import Path

import click

from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.inputs.paths import STANDARD_STREAM, host_path, require_streams
from evident.daemon.cli.output import terminal
from evident.evidence import __version__
from evident.evidence.errors import Fault, Unavailable, problem_of
from evident.evidence.report.tables import Sheet

FORMATS = ("html", "pdf", "md", "csv", "json")
_IMPRINT = f"Made with Evident {__version__} · This file".encode()  # a sheet's, and no report's
_FORMAT_OF = {**{f".{name}": name for name in FORMATS}, ".htm": "html", ".markdown": "md"}


def format_for(asked: str | None, to: str | None) -> str:
    """The one that was asked for, or else the one that the file's name implies."""
    if to is not None and not to.strip():
        raise click.UsageError("--output is empty, and takes a file, a folder or -")
    if to == STANDARD_STREAM:
        require_streams()
    suffix = (
        "" if to is None or to == STANDARD_STREAM or _is_folder(to) else Path(to).suffix.lower()
    )
    if suffix and not (asked or suffix in _FORMAT_OF):
        raise click.UsageError(f"“{suffix}” is no format, so add --format {'|'.join(FORMATS)}")
    format = asked or _FORMAT_OF.get(suffix, "html")
    if to == STANDARD_STREAM and terminal.wants_json() and format != "json":
        raise click.UsageError("--json and --output - both want standard output")
    # These two are written as they are, control characters and all.
    if to == STANDARD_STREAM and sys.stdout.isatty() and format in ("html", "pdf"):
        raise click.UsageError(f"{format.upper()} is not for a terminal, so pipe it or name a file")
    return format


def export(run_id: str, format: str, to: str | None, *, for_client: bool, force: bool) -> int:
    result = ask("export", {"run_id": run_id, "format": format, "for_client": for_client})
    if result["state"] != "complete":
        return terminal.finish(result, lambda _: None)
    content = base64.b64decode(result["content"])
    for note in result["notes"]:
        terminal.line(note, err=True)
    if to == STANDARD_STREAM:
        click.echo(content, nl=False)
        return 0
    path = _save(content, to or os.curdir, result["name"], force=force)
    saved = {"state": "complete", "run_id": run_id, "format": format, "path": str(path)}
    return terminal.finish(saved, lambda _: terminal.line(str(path)))


def save_report(run_id: str, folder: Path) -> Path:
    made = _made("export", {"run_id": run_id, "format": "html"})
    return _save(base64.b64decode(made["content"]), str(folder), made["name"], force=False)


def save_sheet(sheet: Sheet, to: str, name: str) -> Path:
    page = _made("sheet", {"sheet": sheet})
    path = host_path(to)
    is_ours = path.is_file() and _IMPRINT in path.read_bytes()
    if path.is_file() and not is_ours:
        raise Unavailable("file_exists", f"{path} already holds something else; name another file.")
    return _save(page["html"].encode(), to, name, force=is_ours)


def _made(operation: str, arguments: terminal.Json) -> terminal.Json:
    if (result := ask(operation, arguments))["state"] != "complete":
        raise problem_of(Fault(result["state"], result["code"], result["detail"]))
    return result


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
        if _claim(candidate, content):
            return candidate
    raise Unavailable(
        "file_exists", f"{path} already holds something else; name another file, or add --force."
    )


def _claim(path: Path, content: bytes) -> bool:
    """Whether the file now holds this content, by being new or by having held it already."""
    try:
        file = path.open("xb")
    except FileExistsError:
        is_as_long = path.is_file() and path.stat().st_size == len(content)
        return is_as_long and path.read_bytes() == content
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()  # half a report must not pass for one
        raise
    return True
