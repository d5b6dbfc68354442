"""A scan's reading of the whole site, over real sockets."""

import gzip
from pathlib import Path

import pytest

from tests.support.pdfs import pdf
from tests.support.product import eventually
from tests.support.web import Reply, page

WORDS = "<p>Acme has made anvils in the same workshop for many years, and still finishes each by hand.</p>"


def linking(*paths, body=WORDS):
    return page("<h1>Acme</h1>" + body + " ".join(f'<a href="{path}">{path}</a>' for path in paths))


def own_page(seen):
    return page(f"<h1>Page {seen.path}</h1>{WORDS}", seen.path)


def crawl(evident, site, **arguments):
    return evident.scan(site.url(), max_pages=1, context=False, **arguments)


def left_out(record):
    return {each["reason"]: each["count"] for each in record["coverage"]["left_out"]}


def crawled(site):
    return [seen.path for seen in site.seen if seen.by_scout]


def test_every_form_of_sitemap_is_read_and_the_limit_goes_to_the_pages_that_buyers_need(
    evident, serve
):
    site = serve({"/": linking(), "/terms": own_page, "/pricing": own_page, "/faq": own_page})
    posts = "".join(f"<url><loc>{site.origin}/blog/post-{n}</loc></url>" for n in range(49_999))
    index = "".join(
        f"<sitemap><loc>{site.origin}/{name}</loc></sitemap>"
        for name in ("posts.xml.gz", "more.xml")
    )
    site.routes |= {
        "/robots.txt": Reply(f"Sitemap: {site.origin}/index.xml\nSitemap: {site.origin}/list.txt", type="text/plain"),
        "/index.xml": Reply(f"<sitemapindex>{index}</sitemapindex>"),
        "/posts.xml.gz": Reply(gzip.compress(f"<urlset>{posts}<url><sm:loc>{site.origin}/terms</sm:loc></url></urlset>".encode())),
        "/more.xml": Reply(f"<rss><item><link>{site.origin}/pricing</link></item></rss>"),
        "/list.txt": Reply(f"\ufeff{site.origin}/faq\r\n", type="text/plain"),
    }  # fmt: skip
    record = crawl(evident, site, read_pages=4)
    assert record["coverage"] == {
        "found": 50_003,
        "read": 4,
        "rendered": 1,
        "left_out": [{"reason": "page_limit", "count": 49_999}],
    }
    assert {"/terms", "/pricing", "/faq"} <= set(crawled(site))


@pytest.mark.parametrize(
    ("robots", "read", "reasons"),
    [
        (Reply(status=404), 3, {}),
        (Reply(status=403), 3, {}),
        (Reply(status=500), 1, {"blocked": 2}),
        (lambda _: iter([b"not HTTP"]), 1, {"blocked": 2}),
        (Reply("User-agent: *\nDisallow: /a\nDisallow: /b\nAllow: /b$", type="text/plain"), 2, {"robots_txt": 1}),
        (Reply("User-agent: Evi\nDisallow: /\n\nUser-agent: EVIDENT/1\nDisallow: /a", type="text/plain"), 2, {"robots_txt": 1}),
        (Reply("User-agent: Evident/1.0\nDisallow: /a\n\nUser-agent: evident\nDisallow: /b", type="text/plain"), 1, {"robots_txt": 2}),
    ],
)  # fmt: skip
def test_robots_txt_is_followed_by_rfc_9309(evident, serve, robots, read, reasons):
    site = serve({"/": linking("/a", "/b"), "/a": own_page, "/b": own_page, "/robots.txt": robots})
    record = crawl(evident, site)
    assert (record["state"], record["coverage"]["read"], left_out(record)) == (
        "complete",
        read,
        reasons,
    )
    assert ("/a" in crawled(site)) == (not reasons)


def test_a_second_scan_asks_only_for_what_has_changed(evident, serve):
    texts, sent = {"/same": "Parking is free.", "/edited": "Delivery costs $5."}, []

    def versioned(seen):
        tag = f'"{len(texts[seen.path])}"'
        if seen.headers.get("if-none-match") == tag:
            return iter(
                [
                    b"HTTP/1.1 304 Not Modified\r\nContent-Encoding: gzip\r\nConnection: close\r\n\r\n"
                ]
            )
        sent.append(seen.path)
        return Reply(page(f"<p>{texts[seen.path]}</p>"), headers={"ETag": tag})

    site = serve({"/": linking("/same", "/edited"), "/same": versioned, "/edited": versioned})
    crawl(evident, site)
    texts["/edited"], sent[:] = "Delivery costs $15.", []
    assert (crawl(evident, site)["coverage"]["read"], sent) == (3, ["/edited"])
    for question, quote in [
        ("Is parking free?", "Parking is free."),
        ("What does delivery cost?", "Delivery costs $15."),
    ]:
        answer = evident.call("evident_ask", {"url": site.url(), "question": question})
        assert answer["passages"][0]["quote"] == quote
        assert "$5" not in str(answer)


