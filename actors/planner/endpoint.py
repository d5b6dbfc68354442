"""Sends one request to an OpenAI-compatible endpoint.

The endpoint is the operator's own, so the address policy for pages does not apply to it.
"""

import base64
import re
from typing import Annotated, Any, NamedTuple

import httpcore2
import msgspec
from msgspec import Meta, Struct

from evident.actors.planner.messages import Endpoint
from evident.evidence.llm.records import Completion, Prompt
from evident.evidence.text.normalize import clip

_MAX_BYTES = 4 * 1024 * 1024
# A server that refuses a field has generated nothing, so the request can be changed and repeated.
# Each entry names a change, and matches the errors that call for it.
_ADAPTATIONS = {
    "max_completion_tokens": re.compile("max_completion_tokens"),
    "no_response_format": re.compile(
        r"response[_ ]format|json[_ ]schema|structured|grammar"
        r"|(?:unsupported|unknown|unrecognized|extra) (?:request )?(?:param|field|argument|input)",
        re.IGNORECASE,
    ),
}
_REFUSED_A_FIELD = (400, 415, 422, 500, 501)
_SHORTEST_KEY = 6  # A local server accepts a dummy key such as "x", which any reply may contain.
_UNREACHED = Completion(
    error="model_url could not be reached", input_tokens=0, output_tokens=0, was_sent=False
)
_Count = Annotated[int, Meta(ge=0, le=10**9)]


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message


class _Details(Struct):
    cached_tokens: _Count | None = None


class _Usage(Struct):
    prompt_tokens_details: _Details | None = None
    prompt_cache_hit_tokens: _Count | None = None  # DeepSeek's name for `cached_tokens`.
    cost: Annotated[float, Meta(ge=0, le=1e6)] | None = None  # OpenRouter reports this.
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None


class _Reply(Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: Any = None  # Decoded separately, so that an odd format does not lose the reply.


class Attempt(NamedTuple):
    completion: Completion
    adaptation: str | None = None  # The change that the server's refusal calls for.


async def send_prompt(
    pool: httpcore2.AsyncConnectionPool,
    endpoint: Endpoint,
    prompt: Prompt,
    adapted: tuple[str, ...],
) -> Attempt:
    """Sends the prompt once, with the changes named in `adapted`. A failure is returned."""
    authorization = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    body = bytearray()
    try:
        async with pool.stream(
            "POST",
            f"{endpoint.url}/chat/completions",
            headers=[*{"content-type": "application/json", **authorization}.items()],
            content=msgspec.json.encode(_build_body(endpoint, prompt, adapted)),
        ) as response:
            async for chunk in response.aiter_stream():
                body += chunk
                if len(body) > _MAX_BYTES:
                    return Attempt(Completion(error=f"its reply was over {_MAX_BYTES:,} bytes"))
    except httpcore2.ConnectError:
        return Attempt(_UNREACHED)
    except (httpcore2.NetworkError, httpcore2.ProtocolError):
        return Attempt(Completion(error="the connection to model_url was lost"))
    raw = body.decode(errors="replace")
    if len(endpoint.key) >= _SHORTEST_KEY:  # Some servers repeat the key in their errors.
        raw = raw.replace(endpoint.key, "[key]")
    if response.status == 200:
        return Attempt(_parse_completion(raw))
    asked_for = (
        name
        for name, pattern in _ADAPTATIONS.items()
        if name not in adapted and pattern.search(raw)
    )
    error_text = f"model_url answered HTTP {response.status}: {_shorten(raw)}"
    refusal = Completion(
        error=error_text, status=response.status, raw=raw, input_tokens=0, output_tokens=0
    )
    return Attempt(refusal, next(asked_for, None) if response.status in _REFUSED_A_FIELD else None)


def _build_body(endpoint: Endpoint, prompt: Prompt, adapted: tuple[str, ...]) -> dict[str, Any]:
    images = [
        {
            "type": "image_url",
            "image_url": {"url": f"data:{i.mime_type};base64,{base64.b64encode(i.data).decode()}"},
        }
        for i in prompt.images
    ]
    content = [{"type": "text", "text": prompt.text}, *images] if images else prompt.text
    limit = "max_completion_tokens" if "max_completion_tokens" in adapted else "max_tokens"
    request = {
        "model": endpoint.model,
        "messages": [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": content},
        ],
        limit: prompt.max_tokens,
    }
    if "no_response_format" in adapted:
        return request
    schema = {"name": prompt.purpose, "schema": prompt.schema}
    return {**request, "response_format": {"type": "json_schema", "json_schema": schema}}


def _shorten(raw: str) -> str:
    return clip(" ".join(raw.split()), 200)


def _parse_completion(raw: str) -> Completion:
    try:
        reply = msgspec.json.decode(raw, type=_Reply)
        message = reply.choices[0].message
    except (msgspec.DecodeError, IndexError):
        return Completion(error=f"model_url sent no completion: {_shorten(raw)}", raw=raw)
    content = message.content or message.refusal or ""
    try:
        used = msgspec.convert(reply.usage, _Usage, strict=False)
    except msgspec.ValidationError:
        used = _Usage()
    details = used.prompt_tokens_details
    return Completion(
        text=content if isinstance(content, str) else "".join(part.text for part in content),
        model=reply.model or "",
        input_tokens=used.prompt_tokens,
        output_tokens=used.completion_tokens,
        cached_tokens=details.cached_tokens if details else used.prompt_cache_hit_tokens,
        cost=used.cost,
        raw=raw,
    )
