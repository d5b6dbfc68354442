"""A PDF that is over a limit is left out of a scan, and the report says why."""

import sys
from pathlib import Path

import pytest

from tests.support.pdfs import expanding_pdf, pdf
from tests.support.web import Reply, page


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot limit a process's memory")
def test_pdfs_over_the_limits_of_size_and_memory_are_left_out_and_the_others_are_read(
    evident, serve
):
    files = {
        "/long.pdf": pdf(["Anvils"]) + b" " * 2_000_000,
        "/expanding.pdf": expanding_pdf(600),
        "/terms.pdf": pdf(["Every anvil has a warranty of five years."]),
    }
    links = " ".join(f"<a href={path}>{path}</a>" for path in files)
    routes = {path: Reply(body, type="application/pdf") for path, body in files.items()}
    site = serve({"/": page(f"<h1>Acme</h1>{links}"), **routes})
    settings = {"max_response_bytes": 1_000_000, "local_models": False}
    record = evident.scan(site.url(), "Is there a warranty?", settings, max_pages=1)
    coverage = record["coverage"]
    assert (record["state"], coverage["read"]) == ("complete", 2)
    assert coverage["left_out"] == [{"reason": "unreadable", "count": 2}]
    assert record["buyer_questions"][0]["passages"][0]["url"] == site.url("/terms.pdf")
    report = Path(record["report_path"]).read_text()
    assert "long.pdf is larger than the limit of 1,000,000 bytes" in report
    assert "The PDF takes more than 512 MiB to parse" in report
