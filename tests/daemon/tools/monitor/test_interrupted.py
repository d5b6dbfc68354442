"""What `monitor` finds while its command has gone is reported by the next call."""

import pytest

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting
from tests.support.web import page

SETTINGS = {"offline": True, "local_models": False}


class HungUp(Exception):
    pass


def home(price):
    return page(f"<h1>Acme</h1><p>Pro is {price} / month.</p><p>Lorem ipsum dolor sit amet.</p>")


def test_a_test_that_first_fails_during_an_interrupted_call_is_news_once(evident, serve):
    site = serve({"/": home("$29")})
    arguments, run_ids = {"url": site.url()}, set()
    scan = evident.scan(site.url(), "What does Pro cost?", SETTINGS)
    for text in ("We make anvils.", "We ship on Mondays."):
        criteria = [{"step": 0, "element": 2, "expected_text": text}]
        test = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
        assert evident.call("evident_save_test", test)["state"] == "complete"
    site.routes["/"] = home("$39")

    def hang_up_during_the_second_test(progress):
        run_ids.update(filter(None, [progress.run_id]))
        if len(run_ids) == 3:
            raise HungUp

    with pytest.raises(HungUp):
        Client(evident.home, hang_up_during_the_second_test).call(
            Greeting(settings=SETTINGS, operator=True), Call(tool="monitor", arguments=arguments)
        )
    recall = {"action": "recall", **arguments}
    assert "failed" in [test["outcome"] for test in evident.call("evident_memory", recall)["tests"]]
    unheard = evident.call("monitor", arguments, SETTINGS)  # as if its command were then killed
    by_keyword = {"EVIDENT_LOCAL_MODELS": "false"}
    results = [evident.json("monitor", site.url(), environment=by_keyword) for _ in range(2)]
    assert unheard["changes"] == results[0]["changes"]
    assert [[each["is_new"] for each in r["failing_tests"]] for r in results] == [
        [True] * 2,
        [False] * 2,
    ]
    assert [[each["after"] for each in r["changes"]] for r in results] == [["$39"], []]
