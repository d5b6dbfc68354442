"""Reports, opened in a real browser."""

import html
import io
from functools import reduce
from pathlib import Path

import msgspec
import pytest

from evidence.picturing import highlight
from evidence.step import Box, Element
from tests.support.pixels import MARKED, painted
from tests.support.web import page

HOSTILE = '"><img src=x onerror=alert(1)><script>document.title="owned"</script>{{ 7*7 }}'


def opened(viewer, record):
    events = []
    viewer.on("request", lambda request: events.append(request.url))
    viewer.on("console", lambda message: events.append(message.text))
    viewer.goto(address := Path(record["report_path"]).as_uri())
    assert [event for event in events if not event.startswith("data:")] == [address]
    return viewer


@pytest.mark.parametrize("width", [360, 1440])
def test_the_answer_leads_and_its_highlight_sits_on_the_words(evident, serve, viewer, width):
    body = f'<h1>Acme</h1><div style="height:1700px">Lorem ipsum dolor</div><p style="margin-left:500px">{MARKED}</p>'
    viewer.set_viewport_size({"width": width, "height": 900})
    report = opened(viewer, evident.scan(serve(page(body)).url(), "What does phone support cost?"))
    assert report.locator("h2").all_inner_texts()[:2] == [
        "Best matching passages",
        "What to change",
    ]
    assert report.evaluate("document.documentElement.scrollWidth") == width
    shot = report.locator("#matches .shot").first
    frame, highlight = shot.bounding_box(), shot.locator(".highlight").bounding_box()
    shot.locator("svg").evaluate("svg => svg.remove()")
    left, top, right, bottom = painted(io.BytesIO(shot.screenshot())).getbbox()
    x, y = highlight["x"] - frame["x"], highlight["y"] - frame["y"]
    assert (x, y, x + highlight["width"], y + highlight["height"]) == pytest.approx(
        (left, top, right, bottom), abs=8
    )


@pytest.mark.parametrize(
    "style",
    [
        "",
        "width:150px;word-break:break-all",
        "text-transform:uppercase",
        "direction:rtl;text-align:left",
    ],
)
def test_a_highlight_covers_the_quoted_words_and_not_their_paragraph(evident, serve, style):
    body = f'<p style="{style}">We are open <b>all</b> week. {MARKED} and that is all there is.</p>'
    step = evident.look(serve(page(body)).url())
    element = msgspec.convert(step["elements"][0], Element)
    boxes = highlight(element, element.text[22:53])
    mask = painted(step["images"][0]["path"])
    whole = reduce(Box.joined, boxes)
    assert (whole.x, whole.y, whole.right, whole.bottom) == pytest.approx(mask.getbbox(), abs=6)
    for box in boxes:
        assert (
            mask.crop((box.x, box.y, box.right, box.bottom)).histogram()[255]
            > 0.4 * box.width * box.height
        )


def test_text_from_pages_and_users_stays_text(evident, serve, viewer):
    text = html.escape(HOSTILE)
    body = f"<h1>{text}</h1><p>Lorem ipsum dolor {text}</p><details><summary>{text}</summary>{text} more</details><a href='https://a.example/{text}'>{text}</a>"
    report = opened(viewer, evident.scan(serve(page(body, text)).url(), HOSTILE))
    assert report.locator(".objective").inner_text() == HOSTILE
    assert HOSTILE in report.locator("#findings blockquote").first.inner_text()
    assert report.locator("script, img[src=x], a:not([href^='#'])").count() == 0
