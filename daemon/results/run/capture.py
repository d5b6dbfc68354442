"""The result of `evident_browse` and `evident_observe`."""

from evident.daemon.results.base import UNTRUSTED, Untrusted
from evident.daemon.results.fields import Empty
from evident.daemon.results.run.base import RunHeader, Steps, Suggestions


class CaptureResult(RunHeader, frozen=True, kw_only=True):
    """A run that carried out a plan's steps, with a browser or without one."""

    reasons: Empty = ()
    regions: Empty = ()
    unstable: Empty = ()
    violations: Empty = ()
    unverified: Empty = ()
    checks: Empty = ()
    assertions: Empty = ()
    progress: Empty = ()
    journeys: Empty = ()
    matches: Empty = ()
    findings: Empty = ()
    steps: Steps = ()
    suggestions: Suggestions = ()
    digest: Empty = ()
    unvisited: Empty = ()
    questions: Empty = ()
    untrusted: Untrusted = UNTRUSTED
