"""The steps and assertions of a plan. A plan is only data, and no step contains code."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from evident.evidence.audience import Prose, Public

Words = Annotated[str, Meta(min_length=1, max_length=2000)]
UrlText = Annotated[str, Meta(min_length=1, max_length=8192)]
Size = Annotated[int, Meta(ge=256, le=10**12)]
NetworkMode = Literal["strict", "data"]
ColorScheme = Literal["light", "dark"]
Locale = Annotated[str, Meta(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$")]
DEFAULT_LOCALE = "en-US"
ControlKind = Literal[
    "details",
    "disclosure",
    "tab",
    "radio",
    "select",
    "switch",
    "checkbox",
    "toggle",
    "button",
    "anchor",
    "tooltip",
]
# These kinds declare what they do. Other controls are tried with the network cut off.
SEMANTIC_KINDS: frozenset[ControlKind] = frozenset(
    {"details", "disclosure", "tab", "radio", "select", "tooltip"}
)


class Strict(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of input from outside Evident, in which an unknown field is an error."""


class Assertion(Strict, frozen=True):
    kind: Literal["visible_text", "url_equals", "control_active"]
    expected: Public[Words | bool]

    def __post_init__(self) -> None:
        if isinstance(self.expected, bool) != (self.kind == "control_active"):
            wanted = "true or false" if self.kind == "control_active" else "text"
            raise ValueError(f"`{self.kind}` expects {wanted}")
        if isinstance(self.expected, str) and not self.expected.strip():
            raise ValueError(f"`{self.kind}` expects more than white space")


class SourceAssertion(Strict, frozen=True):
    kind: Literal["text_contains", "http_status"]
    expected: Public[Words | Annotated[int, Meta(ge=100, le=599)]]

    def __post_init__(self) -> None:
        if isinstance(self.expected, int) != (self.kind == "http_status"):
            wanted = "a status number" if self.kind == "http_status" else "text"
            raise ValueError(f"`{self.kind}` expects {wanted}")


class ControlIdentity(Struct, frozen=True):
    """Identifies a control. All four fields must still match when it is clicked.

    Unknown fields are allowed, so that a caller can send a control as a result listed it.
    """

    kind: ControlKind
    selector: Public[Words]
    text: Public[str]
    group: Public[str | None] = ""


class Action(Strict, frozen=True, kw_only=True, tag_field="action", omit_defaults=True):
    assertions: Annotated[tuple[Assertion, ...], Meta(max_length=5)] = ()
    purpose: Prose[str] = ""
    expected: Prose[str] = ""

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)


class Open(Action, frozen=True, tag="open"):
    url: Public[UrlText]


class ReturnTo(Action, frozen=True, tag="return_to"):
    url: Public[UrlText]


class FollowLink(Action, frozen=True, tag="follow_link"):
    selector: Public[Words]


class FollowHref(Action, frozen=True, tag="follow_href"):
    href: Public[UrlText]


class FocusHeading(Action, frozen=True, tag="focus_heading"):
    heading: Public[Words]


class Scroll(Action, frozen=True, tag="scroll"):
    offset: Public[Annotated[int, Meta(ge=0, le=10_000_000)] | None] = None
    position: Literal["top", "middle", "bottom"] | None = None

    def __post_init__(self) -> None:
        if (self.offset is None) == (self.position is None):
            raise ValueError("`scroll` takes either `offset` or `position`")


class ActivateControl(Action, frozen=True, tag="activate_control"):
    control: ControlIdentity


BrowserAction = Open | ReturnTo | FollowLink | FollowHref | FocusHeading | Scroll | ActivateControl


class Viewport(Strict, frozen=True):
    width: Public[Annotated[int, Meta(ge=320, le=2560)]] = 1280
    height: Public[Annotated[int, Meta(ge=320, le=2560)]] = 800

    @property
    def label(self) -> str:
        return f"{self.width}x{self.height}"


PHONE = Viewport(width=390, height=844)


def list_preferences(color_scheme: ColorScheme, locale: str) -> tuple[str, ...]:
    """Returns those of a visitor's preferences that are not the default ones."""
    return tuple(each for each in (color_scheme, locale) if each not in ("light", DEFAULT_LOCALE))


class BrowserLimits(Strict, frozen=True, omit_defaults=True):
    seconds: Public[Annotated[int, Meta(ge=1, le=900)] | None] = None
    resources: Public[Annotated[int, Meta(ge=1, le=10**9)] | None] = None
    bytes_per_resource: Public[Size | None] = None


class BrowserPlan(Strict, frozen=True, kw_only=True, tag_field="mode", tag="browser"):
    objective: Prose[Words]
    steps: Annotated[tuple[BrowserAction, ...], Meta(min_length=1)]
    viewport: Viewport | None = None
    limits: BrowserLimits = BrowserLimits()
    network: NetworkMode = "strict"
    mobile: bool = False
    color_scheme: ColorScheme = "light"
    locale: Public[Locale] = DEFAULT_LOCALE

    def __post_init__(self) -> None:
        if not isinstance(self.steps[0], Open):
            raise ValueError("the first step must be `open`")


class SourceStep(Strict, frozen=True):
    url: Public[UrlText]
    assertions: Annotated[tuple[SourceAssertion, ...], Meta(min_length=1, max_length=5)]


class SourceLimits(Strict, frozen=True, omit_defaults=True):
    seconds: Public[Annotated[int, Meta(ge=1, le=30)]] = 30
    bytes_per_page: Public[Size | None] = None


class SourcePlan(Strict, frozen=True, kw_only=True, tag_field="mode", tag="http"):
    objective: Prose[Words]
    steps: Annotated[tuple[SourceStep, ...], Meta(min_length=1)]
    limits: SourceLimits = SourceLimits()
