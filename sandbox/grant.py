"""Defines what one run may reach. A run is either public or local, and that never changes."""

from typing import Literal

from msgspec import Struct

from evident.evidence.capture.urls import Url
from evident.evidence.errors import EVIDENT, Refusal
from evident.sandbox.addresses import is_loopback, parse_ip, require_public

# It has no port, so it can never be mistaken for a granted local origin.
FOLDER_ORIGIN = "http://folder.localhost"

# A page or a frame needs a granted origin. An asset, which includes a page's data, may also come
# from any public host.
RequestPurpose = Literal["page", "frame", "asset"]


class Grant(Struct, frozen=True, kw_only=True):
    local: bool
    origins: frozenset[str]
    # A local run opens no public page, but its pages may frame these public origins.
    public_frames: frozenset[str] = frozenset()
    folder: str | None = None
    file_url: str | None = None  # set if one page of the folder was named, and not all of it
    offline: bool = False
    allow_fake_ip_dns: bool = False
    follow_query_links: bool = False
    origin_headers: dict[str, dict[str, str]] = {}  # secret: held in memory, never stored
    read_posts: frozenset[str] = frozenset()
    blocked_hosts: tuple[str, ...] = ()  # `host` includes subdomains; `*.host` is only those

    def __repr__(self) -> str:
        return f"Grant({sorted(self.origins)})"

    def covers(self, url: Url, need: RequestPurpose = "page") -> bool:
        """Returns whether `url` may be opened as a page, or requested for another purpose."""
        try:
            self.permit(url, need)
        except Refusal:
            return False
        return True

    def permit(self, url: Url, need: RequestPurpose) -> None:
        """Raises unless `url` may be requested. This is decided before any DNS lookup."""
        if url.scheme not in ("http", "https"):
            raise Refusal("unsupported_scheme", f"{url.scheme}: addresses are never requested.")
        if url.has_credentials:
            raise Refusal("credentials_in_url", "URLs that hold credentials are never requested.")
        dotted = f".{url.host.rstrip('.')}"
        for rule in self.blocked_hosts:
            if dotted.endswith(f".{rule.removeprefix('*.')}") and f"*{dotted}" != rule:
                raise Refusal(
                    "host_blocked",
                    f"{url.host} matches “{rule}” in Hermes's security.website_blocklist.",
                    "only the operator can take it off that list.",
                )
        if is_loopback(url.host):
            self._permit_local(url)
        else:
            self._permit_public(url, need)

    def _permit_local(self, url: Url) -> None:
        if not self.local:
            raise Refusal(
                "local_from_public",
                f"{url.origin} is on this machine, which a run on a public site never reaches.",
                "review it in a run of its own.",
            )
        if url.origin not in self.origins:
            raise _not_granted(url)

    def _permit_public(self, url: Url, need: RequestPurpose) -> None:
        if self.offline:
            raise Refusal(
                "offline",
                f"{url.host} is not on this machine and the offline setting is on.",
                "turn it off to reach public sites.",
            )
        if parse_ip(url.host):
            require_public(url.host, [url.host])
        if url.scheme != "https" or url.port:
            raise Refusal(
                "https_only",
                f"{url.origin} is not HTTPS on port 443, the only way Evident reads a public site.",
                "use its standard HTTPS address.",
            )
        if need == "page" and self.local:
            raise Refusal(
                "public_from_local",
                f"{url.origin} is a public site, which a local run never opens.",
                "review it in a run of its own.",
            )
        if need != "asset" and url.origin not in self.origins | self.public_frames:
            raise _not_granted(url)


def _not_granted(url: Url) -> Refusal:
    setting = "local_origins" if is_loopback(url.host) else "authorized_origins"
    return Refusal(
        "origin_not_granted",
        f"{url.origin} is not in {setting}.",
        f"grant it with `{EVIDENT} authorize {url.origin}`.",
    )
