"""Pages of a few kilobytes or megabytes that would take gigabytes, or minutes, to hold."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from evident.evidence.capture.html_limits import is_cheap_to_parse
from tests.support.product import eventually, outcomes
from tests.support.web import Reply, page

DAEMON = {"network": "tests.support.hostile:with_low_limits"}
FINE = page("<h1>Fine</h1>")
MILLION = page("<p>x" * 1_000_000)
# Hidden, so that it is their number that stops it, and not the memory that their layout takes.
BUILT = page("""<div hidden id="a"></div><script>
    const thousand = document.createElement("div");
    thousand.innerHTML = "<br>".repeat(1000);
    for (let i = 0; i < 1000; i++) a.append(thousand.cloneNode(true));
    for (;;);
</script>""")
# Finite, so that a watch that fails costs a test and not the machine.
HOARDING = page("""<script>
    const hoard = Array.from({length: 15}, () => new Uint8Array(1e8).fill(1));
    for (;;);
</script>""")
COPYING = page("<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>x" * 2000)
DEEP = page("<div>" * 400_000)


@pytest.mark.parametrize(
    ("markup", "limit"),
    [(MILLION, "500,000 nodes"), (BUILT, "500,000 nodes"), (HOARDING, "500 MiB")],
    ids=["markup", "script", "memory"],
)
def test_a_runaway_page_ends_its_own_run_and_no_other(watched, serve, markup, limit):
    waiting = serve({"/": FINE, "/slow": Reply(FINE, hangs=True)})
    with ThreadPoolExecutor() as pool:
        # One for each worker, so that either shares its Chromium with the runaway.
        others = [pool.submit(watched.look, waiting.url("/slow")) for _ in range(2)]
        eventually(lambda: waiting.paths.count("/slow") == 2)
        record = watched.browse(serve(markup).url())
        waiting.closing.set()
    assert (record["state"], record["code"]) == ("policy_stop", "page_too_large")
    assert limit in record["detail"]
    assert [other.result()["text"] for other in others] == ["Fine"] * 2
    assert watched.look(waiting.url())["text"] == "Fine"


@pytest.mark.parametrize(
    ("markup", "limit"),
    [(MILLION, "500,000 nodes"), (COPYING, "to parse"), (DEEP, "to parse")],
    ids=["million", "copying", "deep"],
)
def test_the_reader_refuses_markup_that_is_too_much_to_parse(watched, serve, markup, limit):
    record = watched.observe(serve(markup).url(), "Fine")
    assert (record["state"], record["code"]) == ("policy_stop", "page_too_large")
    assert limit in record["detail"]


def test_a_scan_passes_over_such_a_page_and_still_reads_one_that_is_merely_long(watched, serve):
    long = page('<a href="/end">End</a><div hidden>' + "<p>x" * 13_000 + "<p>Fine")
    assert not is_cheap_to_parse(long)
    links = '<h1>Home</h1><a href="/million">Pricing</a> <a href="/long">Features</a>'
    site = serve({"/": page(links), "/million": MILLION, "/long": long, "/end": FINE})
    assert outcomes(watched.observe(site.url("/long"), "Fine")["steps"][0]) == [True]

    record = watched.scan(site.url())
    survey = record["survey"]
    scouted = {s["url"]: s["status"] or s["reason"] for s in survey["scouted"]}
    assert "500,000 nodes" in scouted[site.url("/million")]
    assert (record["state"], scouted[site.url("/end")]) == ("complete", 200)
    assert "broken_link" not in [finding["rule"] for finding in record["findings"]]
    [step] = [step for step in record["steps"] if step["url"] == site.url("/long")]
    assert step["elements"][0]["in_source"] is True


@pytest.mark.parametrize(
    ("markup", "light"),
    [
        ('<li><a href="/a"><i class="icon"></i> <b>Plan</b> <span>$9</span></a>' * 2000, True),
        ("".join(f"<p><b id={n}>x</b>" for n in range(2000)), True),
        ("".join(f"<p><b id={n}>x" for n in range(2000)), False),
        ("".join(f'<p><b title="></b>" id={n}>x' for n in range(2000)), False),
        (f'<p><a href="{"x" * 100_000}">' + "<p>x" * 2000, False),
    ],
    ids=["ordinary", "closed", "left open", "seemingly closed", "one long link"],
)
def test_only_markup_that_cannot_swell_is_parsed_in_the_daemon(markup, light):
    assert is_cheap_to_parse(markup) is light
