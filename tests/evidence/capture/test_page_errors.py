"""Whether an error is the site's, or follows from what Evident refused."""

import pytest

from evident.evidence.capture.page_errors import find_cause

JQUERY = "https://code.jquery.com/jquery-3.7.1.min.js"
TAG = "https://www.googletagmanager.com/gtag/js"


@pytest.mark.parametrize(
    ("message", "refused", "lacks_content", "cause"),
    [
        ("ReferenceError: $ is not defined", [JQUERY], True, "evident"),
        ("ReferenceError: $ is not defined", [], False, "site"),
        ("Error: Bootstrap's JavaScript requires jQuery", [JQUERY], True, "evident"),
        (
            "TypeError: $(...).slick is not a function",
            ["https://cdn.test/slick.min.js"],
            True,
            "evident",
        ),
        ("ReferenceError: gtag is not defined", [TAG], False, "evident"),
        ("ReferenceError: startCheckout is not defined", [TAG], False, "site"),
        ("ReferenceError: main is not defined", ["https://cdn.test/main.js"], False, "site"),
        ("ReferenceError: startCheckout is not defined", [JQUERY], True, "either"),
        ("TypeError: Cannot set properties of null (setting 'onclick')", [JQUERY], True, "site"),
        ("TypeError: Failed to fetch", [TAG], False, "evident"),
        ("TypeError: Failed to fetch", [], False, "site"),
        ("[vite] failed to connect to websocket.", [], False, "evident"),
    ],
)
def test_an_error_is_evidents_only_if_it_names_what_was_refused(
    message, refused, lacks_content, cause
):
    assert (
        find_cause(message, refused, has_refusals=bool(refused), lacks_content=lacks_content)
        == cause
    )
