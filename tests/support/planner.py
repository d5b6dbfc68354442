"""A real planner and a real store in the test's own process, with a scripted client model."""

from evident.actors.planner.messages import ClientModel
from evident.actors.planner.planner import Planner
from evident.actors.store.messages import CreateRun
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.llm.records import Completion, Prompt
from evident.evidence.run import now
from evident.evidence.stored_plan import StoredPlan, restore_plan

RUN = "0001"
CLIENT = ClientModel("hermes", 0)
REPLY = Completion(text="{}", input_tokens=90, output_tokens=10)


def prompt_for(purpose, **fields):
    """Returns a prompt that could use 1,000 tokens."""
    return Prompt(
        purpose=purpose, system="s" * 300, text="", schema={}, max_tokens=900, seconds=60, **fields
    )


class Handled:
    """A mailbox that passes each request straight to a function."""

    def __init__(self, handle):
        self.ask = handle


class PlannerRig:
    """Takes requests as the planner's mailbox does. `asked` lists the prompts that were sent."""

    def __init__(self, home):
        self.asked = []
        self.respond = self._reply
        self.home = home
        self.store = Store(home)
        plan = restore_plan(
            StoredPlan(
                run_id=RUN,
                kind="scan",
                created_at=now(),
                url="https://shop.example/",
                objective=None,
                limits=Amounts(),
            )
        )
        self.store.serve(CreateRun(plan, 100))
        self.restart_planner()

    def restart_planner(self):
        self.ask = Planner(Handled(self._serve), Handled(self._ask_client), None).call_model

    def restart_daemon(self):
        self.store.close()
        self.store = Store(self.home)
        self.restart_planner()

    async def _serve(self, request):
        return self.store.serve(request)

    async def _ask_client(self, request):
        self.asked.append(request.prompt)
        return await self.respond(request.prompt)

    async def _reply(self, prompt):
        return REPLY
