"""Reads what a call used and cost, from the forms in which providers report it."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from evident.evidence.llm.records import Completion

_Count = Annotated[int, Meta(ge=0, le=10**9)] | None
_Dollars = Annotated[float, Meta(ge=0, le=1e6)] | None


class _Details(Struct):
    """The fields of all of a usage's inner objects."""

    cached_tokens: _Count = None
    cache_read_input_tokens: _Count = None
    reasoning_tokens: _Count = None
    web_search_requests: _Count = None
    upstream_inference_cost: _Dollars = None
    total_cost: _Dollars = None


class _Usage(Struct):
    prompt_tokens: _Count = None
    completion_tokens: _Count = None
    input_tokens: _Count = None
    output_tokens: _Count = None
    total_tokens: _Count = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    input_tokens_details: _Details | None = None
    output_tokens_details: _Details | None = None
    prompt_cache_hit_tokens: _Count = None  # DeepSeek's name for `cached_tokens`.
    server_tool_use_details: _Details | None = None
    server_tool_use: _Details | None = None
    cost: _Dollars | _Details = None  # OpenRouter gives a number, and Perplexity an object.
    cost_details: _Details | None = None
    is_byok: bool | None = None


def read_usage(given: object) -> Completion:
    """Returns a completion that has only its usage. What was not reported stays unknown."""
    try:
        used = msgspec.convert(given, _Usage, strict=False)
    except msgspec.ValidationError:
        return Completion()
    read = used.input_tokens if used.prompt_tokens is None else used.prompt_tokens
    cache = used.prompt_tokens_details or used.input_tokens_details or _Details()
    cached = (cache.cached_tokens, cache.cache_read_input_tokens, used.prompt_cache_hit_tokens)
    tools = used.server_tool_use_details or used.server_tool_use or _Details()
    return Completion(
        input_tokens=read,
        output_tokens=_count_output(used, read),
        cached_tokens=next((count for count in cached if count is not None), None),
        cost=_sum_cost(used),
        searches=tools.web_search_requests or 0,
    )


def _count_output(used: _Usage, read: int | None) -> int | None:
    """Counts the output with its reasoning, which some providers give only in other fields."""
    written = used.output_tokens if used.completion_tokens is None else used.completion_tokens
    if written is None:
        return None
    details = used.completion_tokens_details or used.output_tokens_details or _Details()
    thought = details.reasoning_tokens or 0
    by_total = 0 if read is None else (used.total_tokens or 0) - read
    return max(by_total, written + thought * (thought > written))


def _sum_cost(used: _Usage) -> float | None:
    """Returns the whole cost. With the operator's own key, OpenRouter's `cost` is only its fee."""
    cost = used.cost.total_cost if isinstance(used.cost, _Details) else used.cost
    if not used.is_byok:
        return cost
    upstream = (used.cost_details or _Details()).upstream_inference_cost
    return None if upstream is None else (cost or 0) + upstream
