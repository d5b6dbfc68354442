"""Pages that wait for input, for a timer or for a slow server are read once they have finished."""

import time

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands
from tests.support.product import texts
from tests.support.web import Reply, page

COUNTERS = {
    "frames": """const t0 = performance.now(), tick = (t) => { const done = Math.min(1, (t - t0) / 9000);
      n.textContent = Math.round(4800 * done); if (done < 1) requestAnimationFrame(tick) }; tick(t0)""",
    "slow steps": """let v = 0; const id = setInterval(() => { n.textContent = v += 400;
      if (v == 4800) clearInterval(id) }, 600)""",
    "small steps": "let v = 0; (function go() { n.firstChild.data = v += 2; if (v < 4800) setTimeout(go, 1) })()",
    "jQuery": """const t0 = Date.now(), id = setInterval(() => { const done = Math.min(1, (Date.now() - t0) / 12000);
      n.textContent = ''; n.append(Math.round(4800 * done)); if (done == 1) clearInterval(id) }, 13)""",
    "one that resets": """let v = 0; const id = setInterval(() => { n.textContent = v += 100; if (v == 4800) clearInterval(id) }, 50);
      new IntersectionObserver(([seen]) => { if (!seen.isIntersecting) { clearInterval(id); n.textContent = 0 } }).observe(n)""",
    "promises": """(async () => { for (let v = 0; v <= 4800; v += 40) { n.innerHTML = `<b>${v}</b>`;
      await new Promise(done => setTimeout(done, 80)) } })()""",
}


def test_counters_are_quoted_at_their_final_values(evident, serve):
    counters = "".join(
        f"""<div style="height:900px"></div><p><span>0</span> by {name}</p><script>{{
          const n = document.currentScript.previousSibling.firstChild;
          new IntersectionObserver(([seen], watcher) => {{
            if (seen.isIntersecting) {{ watcher.disconnect(); {script} }} }}).observe(n) }}</script>"""
        for name, script in COUNTERS.items()
    )
    step = evident.look(serve(page(counters)).url(), network="data")
    assert (texts(step), step["degraded"]) == ([f"4800 by {name}" for name in COUNTERS], [])


def test_numbers_that_take_turns_are_no_counter(evident, serve):
    script = "<script>setInterval(() => n.textContent = n.textContent == '$49' ? '$99' : '$49', 900)</script>"
    step = evident.look(serve(page(f"<p id=n>$49</p>{script}")).url())
    assert (step["text"] in ("$49", "$99"), step["notes"]) == (True, [])


def test_a_number_that_never_stops_is_left_out(evident, serve):
    script = "<script>setInterval(() => n.textContent++, 40)</script>"
    step = evident.look(serve(page(f"<p><b id=n>0</b> orders so far</p>{script}")).url())
    assert texts(step) == ["orders so far"]
    assert step["notes"] == ["A number that never stops changing was left out of the text."]


@pytest.mark.parametrize(
    ("event", "mobile"),
    [("mousemove", False), ("keydown", False), ("wheel", False), ("touchstart", True)],
)
def test_scripts_that_wait_for_the_first_real_input_are_started(evident, serve, event, mobile):
    body = f"""<style>body :hover {{ background: #f0f }}</style><h1 style="height:400px">Plans</h1>
      <div id=plans style="visibility:hidden">{MARKED}</div>
      <script>addEventListener('{event}', (e) => e.isTrusted && document.body.append(
        Object.assign(document.createElement('script'), {{src: '/late.js'}})))</script>"""
    late = Reply("plans.style.visibility = 'visible'", type="text/javascript")
    site = serve({"/": page(body), "/late.js": late})
    assert_lands(evident.look(site.url(), network="data", mobile=mobile))


@pytest.mark.parametrize("hidden", ["html", "#offer"])
def test_an_anti_flicker_snippet_runs_out_when_its_tag_is_refused(evident, serve, hidden):
    body = f"""<style>.async-hide {{ opacity: 0 !important }}</style><h1>Plans</h1><img width=9>
      <p id=offer>{MARKED}</p><script src="https://www.googletagmanager.com/gtm.js"></script>
      <script>const hidden = document.querySelector('{hidden}'); hidden.className = 'async-hide';
      setTimeout(() => hidden.className = '', 8000)</script>"""
    step = evident.look(serve(page(body)).url(), network="data")
    assert step["degraded"] == []
    assert_lands(step)


def test_a_page_that_stays_mostly_invisible_says_so(evident, serve):
    body = f"""<h1>Plans</h1><section style="opacity:0;height:900px">{TARGET}</section>
      <script src="https://cdn.example/reveal.js"></script>"""
    step = evident.look(serve(page(body)).url(), network="data")
    assert step["degraded"][0] == "most of its text stays invisible"
    assert "mostly blank" in step["notes"][0]


def test_a_cold_dev_server_gets_time_to_compile_and_to_rebuild(evident, serve):
    def compile_prices(_):
        time.sleep(5)  # Data that has begun to arrive is given up after 4 s.
        return "$29"

    script = "fetch('/prices').then(r => r.text()).then(t => document.body.append(t))"
    replies = iter([Reply(status=504), Reply(script, type="text/javascript")])
    routes = {"/app.js": lambda _: next(replies), "/prices": compile_prices}
    site = serve({"/": page("<h1>Plans</h1><script src=/app.js></script>"), **routes})
    step = evident.look(site.url(), network="data")
    assert (step["text"], step["degraded"]) == ("Plans\n$29", [])


def test_a_refused_icon_script_limits_nothing_and_another_script_does(evident, serve):
    scripts = ("kit.fontawesome.com/a.js", "unpkg.com/lucide@1", "cdn.example/prices.js")
    tags = "".join(f'<script src="https://{script}"></script>' for script in scripts)
    step = evident.look(serve(page(f"<h1>Plans</h1>{tags}")).url(), network="data")
    assert [gap["url"] for gap in step["gaps"]] == ["https://cdn.example/prices.js"]


def test_random_numbers_are_the_same_on_every_load(evident, serve):
    site = serve(page("<script>document.body.append([1, 2].map(Math.random))</script>"))
    first, second = evident.browse(
        site.url(), {"action": "open", "url": site.url()}, network="data"
    )["steps"]
    assert first["text"] == second["text"]
    assert len(set(first["text"].split(","))) == 2


@pytest.mark.parametrize(
    ("call", "is_degraded"),
    [
        ("fetch('/x7', {method: 'POST'}).catch(() => {})", False),
        ("const x = new XMLHttpRequest(); x.open('POST', '/x7'); x.send()", False),
        ("fetch('/api/track', {method: 'POST'}).then(r => r.json())", False),
        ("(async () => draw(await fetch('/api/events', {method: 'POST'})))()", True),
        ("fetch('/api/shipment/tracking', {method: 'POST'}).then(draw)", True),
        ("fetch('/graphql', {method: 'POST'}).catch(e => e).then(r => draw(r))", True),
    ],
)
def test_a_refused_post_matters_only_if_the_page_needs_its_reply(evident, serve, call, is_degraded):
    site = serve(page(f"<h1>Plans</h1><script>function draw() {{}}; {call}</script>"))
    step = evident.look(site.url(), network="data")
    assert (bool(step["degraded"]), site.paths) == (is_degraded, ["/"])
    assert ["read_posts" in gap["advice"] for gap in step["gaps"]] == [True] * is_degraded
