"""Declares and dispatches every tool. Schemas, `evident call` and the reference derive from it."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, get_args, get_type_hints

import msgspec
from msgspec import Struct

from evident.daemon.ipc.tool_json_schemas import build_schema, list_choices
from evident.daemon.results.fields import to_json
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.results.screenshot import Screenshot
from evident.daemon.runs.caller import Caller
from evident.daemon.tools import daemon_lifetime, paging, wait_for_run
from evident.daemon.tools.capture import browse, observe
from evident.daemon.tools.demo import tool as demo
from evident.daemon.tools.gate import baselines
from evident.daemon.tools.gate import tool as gate
from evident.daemon.tools.monitor import tool as monitor
from evident.daemon.tools.proof import retest_hook
from evident.daemon.tools.proof import tool as proof
from evident.daemon.tools.questions import ask
from evident.daemon.tools.scan import agent_review
from evident.daemon.tools.scan import tool as scan
from evident.daemon.tools.scan.leave_out_repeats import leave_out_unfinished
from evident.daemon.tools.second_opinion import turn as turn_review
from evident.daemon.tools.sites import findings, list_sites, memory, relink
from evident.daemon.tools.status import doctor
from evident.daemon.tools.status import tool as status
from evident.daemon.tools.stored import (
    explain,
    export,
    full_record,
    highlights,
    inspect,
    list_delete,
    screenshot,
)
from evident.daemon.tools.verify import checks_file, export_checks, save_test
from evident.daemon.tools.verify import tool as verify
from evident.daemon.tools.visibility import tool as visibility
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip


class Effects(NamedTuple):
    """Tells a host what a tool may do, so that it knows when to ask its user first."""

    read_only: bool = False
    destructive: bool = False
    idempotent: bool = True
    open_world: bool = False


_READ_ONLY = Effects(read_only=True)
_VISITS_SITES = Effects(idempotent=False, open_world=True)


class Tool(NamedTuple):
    name: str
    description: str
    handler: Callable[[Caller, Any], Awaitable[Struct]]
    effects: Effects = _READ_ONLY

    @property
    def arguments(self) -> type[Struct]:
        kind: type[Struct] = get_type_hints(self.handler)["arguments"]
        return kind

    @property
    def results(self) -> tuple[type[Struct], ...]:
        """The types that it may return when it is not refused."""
        returned = get_type_hints(self.handler)["return"]
        return get_args(returned) or (returned,)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "evident_scan",
            "Review a website: read all of it, answer buyers' questions, and write one report "
            "with cited findings. Start here. With a model, it also checks what AI says of the "
            "site and compares competitors.",
            scan.scan,
            _VISITS_SITES,
        ),
        Tool(
            "evident_ask",
            "Ask a scanned site a question, and get its best passages to cite. Uses no network.",
            ask.ask,
        ),
        Tool(
            "evident_finish",
            "Wait for a run that is still going, or compare its competitors in full.",
            wait_for_run.finish,
            Effects(open_world=True),
        ),
        Tool(
            "evident_inspect",
            "Read a stored run, or one step of it, by id or by URL. Uses no network and no model.",
            inspect.inspect,
        ),
        Tool("evident_screenshot", "Show what a step's page looked like.", screenshot.screenshot),
        Tool(
            "evident_browse",
            "Carry out exact steps in a browser, with assertions, and keep the evidence of each. "
            "Actions: open or return_to (url), follow_link (selector), follow_href (href), "
            "focus_heading (heading), scroll (offset or position), activate_control (a control as "
            "evident_inspect lists it). Begin with open.",
            browse.browse,
            _VISITS_SITES,
        ),
        Tool(
            "evident_observe",
            "Check pages' source text and HTTP status with no browser. Source text may be hidden "
            "from visitors.",
            observe.observe,
            _VISITS_SITES,
        ),
        Tool(
            "evident_report",
            "Add your own findings to a run as one `review`, saved only if every quote is on its "
            "page. Gives each one's id and cited elements. Or add, once, as `context` fresh "
            "subagents' answers to its `questions`; a quote not found there is dropped.",
            agent_review.report,
            Effects(open_world=True),
        ),
        Tool(
            "evident_explain",
            "Have a model explain a run from its text. It makes one call, which may cost money, "
            "and saves the answer.",
            explain.explain,
            Effects(open_world=True),
        ),
        Tool(
            "evident_memory",
            "Recall, remember or forget what the user has said of a site: its goal, audience, "
            "facts, competitors, and views of findings. Recall also lists its findings and tests.",
            memory.memory,
            Effects(destructive=True, idempotent=False),
        ),
        Tool(
            "evident_save_test",
            "Before an edit, save a `finding`'s correction as a test. Its `criteria` say what each "
            "cited element, title, description or JSON-LD field should say, or where a link should "
            "lead. Saving again reconfirms it.",
            save_test.save_test,
            Effects(),
        ),
        Tool(
            "evident_verify",
            "After an edit, check a saved test or replay a run, with no model. Gives an `outcome` "
            "and a before-and-after report; only `passed` is a pass.",
            verify.verify,
            _VISITS_SITES,
        ),
        Tool(
            "evident_check",
            "Run a checks file (TOML), as CI does. Gives the pages' errors and each outcome.",
            checks_file.check_text,
            _VISITS_SITES,
        ),
        Tool(
            "evident_gate",
            "After an edit: compare a page, or all pages, with a baseline or another build, audit "
            "WCAG 2.2 AA, and find errors and broken links. Gives PASS, FAIL or INCONCLUSIVE, "
            "with reasons and selectors.",
            gate.gate,
            _VISITS_SITES,
        ),
        Tool(
            "evident_baselines",
            "List, approve or delete the gate's baselines, or diff two runs' pictures. Approving "
            "makes a run's pictures the baselines and accepts what it found as known.",
            baselines.baselines,
            Effects(destructive=True),
        ),
        Tool(
            "evident_proof",
            "Check a draft's claims (reviewed, fixed, verified, passed the gate) against Evident's "
            "recent runs. Name the site's URL in it, and give each fix a sentence with its new "
            "words. Leave out figures and other work, which it cannot see without a session. Gives "
            "PASS, DOWNGRADE or BLOCK.",
            proof.proof,
        ),
        Tool(
            "evident_demo",
            "Review a fictional site, correct a copy of it, and check the corrections.",
            demo.demo,
            Effects(idempotent=False),
        ),
        Tool(
            "evident_delete",
            "Delete one run, when the user has asked to.",
            list_delete.delete,
            Effects(destructive=True),
        ),
        Tool(
            "evident_status",
            "Show the daemon's status, a self-test, or the stored runs' model costs, quality, "
            "exposure or proofs.",
            status.status,
        ),
    )
}

# These are what a front end can do for its user, beyond the tools. No model may call them.
OPERATIONS = {
    operation.name: operation
    for operation in (
        Tool("record", "Return a run's full record.", full_record.load_record),
        Tool("highlights", "Crop a question's or an item's evidence.", highlights.highlights),
        Tool("export", "Export a run as one file.", export.export),
        Tool("sheet", "Render tables as a page of HTML.", export.render_sheet),
        Tool("runs", "List stored runs.", list_delete.list_runs),
        Tool("prune", "Delete old runs.", list_delete.prune),
        Tool("sites", "List the sites.", list_sites.list_sites),
        Tool("name_client", "Store a site's client's name.", list_sites.name_client),
        Tool("findings", "List or edit a site's findings.", findings.findings),
        Tool("monitor", "Rescan a site, and run its saved tests.", monitor.monitor),
        Tool("mark_reported", "Note that a monitor's news has been told.", monitor.mark_reported),
        Tool("relink", "Point a site at its moved folder.", relink.relink),
        Tool("estimate_visibility", "Estimate a visibility run's cost.", visibility.estimate),
        Tool("visibility", "Put the operator's prompts to models.", visibility.measure),
        Tool("check", "Run a checks file.", checks_file.check),
        Tool("export_checks", "Export a site's tests as checks.", export_checks.export_checks),
        Tool("diff_images", "Compare two image files.", baselines.diff_images),
        Tool("record_calls", "Add a session's tool calls to the ledger.", proof.record_calls),
        Tool("check_draft", "Check a session's draft.", proof.check_draft),
        Tool("check_reply", "Check and annotate a session's reply.", proof.check_reply),
        Tool("retest_turn", "Run the saved tests of a session's sites.", retest_hook.retest_turn),
        Tool("review_turn", "Get a second opinion on a Hermes turn.", turn_review.review_turn),
        Tool("doctor", "Run the self-test, or rebuild the run index.", doctor.doctor),
        Tool("batch", "Keep a batch's runs until it ends.", daemon_lifetime.keep_batch_open),
        Tool("drain", "Stop the daemon once its work has ended.", daemon_lifetime.drain),
        Tool("stop", "Stop the daemon at once.", daemon_lifetime.stop),
    )
}


async def call_tool(caller: Caller, name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Runs a tool, and returns its result as JSON values that fit the caller's limit."""
    tool = TOOLS.get(name) or (OPERATIONS.get(name) if caller.greeting.operator else None)
    if tool is None:
        raise Unavailable(
            "unknown_tool", f"There is no tool “{clip(name, 60)}”; use one of {', '.join(TOOLS)}."
        )
    arguments = decode_arguments(tool, given)
    result, limit = await tool.handler(caller, arguments), caller.greeting.result_limit
    if isinstance(result, Screenshot):  # Its own cursor leads to the next picture.
        return to_json(result)
    if limit is not None and isinstance(result, ScanResult) and result.state == "running":
        result = leave_out_unfinished(result)
    if hasattr(arguments, "cursor"):
        return paging.get_page(result, limit, arguments.cursor)
    return paging.abridge(result, limit)


def decode_arguments(tool: Tool, given: dict[str, Any]) -> Struct:
    try:
        return msgspec.convert(_drop_blanks(given, tool), tool.arguments)
    except msgspec.ValidationError as error:
        raise Unavailable("bad_arguments", _explain_error(error, tool)) from None


def _drop_blanks(given: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """Drops optional arguments that are null or empty, as some models fill in every one."""
    optional = {
        field.name for field in msgspec.structs.fields(tool.arguments) if not field.required
    }
    return {n: value for n, value in given.items() if n not in optional or value not in (None, "")}


def _explain_error(error: msgspec.ValidationError, tool: Tool) -> str:
    cause = clip(str(error).replace("`$.", "`"), 300)
    field = re.search(r"Invalid (?:enum )?value .*?(\w+)`$", str(error))
    if field and (values := list_choices(build_schema(tool.arguments), field[1])):
        return f"{cause}; use one of {', '.join(values)}."
    return f"{cause}; {tool.name} takes {', '.join(tool.arguments.__struct_fields__)}."
