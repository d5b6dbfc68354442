"""The names of exported files."""

import pytest

from evident.evidence.report.file_names import file_name
from tests.support.runs import run_saying


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ({"url": "https://www.example.com/pricing"}, "example.com-2026-03-14.pdf"),
        ({"url": "http://[::1]:5173/", "kind": "gate"}, "1-5173-2026-03-14-gate.pdf"),
        ({"folder": '/srv/-My "site": v2\n'}, "my-site-v2-2026-03-14.pdf"),
        ({"folder": "/srv/商店"}, "商店-2026-03-14.pdf"),
        ({"folder": "/srv/..."}, "site-2026-03-14.pdf"),
    ],
)
def test_an_export_is_named_by_site_and_date(target, name):
    assert file_name(run_saying("plain", **target).plan, "pdf", for_client=False) == name
