"""Runs the demo in real Chromium."""

from pathlib import Path

from tests.support.scripted_reviewer import cite, finding, led_by, proposal, script_reviewer


def test_the_demo_finds_corrects_and_verifies_three_flaws_with_no_model(evident, demo):
    assert (demo["outcome"], "by rules alone" in demo["suggestions"][0]) == ("passed", True)
    baseline = evident.call("record", {"run_id": demo["baseline_run"]})
    rules = [baseline["findings"][check["finding"]]["rule"] for check in demo["checks"][:3]]
    assert rules == ["idle_billing_choice", "conflicting_amounts", "placeholder_copy"]
    assert Path(demo["report_path"]).read_text().count('class="shot"') >= 6
    assert baseline["buyer_questions"][0]["status"] == "conflicting"
    assert "“How long is the free trial?” is answered" in demo["checks"][3]["name"]
    assert not Path(baseline["plan"]["folder"]).parent.exists()
    assert not any("Mossbook" in row["site"] for row in evident.json("sites")["sites"])


def test_the_demo_uses_a_model_where_there_is_one(evident, serve):
    def review(given):
        trial = cite(given, "30-day free trial")
        return proposal(trial, finding(cite(given, "14-day free trial"), trial))

    settings = led_by(serve(script_reviewer(review=review)))
    variables = {f"EVIDENT_{name.upper()}": value for name, value in settings.items()}
    result = evident.json("demo", environment=variables)
    assert (result["outcome"], result["checks"][1]["name"]) == (
        "passed",
        "The trial has two lengths",
    )
