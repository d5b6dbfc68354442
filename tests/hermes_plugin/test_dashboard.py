"""The profile's views, in real Hermes's dashboard and in a stand-in for Desktop.

One dashboard serves the module. The profile `work` has had one scripted chat, `new` has had
nothing, and each test that uses `seeded` writes the records that it needs.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import Expect

from evident.daemon.settings.paths import CODE
from tests.support.hermes import Profile
from tests.support.hermes_dashboard import Dashboard, SessionRecords
from tests.support.model import PATH, streams
from tests.support.web import Reply, Site, page

SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
CONFIG_KEY = "an-unshaped-key"
MARKUP = '<img src="x" onerror="window.injected = 1">'
REPLY = f"The page is reviewed. {MARKUP} Use password={SECRET} next time."
VIEWS = ("sites", "costs", "quality", "exposure")
PRICES = {"prompt": "0.00001", "completion": "0.00005", "cache_read": "0.000001"}
# Each call costs 400 × $0.00001 + 600 × $0.000001 + 100 × $0.00005, which is $0.0096.
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 100,
    "total_tokens": 1100,
    "prompt_tokens_details": {"cached_tokens": 600},
}
LOG_DECISIONS = """
import importlib.machinery, importlib.util, sys
spec = importlib.machinery.ModuleSpec("plugin", None, is_package=True)
spec.submodule_search_locations = ["plugins/evident-evidence"]
sys.modules["plugin"] = importlib.util.module_from_spec(spec)
from plugin.verifier.log import log_decision
objection = {"verifier": "skeptic", "severity": "blocker", "reason": "No test was run.", "quote": ""}
log_decision("s", {"kind": "review", "verdict": "skipped", "excerpt": "Thanks"})
log_decision("s", {"kind": "review", "verdict": "blocked", "excerpt": "Mend the price", "objections": [objection]})
log_decision("s", {"kind": "phase_gate", "verdict": "allowed", "excerpt": "git push", "tool": "terminal"})
"""
expect = Expect()
expect.set_options(timeout=20_000)


def with_usage(reply):
    chunk = {"id": "scripted", "object": "chat.completion.chunk", "choices": [], "usage": USAGE}
    body = reply.body.replace("data: [DONE]", f"data: {json.dumps(chunk)}\n\ndata: [DONE]")
    return Reply(body, type=reply.type)


def hold_chat(work, model, site):
    skill = "---\nname: pricing\ndescription: Check prices.\n---\nSee https://docs.example/prices"
    job = f"Check the pricing page every day with the key {SECRET}"
    calls = [
        ("evident_scan", {"url": site.url(), "no_model": True}),
        ("terminal", {"command": f"echo https://me:{SECRET}@api.example/v1 ~/.ssh/id_ed25519"}),
        ("skill_manage", {"action": "create", "name": "pricing", "content": skill}),
        ("skill_manage", {"action": "delete", "name": "no-such-skill"}),
        ("cronjob", {"action": "create", "schedule": "every 24h", "prompt": job}),
    ]
    script = [*(streams(tool=tool, arguments=given) for tool, given in calls), streams(REPLY)]
    listing = {"data": [{"id": "scripted", "context_length": 128000, "pricing": PRICES}]}
    model.routes[PATH] = lambda _: with_usage(script.pop(0))
    model.routes["/v1/models"] = Reply(json.dumps(listing), type="application/json")
    work.environment |= {"EVIDENT_BROWSER_ENABLED": "1", "EVIDENT_LOCAL_ORIGINS": site.origin}
    chat = work.run("hermes", "chat", "-Q", "-t", "evident,terminal,skills,cronjob", "-q", "Review")
    assert "The page is reviewed." in chat.stdout, chat.stdout + chat.stderr


def save_test_and_verdicts(work):
    """Saves a test that has not been run, and returns the id of the chat's scan."""
    [run] = work.evident("runs")["runs"]
    texts = [element["text"] for element in work.daemon.record(run)["steps"][0]["elements"]]
    element = texts.index("Pro is $29 a month.")
    criteria = [{"step": 0, "element": element, "expected_text": "Pro is $24 a month."}]
    saving = {"run_id": run["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
    assert "test_id" in work.daemon.call("evident_save_test", saving)
    work.evident("proof", "I fixed the pricing page and verified it.")
    logged = work.run("python", "-P", "-c", LOG_DECISIONS)
    assert logged.returncode == 0, logged.stderr
    return run["run_id"]


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    root = tmp_path_factory.mktemp("hermes")
    with ExitStack() as stack:
        model = Site({})
        stack.callback(model.close)
        site = Site(
            {
                "/": page(
                    "<h1>Pricing</h1><p>Pro is $29 a month.</p><p>Lorem ipsum dolor sit amet.</p>"
                )
            }
        )
        stack.callback(site.close)
        names = ("work", "new", "seeded", "without")
        profiles = {name: Profile(root, name, model.url("/v1")) for name in names}
        for name in names[:3]:
            profiles[name].evident("install", "hermes")
            stack.callback(profiles[name].daemon.stop)
        server = Dashboard(profiles["work"])
        stack.callback(server.stop)
        hold_chat(profiles["work"], model, site)
        run_id = save_test_and_verdicts(profiles["work"])
        server.wait_until_ready()
        yield SimpleNamespace(**profiles, dashboard=server, site=site, run_id=run_id)
        assert server.proxy.connections == 0


@pytest.fixture
def dashboard(hermes):
    return hermes.dashboard


@pytest.fixture
def records(hermes):
    return SessionRecords(hermes.seeded, like=hermes.work)


@pytest.fixture
def tab(dashboard, viewer):
    """A page that reaches the dashboard through Playwright, and nothing else."""
    errors = []
    viewer.on("pageerror", lambda error: errors.append(error))
    viewer.route(f"{dashboard.origin}/**", lambda route: route.fulfill(response=route.fetch()))
    viewer.goto(f"{dashboard.origin}/evident?profile=work")
    yield viewer
    viewer.unroute_all(behavior="ignoreErrors")
    assert errors == []


def test_a_chats_costs_are_those_that_hermes_recorded(dashboard):
    costs = dashboard.view("costs")
    columns = ("Spend", "Calls", "Input tokens", "From cache", "Output tokens")
    expected = [("$0.06", "6", "6,000", "60%", "600")]
    assert costs.table("By day", *columns) == costs.table("By session", *columns) == expected
    assert costs.figures["Most expensive session"][0] == "$0.06"


def test_quality_has_the_chats_reply_and_skill_and_evidents_tests_and_verdicts(dashboard):
    quality = dashboard.view("quality")
    assert quality.table("Recent replies", "Reply") == [(REPLY.replace(SECRET, "[redacted]"),)]
    assert quality.table("Saved tests", "Outcome") == [("never run",)]
    assert quality.table("Proof verdicts", "Verdict") == [("BLOCK",)]
    assert quality.table("Verifier verdicts", "Request", "Kind", "Verdict") == [
        ("git push", "Before terminal", "allowed"),
        ("Mend the price", "Review", "blocked"),
    ]
    changes = quality.table("Skill changes", "Skill", "Change", "New in it")
    assert changes == [("pricing", "Created", "link")]


def test_exposure_has_what_the_chat_touched_and_scheduled_without_its_secrets(dashboard):
    exposure = dashboard.view("exposure")
    assert exposure.table("Hosts", "Host", "Tools") == [
        ("api.example", "terminal"),
        ("127.0.0.1", "evident_scan"),
    ]
    assert exposure.table("Sensitive files", "File", "Risk") == [("~/.ssh/id_ed25519", "high")]
    assert exposure.table("Scheduled jobs", "Schedule") == [("every 1440m",)]
    [plugin] = exposure.cells("Plugins and MCP servers", "Name")
    assert "pre_llm_call" in plugin["detail"]
    assert "https://me:[redacted]@api.example/v1" in exposure.text
    assert "with the key [redacted]" in exposure.text
    assert "sk-l" not in exposure.text  # The job's name ends with this much of the secret.


def test_one_profile_sees_nothing_of_another(hermes, dashboard):
    with ThreadPoolExecutor() as pool:
        theirs = pool.map(dashboard.view, ("costs", "exposure"))
        views = list(pool.map(dashboard.view, VIEWS, ["new"] * len(VIEWS)))
        assert all(view.figures for view in theirs)
    sections = [section for view in views for section in view.sections.values()]
    assert [s["title"] for s in sections if s["rows"]] == ["Posture", "Plugins and MCP servers"]
    assert all(
        section["empty"].startswith(("No ", "Hermes has given no"))
        for section in sections
        if not section["rows"]
    )
    assert not hermes.new.daemon.home.exists()
    assert not (hermes.new.home / "state.db").exists()

    [reply] = dashboard.view("quality").cells("Recent replies", "Your rating")
    rating = dashboard.request(f"/ratings/{reply['reply']}?profile=new", "PUT", {"rating": 5})
    report = dashboard.request(f"/reports/{hermes.run_id}?profile=new")
    assert (rating[0], report[0]) == (404, 404)


@pytest.mark.parametrize(
    "path",
    [
        "/views/secrets",
        "/views/costs?profile=../profiles/work",
        "/views/costs?profile=missing",
        "/views/costs?profile=without",
        "/reports/--help",
        "/reports/00000000-0000-0000-0000-000000000000",
    ],
)
def test_a_request_for_something_that_the_profile_lacks_is_refused(dashboard, path):
    assert dashboard.request(path)[0] == 404


def test_a_request_needs_the_dashboards_token(hermes, dashboard):
    for path in ("/views/costs", f"/reports/{hermes.run_id}"):
        assert dashboard.request(path, token="")[0] == 401


def test_a_cost_that_hermes_could_not_price_is_never_shown_as_zero(dashboard, records):
    priced = {"cost_status": "estimated", "estimated_cost_usd": 2}
    with records:
        records.add_session("billed", 1, **priced, actual_cost_usd=3)
        records.add_session("too old", 31, cost_status="estimated", estimated_cost_usd=99)
        records.add_session("unpriced", cost_status="unknown", estimated_cost_usd=0)
        records.add_session("subscription", 2, cost_status="included", estimated_cost_usd=0)
        records.add_session("free", 3, cost_status="estimated", estimated_cost_usd=0)
        records.add_session("no usage reported", api_call_count=0)
        records.add_message("no usage reported", "assistant", content="Hello")
        records.add_session("never answered", api_call_count=0)
        for name, usage in {
            "changed model": {"cost_status": "unknown"},
            "with a title": {"task": "title_generation", "estimated_cost_usd": 0.5},
        }.items():
            records.add_session(name, 4, **priced)
            records.add(
                "session_model_usage", session_id=name, model="m", api_call_count=1, **usage
            )

    costs = dashboard.view("costs", "seeded")

    assert dict(costs.table("By session", "Session", "Spend")) == {
        "billed": "$3.00",
        "with a title": "$2.50",
        "changed model": "at least $2.00",
        "unpriced": "unknown",
        "no usage reported": "unknown",
        "subscription": "in subscription",
        "free": "$0.00",
    }
    assert costs.figures["Today"][0] == "unknown"
    assert costs.figures["Last 30 days"] == (
        "at least $7.50",
        "7 sessions, 3 with calls of unknown cost",
    )
    assert costs.figures["Most expensive session"] == ("$3.00", "billed")
    assert [bar["value"] for bar in costs.sections["By day"]["chart"][-2:]] == [3, None]


def test_hosts_and_files_are_found_in_addresses_and_commands_but_not_in_content(dashboard, records):
    commands = [
        "curl -sS bare.example/x && wget -O out.html https://[::1]:8080/ && ssh -p 22 me@box ls",
        "git clone git@code.example:a/b && git config user.email me@mail.example",
        "curl https://me:pa/ss@login.example/.ssh/ https://port.example:81/@page",
        "echo x >> ~/.zshrc; cat /etc/hosts ./etc/notes .env.example src/process.env.js",
    ]
    with records:
        records.add_session("long-running", 40)
        for tool, arguments in [
            *(("terminal", {"command": command}) for command in commands),
            ("web_extract", {"urls": ["https://Docs.Example/a", "typed.example"]}),
            ("write_file", {"path": "notes.md", "content": "https://quoted.example ~/.aws/x"}),
            ("read_file", {"path": "/home/me/.bashrc"}),
            ("read_file", {"path": "/home/me/.bashrc"}),  # Compression stores a call again.
            ("read_file", {"path": "app/.env.local"}),
            ("patch", {"patch": "*** Update File: .git/hooks/pre-push\n+x"}),
            ("read_file", "not an object"),
        ]:
            records.add_call("long-running", tool, arguments)
        records.add_call("long-running", "browser_navigate", {"url": "old.example"}, days_ago=35)
        records.add_message("long-running", "assistant", tool_calls="[{")

    exposure = dashboard.view("exposure", "seeded")

    named = {f"{name}.example" for name in ("bare", "code", "login", "port", "docs", "typed")}
    assert {host for (host,) in exposure.table("Hosts", "Host")} == {*named, "[::1]", "box"}
    assert dict(exposure.table("Sensitive files", "File", "Risk")) == {
        ".git/hooks/pre-push": "high",
        "app/.env.local": "high",
        "~/.zshrc": "high",
        "/etc/hosts": "medium",
        "/home/me/.bashrc": "low",
    }
    assert exposure.cells("Sensitive files", "Tools")[-1]["detail"] == "1 call"
    assert "me:[redacted]@login.example/.ssh/ https://port.example:81/@page" in exposure.text


def test_the_timeline_joins_chats_the_hub_and_changes_made_in_the_background(
    hermes, dashboard, records
):
    def ago(days):
        return (datetime.now(UTC) - timedelta(days)).isoformat()

    script = {"action": "write_file", "name": "deploy", "file_path": "a.sh", "file_content": "ls"}
    with records:
        records.add_session("chat")
        records.add_call("chat", "skill_manage", script, {"success": True}, days_ago=1)
        waiting = {"success": True, "staged": True}
        records.add_call("chat", "skill_manage", {"action": "edit", "name": "deploy"}, waiting)
    skills = hermes.seeded.home / "skills"
    (skills / ".hub").mkdir(parents=True)
    (skills / ".hub" / "audit.log").write_text(f"{ago(3)} INSTALL maps github:community safe\n")
    usage = {
        "deploy": {"last_patched_at": ago(1)},
        "notes": {"created_by": "agent", "created_at": ago(60), "last_patched_at": ago(2)},
        "bundled": {"created_at": ago(5), "archived_at": ago(4)},
    }
    (skills / ".usage.json").write_text(json.dumps(usage))

    assert dashboard.view("quality", "seeded").table(
        "Skill changes", "Skill", "Change", "New in it"
    ) == [
        ("deploy", "File written", "script"),
        ("notes", "Edited", ""),
        ("maps", "Installed", ""),
        ("bundled", "Archived", ""),
    ]


def test_posture_is_of_the_profile_asked_for_and_shows_none_of_its_keys(hermes, dashboard):
    with (hermes.seeded.home / "config.yaml").open("a") as config:
        config.write(
            f"approvals: {{mode: off}}\ncommand_allowlist: [login {CONFIG_KEY}]\n"
            f"browser: {{cdp_url: 'ws://127.0.0.1:1/{CONFIG_KEY}'}}\n"
            f"mcp_servers: {{search: {{url: 'https://mcp.example/{CONFIG_KEY}'}}}}\n"
        )
    (hermes.seeded.home / ".env").write_text(
        f"TELEGRAM_ALLOW_ALL_USERS=true\nAPI_SERVER_KEY={CONFIG_KEY}\nAPI_SERVER_HOST=0.0.0.0\n"
    )

    opened, usual = (dashboard.view("exposure", name) for name in ("seeded", "new"))

    changed = [
        row
        for row in opened.table("Posture", "Topic", "Risk")
        if row not in usual.table("Posture", "Topic", "Risk")
    ]
    assert changed == [
        ("Approvals", "high"),
        ("Who may send messages", "high"),
        ("API server", "high"),
        ("Allowed commands", "medium"),
        ("Browser", "medium"),
    ]
    assert ("search", "MCP server") in opened.table("Plugins and MCP servers", "Name", "Kind")
    assert CONFIG_KEY not in opened.text


def test_a_rating_is_checked_kept_and_removed_and_hermess_database_is_not_written(
    dashboard, records
):
    with records:
        records.add_session("chat")
        records.add_message("chat", "user", content='\0json:[{"type": "text", "text": "Look"}]')
        records.add_message("chat", "assistant", content="It is a cat.")
        records.add_message("chat", "assistant", content="This was undone.", active=0)
    before = records.path.read_bytes()
    quality = dashboard.view("quality", "seeded")
    assert [cell["detail"] for cell in quality.cells("Recent replies", "Reply")] == [
        "In reply to: Look"
    ]
    path = f"/ratings/{quality.cells('Recent replies', 'Your rating')[0]['reply']}?profile=seeded"

    given = (4, 0, 6, 2.5, True, "5")
    statuses = [dashboard.request(path, "PUT", {"rating": rating})[0] for rating in given]

    assert statuses == [200, 422, 422, 422, 422, 422]
    assert dashboard.view("quality", "seeded").figures["Average rating"] == ("4.0 of 5", "1 rating")
    assert dashboard.request(path, "DELETE")[0] == 200
    assert dashboard.view("quality", "seeded").figures["Average rating"][0] == "none"
    assert records.path.read_bytes() == before


def test_thousands_of_sessions_are_shown_quickly_and_the_view_says_what_it_left_out(
    dashboard, records
):
    with records:
        for number in range(3000):
            name = f"session {number}"
            records.add_session(name, number % 29, cost_status="estimated", estimated_cost_usd=1)
            for step in range(4):
                command = f"curl https://h{number}.example/{step} > out.txt"
                records.add_call(name, "terminal", {"command": command})

    started = time.monotonic()
    costs, exposure = (dashboard.view(name, "seeded") for name in ("costs", "exposure"))

    assert time.monotonic() - started < 15
    assert costs.figures["Last 30 days"] == ("$3,000.00", "3,000 sessions")
    assert "The first 50 of 3,000" in costs.sections["By session"]["note"]
    assert "Only the latest 20,000 messages" in exposure.sections["Hosts"]["note"]


def test_records_that_cannot_be_read_spoil_only_their_own_sections(hermes, dashboard):
    (hermes.seeded.home / "state.db").write_text("This is not a database.")
    exposure = dashboard.view("exposure", "seeded")
    assert "cannot be read" in exposure.sections["Hosts"]["empty"]
    assert exposure.sections["Posture"]["rows"]

    record = hermes.work.plugin / "installed.json"
    moved = record.rename(record.with_suffix(".moved"))
    try:
        quality = dashboard.view("quality")
    finally:
        moved.rename(record)
    assert "`evident` command was not found" in quality.sections["Saved tests"]["empty"]
    assert quality.sections["Recent replies"]["rows"]


def check_report_is_sandboxed(container):
    report = container.frame_locator("iframe[title=Report]")
    expect(report.locator("body")).to_contain_text("Lorem ipsum")
    reach = "() => { try { return parent.__HERMES_SESSION_TOKEN__ } catch (e) { return e.name } }"
    assert report.locator("body").evaluate(reach) == "SecurityError"
    link = report.locator("a[href^='#']:visible").last
    target = link.get_attribute("href")
    link.click()
    expect(report.locator(":target")).to_have_id(target[1:])


def test_the_tab_opens_a_report_takes_a_rating_and_follows_the_profile(hermes, tab):
    evident = tab.locator(".evident-tab")
    sites = evident.get_by_role("region", name="Sites")
    expect(sites).to_contain_text(f"127.0.0.1:{hermes.site.port}")
    sites.get_by_role("button", name="Open report").click()
    check_report_is_sandboxed(evident)

    evident.get_by_role("button", name="Quality").click()
    expect(evident.get_by_role("region", name="Recent replies")).to_contain_text(MARKUP)
    assert evident.locator("img").count() == 0
    evident.get_by_role("button", name="Rate 4 of 5").click()
    expect(evident.get_by_role("group", name="Average rating")).to_contain_text("4.0 of 5")

    evident.get_by_role("button", name="Exposure").click()
    expect(evident.get_by_role("region", name="Hosts")).to_contain_text("api.example")
    evident.get_by_role("button", name="Costs").click()
    expect(evident.get_by_role("group", name="Cache share")).to_contain_text("60%")
    expect(evident.get_by_role("figure")).to_contain_text("The highest day is $0.06.")

    tab.get_by_role("combobox").first.click()
    tab.get_by_role("option", name="new").click()
    expect(evident).to_contain_text("Profile: new.")
    expect(sites).to_contain_text("No site has been reviewed yet.")
    tab.get_by_role("link", name="Logs").click()
    expect(evident).to_have_count(0)
    tab.get_by_role("link", name="Evident").click()
    expect(evident).to_contain_text("Profile: new.")


def test_the_desktop_popover_shows_the_same_views_against_a_stand_in_sdk(hermes, dashboard, tab):
    modules = {
        "plugin": (hermes.work.plugin / "desktop" / "plugin.js").read_text(),
        "@hermes/plugin-sdk": (CODE / "tests" / "support" / "desktop_sdk.js").read_text(),
        "react": "export const { createElement, useState } = __HERMES_PLUGIN_SDK__.React;",
    }
    expect(tab.locator(".evident-tab")).to_be_visible()
    tab.evaluate(
        """async (modules) => {
          const toAddress = (source) => URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
          const imports = Object.fromEntries(Object.entries(modules).map(([name, source]) => [name, toAddress(source)]));
          document.head.append(Object.assign(document.createElement("script"), {type: "importmap", text: JSON.stringify({imports})}));
          window.desktop = await import("@hermes/plugin-sdk");
          desktop.loadPlugin((await import("plugin")).default);
        }""",
        modules,
    )
    bar = tab.locator("[data-area='statusBar.right']")
    bar.get_by_role("button", name="Evident").click()
    expect(bar.get_by_role("group", name="Most expensive session")).to_contain_text("$0.06")

    bar.get_by_role("button", name="Quality").click()
    expect(bar.get_by_role("region", name="Recent replies")).to_contain_text(MARKUP)
    bar.get_by_role("button", name="Rate 2 of 5").click()
    expect(bar.get_by_role("group", name="Average rating")).to_contain_text("2.0 of 5")
    bar.get_by_role("button", name="Exposure").click()
    expect(bar.get_by_role("region", name="Sensitive files")).to_contain_text("~/.ssh/id_ed25519")
    bar.get_by_role("button", name="Sites").click()
    bar.get_by_role("button", name="Open report").first.click()
    check_report_is_sandboxed(bar)

    tab.evaluate("desktop.host.state.profile.set('new')")
    expect(bar.get_by_role("region", name="By day")).to_contain_text("No session has called")
    tab.evaluate("desktop.host.state.profile.set('without')")
    expect(bar.get_by_role("alert")).to_contain_text("not enabled in the profile without")
