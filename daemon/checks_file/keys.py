"""The keys of a checks file."""

LIST_KEYS = ("open", "says", "never_says", "never_links_to", "ignore", "nowhere_says")
TEXT_KEYS = (
    "name",
    "page",
    "within",
    "title",
    "description",
    "baseline",
    "selector",
    "fact",
    "value",
    "question",
)
TABLE_EXAMPLES = {"json_ld": '{ "offers.price" = "29" }', "links": '{ "Our guide" = "/guide" }'}
VIEW_KEYS = ("viewport", "color_scheme")
BUDGET_KEYS = ("max_bytes", "max_requests", "max_layout_shift")
CHECK_KEYS = (*TEXT_KEYS, *LIST_KEYS, *TABLE_EXAMPLES, *VIEW_KEYS, *BUDGET_KEYS, "gate")
SITE_WIDE_KEYS = {"name", "fact", "value", "nowhere_says", "question"}
TOP_LEVEL_KEYS = ("site", "mobile", *VIEW_KEYS, "locale", "baselines")
