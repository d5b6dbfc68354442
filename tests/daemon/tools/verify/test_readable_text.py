"""A check reads all of the text that a visitor can read, and no other text."""

import pytest

from tests.support.checks import outcomes_of, run_checks
from tests.support.product import outcomes, texts
from tests.support.web import page

OVER = "position:absolute;inset:0;"
DOT = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1' preserveAspectRatio='none'><rect width='1' height='1' fill='{}'/></svg>"
STYLE = """<style>div{position:relative} p{margin:6px 0} span{position:relative}
.veil::after{content:"";position:absolute;inset:0;background:#fff}
.line::after{content:"";position:absolute;left:0;right:0;top:50%;border-top:2px solid red}
.slant::before{content:"";position:absolute;left:0;right:0;top:50%;height:1px;background:#000;transform:rotate(-7deg)}
.under::after{content:"";position:absolute;left:0;right:0;bottom:0;height:2px;background:red}
.stretch::after{content:"";position:absolute;inset:0}
.canada::before{content:"CA"}</style>"""
UNREADABLE = {
    "opaque layer": f'<p>@</p><div style="{OVER}background:#fff">Ask us</div>',
    "layer that ignores the mouse": f'<p>@</p><div style="{OVER}background:#333;pointer-events:none"></div>',
    "gradient": f'<p>@</p><div style="{OVER}background:linear-gradient(red,blue)"></div>',
    "picture": f'<p>@</p><img alt="" src="{DOT.format("teal")}" style="{OVER}width:100%;height:100%">',
    "pseudo-element": '<p class=veil style="position:relative">@</p>',
    "frosted glass": f'<p>@</p><div style="{OVER}backdrop-filter:blur(5px)"></div>',
    "shadow": '<p>@</p><div style="height:1px;top:-16px;background:#fff;box-shadow:0 0 0 12px #fff"></div>',
    "sticker on the amount": '<p>@</p><b style="position:absolute;inset:0 auto 0 0;width:34px;background:gold"></b>',
    "behind its own card": '<div style="background:#eee"><p style="position:relative;z-index:-1">@</p></div>',
    "blur": '<p style="filter:blur(4px)">@</p>',
    "svg blur": '<svg width=0 height=0 style="position:absolute"><filter id=b><feGaussianBlur stdDeviation=3 /></filter></svg><p style="filter:url(#b)">@</p>',
    "almost white": '<p style="color:#fafafa">@</p>',
    "line-through": "<p><s>@</s></p>",
    "line-through, with markup in it": "<p><s><b>Was</b> @ <i>each</i></s></p>",
    "drawn line": "<p><span class=line>@</span> now less</p>",
    "slanting line": "<p><span class=slant>@</span></p>",
    "line in the background": '<p><span style="background:linear-gradient(red,red) center/100% 2px no-repeat">@</span></p>',
    "another dollar": "<p>CA@</p>",
    "another dollar, by a stylesheet": "<p class=canada>@</p>",
    "minus": "<p>−@</p>",
}
READABLE = {
    "plain": "<p>@</p>",
    "after a dash": "<p>Pro—@</p>",
    "tinted": f'<p>@</p><div style="{OVER}background:#0004"></div>',
    "clear picture": f'<p>@</p><img alt="" src="{DOT.format("none")}" style="{OVER}width:100%;height:100%">',
    "on a picture": f'<img alt="" src="{DOT.format("navy")}" style="{OVER}width:100%;height:100%"><p style="position:relative;color:#fff">@</p>',
    "stretched link": "<p>@ <a class=stretch href=/buy>Buy</a></p>",
    "underlined": "<p><span class=under>@</span></p>",
    "underlined link": "<p><a href=/buy>@</a></p>",
    "highlighted": '<p><span style="background:linear-gradient(transparent 55%,gold 55%)">@</span></p>',
    "gradient letters": '<p style="background:linear-gradient(red,blue);background-clip:text;-webkit-text-fill-color:transparent">@</p>',
    "fill colour": '<p style="-webkit-text-fill-color:green">@</p>',
    "pale": '<p style="color:#ccc">@</p>',
    "huge and soft": '<p style="font-size:64px;filter:blur(1px)">@</p>',
    "svg": "<svg height=30><text y=20 fill=black>@</text></svg>",
    "in a shadow root": '<div><template shadowrootmode="open"><p>@</p></template></div>',
    "far down a box": '<div style="height:40px;overflow:auto"><p style="padding-top:300px">@</p></div>',
}


@pytest.mark.parametrize("mobile", [False, True])
def test_says_passes_only_on_words_that_can_be_read(evident, serve, mobile):
    cases = {**UNREADABLE, **READABLE}
    prices = {name: f"${number} / month" for number, name in enumerate(cases, start=24)}
    cards = (
        f'<div style="margin:30px 0">{html.replace("@", prices[name])}</div>'
        for name, html in cases.items()
    )
    site = serve(page("".join(cards), head=STYLE))
    results = run_checks(
        evident, site, {n: {"says": [p]} for n, p in prices.items()}, mobile=mobile
    )
    assert outcomes_of(results) == {n: "passed" if n in READABLE else "failed" for n in cases}
    assert "but covered" in results["opaque layer"][1]
    assert "crossed out" in results["drawn line"][1]


