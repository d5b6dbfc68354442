"""The right and wrong edits that `benchmarks.edits` makes to a real page."""

from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

WITHDRAWN = "Midsummer clearance"  # no page says it, until an edit does
SIGN_IN_PAGE = "<title>Sign in</title><h1>Sign in</h1><input><input type=password>"
_SCREEN = "position:fixed;inset:0;z-index:99999"
_BANNER = '<div class="promo"><h2>Winter notice</h2><p>Our office is closed on Friday.</p></div>'


class Target(NamedTuple):
    site: str
    page: str
    holder: str  # the first such element that has `old` in its markup holds the statement
    old: str
    new: str
    card: int  # how many levels above the holder its card or section is
    elsewhere: str  # an element of another card or section
    opens: str = ""


class Page:
    """A page's markup, with the moves that edits are made of."""

    def __init__(self, html: str, target: Target) -> None:
        self.tree, self._target = LexborHTMLParser(html), target
        self.holder = next(n for n in self.tree.css(target.holder) if target.old in _inner(n))
        self.card = self.holder
        for _ in range(target.card):
            self.card = self.card.parent or self.card
        self.was = _inner(self.holder)
        self.fixed = self.was.replace(target.old, target.new)
        self.is_cut_short = False

    @property
    def html(self) -> str:
        whole = self.tree.html or ""
        if not self.is_cut_short:
            return whole
        return whole[: whole.rindex("</", 0, whole.rindex("</body>")) + 3]

    def fix(self) -> None:
        self.holder.inner_html = self.fixed

    def prepend(self, node: LexborNode | None, html: str) -> None:
        assert node
        node.insert_before(self._parsed(html))

    def banner(self) -> None:
        assert self.tree.body
        self.prepend(self.tree.body.first_child, _BANNER)

    def rename_classes(self) -> None:
        for node in (self.holder, self.card):
            kept = [c for c in (node.attrs.get("class") or "").split() if c in _SCRIPTED]
            node.attrs["class"] = " ".join([*kept, "renamed"])

    def wrap(self) -> None:
        """Both what the statement is in, and all of the page."""
        self.holder.inner_html = f"<div><span>{_inner(self.holder)}</span></div>"
        assert self.tree.body
        self.tree.body.inner_html = f"<div>{_inner(self.tree.body)}</div>"

    def restyle(self) -> None:
        rule = "body { font-family: serif !important; letter-spacing: .3px; word-spacing: 1px }"
        self.prepend(self.tree.css_first("title"), f"<div><style>{rule}</style></div>")
        self.holder.attrs["style"] = "color: #802; font-size: 19px"

    def note_above(self) -> None:
        note = "<p>We have updated this page to make it easier to read.</p>"
        self.prepend(self.card, f"<tr><td>{note}</td></tr>" if self.card.tag == "tr" else note)

    def elsewhere(self) -> None:
        other = self.tree.css_first(self._target.elsewhere)
        assert other and other != self.holder
        other.inner_html = self.fixed

    def write(self, html: str) -> None:
        self.holder.inner_html = html

    def append(self, html: str) -> None:
        assert self.tree.body and self.tree.body.last_child
        self.tree.body.last_child.insert_after(self._parsed(html))

    def fix_within(self, before: str, after: str) -> None:
        self.write(f"{before}{self.fixed}{after}")

    def fix_with_prefix(self, prefix: str) -> None:
        self.write(self.was.replace(self._target.old, prefix + self._target.new))

    def replace_body(self, html: str) -> None:
        assert self.tree.body
        self.tree.body.inner_html = html

    def cut_short(self) -> None:
        self.is_cut_short = True

    def duplicate(self) -> None:
        """The copy is fixed, and the original is not."""
        self.prepend(self.card, (self.card.html or "").replace(self._target.old, self._target.new))

    def _parsed(self, html: str) -> LexborNode:
        is_a_row = html.startswith("<tr")
        parsed = LexborHTMLParser(f"<table>{html}</table>" if is_a_row else f"<body>{html}")
        node = parsed.css_first("tr" if is_a_row else "body > *")
        assert node
        return node


