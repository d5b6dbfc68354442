"""The operator's settings: what each means, its type and its default."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from evident.evidence.capture.urls import web_url
from evident.evidence.usage.prices import Ceiling, parse_price

MIB = 1024 * 1024
MOST_PAGES = 100
MOST_READ_PAGES = 10_000
MOST_SECONDS = 900
SMALLEST_WINDOW = 4096
# Ollama, LM Studio, llama.cpp, `transformers serve`, Jan, KoboldCpp and GPT4All use these ports.
_DESKTOP_MODEL_PORTS = ("11434", "1234", "8080", "8000", "1337", "5001", "4891")
LOGO_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
Origins = tuple[str, ...]
Headers = dict[str, dict[str, str]]


def _about(description: str, **bounds: Any) -> Meta:
    return Meta(description=description, **bounds)


class Settings(Struct, frozen=True, kw_only=True):
    browser_enabled: Annotated[
        bool, _about("Let tools render pages. Commands that you type always can.")
    ] = False
    allow_model_interpretation: Annotated[
        bool, _about("Let tools send a run's text and pictures to a model.")
    ] = False
    authorized_origins: Annotated[Origins, _about("Public HTTPS origins that tools may read.")] = ()
    local_origins: Annotated[
        Origins, _about("Exact loopback origins, each with its port, that tools may read.")
    ] = ()
    authorized_folders: Annotated[
        tuple[str, ...], _about("Folders in which a Hermes chat may read and write.")
    ] = ()
    offline: Annotated[bool, _about("Refuse any non-local host, before any DNS lookup.")] = False

    review_max_pages: Annotated[
        int,
        _about(
            "Pages rendered in a scan; unless it is set, evidence may add more, up to 30.",
            ge=1,
            le=MOST_PAGES,
        ),
    ] = 8
    review_seconds: Annotated[
        int, _about("Seconds for a scan to plan and visit its pages.", ge=1, le=MOST_SECONDS)
    ] = 600
    read_pages: Annotated[
        int,
        _about("Pages and PDFs whose source a scan reads; 0 reads none.", ge=0, le=MOST_READ_PAGES),
    ] = 300
    scout_pages: Annotated[
        int,
        _about(
            "Another name for read_pages, which wins if both are set.", ge=0, le=MOST_READ_PAGES
        ),
    ] = 300
    local_models: Annotated[
        bool, _about("Search by meaning with the small local models, and not only by keyword.")
    ] = True
    local_models_dir: Annotated[
        str, _about("Where those models are kept, if not in the cache that all data folders share.")
    ] = ""
    max_steps: Annotated[int, _about("Steps in a run.", ge=1, le=500)] = 48
    max_requests: Annotated[int, _about("Requests in a public run.", ge=1)] = 2300
    max_local_requests: Annotated[int, _about("Requests in a local run.", ge=1)] = 5800
    max_response_bytes: Annotated[
        int, _about("Decoded bytes in one response to the browser.", ge=256)
    ] = 16 * MIB
    max_source_bytes: Annotated[
        int, _about("Bytes in one page that is read without the browser.", ge=256)
    ] = 4 * MIB
    max_body_bytes: Annotated[int, _about("Bytes in all of a run's responses.", ge=256)] = 256 * MIB
    max_image_bytes: Annotated[int, _about("Bytes in all of a run's pictures.", ge=1)] = 18 * MIB
    max_runs: Annotated[
        int,
        _about(
            "Stored runs, before new ones are refused. As many `verify` runs are kept besides.",
            ge=1,
        ),
    ] = 1000
    max_queued_runs: Annotated[
        int, _about("Runs waiting for a browser, before new ones are refused.", ge=0)
    ] = 32
    keep_shots: Annotated[
        int, _about("Runs kept of each baseline's gate, and of each checks file.", ge=1)
    ] = 40

    max_gate_pages: Annotated[
        int, _about("Pages that a gate of all pages, or a check's pattern, renders.", ge=1, le=2000)
    ] = 200
    threshold: Annotated[
        int, _about("The gate: how far a colour channel may change unnoticed.", ge=0, le=255)
    ] = 12
    tolerance: Annotated[
        float, _about("The gate: the share of a region's pixels that may change.", ge=0, le=1)
    ] = 0.001
    align: Annotated[
        bool, _about("The gate: undo a shift of up to 2 px that explains a change.")
    ] = True
    contrast_aa: Annotated[
        float, _about("The gate: the contrast ratio that normal text needs.", ge=1, le=21)
    ] = 4.5
    max_text_nodes: Annotated[
        int, _about("The gate: text elements measured, largest first.", ge=1)
    ] = 400
    baselines_dir: Annotated[
        str, _about("Where baselines are kept, if not in the data folder.")
    ] = ""
    require_baseline: Annotated[
        bool, _about("A missing baseline is INCONCLUSIVE; on by default where CI is set.")
    ] = False

    follow_query_links: Annotated[
        bool, _about("Follow links whose parameters may do more than name a page.")
    ] = False
    allow_fake_ip_dns: Annotated[
        bool, _about("Accept DNS answers in 198.18.0.0/15, which some VPNs give for every name.")
    ] = False
    origin_headers: Annotated[
        Headers, _about("For an exact origin: headers to send, and the variable that holds each.")
    ] = {}
    read_posts: Annotated[
        tuple[str, ...], _about("URLs to which a page may POST a query, such as read-only GraphQL.")
    ] = ()

    model_url: Annotated[str, _about("An OpenAI-compatible base URL, usually ending in /v1.")] = ""
    model: Annotated[str, _about("The model to use at model_url.")] = ""
    model_key_env: Annotated[str, _about("The name of the variable that holds its key.")] = ""
    model_concurrency: Annotated[
        int,
        _about(
            "Calls to one model at once; 1 for a desktop server, unless it is set.", ge=1, le=32
        ),
    ] = 8
    model_context_tokens: Annotated[
        int, _about("Tokens in one call, reply included.", ge=SMALLEST_WINDOW)
    ] = 64_000
    model_images: Annotated[
        bool, _about("Send screenshots; turn it off for a text-only model.")
    ] = True
    model_seconds: Annotated[
        int, _about("Seconds for any one call; 0 keeps each call's own limit.", ge=0, le=1800)
    ] = 0
    model_reasoning_effort: Annotated[
        str, _about("How hard the model reasons, such as low or high; unset leaves its default.")
    ] = ""
    model_output_tokens: Annotated[
        int,
        _about(
            "Tokens for any one reply, reasoning included; 0 keeps each call's own limit.", ge=0
        ),
    ] = 0
    answer_search: Annotated[
        str, _about("How AI answers search the web: off, openrouter, responses or searxng.")
    ] = "off"
    search_url: Annotated[str, _about("The address of your SearXNG.")] = ""
    answer_samples: Annotated[
        int,
        _about("Times that each question is asked of each model; needs model_url.", ge=1, le=10),
    ] = 1
    answer_models: Annotated[
        tuple[str, ...], _about("Up to four models at model_url to answer, in place of `model`.")
    ] = ()
    max_model_tokens: Annotated[int, _about("Tokens in and out for a run.", ge=1)] = 400_000

    model_prices: Annotated[
        tuple[str, ...], _about("MODEL=INPUT/OUTPUT[/CACHED], in dollars for a million tokens.")
    ] = ()
    search_price: Annotated[
        float,
        _about("Dollars for one search by a model's provider, unless it reports a cost.", ge=0),
    ] = 0.01
    max_daily_spend: Annotated[
        float, _about("Dollars for all model calls in a UTC day; 0 is no ceiling.", ge=0)
    ] = 0
    max_daily_tokens: Annotated[
        int, _about("Tokens for all model calls in a UTC day; 0 is no ceiling.", ge=0)
    ] = 0

    notify_urls: Annotated[
        tuple[str, ...], _about("Apprise addresses for `monitor`'s alerts; ${NAME} is a variable.")
    ] = ()

    proof_mode: Annotated[
        str, _about("In Hermes: off, warn (record verdicts) or enforce (change replies too).")
    ] = "off"
    second_opinion: Annotated[
        bool, _about("Have verifiers check each finding; it costs more model calls.")
    ] = False
    review_turns: Annotated[
        bool, _about("In Hermes: have verifiers review each turn that used Evident.")
    ] = False
    review_every_turn: Annotated[
        bool, _about("With review_turns: review the turns that did not use Evident too.")
    ] = False
    verifier_engagement_gate: Annotated[
        bool, _about("With review_turns: let one small model call skip a turn that is trivial.")
    ] = False
    verifier_project_briefs: Annotated[
        bool, _about("With review_turns: also use the project's VERIFIER.md and VERIFIER.yml.")
    ] = False
    verifier_file_tools: Annotated[
        bool, _about("With review_turns: let verifiers read and search the project's files.")
    ] = False
    verifier_phase_gate: Annotated[
        bool, _about("In Hermes: let the model block a destructive or publishing tool call.")
    ] = False

    brand_name: Annotated[str, _about("Your name or your firm's, at the top of reports.")] = ""
    brand_logo: Annotated[
        str, _about("A PNG, JPEG, WebP or SVG file to show beside brand_name.")
    ] = ""
    cta_url: Annotated[str, _about("Your own page, linked at the end of reports.")] = ""
    show_evident_cta: Annotated[bool, _about("Show that link, if cta_url is set.")] = True

    browser_path: Annotated[
        str, _about("The path of Chrome, Chromium or Edge; it is searched for if unset.")
    ] = ""
    network_namespace: Annotated[
        bool, _about("Run the browser in an empty network namespace, if the system has them.")
    ] = True
    browser_server_url: Annotated[str, _about("A Playwright server on 127.0.0.1 or [::1].")] = ""
    allow_hosted_browser: Annotated[bool, _about("Use hosted_browser_url.")] = False
    hosted_browser_url: Annotated[str, _about("A hosted browser's CDP endpoint.")] = ""

    @property
    def ceiling(self) -> Ceiling:
        prices = tuple(replace(parse_price(p), search=self.search_price) for p in self.model_prices)
        return Ceiling(self.max_daily_spend, self.max_daily_tokens, prices)


FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
SECRET_SETTINGS = frozenset({"hosted_browser_url", "browser_server_url"})
PATH_SETTINGS = ("baselines_dir", "brand_logo", "local_models_dir")


def build_settings(layer: dict[str, Any]) -> Settings:
    """Returns the settings, with `model_concurrency` 1 by default for a desktop model server.

    Such a server works on one request at a time, so any others would time out.
    """
    url = web_url(layer.get("model_url", ""))
    is_desktop = url and url.port in _DESKTOP_MODEL_PORTS and url.scheme == "http"
    defaults: dict[str, Any] = {"model_concurrency": 1} if is_desktop else {}
    if "scout_pages" in layer:
        defaults["read_pages"] = layer["scout_pages"]
    return Settings(**defaults | layer)
