"""The Hermes plugin. It needs only the standard library, and registering it starts no process."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from . import commands, review_intent
from .proof_hooks import ProofHooks
from .settings import PLUGIN_NAME
from .tool_handler import call_tool
from .verifier.hooks import VerifierHooks

_FOLDER = Path(__file__).parent
_SKILLS = {
    "evidence-loop": "Review a website with Evident, and check a change to it.",
    "evidence-diagrams": "Draw what an Evident run shows, and nothing that it does not.",
}


def register(ctx: Any) -> None:
    """Registers Evident's tools, commands, skills and hooks. Hermes calls it to load the plugin."""
    proof_hooks = ProofHooks(ctx)
    for schema in json.loads((_FOLDER / "tools.json").read_text(encoding="utf-8")):
        name = schema["name"]
        is_proof = name == "evident_proof"
        handler = proof_hooks.check_draft if is_proof else partial(call_tool, ctx, name)
        ctx.register_tool(name=name, toolset="evident", schema=schema, handler=handler)
    summary = "Review a website, with evidence"
    ctx.register_command("evident", partial(commands.run_in_chat, ctx), summary)
    ctx.register_cli_command(
        "evident", summary, commands.add_arguments, partial(commands.run_in_terminal, ctx)
    )
    for name, description in _SKILLS.items():
        ctx.register_skill(name, _FOLDER / "skills" / name / "SKILL.md", description)
    # Hermes acts only on the first `pre_verify` hook that returns a message. The verifiers come
    # first because they return one at most once in a turn, so the proof hook still gets its chance.
    VerifierHooks(ctx).register()
    ctx.register_hook("pre_llm_call", review_intent.add_review_briefing)
    proof_hooks.register()
    if hasattr(ctx, "register_system_prompt_section"):
        ctx.register_system_prompt_section(PLUGIN_NAME, review_intent.read_briefing())
