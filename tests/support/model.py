"""A scripted model, behind a real OpenAI-compatible HTTP endpoint on loopback."""

import json

from tests.support.web import Reply

PATH = "/v1/chat/completions"
EXPLANATION = {
    "summary": "The page gives a price for phone support.",
    "observations": [{"step": 0, "text": "It is $42."}, {"step": 99, "text": "Made up."}],
    "assumptions": [],
    "limitations": ["One page was read."],
}


def says(content, model="scripted-served", **usage):
    reply = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [
            {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": content},
            }
        ],
        "usage": {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150, **usage},
    }
    return Reply(json.dumps(reply), type="application/json")


def streams(content=None, tool=None, arguments=None):
    """One turn of a chat: words, or a call of a tool."""
    call = {
        "index": 0,
        "id": f"call-{tool}",
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(arguments)},
    }
    delta = {"role": "assistant", **({"tool_calls": [call]} if tool else {"content": content})}
    choices = (
        {"delta": delta, "finish_reason": None},
        {"delta": {}, "finish_reason": "tool_calls" if tool else "stop"},
    )
    chunks = (
        {
            "id": "scripted",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, **choice}],
        }
        for choice in choices
    )
    return Reply(
        "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n",
        type="text/event-stream",
    )


def requests_to(server):
    return [json.loads(seen.body) for seen in server.seen if seen.path == PATH]
