"""Frames are read, pictured and used if their origin is granted, and drawn as a box if not."""

import json

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands
from tests.support.product import follow, outcomes, texts, use
from tests.support.web import Reply, page

TALL = '<div style="height:1500px">Intro</div>'
DECLARED = {"@type": "Product", "name": "Pro", "offers": {"price": "19", "priceCurrency": "USD"}}


def framing(address, attributes="width=600 height=300"):
    return f'<iframe src="{address}" {attributes}></iframe>'


@pytest.mark.parametrize(
    "frame",
    [
        framing("/inner"),
        framing("OTHER", "width=600 height=300 loading=lazy style='padding:9px'"),
        framing("/scrolls"),
        framing("/nests", "width=700 height=2400 style='transform:scale(.8)'"),
        f"<iframe sandbox width=600 srcdoc='<p style=height:900px></p>{MARKED}'></iframe>",
    ],
    ids=["own origin", "other origin", "scrolled", "nested", "srcdoc with no scripts"],
)
def test_a_frames_text_is_read_in_its_place_and_its_box_lands(evident, serve, frame):
    other = serve(page(MARKED))
    site = serve(
        {
            "/": page(f"{TALL}{frame.replace('OTHER', other.url())}<p>After</p>"),
            "/inner": page(MARKED),
            "/scrolls": page(f"<div style='height:900px'></div>{MARKED}"),
            "/nests": page(f"<div style='height:1800px'></div>{framing(other.url())}"),
        }
    )
    settings = {"local_origins": [other.origin]}
    step = evident.look(site.url(), network="data", settings=settings, expect=[TARGET])
    assert (texts(step), outcomes(step), step["degraded"]) == (
        ["Intro", TARGET, "After"],
        [True],
        [],
    )
    assert [bool(element["frame"]) for element in step["elements"]] == [False, True, False]
    assert_lands(step)


def test_text_in_a_covered_or_invisible_frame_is_not_read(evident, serve):
    cover = '<div style="position:absolute;top:0;width:700px;height:315px;background:#fff"></div>'
    hidden = framing("/inner", "style='opacity:0'")
    site = serve(
        {"/": page(f"{framing('/inner')}{cover}<br><br>{TALL}{hidden}"), "/inner": page(MARKED)}
    )
    assert texts(evident.look(site.url(), network="data")) == ["Intro"]


def test_a_control_and_a_link_in_a_frame_are_used(evident, serve):
    inner = f"<details><summary>Support</summary>{MARKED}</details><a href=/terms>Terms</a>"
    other = serve({"/": page(inner), "/terms": page("<p>No refunds</p>")})
    site = serve(page(TALL + framing(other.url())))
    options = {"network": "data", "settings": {"local_origins": [other.origin]}}
    steps = use(evident.look(site.url(), **options), "Support"), follow(other.url("/terms"))
    _, opened, followed = evident.browse(site.url(), *steps, **options)["steps"]
    assert (opened["change"]["shown_text"], followed["text"]) == (TARGET, "No refunds")
    assert_lands(opened)


def test_an_unknown_frame_limits_only_claims_of_absence_and_its_grant_is_named(evident, serve):
    other = serve(page("<p>Hidden fees</p>"))
    head = f'<script type="application/ld+json">{json.dumps(DECLARED)}</script>'
    body = f"<h1>Pro</h1><p>$29 per month</p>{framing(other.url())}"
    result = evident.call("evident_scan", {"url": serve(page(body, "Pro", head)).url()})
    record = evident.record(result)
    assert (other.connections, record["steps"][0]["degraded"]) == (
        0,
        [f"frame from {other.origin}"],
    )
    assert [finding["rule"] for finding in record["findings"]] == ["declared_price"]
    checks = {check["check"]: check["outcome"] for check in record["checks"]}
    assert (checks["page_labels"], checks["information_agreement"]) == (
        "none_in_scope",
        "inconclusive",
    )
    assert any(f"`evident authorize {other.origin}`" in note for note in result["suggestions"])


