"""Asks the chat's own model a question."""

import asyncio
import base64
import threading
from concurrent.futures import Future
from functools import cache
from typing import Any


def ask_chat_model(ctx: Any, prompt: dict[str, Any]) -> Future[dict[str, Any]]:
    """Takes the fields of a `Prompt`, and returns those of a `Completion`."""
    return asyncio.run_coroutine_threadsafe(_call_model(ctx, prompt), _start_loop())


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    """All calls share one loop, because Hermes closes its client when another loop asks for it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _call_model(ctx: Any, prompt: dict[str, Any]) -> dict[str, Any]:
    """Never raises. The completion holds an error if the call failed."""
    images = (
        {"type": "image", "data": base64.b64decode(image["data"]), "mime_type": image["mime_type"]}
        for image in prompt["images"]
    )
    try:
        # No schema is passed, because Hermes would drop the text and usage of a reply that does not
        # match it. Our timeout is the shorter one, because Hermes's sends the request three times.
        async with asyncio.timeout(prompt["seconds"]):
            result = await ctx.llm.acomplete_structured(
                system_prompt=prompt["system"],
                instructions="The input follows.",
                input=[{"type": "text", "text": prompt["text"]}, *images],
                json_mode=bool(prompt["schema"]),
                max_tokens=prompt["max_tokens"],
                timeout=prompt["seconds"] + 5,
                purpose=f"evident.{prompt['purpose']}",
            )
    except TimeoutError:
        return {"error": f"timeout: no reply within {prompt['seconds']} s", "timed_out": True}
    except Exception as error:  # Each provider has its own errors, whose messages may hold a key.
        status = code if isinstance(code := getattr(error, "status_code", None), int) else None
        cause = f"HTTP {status}" if status else type(error).__name__
        return {"error": f"Hermes's model failed with {cause}", "status": status, "raw": cause}
    return {
        "text": result.text or "",
        "model": result.model or "",
        "input_tokens": result.usage.input_tokens or None,
        "output_tokens": result.usage.output_tokens or None,
        # Hermes also gives 0 when the provider reported nothing, so 0 is taken as unknown.
        "cached_tokens": result.usage.cache_read_tokens or None,
        "cost": result.usage.cost_usd,
    }
