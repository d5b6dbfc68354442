"""Evident in Hermes. It needs only the standard library, and registering it starts nothing."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from . import bridge, commands, intake, proof, tools, verifiers

_HERE = Path(__file__).parent
_SKILLS = {
    "evidence-loop": "Review a website with Evident, and check a change to it.",
    "evidence-diagrams": "Draw what an Evident run shows, and nothing that it does not.",
}


def register(ctx: Any) -> None:
    proving = proof.Hooks(ctx)
    for schema in json.loads((_HERE / "tools.json").read_text(encoding="utf-8")):
        name = schema["name"]
        handler = proving.check_draft if name == "evident_proof" else partial(tools.call, ctx, name)
        ctx.register_tool(name=name, toolset="evident", schema=schema, handler=handler)
    about = "Review a website, with evidence"
    ctx.register_command("evident", partial(commands.in_chat, ctx), about)
    ctx.register_cli_command(
        "evident", about, commands.add_arguments, partial(commands.in_terminal, ctx)
    )
    for name, description in _SKILLS.items():
        ctx.register_skill(name, _HERE / "skills" / name / "SKILL.md", description)
    # Hermes heeds the first `pre_verify` hook that speaks, and the verifiers speak once a turn.
    verifiers.Verifiers(ctx).register()
    ctx.register_hook("pre_llm_call", intake.before_turn)
    proving.register()
    if hasattr(ctx, "register_system_prompt_section"):
        ctx.register_system_prompt_section(bridge.NAME, intake.briefing())
