"""Proof in real Hermes, with a scripted model and a site that is one file."""

import json

from evident.evidence.proof.turn_summary import NO_RECEIPTS
from tests.support.model import PATH, requests_to, streams
from tests.support.web import page

CLAIM = "I fixed the pricing page and verified it."
PRICING = "<h1>Pricing</h1><p>Pro is {} a month.</p><p>Lorem ipsum dolor sit amet.</p>"


def last_line(said):
    return said.strip().splitlines()[-1]


def test_a_fix_is_withheld_after_a_failed_verify_and_passes_after_a_successful_one(profile, serve):
    script = []
    model = serve({PATH: lambda _: script.pop(0) if script else streams(f"{CLAIM}\nMEDIA:/r.html")})
    work = profile(model_url=model.url("/v1"))
    source = work.home.parent.parent / "pricing.html"
    source.write_text(PRICING.format("$29"))
    site = serve({"/": lambda _: page(source.read_text(), "Pricing")})
    work.environment |= {"EVIDENT_BROWSER_ENABLED": "1", "EVIDENT_LOCAL_ORIGINS": site.origin}
    work.evident("config", "set", "proof_mode", "enforce")
    scan = work.daemon.scan(site.url())
    element = [e["text"] for e in scan["steps"][0]["elements"]].index("Pro is $29 a month.")
    criteria = [{"step": 0, "element": element, "expected_text": "Pro is $24 a month."}]
    saving = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
    verifying = {
        "test_id": work.daemon.call("evident_save_test", saving)["test_id"],
        "change_context": "Price",
    }

    def chat(price, reply=None):
        writing = {"path": str(source), "content": PRICING.format(price)}
        script.append(streams(tool="write_file", arguments=writing))
        if reply:
            script.append(streams(reply))
        else:
            script.append(streams(tool="evident_verify", arguments=verifying))
            script.append(streams(tool="evident_proof", arguments={"text": CLAIM}))
        model.seen.clear()
        said = work.run("hermes", "chat", "-Q", "-t", "evident,file", "-q", "Mend the price").stdout
        return said, requests_to(model)[-1]["messages"]

    said, messages = chat("$25")
    assert "Evident withheld this reply" in said
    assert CLAIM not in said
    assert "MEDIA:/r.html" in said.splitlines()
    assert "edited pricing.html. Verified: nothing. Not verified: the saved" in last_line(said)
    assert "Evident checks your final replies" in str(messages[1])
    assert "ran the site's saved tests after your edit" in str(messages)

    said, messages = chat("$24")
    assert CLAIM in said.splitlines(), said
    assert "Evident: 2 claims proven." in said
    verified, _, unverified = last_line(said).partition("Not verified:")
    assert ("Pro is $24 a month." in verified, "placeholder copy" in unverified) == (True, True)
    assert "ran the site's saved tests" not in str(messages)
    draft = json.loads([m["content"] for m in messages if m["role"] == "tool"][-1])
    assert (draft["verdict"], "this session" in draft["scope"]) == ("PASS", True)
    assert work.evident("proof")["verdicts"] == {"PASS": 2, "DOWNGRADE": 0, "BLOCK": 2}

    said, _ = chat("$24", "Have a look when you can.")
    assert last_line(said).startswith("Evident: this turn edited pricing.html. Verified: nothing.")


def test_a_terminal_that_streams_is_shown_the_verdict_after_the_reply(profile, serve):
    model = serve({PATH: lambda _: streams("I sent the invoice by email.")})
    work = profile(model_url=model.url("/v1"))
    work.environment["EVIDENT_PROOF_MODE"] = "enforce"
    said = work.run("hermes", "chat", "-t", "evident", "-q", "Send the invoice").stdout
    assert said.index("I sent the invoice by email.") < said.index("Evident withheld this reply")


def test_off_starts_nothing_warn_only_records_and_enforce_fails_closed(profile):
    work = profile()
    turn = """[
        __import__("os").environ.update(EVIDENT_PROOF_MODE=mode),
        manager.invoke_hook("post_tool_call", tool_name="patch", args={}, session_id="s"),
        manager.invoke_hook("transform_llm_output", response_text="I sent it.", session_id="s"),
        manager.invoke_hook("on_session_end", session_id="s"),
    ][2]"""
    assert work.probe(f"[{turn} for mode in ['']]") == [[]]
    assert not work.daemon.socket.exists()

    replies, shown = work.probe(f"[{turn} for mode in ['warn']], slash('proof')")
    assert replies == [[]]
    assert "1 BLOCK" in shown

    (work.plugin / "installed.json").unlink()
    [[reply]] = work.probe(f"[{turn} for mode in ['enforce']]")
    assert reply.startswith("I sent it.\n\nUnverified: Evident could not check this reply.")
    assert last_line(reply) == NO_RECEIPTS
