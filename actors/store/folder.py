"""A run's folder: private, write-once files, each listed with its hash in SHA256SUMS.

A file counts only once it is listed, so a crash at any point leaves a folder that reads whole.
Files are reached through the folder's descriptor and never through a symlink.
"""

import errno
import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from evidence.problem import OwnFault, Unavailable

SUMS = "SHA256SUMS"
_UNFINISHED = ".part"
_OURS = re.compile(
    r"(?:SHA256SUMS|(?:plan|execution-plan|survey|review|receipt|host-review|step-\d+)\.json"
    r"|(?:model-\d+-(?:request|reply)|model-review|planning-\d)\.json"
    r"|(?:context-[a-z-]+|host-context|competitor-analysis|history|verification)\.json"
    r"|(?:second|host)-opinion\.json"
    r"|gate-\d+(?:\.json|-[a-z]+\.png)"
    r"|(?:step|competitor)-\d+-\d+\.(?:png|jpg)|report(?:-[a-z]+)*\.html)(?:\.part)?|\.DS_Store"
)
_LISTED = re.compile(r"^([0-9a-f]{64})  (\S+)\n", re.MULTILINE)
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class RunFolder:
    def __init__(self, path: Path, descriptor: int) -> None:
        self.path = path
        self._descriptor = descriptor
        try:
            listing = self._read(SUMS).decode(errors="replace")
        except FileNotFoundError:
            listing = ""
        self._ends_whole = listing[-1:] in ("", "\n")
        self.hashes = {name: digest for digest, name in _LISTED.findall(listing)}

    def write(self, files: Mapping[str, bytes]) -> None:
        if taken := files.keys() & self.hashes.keys():
            raise FileExistsError(errno.EEXIST, "already written", str(self.path / min(taken)))
        for name, content in files.items():
            self._place(name, content)
        os.fsync(self._descriptor)
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        lines = _listing(hashes)
        self._write(SUMS, os.O_APPEND, (lines if self._ends_whole else "\n" + lines).encode())
        self.hashes |= hashes
        self._ends_whole = True

    def read(self, name: str) -> bytes:
        try:
            content = self._read(name)
        except FileNotFoundError:
            raise self._damaged(name, "is missing") from None
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise self._damaged(name, "no longer matches its hash")
        return content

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
        part, here = SUMS + _UNFINISHED, self._descriptor
        self._write(part, os.O_TRUNC, _listing(self.hashes).encode())
        os.rename(part, SUMS, src_dir_fd=here, dst_dir_fd=here)
        self._ends_whole = True

    def delete(self) -> None:
        names = os.listdir(self._descriptor)
        for name in names:
            mode = os.stat(name, dir_fd=self._descriptor, follow_symlinks=False).st_mode
            if not (_OURS.fullmatch(name) and stat.S_ISREG(mode)):
                raise Unavailable(
                    "unexpected_file",
                    f"{self.path / name} is not one of Evident's files, so nothing was deleted; "
                    "move it away and try again.",
                )
        for name in names:
            os.unlink(name, dir_fd=self._descriptor)
        self.path.rmdir()

    def _place(self, name: str, content: bytes) -> None:
        part, here = name + _UNFINISHED, self._descriptor
        for unlisted in (part, name):  # left by a crash
            with suppress(FileNotFoundError):
                os.unlink(unlisted, dir_fd=here)
        try:
            self._write(part, os.O_EXCL, content)
            os.rename(part, name, src_dir_fd=here, dst_dir_fd=here)
        except OSError:
            with suppress(OSError):
                os.unlink(part, dir_fd=here)
            raise

    def _write(self, name: str, mode: int, content: bytes) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | mode
        with open(os.open(name, flags, 0o600, dir_fd=self._descriptor), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def _read(self, name: str) -> bytes:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        try:
            descriptor = os.open(name, flags, dir_fd=self._descriptor)
        except OSError as error:
            if error.errno == errno.ELOOP:
                raise self._damaged(name, "has been replaced by a symlink") from None
            raise
        with open(descriptor, "rb") as file:
            return file.read()

    def _damaged(self, name: str, how: str) -> OwnFault:
        return OwnFault(
            "run_damaged",
            f"{self.path / name} {how}, so it cannot serve as evidence; restore it, or run the "
            "review again.",
        )


def _listing(hashes: Mapping[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in hashes.items())


def refuse_symlinks(path: Path) -> None:
    if path.parent.is_symlink() or path.is_symlink():
        raise OwnFault(
            "symlink_refused",
            f"{path} leads through a symlink, which the store never follows; put the real folder "
            "there, or point EVIDENT_HOME at it.",
        )


@contextmanager
def run_folder(path: Path) -> Iterator[RunFolder]:
    refuse_symlinks(path)
    descriptor = os.open(path, _FOLDER)
    try:
        yield RunFolder(path, descriptor)
    finally:
        os.close(descriptor)
