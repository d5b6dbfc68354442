"""The limits on a response, and the errors that say why a request failed."""

import ssl
from typing import NamedTuple

import httpcore2

from evident.evidence.capture.actions import NetworkMode
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Problem, Refusal, SiteFault


class ResponseLimits(NamedTuple):
    redirects: int
    header_bytes: int


LIMITS: dict[NetworkMode, ResponseLimits] = {
    "strict": ResponseLimits(3, 16 * 1024),
    "data": ResponseLimits(10, 256 * 1024),  # Chromium has the same limit on headers.
}
MAX_REDIRECTS, MAX_HEADER_BYTES = LIMITS["data"]  # These also hold where there is no browser.
# What is wrong with a certificate and what to do about it, by OpenSSL's code for the failure.
_CERTIFICATE_FAULTS = {
    (9,): ("is not valid yet", "check the clocks of this machine and the server."),
    (10,): ("has expired", "renew it."),
    (18, 19): ("is self-signed", "add its authority to this machine's trust store."),
    (2, 20, 21): (
        "comes without an intermediate certificate that leads to a trusted authority. Browsers "
        "often fetch a missing one, but many crawlers cannot",
        "have the server send its full chain, or add a private authority to this machine's trust "
        "store.",
    ),
    (62,): ("is for another name (hostname mismatch)", "issue one that names this host."),
}


def too_many_redirects_error(url: str, hops: int = MAX_REDIRECTS) -> Refusal:
    return Refusal(
        "too_many_redirects",
        f"{url} is still redirecting after {hops} hops.",
        "give the final address, or fix the loop.",
    )


def too_large_error(url: Url, max_bytes: int) -> Refusal:
    return Refusal(
        "response_too_large",
        f"{url.origin}{url.path} is larger than the limit of {max_bytes:,} bytes.",
        "raise the plan's limit, max_response_bytes or max_source_bytes.",
    )


def headers_too_large_error(url: Url, most: int) -> Refusal:
    return Refusal(
        "headers_too_large",
        f"{url.origin} sent over {most // 1024} KiB of headers.",
        "trim them.",
    )


def explain_error(url: Url, error: BaseException, max_header_bytes: int) -> Problem:
    cause: BaseException | None = error
    while cause is not None:
        if getattr(cause, "error_status_hint", None) == 431:  # h11 stopped before their end
            return headers_too_large_error(url, max_header_bytes)
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _explain_certificate(url, cause)
        if isinstance(cause, ssl.SSLError):
            return SiteFault(
                "tls_failed",
                f"{url.origin} did not complete a TLS handshake.",
                "check that it serves HTTPS.",
            )
        # httpcore2 re-raises `from None`, and keeps the cause as its argument.
        wrapped = next((a for a in cause.args if isinstance(a, BaseException)), None)
        cause = wrapped or cause.__cause__
    if isinstance(error, httpcore2.ConnectError):
        return SiteFault(
            "connection_refused",
            f"The connection to {url.origin} was refused.",
            "check the address and that the server is running.",
        )
    return SiteFault(
        "bad_response",
        f"{url.origin} broke off its response or does not speak HTTP.",
        "check the scheme, the port and the server.",
    )


def _explain_certificate(url: Url, error: ssl.SSLCertVerificationError) -> SiteFault:
    # The verifiers of macOS and Windows have other codes, and their own messages are used.
    reason = str(getattr(error, "verify_message", None) or error).rstrip(".")
    code = getattr(error, "verify_code", None)
    cause, advice = next(
        (fault for codes, fault in _CERTIFICATE_FAULTS.items() if code in codes),
        (f"is not valid ({reason})", "check its dates, its names and its chain."),
    )
    return SiteFault("bad_certificate", f"The TLS certificate of {url.host} {cause}.", advice)
