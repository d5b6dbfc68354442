"""What a page can tell about its visitor."""

import pytest

from tests.support.web import page

FACTS = """[
  innerWidth, screen.orientation.type, navigator.maxTouchPoints > 0, navigator.language,
  (1.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone, document.hasFocus(),
  navigator.userAgentData.platform, matchMedia("(prefers-color-scheme: dark)").matches,
  matchMedia("(prefers-reduced-motion: reduce)").matches, matchMedia("(hover: hover)").matches,
].join(" ")"""


@pytest.mark.parametrize(
    ("setup", "facts"),
    [
        ({}, "1280 landscape-primary false en-US 1.5 UTC true Linux false true true"),
        (
            {"mobile": True, "locale": "de-DE", "color_scheme": "dark"},
            "390 portrait-primary true de-DE 1,5 UTC true Android true true false",
        ),
    ],
)
def test_both_tabs_of_a_run_have_its_screen_and_locale(evident, serve, setup, facts):
    site = serve(page(f"<p id=p></p><script>p.append({FACTS})</script>"))
    record = evident.browse(site.url(), {"action": "open", "url": site.url("/?second")}, **setup)
    assert [step["text"] for step in record["steps"]] == [facts] * 2
