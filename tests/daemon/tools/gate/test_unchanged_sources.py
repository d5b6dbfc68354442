"""Gates of pages whose own source is the same as the base's."""

from itertools import count

from tests.support.gate import FAINT
from tests.support.web import Reply, page

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def test_a_lost_place_or_a_broken_asset_fails_a_page_that_the_sample_leaves_out(evident, tmp_path):
    def build(name, place, script):
        (blog := tmp_path / name / "blog").mkdir(parents=True)
        home = '<h1>Shop</h1><a href="faq.html#refunds">Refunds</a> <a href="faq.html#made">Tax</a>'
        (blog.parent / "index.html").write_text(page(home))
        (blog.parent / "faq.html").write_text(page(f'<h1 id="{place}">Questions</h1>'))
        for n in range(16):
            link = "/faq.html#refunds" if n == 7 else "/faq.html"
            body = f'<h1>Post</h1><img alt="" src="{n}.svg"><a href="{link}">Refunds</a>'
            (blog / f"{n}.html").write_text(page(f'{body}<script src="{n}.js"></script>'))
            (blog / f"{n}.svg").write_text(DOT)
            (blog / f"{n}.js").write_text(script if n == 8 else "")
        return blog.parent

    head, base = build("head", "returns", "null.x"), build("base", "refunds", "")
    (head / "blog" / "9.svg").unlink()
    result = evident.json("gate", head, "--all-pages", "--against", base, "--checks", "health")

    failed = {each["page"] for each in result["pages"] if each["verdict"] != "PASS"}
    assert failed == {"/", "/blog/7.html", "/blog/8.html", "/blog/9.html"}, result["reasons"]
    assert [each["description"] for each in result["changes"] if "#" in each["description"]] == [
        "The link “Refunds” leads to /faq.html#refunds, which is no longer a place on that page "
        "(on / and /blog/7.html)."
    ]
    assert result["reasons"][-1].endswith("3 was rendered. The other 10 pages were not checked.")


def test_a_violation_that_a_second_audit_does_not_find_is_not_new(evident, serve):
    loads = count()

    def carousel(seen):
        is_first_load = not seen.by_scout and next(loads) == 0
        return Reply(page(f"<h1>Shop</h1>{FAINT * is_first_load}"))

    head, base = serve(carousel), serve(page("<h1>Shop</h1>"))
    result = evident.json("gate", head.url(), "--against", base.url(), "--checks", "a11y")
    assert (result["verdict"], next(loads)) == ("PASS", 2), result["reasons"]
