"""Evident's user agents. A site's owner can allow or block Evident by the token in them."""

from evident.evidence import __version__

TOKEN = "Evident"
CRAWLER_AGENT = f"Mozilla/5.0 (compatible; {TOKEN}/{__version__}; page source reader)"


def build_browser_agent(browser_version: str, *, mobile: bool) -> str:
    system = "Linux; Android 14; K" if mobile else "X11; Linux x86_64"
    major = browser_version.partition(".")[0]
    return (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{major}.0.0.0 "
        f"{'Mobile ' if mobile else ''}Safari/537.36 {TOKEN}/{__version__}"
    )
