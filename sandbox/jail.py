"""The command that starts Chromium with its own sandbox on and no network.

There are two independent layers. Chromium runs in an empty network namespace where the kernel
allows one. On every system, it also gets flags that leave it nothing to connect to.
"""

import os
import pwd
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evident.evidence.errors import Unavailable

# The resolver rule below never resolves this reserved name, so nothing is dialled at all.
DEAD_PROXY = "http://no-network.invalid:9"

_NO_NETWORK_FLAGS = (
    f"--proxy-server={DEAD_PROXY}",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    # The headless shell obeys the first, and full browsers the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
)
_BEHAVIOUR_FLAGS = (
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-breakpad",
    "--disable-field-trial-config",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    # A frame in a process of its own could be neither served nor read through its page's session.
    "--disable-site-isolation-trials",
    "--disable-smooth-scrolling",
    "--disable-features=MediaRouter,Translate,OptimizationHints,HttpsUpgrades,PaintHolding,"
    "WebRtcHideLocalIpsWithMdns,IsolateSandboxedIframes,"
    "MacAppCodeSignClone,"  # Chrome would copy itself at each start, and a kill leaves the copy.
    "RenderDocument",  # It makes a frame host for each page, which takes a tenth of a visit.
    "--enable-features=NetworkServiceInProcess2",  # with no network, it is not worth a process
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    # A headless browser reports no mouse, and pages then switch their hover menus off.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,"
    "availablePointerTypes=4",
)
_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


class Jail(NamedTuple):
    """The command and the environment that start an isolated Chromium."""

    command: tuple[str, ...]
    environment: dict[str, str]
    has_namespace: bool

    @property
    def layers(self) -> tuple[str, ...]:
        namespace = ("network_namespace",) if self.has_namespace else ()
        unprivileged = ("unprivileged_user",) if os.geteuid() == 0 else ()
        return ("chromium_sandbox", *namespace, *unprivileged, "network_flags")


def build_jail(browser: Path, profile: Path, *, namespace: bool = True) -> Jail:
    """Builds the command.

    `profile` is a new, empty folder for the browser's home and temp files.
    """
    if os.geteuid() == 0:
        os.chown(profile, *_nobody())
    wrapper = _namespace_wrapper() if namespace else None
    command = (
        *(wrapper or _drop_root()),
        str(browser),
        *_NO_NETWORK_FLAGS,
        *_BEHAVIOUR_FLAGS,
        f"--user-data-dir={profile}",
        "--remote-debugging-pipe",
    )
    environment = {"HOME": str(profile), "TMPDIR": str(profile), "PATH": _SYSTEM_PATH}
    return Jail(command, {**environment, "LANG": "C.UTF-8"}, has_namespace=wrapper is not None)


def explain_launch_failure(browser: Path, log: str) -> Unavailable:
    """Returns the error that explains the log of a browser that did not start."""
    if any(
        sign in log for sign in ("No usable sandbox", "SUID sandbox", "new namespace", "zygote")
    ):
        return Unavailable(
            "no_sandbox",
            "Chromium's sandbox cannot start here and Evident never runs without it; allow user "
            "namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; "
            "in Docker: a seccomp profile that permits them), or set browser_server_url.",
        )
    if "error while loading shared libraries" in log:
        return Unavailable(
            "browser_failed",
            f"The browser at {browser} lacks system libraries; install your system's Chromium, "
            "which brings them.",
        )
    return Unavailable(
        "browser_failed",
        f"The browser at {browser} did not start; check that it is Chrome, Chromium or Edge, or "
        "set browser_path to one.",
    )


@cache
def _namespace_wrapper() -> tuple[str, ...] | None:
    if not (unshare := shutil.which("unshare", path=_SYSTEM_PATH)):
        return None
    as_root = (unshare, "--net", *_drop_root())
    if os.geteuid() == 0 and _succeeds(*as_root, "true"):
        return as_root
    # Chromium's sandbox makes a user namespace of its own, and must still be able to in there.
    as_user = (*_drop_root(), unshare, "--map-current-user", "--net")
    return as_user if _succeeds(*as_user, unshare, "--user", "true") else None


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _drop_root() -> tuple[str, ...]:
    if os.geteuid() != 0:
        return ()
    if not (setpriv := shutil.which("setpriv", path=_SYSTEM_PATH)):
        raise Unavailable(
            "no_sandbox",
            "Chromium's sandbox does not run as root and setpriv is missing; install util-linux, "
            "or run Evident as an ordinary user.",
        )
    uid, gid = _nobody()
    return (setpriv, f"--reuid={uid}", f"--regid={gid}", "--clear-groups")


def _nobody() -> tuple[int, int]:
    try:
        user = pwd.getpwnam("nobody")
    except KeyError:
        return 65534, 65534
    return user.pw_uid, user.pw_gid
