"""The kinds of fault: what each kills or crashes, at which requests, and how calls may then end."""

from random import Random
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tests.support.faults.aims import Aim, Timing

Subject = Literal["runs", "snapshot", "register", "monitor"]


class InjectedFault(NamedTuple):
    subject: Subject
    victim: str  # The kind of process to kill. If it is empty, an actor raises an exception.
    codes: tuple[str, ...]  # The error codes with which the fault may end a call.
    aims: tuple[Aim, ...] = ()  # One is drawn for each trial. Its `skip` is the most to draw.
    when_idle: bool = False

    def draw_aim(self, random: Random) -> Aim:
        aim = random.choice(self.aims)
        timings: list[Timing] = ["before", "after"]
        if self.victim:
            timings += ["during", "during"]
        return replace(
            aim,
            skip=random.randint(0, aim.skip),
            timing=aim.timing or random.choice(timings),
            share=random.random(),
            victim=self.victim,
        )


_CRASHED, _KILLED = ("actor_died",), ("daemon_died",)
_CRAWL = (Aim("fetcher", "ReadSiteFiles"), *[Aim("fetcher", "CrawlPage", skip=11)] * 4)
_PDF = Aim("fetcher", "CrawlPage", ".pdf", timing="during")
_HEAVY_MARKUP = Aim("fetcher", "CrawlPage", "/heavy", timing="during")
_SEARCH = (
    Aim("planner", "EmbedTexts", skip=1, timing="during"),
    Aim("planner", "RerankTexts", timing="during"),
)
_SNAPSHOT = (
    Aim("store", "SavePages", skip=1),
    Aim("store", "SaveEmbeddings"),
    Aim("store", "SaveSnapshot"),
)
_REGISTER = tuple(
    Aim("store", request)
    for request in ("EnterReview", "EditFindings", "SaveMemoryItem", "AddFinding")
)
_MONITOR = (
    Aim("fetcher", "CrawlPage", skip=1),
    Aim("store", "PutPart", skip=7),
    Aim("store", "SaveSnapshot"),
    Aim("store", "FinishRun"),
    Aim("store", "SaveReport"),
    Aim("store", "EnterReview"),
)

FAULTS = {
    "kill chromium": InjectedFault("runs", "chromium", ("browser_died",)),
    "kill idle chromium": InjectedFault("runs", "chromium", (), when_idle=True),
    "kill tabs": InjectedFault("runs", "tab", ("page_crashed", "browser_died")),
    "kill spare pages": InjectedFault("runs", "tab", (), when_idle=True),
    "kill worker": InjectedFault("runs", "worker", _CRASHED),
    "kill renderer": InjectedFault("runs", "renderer", _CRASHED),
    **{
        f"raise in {actor}": InjectedFault("runs", "", _CRASHED, (Aim(actor),))
        for actor in ("resolver", "browser", "planner", "fetcher", "store", "renderer")
    },
    "raise in crawl": InjectedFault("snapshot", "", _CRASHED, _CRAWL),
    "kill PDF parser": InjectedFault("snapshot", "parser", (), (_PDF,)),
    "kill markup parser": InjectedFault("snapshot", "parser", (), (_HEAVY_MARKUP,)),
    "kill busy search models": InjectedFault("snapshot", "models", (), _SEARCH),
    "kill idle search models": InjectedFault("snapshot", "models", (), when_idle=True),
    "raise in snapshot": InjectedFault("snapshot", "", _CRASHED, _SNAPSHOT),
    "raise in register": InjectedFault("register", "", _CRASHED, _REGISTER),
    "raise in monitor": InjectedFault("monitor", "", _CRASHED, _MONITOR),
    "kill monitor's command": InjectedFault("monitor", "command", ("command_killed",)),
    "kill daemon": InjectedFault("runs", "daemon", _KILLED),
    "kill daemon in register": InjectedFault("register", "daemon", _KILLED, _REGISTER),
    "kill daemon in crawl": InjectedFault("snapshot", "daemon", _KILLED, _CRAWL),
    "kill daemon in snapshot": InjectedFault("snapshot", "daemon", _KILLED, _SNAPSHOT),
    "kill daemon in monitor": InjectedFault("monitor", "daemon", _KILLED, _MONITOR),
}
