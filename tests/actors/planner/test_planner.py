"""The planner with a real store. Its use of an endpoint is tested through `evident_explain`."""

from collections import Counter

import pytest

from evident.actors.planner.messages import CallModel
from evident.actors.store import daily_charges
from evident.actors.store.messages import LoadModelCalls
from evident.actors.store.run_folder import RunFolder
from evident.evidence.errors import Exhausted
from evident.evidence.llm.records import Attachment, Completion
from evident.evidence.usage import prices
from evident.evidence.usage.prices import Ceiling, parse_price
from tests.support.planner import CLIENT, REPLY, RUN, PlannerRig, prompt_for

pytestmark = pytest.mark.anyio
PICTURES = (Attachment("image/jpeg", b"pixels"),)


@pytest.fixture
def planner(tmp_path):
    rig = PlannerRig(tmp_path)
    yield rig
    rig.store.close()


def request(purpose, ceiling=None, **fields):
    return CallModel(RUN, prompt_for(purpose, **fields), CLIENT, ceiling or Ceiling())


def reply_in_order(planner, *completions):
    left = list(completions)

    async def respond(_):
        return left.pop(0)

    planner.respond = respond


@pytest.mark.parametrize("restart", [None, "restart_planner", "restart_daemon"])
async def test_a_stored_reply_is_reused_and_a_failed_call_is_sent_again(planner, restart):
    reply_in_order(planner, Completion(text="first"), Completion(error="down"), REPLY, REPLY)
    await planner.ask(request("answered"))
    await planner.ask(request("failed"))
    if restart:
        getattr(planner, restart)()
    for purpose in ("new", "failed", "failed"):
        assert (await planner.ask(request(purpose))).completion == REPLY
    assert (await planner.ask(request("answered"))).completion.text == "first"
    purposes = ["answered", "failed", "new", "failed"]
    stored = planner.store.serve(LoadModelCalls(RUN))
    assert [prompt.purpose for prompt in planner.asked] == purposes
    assert [call.request.prompt.purpose for call in stored] == purposes


async def test_the_work_for_a_call_does_not_grow_with_the_earlier_calls(planner, monkeypatch):
    work = Counter()

    def count_calls(owner, name):
        original = getattr(owner, name)

        def counted(*arguments):
            work[name] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count_calls(RunFolder, "read")  # It reads and hashes one of the run's files.
    count_calls(daily_charges, "_read")
    count_calls(prices, "estimate_cost")
    ceiling = Ceiling(spend=100, tokens=10**6, prices=(parse_price("small=2/10"),))

    async def measure(purpose):
        work.clear()
        await planner.ask(request(purpose, ceiling, images=PICTURES))
        return dict(work)

    new_calls = [await measure(f"answer-{number}") for number in range(20)]
    assert new_calls[1] == new_calls[-1]
    assert new_calls[-1].keys() == {"estimate_cost"}
    assert await measure("answer-3") == {"read": 2}  # Its own request and reply.

    planner.restart_daemon()
    assert (await measure("answer-20"))["read"] == 20
    assert await measure("answer-21") == new_calls[-1]


async def test_the_daily_ceiling_counts_calls_from_before_a_restart(planner):
    ceiling = Ceiling(tokens=1150)
    await planner.ask(request("first", ceiling))
    planner.restart_daemon()
    await planner.ask(request("second", ceiling))
    with pytest.raises(Exhausted, match="come to 200 tokens, this one could add 1,000"):
        await planner.ask(request("third", ceiling))
    assert len(planner.asked) == 2


@pytest.mark.parametrize(
    ("refusal", "pictures_sent"),
    [
        (Completion(error="Declined.", raw="This model has no vision."), [1, 0]),
        (Completion(error="Declined.", status=400), [1, 0]),
        (Completion(error="Declined.", status=400, raw="Over the context length."), [1]),
        (Completion(error="Our own sentence mentions an image."), [1]),
    ],
)
async def test_a_request_is_repeated_once_without_refused_pictures(planner, refusal, pictures_sent):
    reply_in_order(planner, refusal, refusal)
    await planner.ask(request("review", images=PICTURES))
    assert [len(prompt.images) for prompt in planner.asked] == pictures_sent


async def test_a_timeout_stored_by_the_first_release_is_read_as_a_timeout(planner):
    old_timeout = Completion(error="timeout: no reply within 60 s")
    reply_in_order(planner, old_timeout, Completion(error="It is down."))
    await planner.ask(request("slow"))
    await planner.ask(request("broken"))
    calls = planner.store.serve(LoadModelCalls(RUN))
    assert [call.completion.timed_out for call in calls] == [True, False]
