"""Recognises well-known services that add no text for a buyer to a page."""

import re

from evident.evidence.capture.urls import Url


def _match_services(*services: str) -> re.Pattern[str]:
    """Each service is a domain, which includes its subdomains, and perhaps the start of a path."""
    either = "|".join(
        re.escape(service).replace(r"\*", r"[a-z.]{2,6}") + ("" if "/" in service else "/")
        for listed in services
        for service in listed.split()
    )
    return re.compile(rf"(?:[^/]*\.)?(?:{either})")


_ANALYTICS = _match_services(
    "google-analytics.com analytics.google.com googletagmanager.com googleoptimize.com",
    "doubleclick.net googlesyndication.com googleadservices.com connect.facebook.net",
    "facebook.com/tr hotjar.com hotjar.io clarity.ms bat.bing.com segment.com segment.io",
    "mixpanel.com mxpnl.com amplitude.com heapanalytics.com fullstory.com plausible.io",
    "usefathom.com i.posthog.com nr-data.net js-agent.newrelic.com ingest.sentry.io",
    "ingest.us.sentry.io ingest.de.sentry.io cloudflareinsights.com hs-analytics.net",
    "ads.linkedin.com snap.licdn.com ads-twitter.com analytics.tiktok.com mc.yandex.ru",
    "ct.pinterest.com lfeeder.com simpleanalyticscdn.com matomo.cloud stats.wp.com pixel.wp.com",
    "frog.wix.com panorama.wixapps.net sentry.wixpress.com sentry-next.wixpress.com",
    "monorail-edge.shopifysvc.com browser-intake-datadoghq.com track.hubspot.com",
)
_ANALYTICS_PATH = re.compile(
    r"/(?:_vercel/(?:speed-)?insights/|cdn-cgi/(?:rum|zaraz)|(?:[gj]/)?collect$|matomo\.php"
    r"|\.well-known/shopify/monorail/|api/census/)"
)
# A POST to a path that ends like this reports something, whoever runs the server.
_REPORTING_PATH = re.compile(
    r"(?:^/api/(?:event|send)|/(?:analytics|telemetry)/.*|/(?:track|collect|beacon"
    r"|analytics|telemetry|rum|log|pixel|ingest|page-?views?|(?:web-)?vitals|envelope)"
    r"(?:\.\w+)?)/?$",
    re.IGNORECASE,
)
_CHAT = (
    "intercom.io intercomcdn.com intercom-messenger.com crisp.chat tawk.to driftt.com drift.com",
    "livechatinc.com zdassets.com zopim.com tidio.co tidiochat.com usemessages.com olark.com",
    "app.hubspot.com/conversations-visitor freshchat.com beacon-v2.helpscout.net chatra.io",
    "smartsuppchat.com jivosite.com gorgias.chat facebook.com/plugins/customerchat",
)
_CAPTCHAS = ("google.com/recaptcha/ recaptcha.net hcaptcha.com challenges.cloudflare.com",)
_CONSENT = (
    "cookiebot.com cookielaw.org onetrust.com usercentrics.eu iubenda.com cdn-cookieyes.com",
    "privacy-mgmt.com privacy-center.org consentmanager.net",
)
_VIDEO = (
    "youtube.com youtube-nocookie.com vimeo.com wistia.com wistia.net loom.com vidyard.com",
    "dailymotion.com players.brightcove.net videodelivery.net cloudflarestream.com",
    "mediadelivery.net player.twitch.tv player.mux.com facebook.com/plugins/video",
    "open.spotify.com w.soundcloud.com",
)
_MAPS = (
    "google.*/maps maps.google.* maps.googleapis.com openstreetmap.org mapbox.com bing.com/maps",
    "maps.apple.com yandex.*/map-widget",
)
_TEXTLESS_FRAMES = {
    "video": _match_services(*_VIDEO),
    "map": _match_services(*_MAPS),
    "chat": _match_services(*_CHAT),
    "CAPTCHA": _match_services(*_CAPTCHAS),
    "consent notice": _match_services(*_CONSENT),
}
# What a site calls a frame, for the services that are not listed above.
_FRAME_NAMES = {
    "video": re.compile(r"\bvideo player\b|^video$", re.IGNORECASE),
    "map": re.compile(r"^(?:google |location )?maps?$", re.IGNORECASE),
    "chat": re.compile(r"^(?:live ?)?chat(?: widget| window| with us)?$", re.IGNORECASE),
}
_FONTS = _match_services("fontawesome.com typekit.net fonts.googleapis.com iconify.design")
_DECORATING_SCRIPT = re.compile(
    r"font-?awesome|ionicons|lucide|feather(?:-icons|\.min)|iconify|(?:^|[/._-])icons?[/._-]"
    r"|email-decode|webfont|confetti|particles",
    re.IGNORECASE,
)


def is_analytics(url: Url) -> bool:
    return bool(_ANALYTICS.match(url.host + url.path) or _ANALYTICS_PATH.match(url.path))


def is_reporting_address(url: Url) -> bool:
    """Tells whether the name says that a POST to this address only reports something."""
    return bool(_REPORTING_PATH.search(url.path))


def name_textless_frame(url: Url | None, title: str = "") -> str:
    """Returns what the frame is, such as "map", if it has no text that a buyer would look for."""
    address = url.host + url.path if url else ""
    known = (name for name, pattern in _TEXTLESS_FRAMES.items() if pattern.match(address))
    named = (name for name, pattern in _FRAME_NAMES.items() if pattern.search(title.strip()))
    return next(known, "") or next(named, "")


def adds_no_text(url: Url, *, is_script: bool) -> bool:
    """Tells whether a page has the same text without this script, data or socket."""
    return bool(
        is_analytics(url)
        or name_textless_frame(url)
        or _FONTS.match(url.host + url.path)
        or (is_script and _DECORATING_SCRIPT.search(url.path))
    )