def test_bad_pdfs_and_an_endless_calendar_are_left_out_and_the_scan_goes_on(evident, serve):
    def month(seen):
        number = int(seen.path.rpartition("=")[2])
        return linking(f"/calendar?page={number + 1}", body=f"<p>No events in month {number}.</p>")

    files = {
        "/locked.pdf": pdf(["Secret"], encrypted=True),
        "/broken.pdf": b"%PDF-1.4 and no more",
        "/scan.pdf": pdf([]),
    }
    routes = {path: Reply(body, type="application/pdf") for path, body in files.items()}
    site = serve({"/": linking(*files, "/calendar?page=1"), "/calendar": month, **routes})
    record = crawl(evident, site)
    assert (record["state"], left_out(record)) == ("complete", {"unreadable": 3, "repeats": 1})
    assert record["coverage"]["read"] < 30
    report = Path(record["report_path"]).read_text()
    assert all(cause in report for cause in ("needs a password", "is damaged", "has no text"))


def test_pages_that_scripts_draw_are_rendered_beyond_the_usual_eight_and_searched(evident, serve):
    script = "app.textContent = location.pathname == '/r9' ? 'Anvils come with a five-year warranty.' : 'Route ' + location.pathname + ' has little to say.'"
    paths = [f"/r{n}" for n in range(1, 10)]
    site = serve(
        {
            "/": linking(*paths),
            **dict.fromkeys(paths, page(f"<p id=app></p><script>{script}</script>")),
        }
    )
    record = evident.scan(site.url(), context=False, buyer_questions=["Is there a warranty?"])
    assert record["coverage"] == {"found": 10, "read": 10, "rendered": 10, "left_out": []}
    assert record["buyer_questions"][0]["passages"][0]["url"] == site.url("/r9")


def test_a_damaged_snapshot_is_made_again_and_deleting_the_last_scan_removes_it(evident, serve):
    site = serve({"/": linking()})
    snapshots = evident.home / "snapshots"
    others = set(snapshots.glob("*"))
    runs = [crawl(evident, site)["run_id"]]
    [file] = set(snapshots.iterdir()) - others
    file.write_bytes(b"not a database" * 1000)
    record = crawl(evident, site)
    assert (record["state"], record["coverage"]["read"], file.stat().st_mode & 0o777) == (
        "complete",
        1,
        0o600,
    )
    for run_id in (*runs, record["run_id"]):
        assert file.exists()
        evident.call("evident_delete", {"run_id": run_id, "confirm_delete": True})
    assert not file.exists()
    assert (
        evident.call("evident_ask", {"url": site.url(), "question": "Why?"})["code"]
        == "no_snapshot"
    )


def test_a_scan_that_read_little_does_not_replace_the_snapshot(evident, serve):
    site = serve({"/": linking("/a", "/b", "/c"), **dict.fromkeys(("/a", "/b", "/c"), own_page)})
    whole = crawl(evident, site)
    crawl(evident, site, read_pages=1)
    assert evident.json("ask", site.url(), "Is it open?")["run_id"] == whole["run_id"]


def test_filters_that_draw_nothing_new_are_not_all_rendered(evident, serve):
    paths = [f"/list?colour={n}" for n in range(16)]
    listing = page("<p id=app></p><script>app.textContent = 'Nothing matches.'</script>")
    site = serve({"/": linking(*paths), "/list": listing, **dict.fromkeys(paths, listing)})
    record = evident.scan(site.url(), settings={"follow_query_links": True}, context=False)
    assert (record["coverage"]["rendered"], left_out(record)) == (8, {"repeats": 9})


def test_passages_are_embedded_while_the_crawl_goes_on(evident, serve):
    earlier = set(evident.home.glob("snapshots/*.db"))

    def once_something_is_embedded(seen):
        [file] = set(evident.home.glob("snapshots/*.db")) - earlier
        eventually(lambda: b"all-MiniLM" in file.read_bytes())
        return own_page(seen)

    site = serve({"/": linking("/a"), "/a": linking("/b"), "/b": once_something_is_embedded})
    record = crawl(evident, site, objective="Who finishes the anvils?")
    assert [each["status"] for each in record["survey"]["scouted"]] == [200] * 3
