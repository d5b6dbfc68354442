"""The operator's settings: what each means, and reading them as people write them."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from evidence.accounts.prices import Ceiling, price_from
from evidence.pages import web_url
from evidence.problem import Problem, Unavailable
from sandbox.addresses import is_loopback, literal
from sandbox.urls import requested_url, unwrap

MIB = 1024 * 1024
MOST_PAGES = 12
MOST_SECONDS = 900
SMALLEST_WINDOW = 4096
_MOST_MODELS = 4
# Of Ollama, LM Studio, llama.cpp, `transformers serve`, Jan, KoboldCpp and GPT4All.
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
        bool, _about("Let tools render pages. Typed commands always may.")
    ] = False
    allow_model_interpretation: Annotated[
        bool, _about("Let tools send a run's text and pictures to a model.")
    ] = False
    authorized_origins: Annotated[Origins, _about("Public HTTPS origins that tools may read.")] = ()
    local_origins: Annotated[
        Origins, _about("Exact loopback origins, each with its port, that tools may read.")
    ] = ()
    offline: Annotated[bool, _about("Refuse all that is not local, before any DNS lookup.")] = False

    review_max_pages: Annotated[int, _about("Pages rendered in a scan.", ge=1, le=MOST_PAGES)] = 8
    review_seconds: Annotated[
        int, _about("Seconds for a walk and its planning.", ge=1, le=MOST_SECONDS)
    ] = 600
    scout_pages: Annotated[
        int, _about("Page sources read to choose a scan's way; 0 turns scouting off.", ge=0, le=500)
    ] = 40
    max_steps: Annotated[int, _about("Steps in a run.", ge=1, le=500)] = 48
    max_requests: Annotated[int, _about("Requests in a public run.", ge=1)] = 1500
    max_local_requests: Annotated[int, _about("Requests in a local run.", ge=1)] = 5000
    max_response_bytes: Annotated[int, _about("One response to the browser, decoded.", ge=256)] = (
        16 * MIB
    )
    max_source_bytes: Annotated[int, _about("One page read without the browser.", ge=256)] = 4 * MIB
    max_body_bytes: Annotated[int, _about("All responses in a run.", ge=256)] = 128 * MIB
    max_image_bytes: Annotated[int, _about("All pictures in a run.", ge=1)] = 12 * MIB
    max_runs: Annotated[int, _about("Stored runs, before new ones are refused.", ge=1)] = 1000
    max_queued_runs: Annotated[
        int, _about("Runs waiting for a browser, before new ones are refused.", ge=0)
    ] = 32
    keep_shots: Annotated[
        int, _about("Runs kept of each baseline's gate, and of `evident check`.", ge=1)
    ] = 40

    threshold: Annotated[int, _about("The gate: a channel's change that counts.", ge=0, le=255)] = (
        12
    )
    tolerance: Annotated[
        float, _about("The gate: the share of a region's pixels that may change.", ge=0, le=1)
    ] = 0.001
    align: Annotated[
        bool, _about("The gate: undo a shift of up to 2 px that explains a change.")
    ] = True
    contrast_aa: Annotated[float, _about("The gate: the ratio for normal text.", ge=1, le=21)] = 4.5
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
    model: Annotated[str, _about("The model to ask there.")] = ""
    model_key_env: Annotated[str, _about("The name of the variable that holds its key.")] = ""
    model_concurrency: Annotated[
        int,
        _about(
            "Calls to one model at once; 1 for a desktop server, unless it is set.", ge=1, le=32
        ),
    ] = 4
    model_context_tokens: Annotated[
        int, _about("Tokens in one call, reply included.", ge=SMALLEST_WINDOW)
    ] = 64_000
    model_images: Annotated[
        bool, _about("Send screenshots; turn it off for a text-only model.")
    ] = True
    model_seconds: Annotated[
        int, _about("Seconds for any one call; 0 keeps each call's own limit.", ge=0, le=1800)
    ] = 0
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
    max_daily_spend: Annotated[
        float, _about("Dollars for all model calls in a UTC day; 0 is no ceiling.", ge=0)
    ] = 0
    max_daily_tokens: Annotated[int, _about("The same in tokens.", ge=0)] = 0

    proof_mode: Annotated[
        str, _about("In Hermes: off, warn (record verdicts) or enforce (change replies too).")
    ] = "off"
    second_opinion: Annotated[
        bool, _about("Have verifiers read each finding afresh; it costs more model calls.")
    ] = False
    review_turns: Annotated[
        bool, _about("In Hermes: have verifiers read each turn that used Evident.")
    ] = False

    brand_name: Annotated[str, _about("Your name or your firm's, at the top of reports.")] = ""
    brand_logo: Annotated[str, _about("A PNG, JPEG, WebP or SVG file to show beside it.")] = ""
    cta_url: Annotated[str, _about("Your own page, linked at the end of reports.")] = ""
    show_evident_cta: Annotated[bool, _about("Show that link, if cta_url is set.")] = True

    browser_path: Annotated[str, _about("Chrome, Chromium or Edge; found if unset.")] = ""
    network_namespace: Annotated[
        bool, _about("Jail the browser in an empty network namespace, where there is one.")
    ] = True
    browser_server_url: Annotated[str, _about("A Playwright server on literal loopback.")] = ""
    allow_hosted_browser: Annotated[bool, _about("Use hosted_browser_url.")] = False
    hosted_browser_url: Annotated[str, _about("A hosted browser's CDP endpoint.")] = ""

    @property
    def ceiling(self) -> Ceiling:
        prices = tuple(map(price_from, self.model_prices))
        return Ceiling(self.max_daily_spend, self.max_daily_tokens, prices)


FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
SECRET_SETTINGS = frozenset({"hosted_browser_url", "browser_server_url"})
PATH_SETTINGS = ("baselines_dir", "brand_logo")
_ALIASES = {"fixture_origin": "local_origins", "chrome_path": "browser_path"}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}
_NOT_THE_OPERATORS = ("host", "content-length", "transfer-encoding", "connection")


def settings_of(layer: dict[str, Any]) -> Settings:
    """A desktop model server works on one request at a time, and the others would time out."""
    url = web_url(layer.get("model_url", ""))
    is_desktop = url and url.port in _DESKTOP_MODEL_PORTS and url.scheme == "http"
    usual: dict[str, Any] = {"model_concurrency": 1} if is_desktop else {}
    return Settings(**usual | layer)


def setting_name(typed: str, where: str = "") -> str:
    name = typed.strip().lower().replace("-", "_")
    if (name := _ALIASES.get(name, name)) in FIELDS:
        return name
    advice = (
        f"did you mean {guess}?"
        if (guess := nearest(name, 0.6))
        else "`evident config` lists them."
    )
    raise Unavailable("unknown_setting", f"There is no setting “{typed}”{where}; {advice}")


def nearest(name: str, likeness: float) -> str | None:
    import difflib  # seldom needed

    return next(iter(difflib.get_close_matches(name, [*FIELDS, *_ALIASES], 1, likeness)), None)


def parse_layer(written: Mapping[str, object], where: str = "") -> dict[str, Any]:
    """One source's settings, by their proper names, as their proper types."""
    layer: dict[str, Any] = {}
    for typed, value in written.items():
        name = setting_name(typed, where)
        parsed = parse_value(name, value, where)
        layer[name] = layer[name] + parsed if isinstance(layer.get(name), tuple) else parsed
    return layer


