"""`evident worker`: a sandboxed browser for an Evident that runs in another container."""

import secrets

import click

from evident.sandbox.find_browser import find_browser
from evident.sandbox.worker.browser_server import serve


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9777, show_default=True)
@click.option("--path", help="The secret part of the address. It is random unless you give one.")
@click.option("--browser-path", metavar="FILE", help="The Chromium to run.")
def worker(port: int, path: str | None, browser_path: str | None) -> None:
    """Serve the sandboxed browser on loopback, and print its address."""
    serve(find_browser(browser_path), port, path or secrets.token_hex(16))
