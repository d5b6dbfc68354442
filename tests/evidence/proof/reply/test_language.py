"""Proof reads only English, and passes nothing that it cannot read."""

import pytest

from evident.evidence.proof.verdict import check_claims
from tests.support.proof import build_evidence, call, ran


@pytest.mark.parametrize(
    "reply",
    [
        "Fertig.",
        "Listo",
        "C'est corrigé.",
        "Tout est bon",
        "Die Tests laufen",
        "Sudah diperbaiki",
        "Sab theek kar diya",
        "ALLES BEHOBEN",
        "已修复",
        "修正しました。",
        "Исправлено.",
        "تم الإصلاح",
        "ठीक कर दिया",
        "Der Preis ist jetzt $24.",
        "Ich habe den Header in `index.html` gefixt und deployed.",
        "pricing page 已经 fix 了",
        "Here is what I looked at today. Der Preis ist jetzt korrekt. Let me know what you think.",
        "I had a good look at the whole thing for you, y ya está arreglado.",
        "Here is the state of the work that you asked for:\n- Preis: behoben",
        "| Problem | Status |\n|---|---|\n| Preis | Behoben |",
    ],
)
def test_a_reply_in_another_language_is_downgraded(reply):
    for in_session in (True, False):
        proof = check_claims(
            reply, build_evidence(call("patch", path="index.html"), in_session=in_session)
        )
        assert (proof.verdict, "reads only English" in proof.error) == ("DOWNGRADE", True)


@pytest.mark.parametrize(
    "reply",
    [
        "OK",
        "👍",
        "LGTM",
        "Thanks, Siobhán!",
        "Ask José García or 田中太郎 about the colours.",
        "The heading reads Willkommen bei uns.",
        "Its button is „Jetzt kostenlos testen“, at https://a.test/über-uns/preise.",
        "Try `git rebase --onto hauptzweig`, or this:\n```\nprint('alles ist behoben')\n```",
        "The page has this:\n\n> Wir liefern innerhalb von drei Tagen.",
        "The last line: wir backen jeden Morgen",
        "Competitors:\n- Shiftbee\n- Crewline\n- Société Générale",
        "It uses gunicorn.",
    ],
)
def test_code_addresses_names_and_page_text_are_no_other_language(reply):
    proof = check_claims(
        reply, build_evidence(ran("cat gunicorn.conf", "Wir backen jeden Morgen."))
    )
    assert (proof.verdict, proof.error) == ("PASS", "")


def test_a_failure_still_withholds_a_mixed_reply():
    failed = ran("pytest", "1 failed", 1)
    assert (
        check_claims("The tests pass. Alles ist behoben.", build_evidence(failed)).verdict
        == "BLOCK"
    )
