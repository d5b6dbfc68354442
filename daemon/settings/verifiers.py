"""Reads the operator's verifiers and review priorities."""

import difflib
from pathlib import Path

from evident.evidence.errors import Unavailable
from evident.evidence.second_opinion.records import Verifier, VerifierConfig
from evident.evidence.text.normalize import clip, decode_user_file, strip_unprintable, to_one_line

MOST_VERIFIERS = 8
VERIFIERS_NAMES = ("verifier.yml", "verifier.yaml", "verifiers.yml", "verifiers.yaml")
PRIORITIES_NAMES = ("verifier.md", "verifiers.md")
_LARGEST_BYTES = 64 * 1024
_LONGEST_PRIORITIES = 4000
_FIELD_LENGTHS = {"name": 60, "brief": 2000, "model": 200, "enabled": 10, "tools": 10}
_SYNONYMS = {"instructions": "brief", "prompt": "brief", "advisors": "verifiers"}
_YES, _NO = ("true", "yes", "on", "1", ""), ("false", "no", "off", "0")


def read_verifier_config(home: Path) -> VerifierConfig:
    """Reads verifier.yml and VERIFIER.md. The default is one verifier with no brief."""
    try:
        listed, priorities = find_file(home, VERIFIERS_NAMES), find_file(home, PRIORITIES_NAMES)
        verifiers = read_verifiers(listed) if listed else ()
        return VerifierConfig(
            verifiers or VerifierConfig().verifiers,
            read_priorities(priorities) if priorities else "",
        )
    except OSError as error:
        raise Unavailable.for_file(error) from None


def find_file(home: Path, names: tuple[str, ...]) -> Path | None:
    found = sorted(path for path in home.iterdir() if path.name.lower() in names)
    if found[1:]:
        raise file_error(found[0], f"and {found[1].name} both exist; keep one of them")
    return found[0] if found else None


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise file_error(path, "is not a file; put one there, or remove it")
    with path.open("rb") as file:
        content = file.read(_LARGEST_BYTES + 1)
    if len(content) > _LARGEST_BYTES:
        raise file_error(path, f"is over {_LARGEST_BYTES // 1024} KiB; shorten it")
    return strip_unprintable("\n".join(decode_user_file(content).splitlines()))


def read_priorities(path: Path) -> str:
    if len(text := _read_text(path).strip()) > _LONGEST_PRIORITIES:
        raise file_error(path, f"is over {_LONGEST_PRIORITIES:,} characters; shorten it")
    return text


def read_verifiers(path: Path) -> tuple[Verifier, ...]:
    entries = _read_entries(path)
    listed = (_parse_verifier(path, number, entry) for number, entry in enumerate(entries, 1))
    verifiers = tuple(filter(None, listed))
    if entries and not verifiers:
        raise file_error(path, "has no verifier that is enabled; enable one, or remove the file")
    if len(verifiers) > MOST_VERIFIERS:
        raise file_error(path, f"has {len(verifiers)} verifiers; keep {MOST_VERIFIERS} at most")
    names = [verifier.name.casefold() for verifier in verifiers]
    if duplicate := next((v.name for v in verifiers if names.count(v.name.casefold()) > 1), None):
        raise file_error(path, f"has two verifiers named “{duplicate}”; rename one")
    return verifiers


def _read_entries(path: Path) -> list[object]:
    """Returns the file's entries. They may be a list or a mapping, under `verifiers` or not."""
    given = _read_yaml(path)
    if isinstance(given, dict) and "verifiers" in (keyed := _normalize_keys(given)):
        if extra := sorted(keyed.keys() - {"verifiers"}):
            raise file_error(
                path, f"has “{clip(extra[0], 40)}” beside `verifiers`; remove or indent it"
            )
        given = keyed["verifiers"]
    if not given:
        return []
    if isinstance(given, list):
        return list(given)
    if not isinstance(given, dict):
        raise file_error(
            path, "lists no verifiers; begin each with `- name:`, and give it a `brief:`"
        )
    if _normalize_keys(given).keys() & {"name", "brief"}:
        return [given]
    return [
        {"name": name, **(rest if isinstance(rest, dict) else {"brief": rest})}
        for name, rest in given.items()
    ]


def _read_yaml(path: Path) -> object:
    from ruamel.yaml import YAML  # It is slow to import, and most runs have no such file.
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="base").load(_read_text(path))  # Even `no` and `3.10` stay text.
    except (YAMLError, RecursionError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        advice = "indent with spaces, give each key once, and quote any text that has a colon"
        raise file_error(path, f"is not valid YAML near line {line}; {advice}") from None


def _parse_verifier(path: Path, number: int, entry: object) -> Verifier | None:
    def mistake(cause: str) -> Unavailable:
        return file_error(path, f"has a mistake in verifier {number}: {cause}")

    fields: dict[str, str] = {}
    for key, value in _normalize_keys(
        entry if isinstance(entry, dict) else {"name": entry}
    ).items():
        if key not in _FIELD_LENGTHS:
            guess = difflib.get_close_matches(key, _FIELD_LENGTHS, 1) or _FIELD_LENGTHS
            raise mistake(f"“{clip(key, 40)}” is not a field; use {', '.join(guess)}")
        if key == "brief" and isinstance(value, list) and all(isinstance(v, str) for v in value):
            value = "\n".join(value[: _FIELD_LENGTHS[key]])
        if not isinstance(value, str):
            raise mistake(f"`{key}` must be text; put it in quotes")
        if len(value := value.strip()) > _FIELD_LENGTHS[key]:
            raise mistake(f"`{key}` is over {_FIELD_LENGTHS[key]:,} characters; shorten it")
        fields[key] = "" if value in ("~", "null") else value
    if not (name := to_one_line(fields.get("name", ""))):
        raise mistake("it has no `name`; give it one")

    def is_on(key: str) -> bool:
        if (word := fields.get(key, "").lower()) not in (*_YES, *_NO):
            raise mistake(f"`{key}` must be true or false")
        return word in _YES

    brief, model = fields.get("brief", ""), to_one_line(fields.get("model", ""))
    return Verifier(name, brief, model, is_on("tools")) if is_on("enabled") else None


def _normalize_keys(given: dict[object, object] | dict[str, object]) -> dict[str, object]:
    lowered = {str(key).strip().lower(): value for key, value in given.items()}
    return {_SYNONYMS.get(key, key): value for key, value in lowered.items()}


def file_error(path: Path, cause: str) -> Unavailable:
    return Unavailable("bad_roster", f"{path} {cause}.")
