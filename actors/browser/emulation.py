"""Makes a page behave as on a visitor's screen, with the same results on every machine."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from evident.actors.browser.devtools.interface import BrowserPage, CommandFailed
from evident.actors.runtime.gather import together
from evident.evidence.capture.actions import ColorScheme, Viewport
from evident.evidence.run_specs import PageSetup
from evident.sandbox.user_agent import build_browser_agent


class ContextShape(NamedTuple):
    """The settings that all pages of a browser context have, and that do not change later."""

    viewport: Viewport
    mobile: bool
    color_scheme: ColorScheme
    locale: str

    @classmethod
    def of(cls, setup: PageSetup) -> "ContextShape":
        return cls(setup.viewport or Viewport(), setup.mobile, setup.color_scheme, setup.locale)


async def emulate_visitor(page: BrowserPage, shape: ContextShape, browser_version: str) -> None:
    commands: dict[str, dict[str, Any]] = {
        "Emulation.setFocusEmulationEnabled": {"enabled": True},
        "Emulation.setDeviceMetricsOverride": _describe_screen(shape),
        "Emulation.setUserAgentOverride": _describe_agent(shape, browser_version),
        "Emulation.setTimezoneOverride": {"timezoneId": "UTC"},
    }
    if shape.mobile:  # Turning it off for a desktop would also take away the mouse.
        commands["Emulation.setTouchEmulationEnabled"] = {"enabled": True}
    await _size_window(page, shape.viewport)
    await together(
        [
            *(partial(page.send, name, given) for name, given in commands.items()),
            partial(_set_locale, page, shape.locale),
            partial(emulate_media, page, "", shape.color_scheme),
        ]
    )


async def emulate_media(page: BrowserPage, media: str, color_scheme: ColorScheme) -> None:
    features = {
        "prefers-color-scheme": color_scheme,
        "prefers-reduced-motion": "reduce",
        "prefers-contrast": "no-preference",
        "forced-colors": "none",
    }
    listed = [{"name": name, "value": value} for name, value in features.items()]
    await page.send("Emulation.setEmulatedMedia", {"media": media, "features": listed})


async def _size_window(page: BrowserPage, viewport: Viewport) -> None:
    with suppress(CommandFailed):  # A hosted browser may not allow it.
        window = (await page.send("Browser.getWindowForTarget"))["windowId"]
        bounds = {"width": viewport.width, "height": viewport.height}
        await page.send("Browser.setWindowBounds", {"windowId": window, "bounds": bounds})


async def _set_locale(page: BrowserPage, locale: str) -> None:
    try:
        await page.send("Emulation.setLocaleOverride", {"locale": locale})
    except CommandFailed as failure:
        # A process has one locale, and the context's other page may share this one's process.
        if "already in effect" not in str(failure):
            raise


def _describe_screen(shape: ContextShape) -> dict[str, Any]:
    width, height = shape.viewport.width, shape.viewport.height
    is_upright = shape.mobile and height >= width
    return {
        "width": width,
        "height": height,
        "screenWidth": width,
        "screenHeight": height,
        "deviceScaleFactor": 1,
        "mobile": shape.mobile,
        "screenOrientation": {
            "type": "portraitPrimary" if is_upright else "landscapePrimary",
            "angle": 90 if shape.mobile and not is_upright else 0,
        },
    }


def _describe_agent(shape: ContextShape, browser_version: str) -> dict[str, Any]:
    """The client hints name the same system as the user agent does."""
    platform, version, processor = (
        ("Android", "14", "arm") if shape.mobile else ("Linux", "", "x86")
    )
    return {
        "userAgent": build_browser_agent(browser_version, mobile=shape.mobile),
        "acceptLanguage": shape.locale,
        "userAgentMetadata": {
            "platform": platform,
            "platformVersion": version,
            "architecture": processor,
            "model": "",
            "mobile": shape.mobile,
        },
    }
