"""The operator's files, as people type them."""

import pytest

from evident.daemon.settings.verifiers import read_verifier_config
from evident.evidence.errors import Unavailable
from evident.evidence.second_opinion.records import Verifier, VerifierConfig

LEGAL = Verifier("Legal", "Mind the terms.")


@pytest.mark.parametrize(
    "typed",
    [
        b"verifiers:\n  - name: Legal\n    brief: Mind the terms.\n",
        b"\xef\xbb\xbf# Ours\r\n- Name: Legal\r\n  instructions: |\r\n    Mind the terms.\r\n  model:\r\n",
        "Legal: Mind the terms.".encode("utf-16"),
        b"verifiers:\n  Legal: {brief: [Mind the terms.]}\n  Old: {enabled: no}\n",
        b"name: Legal\nbrief: Mind the terms.",
    ],
)
def test_the_verifiers_are_read_however_the_file_is_laid_out(tmp_path, typed):
    (tmp_path / "Verifier.yaml").write_bytes(typed)
    assert read_verifier_config(tmp_path) == VerifierConfig((LEGAL,))


def test_a_file_in_a_windows_code_page_is_read(tmp_path):
    (tmp_path / "VERIFIER.md").write_bytes(b"caf\xe9")
    assert read_verifier_config(tmp_path).priorities == "café"


def test_values_stay_as_they_were_typed(tmp_path):
    (tmp_path / "VERIFIER.yml").write_text("- {name: no, model: 3.10}\n- Plain")
    assert read_verifier_config(tmp_path).verifiers == (
        Verifier("no", model="3.10"),
        Verifier("Plain"),
    )


@pytest.mark.parametrize("typed", [None, "", "# later\n", "verifiers:\n"])
def test_with_nobody_listed_there_is_one_verifier(tmp_path, typed):
    if typed is not None:
        (tmp_path / "VERIFIER.yml").write_text(typed)
    (tmp_path / "VERIFIER.md").write_text("Prices first.\n")
    assert read_verifier_config(tmp_path) == VerifierConfig(
        (Verifier("Verifier"),), "Prices first."
    )


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("VERIFIER.yml", b"- name: A\n  brief: Note: this\n", "not valid YAML near line 2"),
        ("VERIFIER.yml", b"- name: A\n  breif: x\n", "“breif” is not a field; use brief"),
        ("VERIFIER.yml", b"- name: A\n- brief: x\n", "verifier 2: it has no `name`"),
        ("VERIFIER.yml", b"- Legal\n- legal\n", "two verifiers named “Legal”"),
        ("VERIFIER.yml", b"- {name: A, model: [b]}", "`model` must be text"),
        ("VERIFIER.yml", b"- {name: A, enabled: false}", "no verifier that is enabled"),
        ("VERIFIER.yml", b"[a, b, c, d, e, f, g, h, i]", "keep 8 at most"),
        ("VERIFIER.yml", b"Check the prices", "lists no verifiers"),
        ("VERIFIER.yml", b"A: " + b"x" * 2001, "`brief` is over 2,000 characters"),
        ("VERIFIER.yml", b"#" * 70_000, "is over 64 KiB"),
        ("VERIFIER.md", b"x" * 4001, "is over 4,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_with_its_file(tmp_path, name, typed, cause):
    (tmp_path / name).write_bytes(typed)
    with pytest.raises(Unavailable) as refusal:
        read_verifier_config(tmp_path)
    assert refusal.value.detail.startswith(str(tmp_path / name))
    assert cause in refusal.value.detail
