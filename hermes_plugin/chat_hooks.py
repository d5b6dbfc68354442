"""Registers hooks that are about the user's conversation."""

from collections.abc import Callable
from typing import Any

from tools.skill_provenance import is_background_review


def register_chat_hooks(ctx: Any, **hooks: Callable[..., object]) -> None:
    """Hermes's review of its own skills and memory uses the chat's session, and is skipped."""
    for name, hook in hooks.items():
        ctx.register_hook(name, _skip_background_review(hook))


def _skip_background_review(hook: Callable[..., object]) -> Callable[..., object]:
    def call(**arguments: object) -> object:
        return None if is_background_review() else hook(**arguments)

    return call
