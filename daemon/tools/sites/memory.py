"""`evident_memory`, which recalls, remembers and forgets what the user has said of a site."""

from typing import Annotated, Literal

from msgspec import Meta

from evident.actors.store.messages import Forget, Recall, SaveMemoryItem, SiteRecord
from evident.daemon.results.sites import Forgotten, MemoryResult, Remembered
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.site_register import recall_site
from evident.daemon.tools.arguments import Cursor, RunId
from evident.daemon.tools.sites.describe_site import describe_site
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.compare.finding_ids import is_finding_id
from evident.evidence.errors import Unavailable
from evident.evidence.history.site_memory import (
    ItemKind,
    MemoryItem,
    Signature,
    build_memory,
    build_signature,
    site_key,
)
from evident.evidence.report.order import number_in_stored_order
from evident.evidence.run import Run, now
from evident.evidence.text.normalize import clip, clip_at_word, count
from evident.sandbox.grant import FOLDER_ORIGIN
from evident.sandbox.urls import requested_url

_MOST_ITEMS = 200


class MemoryArguments(Strict, frozen=True):
    action: Literal["recall", "remember", "forget"]
    url: UrlText
    key: Annotated[
        Annotated[str, Meta(max_length=200)] | int | None,
        Meta(
            description="Names the item: a fact's subject, a competitor, a finding's id or index "
            "in source_run. Forget takes a test_id too, or none for the whole site."
        ),
    ] = None
    kind: ItemKind | None = None
    value: Annotated[
        Annotated[str, Meta(max_length=2000)] | None,
        Meta(
            description="For a competitor, “include URL” or “exclude”; for a finding, "
            "“dismissed: why”, “fixed”, “reopened” or any note."
        ),
    ] = None
    source_run: RunId | None = None
    confirm: Annotated[bool, Meta(description="The user said so. Forget needs it.")] = False
    cursor: Cursor = None


async def memory(
    caller: Caller, arguments: MemoryArguments
) -> MemoryResult | Remembered | Forgotten:
    site = resolve_site_key(caller, arguments.url)
    record = await recall_site(caller.actors, site)
    key = None if arguments.key is None else _find_stored_key(record, arguments.key)
    if arguments.action == "recall":
        return describe_site(record, key, arguments.kind)
    if arguments.action == "forget":
        return await _forget(caller, record, key, arguments)
    item = await caller.actors.store.ask(
        SaveMemoryItem(site, await _build_item(caller, record, key, arguments))
    )
    updated = await caller.actors.store.ask(Recall(site))
    is_new_premise = build_memory(updated.items).premises != build_memory(record.items).premises
    tests = describe_site(updated).tests if is_new_premise else ()
    return Remembered(
        site=site, item=item, tests_to_confirm=tuple(t.test_id for t in tests if t.needs_confirming)
    )


def resolve_site_key(caller: Caller, typed: str) -> str:
    """Returns the key under which the site at this address or folder is stored."""
    url = requested_url(typed)
    return site_key(url, caller.greeting.folder if url.origin == FOLDER_ORIGIN else None)


def _find_stored_key(record: SiteRecord, given: str | int) -> str:
    """Returns the stored key for a key in any case, a finding's id or the start of a test's id."""
    typed = " ".join(str(given).split())
    for item in record.items:
        if item.key.casefold() == typed.casefold():
            return item.key
    for item in record.items:
        if item.about and is_finding_id(typed) and item.about.id == typed.lower():
            return item.key
    tests = [e.test.test_id for e in record.tests if e.test.test_id.startswith(typed)]
    return tests[0] if len(tests) == 1 and len(typed) >= 8 else typed


async def _forget(
    caller: Caller, record: SiteRecord, key: str | None, arguments: MemoryArguments
) -> Forgotten:
    keys: list[str | None] = [key]
    if key is None and arguments.kind:  # A kind with no key must not forget the whole site.
        keys = [*dict.fromkeys(item.key for item in record.items if item.kind == arguments.kind)]
    latest = [item.key for item in build_memory(record.items).items]
    tests = [entry.test.test_id for entry in record.tests]
    if not keys or key not in (None, *latest, *tests):
        names = [*latest, *(test_id[:8] for test_id in tests)]
        available = ", ".join(f"“{clip(name, 40)}”" for name in names[:20]) or "nothing"
        wanted = clip(key or arguments.kind or "", 60)
        raise Unavailable(
            "unknown_key", f"Nothing is remembered as “{wanted}”; the site has {available}."
        )
    if not arguments.confirm:
        what = f"everything about {record.site}" if keys == [None] else count(len(keys), "item")
        raise Unavailable(
            "not_confirmed",
            f"This would forget {what}; ask the user, then pass confirm: true (on the command "
            "line, --yes).",
        )
    counts = [await caller.actors.store.ask(Forget(record.site, item)) for item in keys]
    return Forgotten(site=record.site, forgotten=sum(counts))


