"""A warm gate's time beside pa11y's, on the same page and in turn."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import SITES, fetch_site, fresh_evident, serving

_PAGES = ("index.html", "pricing.html", "faq.html")
_TIMES = 5
# The pages name fonts and pictures elsewhere, which Evident does not fetch offline either.
_FLAGS = ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def pa11y_in(folder: str) -> Callable[[str], None]:
    install = ["npm", "install", "--silent", "--prefix", folder, "pa11y@9.1.1"]
    subprocess.run(install, env=os.environ | {"PUPPETEER_SKIP_DOWNLOAD": "1"}, check=True)
    launch = {"executablePath": shutil.which("chromium-headless-shell"), "args": _FLAGS}
    Path(folder, "pa11y.json").write_text(json.dumps({"chromeLaunchConfig": launch}))

    def run(url: str) -> None:
        done = subprocess.run(["node_modules/.bin/pa11y", url], cwd=folder, capture_output=True)
        if done.returncode not in (0, 2):  # 2 is for a page with violations
            raise SystemExit(done.stderr.decode())

    return run


def seconds(work: Callable[[], object]) -> float:
    time.sleep(1)  # so that neither pays for what the other does once it has answered
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    site = fetch_site(SITES, "modern-business")
    with (
        tempfile.TemporaryDirectory() as scratch,
        fresh_evident() as evident,
        serving(site) as origin,
    ):
        pa11y = pa11y_in(scratch)
        for page in _PAGES:
            gate, peer = (
                partial(evident, "gate", f"{origin}/{page}"),
                partial(pa11y, f"{origin}/{page}"),
            )
            if gate().get("baseline_state") != "created":
                raise SystemExit(f"No baseline was stored for {page}.")
            peer()
            pairs = [(seconds(gate), seconds(peer)) for _ in range(_TIMES)]
            ours, theirs = map(median, zip(*pairs, strict=True))
            ratio = median(one / other for one, other in pairs)
            print(f"{page:14} gate {ours:.2f} s  pa11y {theirs:.2f} s  ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
