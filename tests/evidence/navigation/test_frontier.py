"""Which page a scan renders next, and by which links."""

from evident.evidence.capture.step import Link, Step
from evident.evidence.errors import Fault
from evident.evidence.navigation.frontier import Frontier, LinkPath
from evident.evidence.search.query import Objective
from evident.evidence.snapshot.records import PageContent, PageLink, Passage
from tests.support.passages import candidate

SITE = "https://shop.example"


def link(path, text="", **fields):
    return Link(SITE + path, text, **fields)


def rendered(path, *links, **fields):
    given = {"requested_url": SITE + path} | fields
    return Step(action="open", url=SITE + path, links=links, **given)


def read_source(frontier, path, *texts, links=()):
    passages = tuple(map(Passage, texts))
    content = PageContent(passages=passages, links=tuple(PageLink(SITE + to) for to in links))
    frontier.add_source(SITE + path, SITE + path, content)


def frontier_from(*links, objective=None):
    frontier = Frontier(Objective(objective), lambda url: url.origin == SITE)
    frontier.add_step(rendered("/", *links))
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
    frontier.demote(f"{SITE}/app")
    frontier.rule_out(f"{SITE}/file")
    assert ranking(frontier) == ["/team", "/in", "/app"]


def test_a_link_whose_text_matches_the_objective_comes_first():
    frontier = frontier_from(link("/a", "Careers"), link("/b", "Refunds"), objective="refunds")
    assert ranking(frontier) == ["/b", "/a"]


def test_a_page_with_a_good_passage_comes_first_and_has_that_as_its_snippet():
    frontier = frontier_from(link("/a", "Refunds"), link("/b"), objective="refunds")
    read_source(frontier, "/a", "Anvils cost $5.")
    frontier.put_first([candidate("Refunds take five days.", "/b")])
    assert [(page.url, page.snippet) for page in frontier.rank_unvisited()] == [
        (f"{SITE}/b", "Refunds take five days."),
        (f"{SITE}/a", "Anvils cost $5."),
    ]


def test_both_addresses_of_a_redirect_count_as_one_visited_page():
    frontier = frontier_from(link("/old"), link("/new"))
    frontier.add_step(rendered("/new", requested_url=f"{SITE}/old"))
    assert (frontier.is_visited(f"{SITE}/old"), ranking(frontier)) == (True, [])


def test_the_links_of_a_page_that_failed_are_not_used():
    frontier = frontier_from(link("/a"))
    frontier.add_step(rendered("/a", link("/b"), fault=Fault("blocked", "bot_wall", "No.")))
    assert ranking(frontier) == []


def test_a_path_follows_links_in_sources_for_up_to_four_clicks_and_avoids_ruled_out_pages():
    frontier = frontier_from(link("/1"))
    for number in (1, 2, 3, 4):
        read_source(frontier, f"/{number}", links=[f"/{number + 1}"])
    hrefs = [f"{SITE}/1", f"{SITE}/2", f"{SITE}/3"]
    assert frontier.find_path(f"{SITE}/3", f"{SITE}/") == LinkPath(f"{SITE}/", hrefs)
    assert frontier.find_path(f"{SITE}/5", f"{SITE}/") is None
    frontier.rule_out(f"{SITE}/2")
    assert frontier.find_path(f"{SITE}/3", f"{SITE}/") is None


def test_a_path_starts_from_the_current_page_on_a_tie_and_prefers_a_link_with_no_fragment():
    frontier = frontier_from(link("/a"), link("/goal#part"), link("/goal"))
    frontier.add_step(rendered("/a", link("/goal")))
    for here in (f"{SITE}/", f"{SITE}/a"):
        assert frontier.find_path(f"{SITE}/goal", here) == LinkPath(here, [f"{SITE}/goal"])


def test_after_a_search_a_links_words_count_only_for_a_page_that_needs_scripts():
    links = link("/about"), link("/keys", "Foreign key support"), link("/app", "Support")
    frontier = frontier_from(*links, objective="Is there support?")
    read_source(frontier, "/keys", "A key refers to a row of another table.")
    frontier.add_source(f"{SITE}/app", f"{SITE}/app", PageContent(has_scripts=True))
    assert ranking(frontier)[-1] == "/about"
    frontier.put_first([])
    assert ranking(frontier) == ["/app", "/about", "/keys"]


def test_a_path_does_not_lead_through_an_index_of_hundreds_of_pages():
    frontier = frontier_from(link("/all"))
    read_source(frontier, "/all", links=[f"/{n}" for n in range(300)])
    assert frontier.find_path(f"{SITE}/7", f"{SITE}/") is None
    assert frontier.find_path(f"{SITE}/all", f"{SITE}/").hrefs == [f"{SITE}/all"]
