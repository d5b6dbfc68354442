"""Finds a Chromium on this machine, or installs one."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs

from evident.evidence.errors import EVIDENT, Unavailable

# The headless shell starts several times faster than a full browser, so it comes first.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_DOWNLOADED = ("chromium_headless_shell-*/*/*headless?shell", "chromium-*/*/chrome")
_DOWNLOAD_SECONDS = 600
_DEBIAN_PACKAGES = ("chromium-headless-shell", "fonts-liberation")


def find_browser(configured: str | None = None) -> Path:
    if configured:
        return _check_configured(configured)
    for path in _candidates():
        if _is_executable(path) and _jail_can_reach(path) and not _is_snap(path):
            return path
    raise Unavailable(
        "no_browser",
        "No Chrome, Chromium or Edge was found.",
        f"run `{EVIDENT} doctor --install-browser`, or set browser_path.",
    )


def install_browser(say: Callable[[str], None]) -> Path:
    for describe, install in (
        ("Downloading Playwright's Chromium", _install_from_playwright),
        ("Installing Debian's chromium-headless-shell", _install_from_debian),
    ):
        say(f"{describe}…")
        try:
            install()
            return find_browser()
        except (OSError, subprocess.SubprocessError, Unavailable):
            say("That did not work here.")
    raise Unavailable(
        "no_browser",
        "No browser could be installed; install Chrome, Chromium or Edge yourself (on Debian: "
        "`sudo apt-get install chromium-headless-shell`), or set browser_path.",
    )


def _check_configured(configured: str) -> Path:
    path = Path(shutil.which(configured) or configured).expanduser()
    if path.suffix == ".app":
        path = path / "Contents/MacOS" / path.stem
    if not _is_executable(path):
        raise Unavailable(
            "no_browser",
            f"There is no browser at {path}; correct browser_path, or unset it to let Evident "
            "find one.",
        )
    if not _jail_can_reach(path):
        raise Unavailable(
            "browser_unreachable",
            f"As root, Evident runs the browser as an unprivileged user, who cannot reach {path}; "
            "set browser_path to a copy under /opt or /usr.",
        )
    return path


def _candidates() -> Iterator[Path]:
    yield from (Path(found) for name in _SHELLS if (found := shutil.which(name)))
    for pattern in _DOWNLOADED:
        for cache in (_download_folder(), platformdirs.user_cache_path("ms-playwright")):
            yield from sorted(cache.glob(pattern), reverse=True)
    yield from (Path(found) for name in _COMMANDS if (found := shutil.which(name)))
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)


def _download_folder() -> Path:
    if os.geteuid() == 0:
        return Path("/opt/evident/browsers")  # the jail's user cannot enter root's home
    return platformdirs.user_cache_path("evident") / "browsers"


def _is_executable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def _jail_can_reach(path: Path) -> bool:
    real = path.resolve()
    return os.geteuid() != 0 or all(p.stat().st_mode & stat.S_IXOTH for p in (real, *real.parents))


def _is_snap(path: Path) -> bool:
    """Detects a snap, which has its own /tmp and cannot start in a namespace.

    Ubuntu wraps one in a shell script.
    """
    with path.open("rb") as stream:
        start = stream.read(4096)
    return path.resolve().name == "snap" or (start.startswith(b"#!") and b"/snap/" in start)


def _install_from_playwright() -> None:
    environment = {**os.environ, "PLAYWRIGHT_BROWSERS_PATH": str(_download_folder())}
    playwright = [sys.executable, "-P", "-m", "playwright"]
    _run_quietly([*playwright, "install", "--only-shell", "chromium"], environment)
    if not _starts(find_browser()):  # A minimal system lacks its libraries.
        _run_quietly([*playwright, "install-deps", "chromium-headless-shell"], environment)


def _starts(browser: Path) -> bool:
    return subprocess.run([browser, "--version"], capture_output=True).returncode == 0


def _install_from_debian() -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One unreachable source fails the update, and the install may work all the same.
    _run_quietly([*apt, "update"], check=False)
    _run_quietly([*apt, "install", "-y", "--no-install-recommends", *_DEBIAN_PACKAGES])


def _run_quietly(
    command: list[str], env: dict[str, str] | None = None, *, check: bool = True
) -> None:
    subprocess.run(
        command, env=env, check=check, capture_output=True, timeout=_DOWNLOAD_SECONDS, umask=0o022
    )
