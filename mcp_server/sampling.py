"""Prompts and completions, in the terms of MCP sampling."""

import base64

from mcp import types

from evident.evidence.llm.calls import Completion, Prompt


def messages(prompt: Prompt) -> list[types.SamplingMessage]:
    """One block to a message, which is all that the older protocol allows."""
    images = (
        types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.mime_type)
        for image in prompt.images
    )
    blocks: list[types.TextContent | types.ImageContent] = [
        types.TextContent(text=prompt.text),
        *images,
    ]
    return [types.SamplingMessage(role="user", content=block) for block in blocks]


def request(prompt: Prompt) -> types.CreateMessageRequest:
    return types.CreateMessageRequest(
        params=types.CreateMessageRequestParams(
            messages=messages(prompt), system_prompt=prompt.system, max_tokens=prompt.max_tokens
        )
    )


def completion(reply: object) -> Completion:
    """Sampling reports no usage."""
    if not isinstance(reply, types.CreateMessageResult | types.CreateMessageResultWithTools):
        return Completion(error="the client sent no answer to the sampling request")
    blocks = reply.content if isinstance(reply.content, list) else [reply.content]
    text = "".join(block.text for block in blocks if isinstance(block, types.TextContent))
    return Completion(text=text, model=reply.model)