async def _build_item(
    caller: Caller, record: SiteRecord, key: str | None, arguments: MemoryArguments
) -> MemoryItem:
    if not (value := " ".join((arguments.value or "").split())):
        raise Unavailable("bad_arguments", "There is nothing to remember; give a `value`.")
    latest = {item.key: item for item in build_memory(record.items).items}
    kind = arguments.kind or (latest[key].kind if key in latest else _infer_kind(key))
    source = (
        await _load_source_run(caller, record.site, arguments.source_run)
        if arguments.source_run
        else None
    )
    if not key and kind in ("competitor", "finding_disposition"):
        raise Unavailable("bad_arguments", "Give the competitor's name, or the finding, as `key`.")
    if not key and kind == "fact":
        key = clip_at_word(value, 60)
    elif not key:  # A site has one goal and one audience.
        key = next((item.key for item in latest.values() if item.kind == kind), kind)
    about, source_run = None, source.plan.run_id if source else None
    if kind == "finding_disposition":
        if entry := next((e for e in record.register.findings if e.id == key.lower()), None):
            key, about = choose_disposition_key(record, entry.signature), entry.signature
            source_run = source_run or entry.source_run
        else:
            key, about = _identify_finding(key, source, latest)
    if key in latest and latest[key].kind != kind:
        raise Unavailable(
            "key_taken", f"“{clip(key, 60)}” is the key of a {latest[key].kind}; choose another."
        )
    if key not in latest and len(latest) >= _MOST_ITEMS:
        raise Unavailable("memory_full", f"A site has {_MOST_ITEMS} items at most; forget some.")
    item = MemoryItem(
        key=key,
        kind=kind,
        value=value,
        provenance="user" if arguments.confirm or caller.greeting.operator else "agent",
        source_run=source_run,
        recorded_at=now(),
        about=about,
    )
    if kind == "competitor" and not (item.excludes or item.competitor.url):
        raise Unavailable("bad_arguments", _explain_missing_address(value))
    return item


def _explain_missing_address(value: str) -> str:
    choice, _, address = value.partition(" ")
    if choice.lower() != "include" or not address:
        return "A competitor's `value` is “exclude”, or “include” and its address."
    return (
        f"“{clip(address, 80)}” is not a public address, such as bolt.example. To compare a local "
        "server or a folder, name it with --competitor in each scan."
    )


def _infer_kind(key: str | None) -> ItemKind:
    return "goal" if key == "goal" else "audience" if key == "audience" else "fact"


async def _load_source_run(caller: Caller, site: str, run_id: str) -> Run:
    run = await load_finished_run(caller, run_id)
    if (run_site := run.plan.site_key) != site:
        raise Unavailable("other_site", f"source_run is a run on {run_site}, not on {site}.")
    return run


def choose_disposition_key(record: SiteRecord, finding: Signature) -> str:
    """Returns the key of what was said of the finding before, or else its title if that is free."""
    if said := next((i for i in record.items if i.about and i.about.id == finding.id), None):
        return said.key
    title = clip(finding.title, 200)
    is_taken = any(item.key == title and (not item.about or item.about.id) for item in record.items)
    return finding.id if is_taken else title


def _identify_finding(
    key: str, source: Run | None, items: dict[str, MemoryItem]
) -> tuple[str, Signature | None]:
    """Returns the key and signature to store for a finding's id, index, title or rule."""
    if key in items and not key.isdecimal():
        return key, items[key].about
    findings = number_in_stored_order(source) if source else []
    for item in findings:
        names = (str(item.index), item.finding.title, item.finding.rule)
        if source and (key in names or key.lower() == item.id):
            signature = build_signature(item.finding, source.steps, item.id)
            return clip(item.finding.title, 200), signature
    if key.isdecimal() or is_finding_id(key):
        hint = (
            f"that run has {count(len(findings), 'finding')}" if source else "give source_run too"
        )
        raise Unavailable("unknown_finding", f"There is no finding {key[:9]}; {hint}.")
    return key, Signature(key)
