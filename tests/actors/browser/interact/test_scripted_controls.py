"""Controls that are built from scripts and ARIA roles, and the choices inside forms."""

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands
from tests.support.product import outcomes, use
from tests.support.web import Reply, page

PANEL = f"<div id=panel hidden>{MARKED}</div>"
SHOW = "panel.hidden = false"
# Like Radix: it opens on pointerdown, draws its options only while open, and chooses on pointerup.
PORTAL_SELECT = f"""<label id=l>Billing</label>
<button type=button id=b role=combobox aria-labelledby=l aria-controls=list aria-expanded=false>Monthly</button>
{PANEL}<script>
const close = () => {{ window.list?.remove(); b.ariaExpanded = false; document.body.style.pointerEvents = '' }};
addEventListener('keydown', (e) => e.key == 'Escape' && close());
b.onpointerdown = () => {{ b.ariaExpanded = true; document.body.style.pointerEvents = 'none';
  document.body.insertAdjacentHTML('beforeend', `<div id=list role=listbox style="pointer-events:auto">
    <div role=option>Monthly</div><div role=option>Support</div></div>`);
  list.onpointerup = (e) => {{ b.textContent = e.target.textContent; {SHOW}; close() }} }}
</script>"""
CONTROLS = {
    "listener": f"<span id=c>Support</span>{PANEL}<script>c.addEventListener('click', () => {SHOW})</script>",
    "pointer": f"<div style='cursor:pointer'><b>Support</b></div>{PANEL}<script>onclick = () => {SHOW}</script>",
    "delegated list": f"<ul id=c><li>Sales<li>Support</ul>{PANEL}<script>c.onclick = () => {SHOW}</script>",
    "menu item": f"<div role=menu><div role=menuitem>Support</div></div>{PANEL}<script>onclick = () => {SHOW}</script>",
    "listbox": f'<ul role=listbox aria-label=Topic><li role=option aria-selected=false onclick="{SHOW}; this.ariaSelected = true">Support</ul>{PANEL}',
    "hidden listbox": f"""<div><button aria-haspopup=listbox onclick="o.hidden = false" id=b>Sales</button>
      <ul id=o role=listbox hidden><li role=option onclick="{SHOW}; o.hidden = true; b.textContent = 'Support'">Support</ul></div>{PANEL}""",
    "portal select": PORTAL_SELECT,
    "css tooltip": f"""<style>#t {{ display: none; position: absolute }} :hover > #t {{ display: block }}</style>
      <p>Support <span>?<span id=t>{MARKED}</span></span></p>""",
    "script tooltip": f"""<span id=c>Support</span>{PANEL}
      <script>c.addEventListener('mouseenter', () => setTimeout(() => {SHOW}, 700))</script>""",
    "variant in a form": f"""<form action=/cart/add><select name=size onchange="{SHOW}"><option>Small<option>Support</select>
      <button>Add to cart</button></form>{PANEL}""",
    "off side": f"<p>Support <input type=checkbox role=switch checked onchange='{SHOW}'> Sales</p>{PANEL}",
}


@pytest.mark.parametrize("name", CONTROLS)
def test_each_is_listed_and_shows_its_text_when_used(evident, serve, name):
    site = serve(page(f'<div style="height:1500px">Intro</div>{CONTROLS[name]}'))
    first = evident.look(site.url(), network="data")
    assert TARGET not in first["text"]
    action = use(first, "Support ?" if name == "css tooltip" else "Support")
    step = evident.browse(site.url(), action, network="data")["steps"][1]
    assert (step["change"]["outcome"], outcomes(step)) == ("changed", [True])
    assert_lands(step)
    assert set(site.paths) == {"/"}


def test_a_custom_selects_options_are_listed_under_its_label_and_it_is_left_closed(evident, serve):
    step = evident.look(serve(page(PORTAL_SELECT)).url(), network="data")
    options = [
        (c["group"], c["text"], c["active"]) for c in step["controls"] if c["kind"] == "select"
    ]
    assert options == [("Billing", "Monthly", True), ("Billing", "Support", False)]
    assert (step["text"], step["altered"]) == ("Billing\nMonthly", False)


