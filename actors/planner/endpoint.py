"""Sends one request to an OpenAI-compatible endpoint."""

import httpcore2
import msgspec
from msgspec.structs import replace

from evident.actors.planner.messages import Endpoint
from evident.actors.planner.reply_bodies import read_completion
from evident.actors.planner.request_bodies import build_request
from evident.actors.planner.service_client import MAX_BYTES, ReplyTooLarge, ServiceClient
from evident.actors.retry_after import parse_retry_after
from evident.evidence.llm.records import Completion, ModelRequest
from evident.evidence.text.normalize import tidy

_SHORTEST_KEY = 6  # A local server accepts a dummy key such as "x", which any reply may contain.


async def send_request(client: ServiceClient, endpoint: Endpoint, sent: ModelRequest) -> Completion:
    """Sends the request once. A failure is returned as a completion with an `error`."""
    path, body = build_request(endpoint, sent)
    base, mark, query = endpoint.url.partition("?")
    headers = {"content-type": "application/json"}
    if endpoint.key:
        headers["authorization"] = f"Bearer {endpoint.key}"
    if endpoint.key and query:  # Only Azure has a query, and it takes a key in a header of its own.
        headers["api-key"] = endpoint.key
    try:
        url = f"{base}/{path}{mark}{query}"
        reply = await client.send(url, endpoint.proxy, headers, msgspec.json.encode(body))
    except ReplyTooLarge:
        return Completion(error=f"its reply was over {MAX_BYTES:,} bytes")
    except (httpcore2.ConnectError, httpcore2.ProxyError):
        error = f"model_url could not be reached{' through the proxy' * bool(endpoint.proxy)}"
        return Completion(error=error, input_tokens=0, output_tokens=0, was_sent=False)
    except (httpcore2.NetworkError, httpcore2.ProtocolError):
        return Completion(error="the connection to model_url was lost")
    raw = reply.text
    if len(endpoint.key) >= _SHORTEST_KEY:  # Some servers repeat the key in their errors.
        raw = raw.replace(endpoint.key, "[key]")
    completion = (
        read_completion(raw) if reply.status == 200 else _describe_refusal(reply.status, raw)
    )
    if completion.status not in (429, 503):
        return completion
    return replace(completion, retry_after=parse_retry_after(reply.headers.get("retry-after", "")))


def _describe_refusal(status: int, raw: str) -> Completion:
    error = f"model_url answered HTTP {status}: {tidy(raw, 200)}"
    return Completion(error=error, status=status, raw=raw, input_tokens=0, output_tokens=0)
