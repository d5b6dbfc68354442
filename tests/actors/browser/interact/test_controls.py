"""Controls are used only as recorded, never closed, and cannot reach the network unasked."""

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands
from tests.support.product import follow, outcomes, use
from tests.support.web import Reply, page

PANEL = f"<div id=panel hidden>{MARKED}</div>"
SHOW = "panel.hidden = !panel.hidden"


def flips(attribute):
    return (
        f'''{attribute}="false" onclick="{SHOW}; this.setAttribute('{attribute}', !panel.hidden)"'''
    )


CONTROLS = {
    "details": f"<details><summary>Support</summary>{MARKED}</details>",
    "disclosure": f"<button aria-controls=panel {flips('aria-expanded')}>Support</button>{PANEL}",
    "tab": f"<div role=tablist aria-label=Topics><button role=tab aria-controls=panel {flips('aria-selected')}>Support</button></div>{PANEL}",
    "radio": f'<fieldset><legend>Topics</legend><label><input type=radio name=t checked>Sales</label><label><input type=radio name=t style="display:none" onchange="{SHOW}">Support</label></fieldset>{PANEL}',
    "select": f'<label>Topics <select onchange="{SHOW}"><option>Sales<option>Support</select></label>{PANEL}',
    "switch": f"<button role=switch aria-label=Support {flips('aria-checked')}>&nbsp;</button>{PANEL}",
    "checkbox": f'<input type=checkbox id=c onchange="{SHOW}"><label for=c>Support</label>{PANEL}',
    "toggle": f"<button {flips('aria-pressed')}>Support</button>{PANEL}",
    "button": f'<button onclick="{SHOW}">Support</button>{PANEL}',
    "anchor": f'<a href="#panel" onclick="{SHOW}; return false">Support</a>{PANEL}',
}


def run(evident, site, *steps, **plan):
    """Strings among `steps` name controls of the first page."""
    first = evident.look(site.url(), **plan)
    site.seen.clear()
    return evident.browse(
        site.url(), *(use(first, s) if isinstance(s, str) else s for s in steps), **plan
    )


@pytest.mark.parametrize("kind", CONTROLS)
def test_each_kind_opens_once_and_records_what_it_showed(evident, serve, kind):
    site = serve(page(f'<div style="height:1500px">Intro</div>{CONTROLS[kind]}'))
    record = run(evident, site, "Support", "Support")
    closed, opened, again = record["steps"]
    assert record["state"] == "complete"
    assert TARGET not in closed["text"]
    change = opened["change"]
    assert (change["control"]["kind"], change["outcome"]) == (kind, "changed")
    assert change["control"]["group"] == ("Topics" if kind in ("tab", "radio", "select") else "")
    assert (bool(change["before"]), change["shown_text"].splitlines()[-1]) == (False, TARGET)
    assert_lands(opened)
    assert again["change"]["outcome"] == "already_active"
    assert TARGET in again["text"]
    assert outcomes(opened) == outcomes(again) == [True]


def test_a_control_in_a_shadow_root_is_clicked_and_tapped(evident, serve):
    site = serve(
        page(f'<div><template shadowrootmode="open">{CONTROLS["details"]}</template></div>')
    )
    for mobile in (False, True):
        assert_lands(run(evident, site, "Support", mobile=mobile)["steps"][1])


def test_a_div_that_a_script_made_a_button_is_one(evident, serve):
    body = f"<div class=faq-question style='cursor:pointer' id=q>Support</div>{PANEL}<script>q.onclick = () => {SHOW}</script>"
    assert_lands(run(evident, serve(page(body)), "Support")["steps"][1])


def test_a_plain_button_that_changes_no_text_does_not_count(evident, serve):
    site = serve(page("<button onclick=\"this.style.color = 'red'\">Annual</button><p>$29</p>"))
    step = run(evident, site, "Annual")["steps"][1]
    assert (step["change"]["outcome"], outcomes(step)) == ("no_change", [False])


def test_a_plain_button_that_was_already_open_is_left_open(evident, serve):
    site = serve(page(f'<button onclick="{SHOW}">Support</button><div id=panel>{MARKED}</div>'))
    step = run(evident, site, "Support")["steps"][1]
    assert step["change"]["outcome"] == "already_active"
    assert TARGET in step["text"]


def test_a_control_whose_identity_differs_is_not_clicked(evident, serve):
    site = serve(page(CONTROLS["disclosure"]))
    step = use(evident.look(site.url()), "Support")
    for difference, code in [
        ({"text": "Pricing"}, "control_changed"),
        ({"kind": "tab"}, "control_changed"),
        ({"group": "Other"}, "control_changed"),
        ({"selector": "#gone"}, "control_missing"),
        ({"selector": "body *"}, "control_ambiguous"),
        ({"selector": "]["}, "control_bad_selector"),
    ]:
        record = evident.browse(site.url(), {**step, "control": step["control"] | difference})
        assert (record["code"], outcomes(record["steps"][1])) == (code, [None]), difference


def test_identity_is_checked_again_after_the_mouse_arrives(evident, serve):
    swaps = "<button aria-expanded=false onmouseover=\"this.textContent = 'Other'\" onclick=\"fetch('/clicked')\">Support</button>"
    site = serve(page(swaps))
    assert run(evident, site, "Support", network="data")["code"] == "control_changed"
    assert "/clicked" not in site.paths


