"""Prints Evident's own HTML reports to PDF."""

import base64
from importlib.resources import files

from evident.actors.browser import probe
from evident.actors.browser.contexts import open_own_page
from evident.actors.browser.devtools.interface import Browser, BrowserPage, CommandFailed
from evident.actors.browser.emulation import emulate_media
from evident.evidence.errors import OwnFault
from evident.evidence.text.normalize import tidy

# The sizes are in inches, and the paper is A4. The document's own @page rules override them.
_LAYOUT = {
    "paperWidth": 8.27,
    "paperHeight": 11.7,
    "marginTop": 0.55,
    "marginRight": 0.55,
    "marginBottom": 0.63,
    "marginLeft": 0.55,
    "preferCSSPageSize": True,
    "printBackground": True,
    "generateTaggedPDF": True,
    "generateDocumentOutline": True,
    "displayHeaderFooter": True,
    "headerTemplate": "<span></span>",  # With an empty string, Chromium prints its own header.
}


async def print_pdf(browser: Browser, html: str) -> bytes:
    try:
        async with open_own_page(browser) as page:
            return await _print_pdf(page, html)
    except CommandFailed as failure:
        raise OwnFault(
            "print_failed",
            f"The browser could not print the report ({tidy(str(failure), 160)}).",
            "try again, or export it as HTML.",
        ) from None


async def _print_pdf(page: BrowserPage, html: str) -> bytes:
    await emulate_media(page, "print", "light")
    frame = (await page.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    await page.send("Page.setDocumentContent", {"frameId": frame, "html": html})
    loaded = probe.read_script("standalone/await_load.js")
    await page.send("Runtime.evaluate", {"expression": loaded, "awaitPromise": True})
    footer = files(__package__).joinpath("page_number.html").read_text("utf-8")
    printed = await page.send("Page.printToPDF", {**_LAYOUT, "footerTemplate": footer})
    return base64.b64decode(printed["data"])
