"""A test that an earlier release saved still gives a verdict, though pages are read differently."""

import sqlite3
import tarfile
from contextlib import closing
from hashlib import sha256

from tests.released.keep import FOLDER
from tests.support.scripted_reviewer import SHOP

# The release read none of this, so it is in the later capture and not in the baseline.
EXTRAS = """<style>summary::before { content: "Q: " } details > p::after { content: " (worth $60)" }
details > p::before { content: "Our answer in 5 days"; display: block }</style>
<div role="dialog" aria-label="Cookies" style="position: fixed; bottom: 0; background: #fff">
<h2>Can I try it?</h2><p>We keep cookies for 90 days.</p><button>Accept cookies</button></div>"""


def move_to(home, host):
    """Rewrites the archive's address, whose port may be taken, and returns its test's id."""
    with closing(sqlite3.connect(home / "evident.db")) as database, database:
        test_id, old, run_id = database.execute(
            "SELECT test_id, site, run_id FROM tests"
        ).fetchone()
        database.execute("UPDATE tests SET site = ?2, test = replace(test, ?1, ?2)", (old, host))
        database.execute("UPDATE memory SET site = ?2 WHERE site = ?1", (old, host))
    sums = home / "runs" / run_id / "SHA256SUMS"
    for file in sums.parent.glob("*.json"):
        before = file.read_bytes()
        file.write_bytes(after := before.replace(old.encode(), host.encode()))
        sums.write_text(
            sums.read_text().replace(sha256(before).hexdigest(), sha256(after).hexdigest())
        )
    return test_id


def test_a_test_of_the_first_release_fails_and_then_passes(fresh, serve):
    site = serve({"/faq": SHOP["/faq"].replace("</body>", f"{EXTRAS}</body>")})
    with tarfile.open(FOLDER / "0.1.0.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # It is new in 3.11.4.
        packed.extractall(fresh.home)
    arguments = {"test_id": move_to(fresh.home, f"127.0.0.1:{site.port}"), "change_context": "x"}
    assert fresh.call("evident_verify", arguments)["outcome"] == "failed"
    site.routes["/faq"] = site.routes["/faq"].replace("Start a 30", "Start your 30")
    assert fresh.call("evident_verify", arguments)["outcome"] == "passed"
