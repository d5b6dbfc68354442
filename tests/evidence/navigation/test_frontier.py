"""Which page a scan scouts and renders next, and by which links."""

from evident.evidence.capture.scan_survey import Source, SourceLink
from evident.evidence.capture.step import Element, Link, Step, Transfer
from evident.evidence.errors import Fault
from evident.evidence.navigation.frontier import Frontier, LinkPath
from evident.evidence.search.query import Objective

SITE = "https://shop.example"


def link(path, text="", **fields):
    return Link(SITE + path, text, **fields)


def rendered(path, *links, text=(), **fields):
    given = {"requested_url": SITE + path, "elements": tuple(map(Element, text))} | fields
    return Step(action="open", url=SITE + path, links=links, **given)


def source(path, *blocks, links=(), **fields):
    usual = {"requested_url": SITE + path, "status": 200, "readable": True}
    return Source(
        url=SITE + path,
        transfer=Transfer("text/html", 1, "", ""),
        blocks=blocks,
        links=tuple(SourceLink(SITE + to, "") for to in links),
        **usual | fields,
    )


def frontier_from(*links, objective=None, text=()):
    frontier = Frontier(Objective(objective), lambda url: url.origin == SITE)
    frontier.add_step(rendered("/", *links, text=text))
    return frontier


def ranking(frontier):
    return [page.url.removeprefix(SITE) for page in frontier.rank_unvisited()]


def test_with_no_objective_the_navigation_comes_before_the_body_the_footer_and_the_sitemap():
    frontier = frontier_from(
        link("/f", landmark="footer"), link("/m"), link("/n", landmark="navigation")
    )
    frontier.add_sitemap([f"{SITE}/listed"])
    assert ranking(frontier) == ["/n", "/m", "/f", "/listed"]


def test_downloads_other_origins_and_the_page_itself_are_never_candidates():
    elsewhere = Link("https://other.example/", "Partner")
    frontier = frontier_from(link("/#top"), link("/a.pdf", download=True), elsewhere, link("/a"))
    assert ranking(frontier) == ["/a"]


def test_a_sign_in_page_and_a_source_that_answers_404_come_last_and_a_file_is_ruled_out():
    frontier = frontier_from(link("/in", "Log in"), link("/app"), link("/file"), link("/team"))
    frontier.add_source(source("/app", status=404, readable=False))
    frontier.add_source(source("/file", readable=False))
    assert ranking(frontier) == ["/team", "/in", "/app"]


def test_a_link_whose_text_matches_the_objective_comes_first():
    frontier = frontier_from(link("/a", "Careers"), link("/b", "Refunds"), objective="refunds")
    assert ranking(frontier) == ["/b", "/a"]
    assert frontier.take_for_scouting(1) == [f"{SITE}/b"]


def test_the_text_around_a_link_counts_for_the_page_that_it_links_to():
    frontier = frontier_from(
        link("/a", "More", element=0),
        link("/b", "More", element=1),
        text=("We are hiring engineers.", "Read how refunds work."),
        objective="refunds",
    )
    assert ranking(frontier) == ["/b", "/a"]


def test_a_scouted_source_that_matches_moves_its_page_up_and_gives_the_snippet():
    frontier = frontier_from(link("/a"), link("/b"), objective="refunds")
    frontier.add_source(source("/a", "We are hiring."))
    frontier.add_source(source("/b", "Welcome.", "Refunds take five days."))
    assert ranking(frontier) == ["/b", "/a"]
    assert [frontier.is_relevant(SITE + path) for path in ("/a", "/b")] == [False, True]
    assert frontier.rank_unvisited()[0].snippet == "Refunds take five days."


def test_each_page_is_offered_for_scouting_once_and_a_hash_route_never():
    frontier = frontier_from(link("/#/plans"), link("/a"), link("/b"), link("/c"))
    batches = [frontier.take_for_scouting(2) for _ in range(3)]
    assert batches == [[f"{SITE}/a", f"{SITE}/b"], [f"{SITE}/c"], []]
    assert ranking(frontier) == ["/#/plans", "/a", "/b", "/c"]


def test_both_addresses_of_a_redirect_count_as_one_visited_page():
    frontier = frontier_from(link("/old"), link("/new"))
    frontier.add_step(rendered("/new", requested_url=f"{SITE}/old"))
    assert (frontier.is_visited(f"{SITE}/old"), ranking(frontier)) == (True, [])


def test_the_links_of_a_page_that_failed_are_not_used():
    frontier = frontier_from(link("/a"))
    frontier.add_step(rendered("/a", link("/b"), fault=Fault("blocked", "bot_wall", "No.")))
    assert ranking(frontier) == []


def test_a_path_follows_scouted_links_for_up_to_three_clicks_and_avoids_ruled_out_pages():
    frontier = frontier_from(link("/1"))
    for number in (1, 2, 3):
        frontier.add_source(source(f"/{number}", links=[f"/{number + 1}"]))
    hrefs = [f"{SITE}/1", f"{SITE}/2", f"{SITE}/3"]
    assert frontier.find_path(f"{SITE}/3", f"{SITE}/") == LinkPath(f"{SITE}/", hrefs)
    assert frontier.find_path(f"{SITE}/4", f"{SITE}/") is None
    frontier.rule_out(f"{SITE}/2")
    assert frontier.find_path(f"{SITE}/3", f"{SITE}/") is None


def test_a_path_starts_from_the_current_page_on_a_tie_and_prefers_a_link_with_no_fragment():
    frontier = frontier_from(link("/a"), link("/goal#part"), link("/goal"))
    frontier.add_step(rendered("/a", link("/goal")))
    for here in (f"{SITE}/", f"{SITE}/a"):
        assert frontier.find_path(f"{SITE}/goal", here) == LinkPath(here, [f"{SITE}/goal"])
