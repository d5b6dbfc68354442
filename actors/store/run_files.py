"""Saves a run's parts as files in its folder and loads them, following the table in `Run`."""

import gzip
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct, json
from msgspec.structs import replace

from evident.actors.store.messages import PutPart, SaveCompetitor
from evident.actors.store.model_calls import load_model_calls
from evident.actors.store.run_folder import RunFolder
from evident.evidence.capture.step import Step
from evident.evidence.errors import Unavailable
from evident.evidence.gate.records import Gate
from evident.evidence.llm.records import ModelCall
from evident.evidence.run import PARTS, Run
from evident.evidence.run_parts import COMPRESSED, Part
from evident.evidence.run_plan import Plan
from evident.evidence.stored_plan import FORMAT, StoredPlan, flatten_plan, restore_plan

_PNG = b"\x89PNG"
_LARGEST_PLAIN_STEP = 128 * 1024  # bytes


def save_part(folder: RunFolder, request: PutPart, earlier: RunFolder | None = None) -> Struct:
    """Stores the record with its pictures, and returns the record that the folder now has.

    A picture that this run or the `earlier` one has already is stored only once.
    """
    part, record = PARTS[request.name], request.record
    if request.stage and (stages := part.stored_as.stages):
        fields = {name: getattr(record, name) for name in stages[request.stage]}
        save_once(folder, part.stage_file_name(request.stage), fields)
        return record
    file = part.file_name(request.number)
    if file in folder.hashes and not part.is_numbered:
        return folder.read_record(file, type(record))
    pictures: dict[str, bytes] = {}
    if isinstance(record, Step) and isinstance(request.pictures, Sequence):
        record, pictures = _name_step_pictures(part, request.number, record, request.pictures)
    elif isinstance(record, Gate) and isinstance(request.pictures, Mapping):
        record, pictures = _name_gate_pictures(part, request.number, record, request.pictures)
    content = json.encode(record)
    if isinstance(record, Step) and len(content) > _LARGEST_PLAIN_STEP:
        file, content = file + COMPRESSED, gzip.compress(content, compresslevel=5, mtime=0)
    folder.write({**pictures, file: content}, share_with=[folder, *filter(None, [earlier])])
    return record


def save_once(folder: RunFolder, file: str, record: object) -> None:
    """Stores the record, unless an attempt that was interrupted has already stored it."""
    if file not in folder.hashes:
        folder.write({file: json.encode(record)})


def save_plan(folder: RunFolder, plan: Plan) -> None:
    save_once(folder, PARTS["plan"].file_name(), flatten_plan(plan))


def save_competitor(folder: RunFolder, request: SaveCompetitor) -> Step:
    """Stores the pictures of a competitor's page, and returns its step with their file names."""
    earlier = sum(name.startswith("competitor-") and "-0." in name for name in folder.hashes)
    step, pictures = _name_step_pictures(PARTS["context"], earlier, request.step, request.pictures)
    folder.write(pictures)
    return step


def _name_step_pictures(
    part: Part, number: int, step: Step, contents: Sequence[bytes]
) -> tuple[Step, dict[str, bytes]]:
    pictures = {
        part.stored_as.also.format(
            number=number, index=index, format="png" if content.startswith(_PNG) else "jpg"
        ): content
        for index, content in enumerate(contents)
    }
    images = (replace(image, path=file) for image, file in zip(step.images, pictures, strict=True))
    return replace(step, images=tuple(images)), pictures


def _name_gate_pictures(
    part: Part, number: int, gate: Gate, by_role: Mapping[str, bytes]
) -> tuple[Gate, dict[str, bytes]]:
    files = {role: part.stored_as.also.format(number=number, role=role) for role in by_role}
    return replace(gate, pictures=files), {files[role]: by_role[role] for role in by_role}


def load(folder: RunFolder) -> Run:
    folder.require_whole_list()
    return PARTS.run_type(**{part.name: load_part(folder, part) for part in PARTS.fields})


def load_part(folder: RunFolder, part: Part) -> Any:
    """Returns a numbered part as a tuple, and any other part as its record or None."""
    if part.record_type is Plan:
        return load_plan(folder)
    if part.record_type is ModelCall:
        return load_model_calls(folder)
    records = tuple(
        folder.read_record(f, part.record_type) for f in part.select_files(folder.hashes)
    )
    if part.is_numbered:
        return records
    return records[0] if records else _merge_stages(folder, part)


def _merge_stages(folder: RunFolder, part: Part) -> Any:
    fields: dict[str, Any] = {}
    for file in map(part.stage_file_name, part.stored_as.stages or ()):
        if file in folder.hashes:
            fields |= folder.read_record(file, dict[str, Any])
    return msgspec.convert(fields, part.record_type) if fields else None


class _Versioned(Struct):
    format: int


def load_plan(folder: RunFolder) -> Plan:
    """Loads the run's plan, and refuses one that a newer Evident wrote."""
    file = PARTS["plan"].file_name()
    if folder.read_record(file, _Versioned).format > FORMAT:
        raise Unavailable(
            "data_from_newer_version", f"{folder.path} was written by a newer Evident; upgrade."
        )
    return restore_plan(folder.read_record(file, StoredPlan))