def test_a_scan_turns_a_carousel_to_its_last_slide(evident, serve):
    slides = "<p>Starter is free</p><p hidden>Team costs $19</p><p hidden>Scale costs $49</p>"
    turn = "[...s.children].forEach((p, i) => p.hidden = i != n % 3)"
    buttons = "".join(
        f'<button aria-controls=s aria-label="{name} slide" onclick="n += {by}; {turn}"></button>'
        for name, by in (("Previous", 2), ("Next", 1))
    )
    site = serve(page(f"<div id=s>{slides}</div>{buttons}<script>n = 0</script>"))
    shown = [step["text"] for step in evident.scan(site.url())["steps"]]
    assert shown == ["Starter is free", "Team costs $19", "Scale costs $49", "Starter is free"]


def test_a_scan_reads_both_sides_of_a_switch_that_starts_on(evident, serve):
    flip = "p.textContent = this.checked ? '$24 a month' : '$29 a month'"
    body = (
        f'<p>Monthly <input type=checkbox checked onchange="{flip}"> Annual</p><p id=p>$24 a month'
    )
    steps = evident.scan(serve(page(body)).url())["steps"]
    assert [step["text"].splitlines()[-1] for step in steps] == ["$24 a month", "$29 a month"]


@pytest.mark.parametrize("go", ["location = to", "history.pushState(0, '', to), draw()"])
def test_a_scan_follows_a_menu_that_has_no_links(evident, serve, go):
    script = f"""const draw = () => fetch(location.pathname + '.txt').then(r => r.text())
        .then(text => document.querySelector('h1').textContent = text); draw();
      for (const item of document.querySelectorAll('nav div')) item.addEventListener('click', () => {{
        const to = '/' + item.textContent.toLowerCase(); {go} }})"""
    shell = page(f"<nav><div>About</div><div>Pricing</div></nav><h1></h1><script>{script}</script>")
    texts = {"/.txt": "Welcome", "/about.txt": "Our story", "/pricing.txt": "Pro costs $29"}
    site = serve({"/": shell, "/about": shell, "/pricing": shell, **texts})
    steps = evident.scan(site.url())["steps"]
    read = {step["url"]: step["text"].splitlines()[-1] for step in steps if not step["altered"]}
    assert read == {site.url(path.removesuffix(".txt")): text for path, text in texts.items()}


@pytest.mark.parametrize(
    "control",
    [
        "<button onclick=\"fetch('/annual').then(draw, () => p.append(', failed to load'))\">Annual</button>",
        "<form action=/annual><label><input type=radio name=b onchange=form.submit()>Annual</label></form>",
        "<form action=/annual><select name=b onchange=form.submit()><option>Monthly<option>Annual</select></form>",
    ],
    ids=["data", "radio in a form", "select in a form"],
)
def test_a_control_that_our_policy_stopped_is_no_finding(evident, serve, control):
    body = f"<h1>Pro</h1><p id=p>$29 per month</p>{control}<script>function draw() {{}}</script>"
    site = serve({"/": page(body, "Pro"), "/annual": Reply("$24")})
    result = evident.call("evident_scan", {"url": site.url()})
    record = evident.record(result)
    assert not any(path.startswith("/annual") for path in site.paths)
    assert (record["findings"], outcomes(record["steps"][1])) == ([], [None])
    assert any("“Annual” on / could not be tested" in note for note in result["suggestions"])


def test_a_required_card_is_set_beside_the_promise_that_none_is_needed(evident, serve):
    form = """<h1>Start your free trial</h1><form><label>Company <input name=company></label>
      <label for=c>Card number</label><input id=c autocomplete=cc-number required>
      <button>Start</button></form>"""
    home = page("<h1>Acme</h1><p>No card required.</p><a href=/trial>Try Acme</a>", "Acme")
    record = evident.scan(serve({"/": home, "/trial": page(form, "Free trial")}).url())
    fields = [(field["label"], field["required"]) for field in record["steps"][1]["fields"]]
    assert fields == [("Company", False), ("Card number", True)]
    [finding] = [each for each in record["findings"] if each["rule"] == "card_required"]
    assert [citation["quote"] for citation in finding["citations"]] == [
        "No card required.",
        "Card number",
    ]
