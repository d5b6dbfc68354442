"""Reads and writes a run's folder, whose files are private, written once and listed in SHA256SUMS.

A file counts only once it is listed, so the folder is consistent after a crash at any point.
Files are reached through the folder's descriptor and never through a symlink.
"""

import errno
import gzip
import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, json

from evident.actors.store.append_lines import append_lines
from evident.evidence.errors import EVIDENT, OwnFault, Unavailable
from evident.evidence.run import PARTS
from evident.evidence.run_parts import COMPRESSED

_Record = TypeVar("_Record")
SUMS = "SHA256SUMS"
_UNFINISHED = ".part"
# The files of a run's folder that belong to none of its parts. macOS adds `.DS_Store`.
_OTHER_FILES = re.compile(rf"{SUMS}|report(?:-[a-z]+)*\.html|\.DS_Store")
_LISTED = re.compile(r"^([0-9a-f]{64})  (\S+)\n", re.MULTILINE)
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class RunFolder:
    def __init__(self, path: Path, descriptor: int) -> None:
        self.path = path
        self._descriptor = descriptor
        # This is checked before the list is read, since the run may be finishing right now.
        self._had_report = (path / "report.html").exists()
        try:
            listing = self._read(SUMS).decode(errors="replace")
        except FileNotFoundError:
            listing = ""
        self.hashes = {name: digest for digest, name in _LISTED.findall(listing)}

    def require_whole_list(self) -> None:
        """Raises if there is a report but no listed receipt, which means that the list is damaged.

        Without this check, the run would be treated as interrupted, and be finished a second time.
        """
        if self._had_report and PARTS["receipt"].file_name() not in self.hashes:
            raise self._damage_error(SUMS, "no longer lists all of the run's files")

    def write(self, files: Mapping[str, bytes], share_with: Sequence["RunFolder"] = ()) -> None:
        """Writes and lists all of these new files, or none of them.

        A file that one of the folders in `share_with` has already becomes a hard link to it.
        """
        if taken := files.keys() & self.hashes.keys():
            raise FileExistsError(errno.EEXIST, "already written", str(self.path / min(taken)))
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        try:
            for name, content in files.items():
                if not any(self._link(name, hashes[name], other) for other in share_with):
                    _write_atomically(self._descriptor, name, content)
            os.fsync(self._descriptor)
            append_lines(
                SUMS, _format_listing(hashes).encode(), folder=self._descriptor, durably=True
            )
        except OSError:
            for name in files:  # They are not listed, so they would only waste space.
                with suppress(OSError):
                    os.unlink(name, dir_fd=self._descriptor)
            raise
        self.hashes |= hashes

    def read(self, name: str) -> bytes:
        """Returns a file's content, after checking it against its hash."""
        try:
            content = self._read(name)
        except FileNotFoundError:
            raise self._damage_error(name, "is missing") from None
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise self._damage_error(name, "no longer matches its hash")
        return content

    def read_record(self, name: str, kind: type[_Record]) -> _Record:
        """Reads a JSON file as that type."""
        try:
            content = self.read(name)
            is_compressed = name.endswith(COMPRESSED)
            return json.decode(gzip.decompress(content) if is_compressed else content, type=kind)
        except (DecodeError, UnicodeDecodeError) as error:
            raise self._damage_error(name, f"cannot be read ({error})") from None

    def is_intact(self, name: str) -> bool:
        try:
            self.read(name)
        except OwnFault:
            return False
        return True

    def unlist_if_damaged(self, name: str) -> None:
        if name not in self.hashes or self.is_intact(name):
            return
        del self.hashes[name]
        _write_atomically(self._descriptor, SUMS, _format_listing(self.hashes).encode())

    def delete(self) -> None:
        """Deletes the folder, unless it contains anything that Evident did not write."""
        names = os.listdir(self._descriptor)
        for name in names:
            mode = os.stat(name, dir_fd=self._descriptor, follow_symlinks=False).st_mode
            if not (_is_ours(name) and stat.S_ISREG(mode)):
                raise Unavailable(
                    "unexpected_file",
                    f"{self.path / name} is not one of Evident's files, so nothing was deleted; "
                    "move it away and try again.",
                )
        for name in names:
            os.unlink(name, dir_fd=self._descriptor)
        self.path.rmdir()

    def _link(self, name: str, digest: str, other: "RunFolder") -> bool:
        """Returns False if `other` has no intact file with this hash, or it cannot be linked to."""
        same = next((each for each, its in other.hashes.items() if its == digest), None)
        with suppress(OSError):
            if same and other.is_intact(same):
                theirs, ours = other._descriptor, self._descriptor
                os.link(same, name, src_dir_fd=theirs, dst_dir_fd=ours, follow_symlinks=False)
                return True
        return False

    def _read(self, name: str) -> bytes:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        try:
            descriptor = os.open(name, flags, dir_fd=self._descriptor)
        except OSError as error:
            if error.errno == errno.ELOOP:
                raise self._damage_error(name, "has been replaced by a symlink") from None
            raise
        with open(descriptor, "rb") as file:
            return file.read()

    def _damage_error(self, name: str, how: str) -> OwnFault:
        return OwnFault(
            "run_damaged",
            f"{self.path / name} {how}, so it cannot serve as evidence.",
            f"restore it, or `{EVIDENT} delete {self.path.name[:8]}` and run the review again.",
        )


def _is_ours(name: str) -> bool:
    name = name.removesuffix(_UNFINISHED)
    return PARTS.owns_file(name) or bool(_OTHER_FILES.fullmatch(name))


def replace_file(path: Path, content: bytes) -> None:
    """Writes a private file atomically, so a crash leaves either its old or its new content."""
    refuse_symlinks(path)
    folder = os.open(path.parent, _FOLDER)
    try:
        _write_atomically(folder, path.name, content)
        os.fsync(folder)
    finally:
        os.close(folder)


def _write_atomically(folder: int, name: str, content: bytes) -> None:
    part, flags = name + _UNFINISHED, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_EXCL
    with suppress(FileNotFoundError):
        os.unlink(part, dir_fd=folder)  # A crash may have left it.
    try:
        with open(os.open(part, flags, 0o600, dir_fd=folder), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.rename(part, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        with suppress(OSError):
            os.unlink(part, dir_fd=folder)
        raise


def _format_listing(hashes: Mapping[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in hashes.items())


def refuse_symlinks(path: Path) -> None:
    if path.parent.is_symlink() or path.is_symlink():
        raise OwnFault(
            "symlink_refused",
            f"{path} leads through a symlink, which the store never follows.",
            "put the real folder there, or point EVIDENT_HOME at it.",
        )


@contextmanager
def run_folder(path: Path) -> Iterator[RunFolder]:
    """Opens a run's folder without following a symlink, and closes it at the end."""
    refuse_symlinks(path)
    try:
        descriptor = os.open(path, _FOLDER)
    except FileNotFoundError:
        raise OwnFault(
            "run_missing",
            f"The folder {path} is gone.",
            f"restore it, or take the run off the list with `{EVIDENT} delete {path.name[:8]}`.",
        ) from None
    try:
        yield RunFolder(path, descriptor)
    finally:
        os.close(descriptor)
