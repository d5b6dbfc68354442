"""Each view of `evident status` as a sheet."""

from collections.abc import Callable, Iterable

from evident.daemon.cli.output.terminal import Json
from evident.evidence.report.tables import Sheet, Table
from evident.evidence.text.normalize import count

_COSTS = ("Calls", "Tokens in", "Cached", "Tokens out", "Spend")
_RELIABILITY = ("replies", "format_failures", "malformed_pieces", "findings", "unbound_quotes")


def daemon(result: Json) -> Sheet:
    def spent(active_run: Json) -> str:
        meters = (meter for meter, limit in active_run["limits"].items() if limit)
        return ", ".join(
            f"{active_run['spent'][m]:,} of {active_run['limits'][m]:,} {_words(m)}" for m in meters
        )

    runs = ((r["run_id"][:8], r["url"], r["stage"], spent(r)) for r in result["runs"])
    return Sheet(
        "The daemon",
        f"Evident {result['version']}, pid {result['pid']}, up {result['uptime_seconds']} s, "
        f"{result['memory_bytes'] / 1e6:.0f} MB in all processes",
        (f"Data folder: {result['home']}",),
        (
            _listed("Actors", result["actors"], "name", "pid", "state", "restarts"),
            _table("Runs in flight", ("Run", "Target", "Stage", "Spent"), runs, "None."),
        ),
    )


def doctor(result: Json) -> Sheet:
    rows = (("ok" if c["ok"] else "FAILED", c["name"], c["detail"]) for c in result["checks"])
    failed = sum(not check["ok"] for check in result["checks"])
    headline = f"{count(failed, 'check')} failed" if failed else "This machine can do the job"
    notes = _rebuilding(result["rebuilt"]) if "rebuilt" in result else ()
    return Sheet(
        "Doctor", headline, notes, (_table("Checks", ("Result", "Check", "Detail"), rows),)
    )


def _rebuilding(rebuilt: Json) -> tuple[str, ...]:
    return (
        f"The index was rebuilt from {count(rebuilt['runs'], 'run')}: {rebuilt['added']:,} added, "
        f"{rebuilt['dropped']:,} dropped for having no folder.",
        *rebuilt["notes"],
    )


def costs(result: Json) -> Sheet:
    total = result["total"]
    silent = count(total["calls_of_unknown_usage"], "call")
    notes = (
        _ceilings(result["today"]),
        total["calls_of_unknown_usage"] and f"Token counts leave out {silent} that gave none.",
        total["calls_of_unknown_spend"]
        and "Set model_prices to estimate what hosts do not report.",
    )
    tables = (
        _table(f"By {key}", (key.capitalize(), *_COSTS), map(_cost_row, result[f"by_{key}"]))
        for key in ("day", "model", "site", "run")
        if total["calls"]
    )
    headline = f"{count(total['calls'], 'model call')}; spend: {_spend(total)}"
    return _over_runs(
        result, "Costs", headline if total["calls"] else "No model calls", notes, tables
    )


def quality(result: Json) -> Sheet:
    tests = ", ".join(f"{n} {_words(name)}" for name, n in result["tests_by_outcome"].items() if n)
    said = f"{result['findings_accepted']} accepted and {result['findings_rejected']} rejected"
    tables = (
        _listed("Saved tests", result["tests"], "last_outcome", "at", "test_id", "site", "title"),
        _listed("Findings", result["findings_by_day"], "day", "accepted", "rejected"),
        _listed("By model", result["by_model"], "model", *_RELIABILITY),
        _listed("By day", result["by_day"], "day", "model", *_RELIABILITY),
    )
    headline = f"Saved tests: {tests or 'none'}"
    return _over_runs(result, "Quality", headline, [f"Findings, by your word: {said}."], tables)


