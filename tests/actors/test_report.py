"""Reports, opened in a real browser."""

import html
import io
from pathlib import Path

import pytest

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


def test_text_from_pages_and_users_stays_text(evident, serve, viewer):
    text = html.escape(HOSTILE)
    body = f"<h1>{text}</h1><p>Lorem ipsum dolor {text}</p><details><summary>{text}</summary>{text} more</details><a href='https://a.example/{text}'>{text}</a>"
    report = opened(viewer, evident.scan(serve(page(body, text)).url(), HOSTILE))
    assert report.locator(".objective").inner_text() == HOSTILE
    assert HOSTILE in report.locator("#findings blockquote").first.inner_text()
    assert report.locator("script, img[src=x], a:not([href^='#'])").count() == 0
