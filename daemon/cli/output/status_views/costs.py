"""The status view of what model calls have cost."""

from evident.daemon.cli.output.status_views.tables import make_table, note_runs_counted
from evident.daemon.results.usage import Costs, Today
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.text.normalize import count
from evident.evidence.usage.records import Cost

_COLUMNS = ("Calls", "Tokens in", "Cached", "Tokens out", "Spend")


def build_sheet(result: Costs) -> Sheet:
    total, notes = result.total, [_describe_ceilings(result.today)]
    if total.calls_of_unknown_usage:
        unreported = count(total.calls_of_unknown_usage, "call")
        notes.append(f"Token counts leave out {unreported} that reported no usage.")
    if total.calls_of_unknown_usage and total.calls_of_unknown_spend:
        notes.append("A call's spend cannot be estimated without its token counts.")
    if total.calls_of_unknown_spend > total.calls_of_unknown_usage:  # Some lack only a price.
        notes.append("Set model_prices to estimate what hosts do not report.")
    groups = {
        "day": result.by_day,
        "model": result.by_model,
        "site": result.by_site,
        "run": result.by_run,
    }
    tables = tuple(
        make_table(f"By {key}", (key.capitalize(), *_COLUMNS), map(_make_row, costs))
        for key, costs in groups.items()
        if total.calls
    )
    headline = f"{count(total.calls, 'model call')}; spend: {_describe_spend(total)}"
    sheet = Sheet("Costs", headline if total.calls else "No model calls", tuple(notes), tables)
    return note_runs_counted(sheet, result.stored_runs, len(result.unreadable_runs))


def _describe_ceilings(today: Today) -> str:
    used = []
    if today.max_daily_tokens:
        used.append(f"{today.tokens:,} of {today.max_daily_tokens:,} tokens")
    if today.max_daily_spend:
        used.append(f"{_format_dollars(today.spend)} of {_format_dollars(today.max_daily_spend)}")
    if not used:
        return "There is no daily ceiling; max_daily_spend or max_daily_tokens sets one."
    return f"Today (UTC), counted towards the daily ceiling: {' and '.join(used)}."


def _make_row(cost: Cost) -> tuple[object, ...]:
    cached = "unknown" if cost.cache_share is None else f"{cost.cache_share:.0%}"
    spend = _describe_spend(cost)
    return cost.name, cost.calls, cost.input_tokens, cached, cost.output_tokens, spend


def _describe_spend(cost: Cost) -> str:
    if cost.basis == "partly_unknown":
        unknown = count(cost.calls_of_unknown_spend, "call")
        return f"{_format_dollars(cost.spend)}, and {unknown} unknown"
    return "unknown" if cost.spend is None else f"{_format_dollars(cost.spend)} {cost.basis}"


def _format_dollars(amount: float | None) -> str:
    return "an unknown sum" if amount is None else f"${amount:,.{2 if amount >= 1 else 4}f}"
