"""A plan that opens page after page loads the next one early, but never one it would not reach."""

import pytest

from tests.support.web import Reply, page, redirect

STOPS = {
    "http_error": Reply(page("Broken"), 500),
    "bot_wall": page("Checking your browser before you continue.", "Just a moment..."),
    "too_many_redirects": redirect("/stop"),
}


@pytest.mark.parametrize("code", STOPS)
@pytest.mark.parametrize("before", [["/"], ["/", "/fine"]], ids=["second tab", "first tab"])
def test_the_page_after_one_that_stops_the_run_is_never_requested(evident, serve, before, code):
    site = serve(
        {"/": page("One"), "/fine": page("Two"), "/stop": STOPS[code], "/after": page("No")}
    )
    first, *rest = (site.url(path) for path in (*before, "/stop", "/after"))
    record = evident.browse(first, *({"action": "open", "url": url} for url in rest))
    assert (record["code"], len(record["steps"])) == (code, len(before) + 1)
    assert "/after" not in [
        *site.paths,
        *(r["url"].removeprefix(site.origin) for r in record["requests"]),
    ]