def test_video_map_and_chat_frames_limit_nothing(evident, serve):
    frames = (
        framing("https://www.youtube-nocookie.com/embed/a"),
        framing("https://www.google.de/maps/embed?pb=1"),
        framing("https://widget.example/", "style='position:fixed;right:0;bottom:0'"),
    )
    step = evident.look(serve(page("<p>Visit us</p>" + "".join(frames))).url(), network="data")
    assert (step["text"], step["degraded"]) == ("Visit us", [])


@pytest.mark.parametrize(
    "frame",
    [
        framing("https://offers.example/", "style='position:fixed;inset:20%' width=600 height=450"),
        framing("/fails"),
    ],
    ids=["an unknown dialog", "its data fails"],
)
def test_a_frame_that_may_have_more_to_say_degrades_its_step(evident, serve, frame):
    routes = {
        "/fails": page("Loading…<script>fetch('/prices')</script>"),
        "/prices": Reply(status=500),
    }
    step = evident.look(serve({"/": page(f"<p>Plans</p>{frame}"), **routes}).url(), network="data")
    assert [gap["kind"] for gap in step["gaps"]] == ["frame"]


def test_a_frame_that_reloads_or_removes_itself_does_not_fail_its_page(evident, serve):
    reloads = page("<p>Live</p>", head="<meta http-equiv=refresh content=0.2>")
    closes = "<iframe srcdoc='<button onclick=frameElement.remove()>Hide</button>'></iframe>"
    site = serve({"/": page(closes + framing("/live") + "<p>Plans</p>" * 300), "/live": "Live"})
    action = use(evident.look(site.url(), network="data"), "Hide")
    site.routes["/live"] = reloads
    record = evident.browse(site.url(), action, network="data")
    assert (record["state"], "Hide" in record["steps"][1]["text"]) == ("complete", False)


def test_the_controls_of_a_consent_frame_are_barred(evident, serve):
    frame = "<iframe title='Cookie consent' srcdoc='<button>Fine by me</button>'></iframe>"
    step = evident.look(serve(page(f"<p>Plans</p>{frame}")).url(), network="data")
    assert (step["controls"], step["barred_controls"][0]["reason"]) == ([], "consent")


def test_strict_mode_loads_no_frame(evident, serve):
    site = serve({"/": page(f"<p>Plans</p>{framing('/inner')}"), "/inner": page(MARKED)})
    step = evident.look(site.url())
    assert (site.paths, step["degraded"]) == (["/"], [f"frame from {site.origin}"])


def test_a_public_frame_in_a_local_page_never_reaches_this_machine(online, internet, serve):
    site = serve({})
    reaches = f"""<p>Book a table</p><img src={site.url("/image")}>{framing(site.url("/frame"))}
      <iframe srcdoc="<img src={site.url("/inherited")}>"></iframe>
      <script>fetch('{site.url("/data")}', {{mode: 'no-cors'}})</script>"""
    booking = serve(page(reaches), tls=internet.tls("booking.example"))
    internet.name("booking.example", ["93.184.216.34"])
    internet.route("93.184.216.34", booking.port)
    site.routes["/"] = page(framing("https://booking.example/"))
    internet.route("127.0.0.1", site.port)
    refused = online.look(site.url(), network="data")
    assert "authorize https://booking.example" in refused["gaps"][0]["advice"]
    settings = {"authorized_origins": ["https://booking.example"]}
    assert online.look(site.url(), network="data", settings=settings)["text"] == "Book a table"
    assert site.paths == ["/", "/"]


def test_reading_a_frame_far_down_does_not_lose_the_controls_and_links_above_it(evident, serve):
    top = "<a href=/next>Next</a><button aria-pressed=false>Annual</button>"
    site = serve({"/": page(top + TALL + framing("/inner") + TALL), "/inner": page(MARKED)})
    step = evident.look(site.url(), network="data")
    assert "Annual" in [control["text"] for control in step["controls"]]
    assert [link["visible"] for link in step["links"]] == [True]
