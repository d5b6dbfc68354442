"""The requests that the resolver answers."""

from typing import ClassVar

from evident.actors.runtime.message import Mailbox, Request
from evident.sandbox import dialing
from evident.sandbox.grant import Grant


class Resolve(Request[tuple[str, ...]], frozen=True):
    """Asks for the addresses that this run may dial for a public host."""

    deadline: ClassVar[float] = 15
    run_id: str
    host: str
    allow_fake_ip: bool


class Unpin(Request[None], frozen=True):
    """Forgets the addresses that were pinned for a run."""

    run_id: str


def build_host_resolver(resolver: Mailbox, run_id: str, grant: Grant) -> dialing.ResolveHost:
    """Returns the function with which the run's transport looks up a host."""
    return lambda host: resolver.ask(Resolve(run_id, host, grant.allow_fake_ip_dns))