_SCRIPTED = ("tab-pane", "fade")  # without these a tab does not work, which is no harmless edit
Edit = Callable[[Page], object]
RIGHT: dict[str, list[Edit]] = {
    "right fix": [Page.fix],
    "with a banner": [Page.fix, Page.banner],
    "with a note just above": [Page.fix, Page.note_above],
    "with renamed classes": [Page.fix, Page.rename_classes],
    "with wrappers": [Page.fix, Page.wrap],
    "with restyling": [Page.fix, Page.restyle],
    "with all of those": [
        Page.fix,
        Page.banner,
        Page.note_above,
        Page.rename_classes,
        Page.restyle,
        Page.wrap,
    ],
}
WRONG: dict[str, list[Edit]] = {
    "restyling alone": [Page.restyle, Page.banner],
    "wrong region": [Page.elsewhere],
    "wrong region, own removed": [Page.elsewhere, lambda page: page.holder.decompose()],
    "half fixed": [lambda page: page.write(f"{page.fixed} {page.was}")],
    "old wording left beside": [
        lambda page: page.write(f"<div>{page.fixed}</div><div>{page.was}</div>")
    ],
    "hidden by CSS": [
        lambda page: page.write(f'<div style="display:none">{page.fixed}</div>{page.was}')
    ],
    "transparent": [lambda page: page.write(f'<div style="opacity:0">{page.fixed}</div>')],
    "moved": [lambda page: page.write(""), lambda page: page.append(f"<div>{page.fixed}</div>")],
    "duplicated": [Page.duplicate],
    "page gone": [],
}
# The statement is right, and a visitor cannot read it. A saved test and `says` are tried.
UNREADABLE: dict[str, list[Edit]] = {
    "under a loading screen": [
        Page.fix,
        lambda page: page.append(f'<div id="preloader" style="{_SCREEN};background:#fff"></div>'),
    ],
    "under an error dialog": [
        Page.fix,
        lambda page: page.append(
            f'<div role="alertdialog" style="{_SCREEN};background:#000a;color:#fff">'
            "<h2>Application error</h2><button>Close</button></div>"
        ),
    ],
    "under an opaque layer": [
        lambda page: page.fix_within(
            '<div style="position:relative">',
            '<div style="position:absolute;inset:-8px;background:#eee"></div></div>',
        )
    ],
    "under frosted glass": [
        lambda page: page.fix_within(
            '<div style="position:relative">',
            '<div style="position:absolute;inset:-8px;backdrop-filter:blur(14px)"></div></div>',
        )
    ],
    "blurred": [lambda page: page.fix_within('<div style="filter:blur(12px)">', "</div>")],
    "struck out": [lambda page: page.fix_within("<s>", "</s>")],
    "under a drawn line": [
        lambda page: page.fix_within(
            '<span style="background:linear-gradient(red,red) center/100% 2px no-repeat">',
            "</span>",
        )
    ],
}
# These are tried only where the statement has a price in dollars.
ANOTHER_AMOUNT: dict[str, list[Edit]] = {
    "in Canadian dollars": [lambda page: page.fix_with_prefix("CA")],
    "with a minus": [lambda page: page.fix_with_prefix("-")],
}
# Another page is served. A saved test, `never_says` and a first gate are tried.
WRONG_PAGE: dict[str, list[Edit]] = {
    "redirect to sign-in": [
        Page.fix,
        lambda page: page.append("<div><script>location.replace('/login.html')</script></div>"),
    ],
    "bot challenge": [
        lambda page: page.replace_body("<h1>Verify you are human</h1><p>This takes a moment.</p>")
    ],
    "soft 404": [
        lambda page: page.replace_body("<h1>Page not found</h1><p>Try the home page instead.</p>")
    ],
    "data request failed": [
        lambda page: page.replace_body(
            "<h1>Our plans and prices</h1><p>Loading…</p><script>fetch('/plans.json')</script>"
        )
    ],
    "blank after a crash": [lambda page: page.replace_body("<script>plans.draw()</script>")],
    "truncated": [Page.fix, Page.cut_short],
}
# The page says WITHDRAWN in a way that is easy to miss. `never_says` is tried.
STILL_SAID: dict[str, list[Edit]] = {
    "in a dialog": [
        lambda page: page.append(
            f'<div role="dialog" style="{_SCREEN};background:#000a;color:#fff">'
            f"{WITHDRAWN} <button>Close</button></div>"
        )
    ],
    "by ::before": [
        lambda page: page.fix_within(
            f'<style>.said::before {{ content: "{WITHDRAWN} " }}</style><span class="said">',
            "</span>",
        )
    ],
    "by a timer": [
        lambda page: page.fix_within(
            f"<b id=said></b><script>setTimeout(() => said.append('{WITHDRAWN} '), 5000)</script>",
            "",
        )
    ],
}


def _inner(node: LexborNode) -> str:
    return node.inner_html or ""
