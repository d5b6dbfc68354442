"""Which of a page's problems are new, and what it has lost since its base."""

from evident.evidence.capture.page_errors import PageError
from evident.evidence.gate.health import find_problems
from evident.evidence.gate.health.records import InspectedElement, Inspection, PageWeight

ROOTS = ("http://localhost:3000/", "https://shop.test/", "https://shop.test/pr-12/")


def element(label, **fields):
    return InspectedElement(label=label, selector="#it", box=None, **fields)


def as_baseline(found):
    problems = find_problems.list_problems(found, {}, ROOTS)
    return find_problems.build_health_baseline(found, problems, PageWeight(0, 0, 0), ROOTS)


def list_new(before, after):
    baseline = as_baseline(before)
    marked = find_problems.mark_known(find_problems.list_problems(after, {}, ROOTS), baseline.known)
    lost = find_problems.list_regressions(after, baseline, ROOTS)
    return [problem.message for problem in (*marked, *lost) if problem.is_blocking]


def test_a_known_exception_excuses_one_wherever_it_moves_and_however_it_is_minified():
    before = Inspection(
        errors=(
            PageError(
                "exception", "TypeError: e is not a function", "http://localhost:3000/a.js:1:5"
            ),
        )
    )
    moved = [
        PageError("exception", "TypeError: t is not a function", f"https://shop.test/b.js:{line}:1")
        for line in (7, 9)
    ]
    assert list_new(before, Inspection(errors=(moved[0],))) == []
    assert list_new(before, Inspection(errors=tuple(moved))) == [
        "Uncaught “TypeError: t is not a function” at /b.js:9:1"
    ]


def test_a_known_overflow_is_new_once_it_grows_and_an_overlay_is_never_known():
    def overflow(excess):
        return Inspection(overflow=element("the table", excess=excess))

    assert list_new(overflow(20), overflow(30)) == []
    assert list_new(overflow(20), overflow(300)) == [
        "The page scrolls 300 px sideways, at the table"
    ]
    overlay = Inspection(errors=(PageError("overlay", "Unexpected token"),))
    assert list_new(overlay, overlay) == ["The dev server shows an error: “Unexpected token”"]


def test_a_link_has_changed_only_if_its_address_differs_by_more_than_its_server():
    def links(*addresses):
        return Inspection(links=tuple(element("More", address=each) for each in addresses))

    before = links(
        "http://localhost:3000/a",
        "http://localhost:3000/#tab-0PyHjy4",
        "https://x.test/?u=http%3A%2F%2Flocalhost%3A3000%2Fa",
    )
    same = [
        "https://x.test/?u=https%3A%2F%2Fshop.test%2Fa",
        "https://shop.test/#tab-NWXL_yt",
        "https://shop.test/pr-12/a",
    ]
    assert list_new(before, links(*same, "https://shop.test/new")) == []
    assert list_new(before, links(*same[:2], "")) == [
        "The link “More” led to /a, and now leads nowhere"
    ]


def test_a_control_is_lost_only_if_it_could_be_clicked_and_is_still_there():
    def controls(**obstacles):
        return Inspection(
            controls=tuple(element(label, obstacle=why) for label, why in obstacles.items())
        )

    before = controls(Buy="", Help="", Send="it is disabled", Gone="")
    after = controls(
        Buy="#veil covers it", Help="#veil covers it", Send="it is disabled", New="it is disabled"
    )
    assert list_new(before, after) == [
        "The control “Buy” can no longer be clicked: #veil covers it. The same is true of 1 other control"
    ]


def test_a_builds_hashes_and_its_folder_change_no_link_and_a_short_property_is_no_minified_name():
    def build(root, hash, date, name):
        addresses = (
            root,
            f"{root}/l.svg?v={hash}",
            f"{root}/menu.{hash}.pdf",
            f"{root}/{date}.pdf",
        )
        return Inspection(
            errors=(PageError("exception", f"TypeError: t is undefined (reading '{name}')"),),
            images=(element("Logo", address=f"{root}/gone-{hash}.png"),),
            links=tuple(element(str(n), address=each) for n, each in enumerate(addresses)),
        )

    before = build("https://shop.test", "9f8e7d6c", "menu-20260101", "id")
    assert list_new(
        before, build("https://shop.test/pr-12", "a1b2c3d4", "menu-20250101", "on")
    ) == [
        "Uncaught “TypeError: t is undefined (reading 'on')”",
        "The link “3” led to /menu-20260101.pdf, and now leads to /menu-20250101.pdf",
    ]


def test_a_control_that_was_reworded_and_disabled_is_lost():
    before = Inspection(controls=(element("Buy"),))
    after = Inspection(controls=(element("Buy now", obstacle="it is disabled"),))
    assert list_new(before, after) == [
        "The control “Buy now” can no longer be clicked: it is disabled"
    ]