BARRED = [
    "<button>Accept all</button>",
    "<button>Add to cart</button>",
    '<button class="btn add-to-cart">+</button>',
    '<button aria-label="Add to cart">+</button>',
    "<button>Proceed to payment</button>",
    "<button>Ready to buy?</button>",
    "<button aria-expanded=false>Sign in to your Acme account</button>",
    "<button>Checkout</button>",
    "<button>Buy now</button>",
    "<button aria-expanded=false>Sign in</button>",
    '<a href="#">Log in</a>',
    "<button type=submit>Go on</button>",
    "<form><button>Annual</button></form>",
    "<form><button type=button>Start annual plan</button></form>",
    '<div onclick="" data-action="add-to-cart">+</div>',
    "<section><h2>Cookie preferences</h2><label><input type=checkbox>Marketing</label></section>",
    "<form><button type=button>Next</button></form>",
    "<form><input name=email><label><input type=radio name=p>Phone me</label></form>",
    "<form><label><input type=checkbox>Monthly newsletter</label></form>",
    "<form><select name=exp-month><option>January</select></form>",
    "<button>In den Warenkorb</button>",
    "<button>カートに入れる</button>",
    '<div class="cookie-banner">We use cookies <label><input type=checkbox>'
    "Statistics</label></div>",
]
ALLOWED = [
    "Can I pay by invoice?",
    "Pay annually and save",
    "How to apply",
    "Annual (save 20%)",
    "Show more",
]


def test_consent_cart_sign_in_and_submit_are_never_offered_or_tried(evident, serve):
    site = serve(page("".join([*BARRED, *(f"<button>{label}</button>" for label in ALLOWED)])))
    step = evident.look(site.url(), network="data")
    assert [control["text"] for control in step["controls"]] == ALLOWED
    assert len(step["barred_controls"]) == len(BARRED)
    forced = {"kind": "button", "selector": "body > button:nth-of-type(2)", "text": "Add to cart"}
    record = evident.browse(site.url(), {"action": "activate_control", "control": forced})
    assert (record["state"], record["code"]) == ("policy_stop", "control_barred")


def test_a_plain_control_gets_data_that_the_page_had_loaded_from_memory(evident, serve):
    script = "load = () => fetch('/slots').then(r => r.text()).then(t => p.append(t)); load()"
    body = f"<button onclick=load()>Refresh</button><p id=p></p><script>{script}</script>"
    site = serve({"/": page(body), "/slots": Reply("9:00 ")})
    step = run(evident, site, "Refresh", network="data")["steps"][1]
    assert (step["text"], step["degraded"]) == ("Refresh\n9:00 9:00", [])
    assert site.paths == ["/", "/slots"]


def test_strict_mode_uses_nothing_in_a_form(evident, serve):
    site = serve(page("<form><label><input type=radio name=p>Annual</label></form>"))
    step = evident.look(site.url())
    assert (step["controls"], step["barred_controls"][0]["text"]) == ([], "Annual")
    action = use(evident.look(site.url(), network="data"), "Annual")
    assert evident.browse(site.url(), action)["code"] == "control_barred"


def test_nothing_a_plain_control_sets_in_motion_ever_reaches_the_network(evident, serve):
    script = f"""function go() {{ {SHOW}; fetch('/now'); new Image().src = '/pixel';
      setInterval(() => fetch('/later'), 20); localStorage.queued = sessionStorage.queued = name = 1;
      addEventListener('pagehide', () => fetch('/leaving', {{keepalive: true}}));
      setTimeout(() => location = '/away', 50) }}"""
    flush = "if (localStorage.queued || sessionStorage.queued || name) fetch('/flushed')"
    site = serve(
        {
            "/": page(
                f"<button onclick=go()>Support</button>{PANEL}<a href=/next>Next</a><script>"
                f"{script}</script>"
            ),
            "/next": page(f"<p>Arrived</p><script>{flush}; fetch('/own-data')</script>"),
        }
    )
    record = run(
        evident,
        site,
        "Support",
        {"action": "scroll", "offset": 0},
        follow("/next", "Arrived"),
        network="data",
    )
    assert site.paths == ["/", "/next", "/own-data"]
    assert TARGET in record["steps"][1]["text"]
    assert outcomes(record["steps"][3]) == [True]
    refused = {request["url"] for request in record["requests"] if request["outcome"] == "refused"}
    assert refused >= {site.url(path) for path in ("/now", "/pixel", "/away")}


@pytest.mark.parametrize(("network", "loads"), [("data", True), ("strict", False)])
def test_a_declared_control_may_load_data_only_in_the_scans_mode(evident, serve, network, loads):
    fetches = "fetch('/answer').then(r => r.text()).then(t => panel.innerHTML = t); new Image().src = '/pic'"
    body = f'<details ontoggle="{fetches}"><summary>Support</summary><div id=panel></div></details>'
    site = serve({"/": page(body), "/answer": Reply(MARKED)})
    step = run(evident, site, "Support", network=network)["steps"][1]
    assert (TARGET in step["text"], "/pic" in site.paths, bool(step["degraded"])) == (
        loads,
        loads,
        not loads,
    )


def test_the_inventory_is_capped_and_keeps_the_control_that_matters(evident, serve):
    faqs = "".join(
        f"<details><summary>Question {n}</summary>Nothing here</details>" for n in range(120)
    )
    step = evident.look(
        serve(page(faqs + CONTROLS["details"])).url(), objective="Phone support cost"
    )
    assert len(step["controls"]) == 80
    assert step["controls"][-1]["text"] == "Support"
    assert step["notes"] == ["The step does not list 41 more controls."]
