"""The codes of a failed step that change what a run does next."""

from typing import Literal, get_args

# Why the browser could not use a link, a control or a heading. The fault's code joins the two, as
# in `link_hidden`.
LocateFailure = Literal[
    "bad_selector",
    "missing",
    "ambiguous",
    "not_a_link",
    "download",
    "hidden",
    "covered",
    "changed",
    "barred",
]

BROWSER_DIED = "browser_died"

# The link could not be clicked, which says nothing about the page that it points to.
LINK_FAULTS = frozenset(
    {"link_did_nothing", "link_not_followed", *(f"link_{miss}" for miss in get_args(LocateFailure))}
)

# The step could not act on its element, so the tab still shows the same page.
ELEMENT_FAULTS = LINK_FAULTS | {
    f"{element}_{miss}" for element in ("control", "heading") for miss in get_args(LocateFailure)
}
