from collections import Counter

from evident.evidence.questions.choose_embedded import IndexedPassage, choose_embedded
from evident.evidence.snapshot.records import ListedPage


def count_chosen(*pages):
    """Each page is its kind and its number of passages. Returns how many of each are chosen."""
    passages = [
        IndexedPassage(page, position, hash((page, position)), 250)
        for page, (_, count) in enumerate(pages)
        for position in range(count)
    ]
    listed = [ListedPage(f"/{n}", "", kind) for n, (kind, _) in enumerate(pages)]
    chosen = Counter(each.page for each in choose_embedded(passages, listed).values())
    return [chosen[page] for page in range(len(pages))]


def test_a_small_site_is_embedded_whole():
    assert count_chosen(("pricing", 40), ("other", 300), ("article", 90)) == [40, 300, 90]


def test_a_very_long_page_leaves_room_for_those_after_it():
    manual, pricing, article = count_chosen(("help", 2000), ("pricing", 100), ("article", 50))
    assert (manual + pricing + article, pricing, article) == (1200, 100, 2)


def test_every_page_of_a_large_site_has_its_opening_embedded():
    counts = count_chosen(*[("offer", 60)] * 200)
    assert sum(counts) == 1200 and min(counts) == 2 and counts[0] == 30


def test_a_text_that_several_pages_have_counts_once_on_the_first():
    passages = [IndexedPassage(1, 0, 7, 10), IndexedPassage(0, 3, 7, 10)]
    assert choose_embedded(passages, [ListedPage("/", "")] * 2) == {7: passages[1]}