def parse_value(name: str, value: object, where: str = "") -> Any:
    annotated = FIELDS[name].type
    kind, meta = get_args(annotated)
    if name == "proof_mode" and value is False:  # as YAML reads `off`
        value = "off"
    try:
        shaped = _from_text(value, get_origin(kind) or kind) if isinstance(value, str) else value
        return _CHECKS.get(name, lambda same: same)(
            msgspec.convert(shaped, annotated, strict=False)
        )
    except (msgspec.ValidationError, json.JSONDecodeError):
        reason = f"it takes {_expected(get_origin(kind) or kind, meta)}."
    except (ValueError, Problem) as error:
        reason = str(error)[0].lower() + str(error)[1:]
    raise Unavailable("bad_setting", f"The setting {name}{where} is not valid: {reason}")


def _from_text(text: str, kind: type) -> object:
    text = text.strip()
    if kind is bool:
        return _TRUTHS.get(text.lower(), text)
    if kind is int:
        return re.sub(r"(?<=\d)[,_ ](?=\d{3})", "", text)
    if kind is float:
        return re.sub(r"^\.", "0.", _decimal(text.lstrip("$").removesuffix(":1")))
    if kind is str:
        return text
    if kind is dict and text.startswith("{"):
        return json.loads(text)
    listed = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    items = [item for item in map(unwrap, re.split("[,;\n]", listed)) if item]
    if kind is tuple:
        return items
    headers: Headers = {}
    for item in items:
        origin, _, assignment = item.partition(" ")
        header, _, variable = assignment.partition("=")
        headers.setdefault(origin, {})[header.strip()] = variable.strip()
    return headers


def _decimal(text: str) -> str:
    """A comma is a decimal mark, except as in 1,000."""
    return text.replace(",", "" if re.fullmatch(r"[1-9]\d*(?:,\d{3})+(?:\.\d+)?", text) else ".")


