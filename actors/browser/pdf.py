"""Prints Evident's own HTML reports to PDF."""

from contextlib import suppress
from importlib.resources import files

import anyio
from playwright.async_api import Browser, Error, PdfMargins

from evident.evidence.errors import OwnFault
from evident.evidence.text.normalize import tidy

# The document's own @page rules override these margins.
_MARGINS: PdfMargins = {"top": "14mm", "right": "14mm", "bottom": "16mm", "left": "14mm"}


async def print_pdf(browser: Browser, html: str) -> bytes:
    try:
        return await _print_pdf(browser, html)
    except Error as error:
        raise OwnFault(
            "print_failed",
            f"The browser could not print the report ({tidy(error.message, 160)}).",
            "try again, or export it as HTML.",
        ) from None


async def _print_pdf(browser: Browser, html: str) -> bytes:
    context = await browser.new_context(offline=True, color_scheme="light", reduced_motion="reduce")
    try:
        page = await context.new_page()
        await page.emulate_media(media="print")
        await page.set_content(html, timeout=0)  # The message's deadline limits the time.
        return await page.pdf(
            format="A4",
            margin=_MARGINS,
            prefer_css_page_size=True,
            print_background=True,
            tagged=True,
            outline=True,
            display_header_footer=True,
            # With an empty string, Chromium prints its own header.
            header_template="<span></span>",
            footer_template=files(__package__).joinpath("page_number.html").read_text("utf-8"),
        )
    finally:
        with anyio.CancelScope(shield=True), suppress(Error):
            await context.close()