def test_covered_and_blurred_text_is_not_in_a_step_even_if_nothing_asserts_it(evident, serve):
    kinds = ("opaque layer", "picture", "pseudo-element", "blur")
    cards = (f"<div>{UNREADABLE[kind].replace('@', kind)}</div>" for kind in kinds)
    step = evident.look(serve(page("<p>Plans</p>" + "".join(cards), head=STYLE)).url())
    assert texts(step) == ["Plans", "Ask us"]
    assert sorted(step["covered_text"]) == sorted(kinds[:3])


def test_a_pinned_bar_that_can_be_scrolled_past_covers_nothing(evident, serve):
    bar = '<div style="position:fixed;left:0;right:0;height:{}px;{}:0;background:#222;z-index:2"></div>'
    at = '<p style="position:absolute;top:{}px;margin:0">{}</p>'
    body = (
        bar.format(450, "top") + bar.format(60, "bottom") + '<div style="height:3000px"></div>'
        + at.format(20, "Stuck at the top") + at.format(760, "Under the lower bar")
        + at.format(1500, "Far below") + at.format(2700, "Near the end")
    )  # fmt: skip
    expected = ["Stuck at the top", "Under the lower bar", "Far below", "Near the end"]
    assert outcomes(evident.look(serve(page(body)).url(), expect=expected)) == [False, *[True] * 3]


def test_dialogs_banners_and_generated_text_are_read(evident, serve):
    style = """<style>body{font-family:Arial,"Segoe UI Symbol"} .popular::after{content:" Most popular"} .beta::before{content:attr(data-note)}
    .card{position:relative;padding:30px} .card::before{content:"Best value";position:absolute;top:0}
    .tip::after{content:"Only on hover";opacity:0} .away::after{content:"Off screen";position:absolute;left:-999px}</style>"""
    body = """<h2 class=popular>Pro</h2><p>$29 per month</p><p class=beta data-note="Beta: not for production"></p>
    <h2>Team</h2><div class=card><p class=tip>$49 per month</p><p class=away>Ten seats</p></div>
    <details><summary>More</summary>Cancel at any time</details>
    <div id=cookie-banner style="position:fixed;bottom:0;background:#eee">We use cookies. <button>Reject all</button></div>
    <div role=dialog aria-modal=true style="position:fixed;inset:0 0 60px;background:#000c;display:grid;place-items:center">
    <div style="background:#fff"><h2>Offer</h2>Black Friday: Pro for $19 <button>Close</button></div></div>"""
    expected = {
        "after": ({"says": ["Most popular"], "within": "Pro"}, "passed"),
        "before": ({"never_says": ["Beta"]}, "failed"),
        "ribbon": ({"says": ["Best value"], "within": "Team"}, "passed"),
        "hidden": ({"never_says": ["Only on hover", "Off screen"]}, "passed"),
        "banner": ({"says": ["Reject all", "$29 per month"]}, "passed"),
        "dialog": ({"never_says": ["Black Friday"]}, "failed"),
        "dialog, after a control": ({"never_says": ["Black Friday"], "open": ["More"]}, "failed"),
        "in the dialog": ({"says": ["$19"], "within": "Offer"}, "passed"),
        "not in the last section": ({"never_says": ["$19"], "within": "Team"}, "passed"),
    }
    checks = {name: keys for name, (keys, _) in expected.items()}
    results = run_checks(evident, serve(page(body, head=style)), checks)
    assert outcomes_of(results) == {name: outcome for name, (_, outcome) in expected.items()}


def test_text_that_a_timer_or_an_animation_shows_is_read(evident, serve):
    script = """setTimeout(() => a.textContent = "Black Friday", 5000);
    setTimeout(() => { b.textContent = "Flash sale"; setTimeout(() => b.textContent = "", 3500) }, 20000);
    const start = new Date(); setInterval(() => c.textContent = Date.now() - start > 40000 ? "Last chance" : "", 500);
    setTimeout(() => fetch("/offer").then(r => r.text()).then(t => d.textContent = t), 60000);
    clearTimeout(setTimeout(() => a.textContent = "Cancelled", 9000));"""
    fading = '<style>@keyframes f{to{opacity:0}}</style><p style="animation:f 1s 8s forwards">Ends today</p>'
    body = f"<h2>Pro</h2><p>$29 per month</p><h2>News</h2><p id=a><p id=b><p id=c><p id=d></p>{fading}<script>{script}</script>"
    late = ["Black Friday", "Flash sale", "Last chance", "Half price", "Ends today"]
    checks = {words: {"never_says": [words]} for words in [*late, "Cancelled"]}
    checks["elsewhere"] = {"never_says": ["Black Friday"], "within": "Pro"}
    checks["said late"] = {"says": ["Flash sale"]}
    results = run_checks(evident, serve({"/": page(body), "/offer": "Half price"}), checks)
    assert outcomes_of(results) == {n: "failed" if n in late else "passed" for n in checks}
