"""Converts prompts to MCP sampling requests, and the client's replies to completions."""

import base64

from mcp import types

from evident.evidence.llm.records import Completion, Prompt


def build_messages(prompt: Prompt) -> list[types.SamplingMessage]:
    """Returns one message for each block, because the older protocol allows no more."""
    images = (
        types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.mime_type)
        for image in prompt.images
    )
    blocks: list[types.TextContent | types.ImageContent] = [
        types.TextContent(text=prompt.text),
        *images,
    ]
    return [types.SamplingMessage(role="user", content=block) for block in blocks]


def build_request(prompt: Prompt) -> types.CreateMessageRequest:
    return types.CreateMessageRequest(
        params=types.CreateMessageRequestParams(
            messages=build_messages(prompt),
            system_prompt=prompt.system,
            max_tokens=prompt.max_tokens,
        )
    )


def to_completion(reply: object) -> Completion:
    """Converts the client's reply. It has no token counts, because sampling reports none."""
    if not isinstance(reply, types.CreateMessageResult | types.CreateMessageResultWithTools):
        return Completion(error="the client sent no answer to the sampling request")
    blocks = reply.content if isinstance(reply.content, list) else [reply.content]
    text = "".join(block.text for block in blocks if isinstance(block, types.TextContent))
    return Completion(text=text, model=reply.model)