def exposure(result: Json) -> Sheet:
    sent = ("model", "route", "server", "site", "calls", "characters", "pictures", "purposes")
    tables = (
        _listed("Posture", result["posture"], "level", "topic", "detail"),
        _listed("Sent to models", result["models"], *sent),
        _listed("Hosts contacted", result["hosts"], "origin", "requests", "runs", "last_at", "why"),
    )
    headline = f"{count(len(result['hosts']), 'host')} contacted"
    return _over_runs(result, "Exposure", headline, [result["posture"][0]["detail"]], tables)


def proof(result: Json) -> Sheet:
    def doubt(entry: Json) -> str:
        doubted = [claim for claim in entry["claims"] if claim["status"] != "proven"]
        said = (f"[{c['status']}] “{c['words']}”: {c['reason']}" for c in doubted[:3])
        return entry["error"] or " ".join(said)

    verdicts, claims = (
        ", ".join(f"{n} {name}" for name, n in result[key].items())
        for key in ("verdicts", "claims")
    )
    rows = ((_cell("at", e["at"]), e["verdict"], e["mode"], doubt(e)) for e in result["recent"])
    recent = _table("Recent verdicts", ("At (UTC)", "Verdict", "Mode", "In doubt"), rows, "None.")
    notes = (f"proof_mode is {result['mode']}.", f"Claims: {claims or 'none'}.")
    return Sheet("Proof", f"Verdicts: {verdicts}", notes, (recent,))


SHEETS: dict[str, Callable[[Json], Sheet]] = {
    view.__name__: view for view in (daemon, doctor, costs, quality, exposure, proof)
}


def _over_runs(
    result: Json, title: str, headline: str, notes: Iterable[str], tables: Iterable[Table]
) -> Sheet:
    lost = len(result["unreadable_runs"])
    scope = f"Over {count(result['stored_runs'], 'stored run')}." + (
        f" {lost} more could not be read; see `evident doctor`." if lost else ""
    )
    return Sheet(title, headline, (*filter(None, notes), scope), tuple(tables))


def _ceilings(today: Json) -> str:
    used = []
    if tokens := today["max_daily_tokens"]:
        used.append(f"{today['tokens']:,} of {tokens:,} tokens")
    if spend := today["max_daily_spend"]:
        used.append(f"{_dollars(today['spend'])} of {_dollars(spend)}")
    if not used:
        return "There is no daily ceiling; max_daily_spend or max_daily_tokens sets one."
    return f"Today (UTC), as the ceiling counts it: {' and '.join(used)}."


def _cost_row(cost: Json) -> tuple[object, ...]:
    share = "unknown" if cost["cache_share"] is None else f"{cost['cache_share']:.0%}"
    return (
        cost["name"],
        cost["calls"],
        cost["input_tokens"],
        share,
        cost["output_tokens"],
        _spend(cost),
    )


def _spend(cost: Json) -> str:
    if cost["basis"] == "partly_unknown":
        unknown = count(cost["calls_of_unknown_spend"], "call")
        return f"{_dollars(cost['spend'])}, and {unknown} unknown"
    return "unknown" if cost["spend"] is None else f"{_dollars(cost['spend'])} {cost['basis']}"


def _dollars(amount: float | None) -> str:
    return "an unknown sum" if amount is None else f"${amount:,.{2 if amount >= 1 else 4}f}"


def _listed(title: str, items: list[Json], *fields: str) -> Table:
    heading = tuple(_words(field).capitalize() for field in fields)
    rows = ([_cell(field, item[field]) for field in fields] for item in items)
    return _table(title, heading, rows, "None.")


def _cell(field: str, value: object) -> object:
    if field in ("at", "last_at") and value:
        return str(value)[:16].replace("T", " ")
    return str(value) if field == "pid" and value else value


def _table(
    title: str, heading: tuple[str, ...], rows: Iterable[Iterable[object]], otherwise: str = ""
) -> Table:
    return Table(title, heading, tuple(tuple(map(_text, row)) for row in rows), otherwise)


def _text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    return f"{value:,}" if isinstance(value, int) else str(value or "-")


def _words(name: str) -> str:
    return name.replace("_", " ")
