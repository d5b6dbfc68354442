"""The data folder, and the files by which a front end finds its daemon."""

import hashlib
import os
import stat
from pathlib import Path

from evident.actors.store.disk_space import explain_no_space
from evident.evidence.errors import Unavailable

# The folder that holds daemon/ and the others: the checkout, or the installed package.
CODE = Path(__file__).resolve().parents[2]
IMPORT_ROOT = Path(__file__).parents[3]  # The entry of sys.path in which Evident was found.
PLUGIN_NAME = "evident-evidence"
PROFILE_VARIABLE = "EVIDENT_PROFILE"
CONFIG = "config.toml"
LOG = "daemon.log"
DAEMON_LOCK = "daemon.lock"
START_LOCK = "start.lock"
_LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes, and Linux 108.
_LONGEST_PATH = 450  # SQLite opens none over 512 bytes, and our names need the rest.
_LONGEST_NAME = 255
_PACKAGES = ("daemon", "actors", "sandbox", "evidence")


def profile() -> Path | None:
    """Returns the Hermes profile whose settings and data are in use, if there is one."""
    return Path(configured) if (configured := os.environ.get(PROFILE_VARIABLE)) else None


def data_folder() -> Path:
    if hermes := profile():
        return (hermes / "plugin-data" / PLUGIN_NAME).resolve()
    if configured := os.environ.get("EVIDENT_HOME"):
        return Path(configured).expanduser().resolve()
    import platformdirs  # It is slow to import, and often not needed.

    return platformdirs.user_data_path("evident").resolve()


def create_data_folder(home: Path) -> None:
    """Creates the data folder with its locks and its log, or says why it cannot be used."""
    path = os.fsencode(home)
    if len(path) > _LONGEST_PATH or max(map(len, path.split(b"/"))) > _LONGEST_NAME:
        raise Unavailable(
            "data_folder_unusable",
            f"The data folder's path is too long, at {len(path):,} bytes; point EVIDENT_HOME at "
            f"one of up to {_LONGEST_PATH}, with no name in it over {_LONGEST_NAME}.",
        )
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in (START_LOCK, DAEMON_LOCK, LOG):
            os.close(open_private(home / name))
    except OSError as error:
        raise explain_no_space(error, home) or Unavailable(
            "data_folder_unusable",
            f"The data folder {home} cannot be used ({error.strerror}); point EVIDENT_HOME at a "
            "folder that you can write to.",
        ) from None


def open_private(path: Path, flags: int = 0) -> int:
    """Opens or creates a file that only its owner may read, without following a symlink."""
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | flags, 0o600)


def replace_file(path: Path, text: str) -> None:
    """Replaces a file atomically. It follows a symlink, as configuration files often are one."""
    real = path.resolve()
    temporary = real.with_name(f"{real.name}.part")
    try:
        with open(open_private(temporary, os.O_TRUNC), "w", encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        if disk_full := explain_no_space(error, real.parent):
            temporary.unlink(missing_ok=True)
            raise disk_full from None
        raise
    temporary.replace(real)


def socket_path(home: Path) -> Path:
    """Returns a path in the data folder, or in /tmp if that would be too long for a socket."""
    path = home / "daemon.sock"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    shared = Path(f"/tmp/evident-{os.geteuid()}")
    shared.mkdir(mode=0o700, exist_ok=True)
    found = shared.lstat()
    if found.st_uid != os.geteuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise Unavailable(
            "socket_folder_unsafe",
            f"{shared} is not a private folder of yours; remove it, or use a shorter EVIDENT_HOME.",
        )
    return shared / f"{hashlib.sha256(os.fsencode(home)).hexdigest()[:24]}.sock"


def compute_build_id() -> str:
    """Returns an id that changes with the installed code, so a daemon can tell it is outdated."""
    folders = [os.fspath(CODE / package) for package in _PACKAGES]
    stamps = []
    while folders:
        for entry in os.scandir(folders.pop()):
            if not entry.is_dir():
                stamps.append(f"{entry.path} {entry.stat().st_mtime_ns}")
            elif entry.name != "__pycache__":
                folders.append(entry.path)
    return hashlib.sha256(os.fsencode("\n".join(sorted(stamps)))).hexdigest()[:16]
