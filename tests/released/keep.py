"""Packs a data folder made by this release, with all that it shows. The model is scripted.

Run `python -m tests.released.keep` once for each release that stores anything new.
"""

import json
import re
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from evident.evidence import __version__
from tests.support.competitor_sites import CompetitorSites
from tests.support.model import PATH, says
from tests.support.product import Evident
from tests.support.scripted_reviewer import led_by
from tests.support.web import Site, page

FOLDER = Path(__file__).parent
SHOWN = "shown.json"
_KEPT = ("config.toml", "evident.db", "sites", "runs", "baselines", "journals", SHOWN)


def shown(evident):
    """What a user can get out of the folder, with its own path taken out."""
    runs, sites = (evident.call(listing) for listing in ("runs", "sites"))
    everything = {
        "runs": runs,
        "sites": sites,
        "records": [evident.record(run) for run in runs["runs"]],
        "memories": [
            evident.call("evident_memory", {"action": "recall", "url": run["url"]})
            for run in runs["runs"]
            if run["kind"] == "scan"
        ],
        "registers": [
            evident.json("findings", run["url"]) for run in runs["runs"] if run["kind"] == "scan"
        ],
        "baselines": [
            {name: each[name] for name in ("name", "platforms", "accepted_violations")}
            for each in evident.call("evident_baselines", {"action": "list"})["baselines"]
        ],
        "costs": evident.call("evident_status", {"view": "costs"})["by_run"],
        "verdicts": evident.call("evident_status", {"view": "proof"})["recent"],
    }
    # A gate's advice names the folder that its baselines were in when it ran.
    text = re.sub(r"/[^ ]*/home/baselines", "HOME/baselines", json.dumps(everything))
    return json.loads(text.replace(str(evident.home), "HOME"))


def fill(evident, scratch):
    def call(tool, **arguments):
        result = evident.call(tool, arguments)
        assert result["state"] == "complete", result
        return result

    evident.json("config", "set", "review_max_pages", "6")
    market = CompetitorSites(evident, Site)
    market.scan(settings={"brand_name": "A consultancy"})
    url, routes = market.site.url(), market.site.routes
    scan = evident.scan(url, "How long is the trial?")
    run_id, cited = scan["run_id"], scan["findings"][0]["citations"][0]
    quoted = {"step": cited["step"], "quote": cited["quote"]}
    strength = {
        "title": "There is a trial",
        "kind": "strength",
        "check": "next_step",
        "citations": [quoted],
    }
    call(
        "evident_report", run_id=run_id, review={"summary": "Nearly clear.", "findings": [strength]}
    )
    for kind, key, value in (("fact", "trial", "30 days"), ("finding_disposition", "0", "Agreed")):
        call(
            "evident_memory",
            action="remember",
            url=url,
            kind=kind,
            key=key,
            value=value,
            source_run=run_id,
            confirm=True,
        )
    criteria = [
        {
            "step": cited["step"],
            "element": cited["element"],
            "expected_text": "Start your 30-day free trial.",
        }
    ]
    test = call("evident_save_test", run_id=run_id, finding=0, criteria=criteria, confirm=True)
    routes["/pricing"] = routes["/pricing"].replace("14-day", "30-day")
    call("evident_verify", test_id=test["test_id"], change_context="One length")
    call("evident_proof", text="I fixed the pricing page and verified it.")
    call("evident_gate", url=f"{url}blog", baseline="blog")
    routes["/blog"] = page("<h1>Blog</h1><p style='color:#aaa'>No news.</p>", "Blog")
    call("evident_gate", url=f"{url}blog", baseline="blog")
    call("evident_baselines", action="approve", name="blog", confirm=True)
    evident.browse(url, expect=["Acme"])
    evident.json("observe", url, "--contains", "Acme")
    (checks := scratch / "checks.toml").write_text(
        f'site = "{url}"\n[[check]]\npage = "/"\nsays = ["Acme"]'
    )
    evident.json("check", str(checks))
    fill_with_site_records(evident, market)
    evident.scan(
        Site({"/": page("<p>Another site</p>")}).url(),
        settings=market.settings | {"second_opinion": True},
        context=False,
    )


def fill_with_site_records(evident, market):
    """Adds a register's edits, a monitor's scan, a visibility run, a site's gate and a long step."""
    url = market.site.url()
    added = evident.json("findings", "add", url, "--title", "It is too plain", "--quote", "Acme")
    [finding] = (each for each in added["findings"] if each["title"] == "It is too plain")
    long_page = Site({"/": page("".join(f"<p>Line {n}</p>" for n in range(600)), "Manual")})
    prompts = {"url": url, "prompts": ["Which tool is best?"]}
    for result in (
        evident.json("findings", "dismiss", url, finding["id"], "--note", "It is intended."),
        evident.json("monitor", url),
        evident.call("visibility", prompts, led_by(Site({PATH: says("1. Bolt\n2. Acme")}))),
        evident.json("gate", url, "--all-pages", "--against", Site(market.site.routes).url()),
        evident.browse(long_page.url()),
    ):
        assert result["state"] == "complete", result


def _nobodys(entry):
    return entry.replace(uname="", gname="", uid=0, gid=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        evident = Evident(Path(scratch, "home"))
        try:
            fill(evident, Path(scratch))
            (evident.home / SHOWN).write_text(json.dumps(shown(evident)))
        finally:
            evident.stop()
        with closing(sqlite3.connect(evident.home / "evident.db")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(FOLDER / f"{__version__}.tar.xz", "w:xz") as archive:
            for name in _KEPT:
                archive.add(
                    evident.home / name,
                    name,
                    filter=_nobodys,
                )


if __name__ == "__main__":
    main()