def _expected(kind: type, meta: Meta) -> str:
    if kind is float:
        return f"a number from {meta.ge}" + (f" to {meta.le}" if meta.le else " up")
    if kind is int:
        return f"a whole number from {meta.ge}" + (f" to {meta.le}" if meta.le else " up")
    names = {bool: "true or false", tuple: "a list", dict: "“ORIGIN HEADER=VARIABLE”"}
    return names.get(kind, "text")


def public_origin(typed: str) -> str:
    url = requested_url(typed)
    if is_loopback(url.host):
        raise ValueError(f"{url.origin} is on this machine, so it belongs in local_origins.")
    if url.port:
        raise ValueError(f"Public sites are read on port 443 only; leave out :{url.port}.")
    return url.origin


def local_origin(typed: str) -> str:
    url = requested_url(typed)
    if not is_loopback(url.host):
        raise ValueError(f"The host {url.host} is not loopback; use localhost, 127.0.0.1 or [::1].")
    if not (url.port or re.search(r":(?:80|443)\b", typed)):
        raise ValueError(f"A local origin needs its port, as in {url.origin}:3000.")
    return url.origin


def _origin_headers(origins: Headers) -> Headers:
    for header, variable in (pair for headers in origins.values() for pair in headers.items()):
        if not re.fullmatch(r"[A-Za-z][\w-]*", header) or header.lower() in _NOT_THE_OPERATORS:
            raise ValueError(
                "Write each as “ORIGIN HEADER=VARIABLE”, with an ordinary header name."
            )
        if not re.fullmatch(r"\$?[A-Za-z_]\w*", variable):
            raise ValueError(f"For {header}, name the environment variable that holds its value.")
    return {
        requested_url(origin).origin: {h.lower(): v.lstrip("$") for h, v in headers.items()}
        for origin, headers in origins.items()
    }


def _endpoint(text: str, *, loopback_only: bool) -> str:
    url = web_url(re.sub("^ws", "http", text))
    is_local = url is not None and literal(url.host) is not None and is_loopback(url.host)
    if text and loopback_only and not (is_local and text.startswith("ws://")):
        raise ValueError("It takes a ws:// address on 127.0.0.1 or [::1].")
    if text and not (url and (is_loopback(url.host) or url.scheme == "https")):
        raise ValueError("It takes a wss:// or https:// address, or one on loopback.")
    return text


def _model_url(text: str) -> str:
    if not text:
        return ""
    url = web_url(unwrap(text) if "://" in text else requested_url(text).href)
    if url is None or url.has_credentials or url.query:
        raise ValueError(
            "It takes an http or https address, with any key in model_key_env instead."
        )
    return url.origin + (url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


def _price(text: str) -> str:
    price_from(text)
    return text.strip()


def _proof_mode(text: str) -> str:
    if (mode := text.lower() or "off") not in ("off", "warn", "enforce"):
        raise ValueError("It takes off, warn or enforce.")
    return mode


def _link(text: str) -> str:
    url = web_url(typed if "://" in (typed := unwrap(text)) else f"https://{typed}")
    if text and (url is None or url.has_credentials):
        raise ValueError("It takes the address of a web page, such as https://example.com/contact.")
    return url.href if url else ""


def _logo(text: str) -> str:
    if ((path := unwrap(text)) and not path.lower().endswith(tuple(LOGO_TYPES))) or "://" in path:
        raise ValueError("It takes a .png, .jpg, .webp or .svg file on this machine.")
    return path


def _variable_name(text: str) -> str:
    if text and not re.fullmatch(r"\$?[A-Za-z_][A-Za-z0-9_]{0,40}", text):
        raise ValueError("It takes the name of an environment variable, and never the key itself.")
    return text.lstrip("$")


def _models(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(distinct := _each(str.strip)(names)) > _MOST_MODELS:
        raise ValueError(f"It takes {_MOST_MODELS} models at most.")
    return distinct


def _each(check: Callable[[str], str]) -> Callable[[Origins], Origins]:
    return lambda values: tuple(dict.fromkeys(check(value) for value in values if value.strip()))


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "authorized_origins": _each(public_origin),
    "local_origins": _each(local_origin),
    "read_posts": _each(lambda typed: (url := requested_url(typed)).origin + url.path),
    "answer_models": _models,
    "model_prices": _each(_price),
    "proof_mode": _proof_mode,
    "cta_url": _link,
    "brand_logo": _logo,
    "model_url": _model_url,
    "model_key_env": _variable_name,
    "origin_headers": _origin_headers,
    "browser_server_url": lambda text: _endpoint(text, loopback_only=True),
    "hosted_browser_url": lambda text: _endpoint(text, loopback_only=False),
}
