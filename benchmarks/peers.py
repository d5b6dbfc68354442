"""Other programs to time beside Evident. Their browsers resolve no name, as Evident is offline."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.bench import CACHE, Json
from evident.sandbox.find_browser import find_browser

Visit = Callable[[Sequence[str]], None]
_NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_SCRAPY = "scrapy==2.19.0"
_FLAGS = ["--no-sandbox", _NO_NAMES]
_VIEWPORT = {"width": 1280, "height": 800}


@contextmanager
def bare_script() -> Iterator[Visit]:
    """A warm browser, and a fresh context in which each page gets a full screenshot."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=[_NO_NAMES])

        def visit(urls: Sequence[str]) -> None:
            with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
                page = context.new_page()
                for url in urls:
                    page.goto(url)
                    page.screenshot(full_page=True)

        yield visit


@contextmanager
def playwright_mcp() -> Iterator[Visit]:
    """A warm server, with a snapshot and a full screenshot of each page."""
    folder = _installed("@playwright/mcp@0.0.86")
    launch = {"executablePath": str(find_browser()), "args": _FLAGS, "headless": True}
    options = {"launchOptions": launch, "contextOptions": {"viewport": _VIEWPORT}}
    config = {"browser": {"browserName": "chromium", "isolated": True, **options}}
    (folder / "config.json").write_text(json.dumps({**config, "outputDir": str(folder / "out")}))
    command = ["node", "node_modules/@playwright/mcp/cli.js", "--config", "config.json"]
    pipe, ids = subprocess.PIPE, count()
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as server:

        def ask(method: str, **parameters: object) -> None:
            assert server.stdin and server.stdout
            request = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply: Json = next(said for said in map(json.loads, server.stdout) if "id" in said)
            if "result" not in reply or reply["result"].get("isError"):
                raise SystemExit(f"Playwright MCP failed: {reply}")

        def visit(urls: Sequence[str]) -> None:
            for url in urls:
                ask("tools/call", name="browser_navigate", arguments={"url": url})
                ask("tools/call", name="browser_take_screenshot", arguments={"fullPage": True})

        client = {"name": "benchmark", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        yield visit


def scrapy() -> Visit:
    """Crawls from the first address, among the others, and extracts each page's text."""
    if not (python := (folder := CACHE / "peers" / "scrapy") / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", str(folder)], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", _SCRAPY], check=True)

    def visit(urls: Sequence[str]) -> None:
        command = [str(python), "-P", str(Path(__file__).with_name("scrapy_crawl.py"))]
        done = subprocess.run(command, input="\n".join(urls), capture_output=True, text=True)
        if done.returncode or int(done.stdout) < 0.95 * len(urls):
            raise SystemExit(f"Scrapy read too few pages: {done.stdout}{done.stderr}")

    return visit


def lighthouse() -> Visit:
    folder = _installed("lighthouse@12.2.3")
    flags = f'--no-sandbox --host-resolver-rules="{_NO_NAMES.partition("=")[2]}"'
    options = ["--quiet", "--no-enable-error-reporting", "--output-path=report.html"]
    environment = os.environ | {"CHROME_PATH": str(find_browser())}

    def visit(urls: Sequence[str]) -> None:
        for url in urls:
            command = ["node_modules/.bin/lighthouse", url, *options, f"--chrome-flags={flags}"]
            subprocess.run(command, cwd=folder, env=environment, check=True)

    return visit


def pa11y() -> Visit:
    folder = _installed("pa11y@9.1.1")
    launch = {"executablePath": str(find_browser()), "args": _FLAGS}
    (folder / "pa11y.json").write_text(json.dumps({"chromeLaunchConfig": launch}))

    def visit(urls: Sequence[str]) -> None:
        for url in urls:
            done = subprocess.run(["node_modules/.bin/pa11y", url], cwd=folder, capture_output=True)
            if done.returncode not in (0, 2):  # 2 is for a page with violations
                raise SystemExit(done.stderr.decode())

    return visit


def pa11y_ci() -> Visit:
    folder = _installed("pa11y-ci@4.1.1")
    launch = {"executablePath": str(find_browser()), "args": _FLAGS}
    (folder / "config.json").write_text(json.dumps({"defaults": {"chromeLaunchConfig": launch}}))

    def visit(urls: Sequence[str]) -> None:
        command = ["node_modules/.bin/pa11y-ci", "--config", "config.json", *urls]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 2) or "Failed to run" in done.stdout + done.stderr:
            raise SystemExit(done.stdout + done.stderr)

    return visit


def backstop(base_origin: str, head_origin: str) -> Visit:
    """Pictures each page of the base and the head, and compares them, with its usual limits."""
    folder = _installed("backstopjs@6.3.25")

    def visit(urls: Sequence[str]) -> None:
        scenarios = [
            {
                "label": f"page {n}",
                "url": url,
                "referenceUrl": url.replace(head_origin, base_origin),
            }
            for n, url in enumerate(urls)
        ]
        config = {
            "viewports": [{"label": "desktop", **_VIEWPORT}],
            "scenarios": scenarios,
            "engine": "puppeteer",
            "engineOptions": {"executablePath": str(find_browser()), "args": _FLAGS},
            "asyncCaptureLimit": 5,
            "asyncCompareLimit": 50,
            "report": ["CI"],
            "paths": {},
        }
        (folder / "backstop.json").write_text(json.dumps(config))
        for step in ("reference", "test"):
            done = subprocess.run(
                ["node_modules/.bin/backstop", step], cwd=folder, capture_output=True
            )
            if done.returncode and b"Mismatch errors found" not in done.stdout + done.stderr:
                raise SystemExit(done.stdout.decode() + done.stderr.decode())

    return visit


def _installed(package: str) -> Path:
    if not ((folder := CACHE / "peers" / package.replace("/", "-")) / "node_modules").is_dir():
        options = ["--silent", "--ignore-scripts", "--prefix", str(folder)]
        subprocess.run(["npm", "install", *options, package], check=True)
    return folder
