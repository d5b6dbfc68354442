"""A run's records as the files of its folder."""

from typing import Any

import msgspec
from msgspec import json
from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.model_calls import load_model_calls
from evident.actors.store.run_folder import RunFolder, _Record
from evident.evidence.answers.records import STAGES, AiAnswers, Analysis
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import HostReview, ModelReview, Review
from evident.evidence.gate.records import Gate
from evident.evidence.history.records import History
from evident.evidence.navigation.model_choices import Planning
from evident.evidence.run import FORMAT, Plan, Receipt, Run
from evident.evidence.second_opinion.records import SecondOpinion
from evident.evidence.verify.records import Verification

_PNG = b"\x89PNG"


def save(folder: RunFolder, records: dict[str, object]) -> None:
    """Records that an interrupted attempt already wrote stay as they are."""
    named = {f"{name}.json": record for name, record in records.items() if record is not None}
    folder.write({n: json.encode(r) for n, r in named.items() if n not in folder.hashes})


def save_step(folder: RunFolder, request: m.SaveStep) -> Step:
    stem = f"step-{request.index:03}"
    step, pictures = _named(stem, request.step, request.pictures)
    folder.write({**pictures, f"{stem}.json": json.encode(step)})
    return step


def save_competitor(folder: RunFolder, request: m.SaveCompetitor) -> Step:
    earlier = sum(name.startswith("competitor-") and "-0." in name for name in folder.hashes)
    step, pictures = _named(f"competitor-{earlier}", request.step, request.pictures)
    folder.write(pictures)
    return step


def _named(stem: str, step: Step, contents: tuple[bytes, ...]) -> tuple[Step, dict[str, bytes]]:
    pictures = {
        f"{stem}-{number}.{'png' if content.startswith(_PNG) else 'jpg'}": content
        for number, content in enumerate(contents)
    }
    images = zip(step.images, pictures, strict=True)
    return replace(
        step, images=tuple(replace(image, path=name) for image, name in images)
    ), pictures


def save_gate(folder: RunFolder, request: m.SaveGate) -> Gate:
    stem = f"gate-{request.number:03}"
    gate = replace(request.gate, pictures={role: f"{stem}-{role}.png" for role in request.pictures})
    pictures = {gate.pictures[role]: content for role, content in request.pictures.items()}
    folder.write({**pictures, f"{stem}.json": json.encode(gate)})
    return gate


def save_stage(folder: RunFolder, request: m.SaveStage) -> None:
    settled = {name: getattr(request.context, name) for name in STAGES[request.stage]}
    save(folder, {f"context-{request.stage}": settled})


def _staged_context(folder: RunFolder) -> AiAnswers | None:
    settled: dict[str, Any] = {}
    for stage in STAGES:
        if (name := f"context-{stage}.json") in folder.hashes:
            settled |= folder.record(name, dict[str, Any])
    return msgspec.convert(settled, AiAnswers) if settled else None


def save_host_review(folder: RunFolder, review: HostReview) -> None:
    save(folder, {"host-review": review})
    if folder.read("host-review.json") != json.encode(review):
        raise Unavailable(
            "review_exists",
            "This run has its review, which cannot be changed; scan again for another.",
        )


def optional(folder: RunFolder, name: str, kind: type[_Record]) -> _Record | None:
    return folder.record(name, kind) if name in folder.hashes else None


class _Versioned(msgspec.Struct):
    format: int


def plan_in(folder: RunFolder) -> Plan:
    if folder.record("plan.json", _Versioned).format > FORMAT:
        raise Unavailable(
            "data_from_newer_version", f"{folder.path} was written by a newer Evident; upgrade."
        )
    return folder.record("plan.json", Plan)


def load(folder: RunFolder) -> Run:
    folder.require_whole_list()
    plan = plan_in(folder)
    steps = sorted(name for name in folder.hashes if name.startswith("step-") and "json" in name)
    gates = sorted(n for n in folder.hashes if n.startswith("gate-") and n.endswith(".json"))
    plannings = sorted(name for name in folder.hashes if name.startswith("planning-"))
    return Run(
        plan=plan,
        steps=tuple(folder.record(name, Step) for name in steps),
        survey=optional(folder, "survey.json", Survey),
        review=optional(folder, "review.json", Review),
        receipt=optional(folder, "receipt.json", Receipt),
        plannings=tuple(folder.record(name, Planning) for name in plannings),
        model_review=optional(folder, "model-review.json", ModelReview),
        host_review=optional(folder, "host-review.json", HostReview),
        second_opinion=optional(folder, "second-opinion.json", SecondOpinion),
        host_opinion=optional(folder, "host-opinion.json", SecondOpinion),
        context=optional(folder, "host-context.json", AiAnswers) or _staged_context(folder),
        analysis=optional(folder, "competitor-analysis.json", Analysis),
        history=optional(folder, "history.json", History),
        verification=optional(folder, "verification.json", Verification),
        gates=tuple(folder.record(name, Gate) for name in gates),
        model_calls=load_model_calls(folder),
    )
